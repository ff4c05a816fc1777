//! Rock types, and the veins of one in another.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use crate::archetype::Setting;
use crate::field::Points;
use crate::noise::Mottle;
use crate::simd::kernel;
use crate::spec::reflect::table;
use crate::spec::{Color, Length, WorldDef, m};

table! {
    /// What a digger gets.
    pub struct RockDef {
        /// A carve with less `power` leaves it.
        hardness: f64 = 1.0, in 0..=1_000_000;
        /// Linear RGBA, for previews.
        color: Color = [0.4, 0.4, 0.4, 1.0], in 0..=100;
    }
}

table! {
    /// Pockets of one rock type.
    pub struct VeinDef {
        /// Required. The name of the rock type.
        rock: String = String::new();
        /// Their share of the volume.
        share: f64 = 0.1, in 0..=1;
        /// Their size.
        wavelength: Length = m(8), in 0.25..=4096;
    }
}

/// The rock types by their numbers: `rock`, and then the others in order.
pub(crate) fn rock_names(def: &WorldDef) -> impl Iterator<Item = &str> + Clone {
    std::iter::once("rock")
        .chain(def.rocks.keys().map(String::as_str).filter(|&name| name != "rock"))
}

/// The rock types of one stratum, by their numbers.
pub(crate) struct Geology {
    pub bedrock: u8,
    /// Each is where its noise is above its threshold.
    veins: Vec<(u8, Mottle, f32)>,
}

impl Geology {
    pub fn new(setting: &Setting) -> Self {
        let number = |name: &str| {
            rock_names(setting.spec.def()).position(|known| known == name).unwrap_or(0) as u8
        };
        let veins = setting.def().veins.iter().enumerate().map(|(index, vein)| {
            let dice = setting.dice.of("vein").nth(index);
            let pockets = Mottle::new(dice, setting.scale, vein.wavelength.metres());
            // The noise is close to normal, and a logistic curve of this width is close to that.
            let threshold = libm::log((1.0 - vein.share) / vein.share) / 1.7;
            (number(&vein.rock), pockets, threshold as f32)
        });
        Self { veins: veins.collect(), bedrock: number(&setting.def().rock) }
    }

    pub fn has_veins(&self) -> bool {
        !self.veins.is_empty()
    }

    /// The rock at one height in each column.
    #[inline(always)]
    pub fn rocks(&self, points: &Points, heights: &[i32; 16]) -> [u8; 16] {
        kernel!(points.simd, simd => {
            let mut rocks = i32x16::splat(simd, self.bedrock.into());
            for (vein, pockets, threshold) in self.veins.iter().rev() {
                let is_inside = pockets.at(simd, points, heights).simd_gt(*threshold);
                rocks = is_inside.select(i32x16::splat(simd, (*vein).into()), rocks);
            }
            rocks.to_array().map(|rock| rock as u8)
        })
    }
}
