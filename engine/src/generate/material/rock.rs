//! Rock types, and the veins of one in another.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use crate::density::Points;
use crate::density::noise::Mottle;
use crate::generate::setting::Setting;
use crate::generate::spec::rock_names;
use crate::lattice::simd::kernel;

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
        kernel!(points.simd, simd -> [u8; 16] => {
            let mut rocks = i32x16::splat(simd, self.bedrock.into());
            for (vein, pockets, threshold) in self.veins.iter().rev() {
                let is_inside = pockets.at(simd, points, heights).simd_gt(*threshold);
                rocks = is_inside.select(i32x16::splat(simd, (*vein).into()), rocks);
            }
            rocks.to_array().map(|rock| rock as u8)
        })
    }
}
