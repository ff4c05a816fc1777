//! Rock types, and the veins of one in another.

use std::sync::Arc;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use crate::density::Points;
use crate::density::formula::{Formula, Placement};
use crate::density::noise::Mottle;
use crate::generate::setting::Setting;
use crate::generate::spec::rock_names;
use crate::lattice::simd::{kernel, load};

/// The rock types of one stratum by their numbers, before any feature paints them.
pub(crate) struct Geology {
    pub bedrock: u8,
    veins: Vec<Vein>,
    placement: Placement,
}

/// It is where its noise is above its threshold, and its formula is negative.
struct Vein {
    rock: u8,
    pockets: Mottle,
    threshold: f32,
    region: Option<Arc<Formula>>,
}

impl Geology {
    pub fn new(setting: &Setting) -> Self {
        let number = |name: &str| {
            rock_names(setting.spec.def()).position(|known| known == name).unwrap_or(0) as u8
        };
        let veins = setting.def().veins.iter().enumerate().map(|(index, vein)| {
            let dice = setting.dice.of("vein").nth(index);
            Vein {
                rock: number(&vein.rock),
                pockets: Mottle::new(dice, setting.scale, vein.wavelength.metres()),
                // The noise is close to normal, and a logistic curve of this width is close to that.
                threshold: (libm::log((1.0 - vein.share) / vein.share) / 1.7) as f32,
                region: vein.r#where.as_ref().map(|text| Arc::clone(setting.spec.formula(text))),
            }
        });
        let bedrock = number(&setting.def().rock);
        Self { veins: veins.collect(), bedrock, placement: setting.placement() }
    }

    pub fn has_veins(&self) -> bool {
        !self.veins.is_empty()
    }

    /// The rock at one height in each column.
    #[inline(always)]
    pub fn unpainted_rocks(&self, points: &Points, heights: &[i32; 16]) -> [u8; 16] {
        kernel!(points.simd, simd -> [u8; 16] => {
            let mut rocks = i32x16::splat(simd, self.bedrock.into());
            for Vein { rock, pockets, threshold, region } in self.veins.iter().rev() {
                let mut painted = i32x16::splat(simd, (*rock).into());
                if let Some(region) = region {
                    let values = region.scattered(&self.placement, points, heights);
                    painted = load(simd, &values).simd_lt(0.0).select(painted, rocks);
                }
                if *threshold > f32::NEG_INFINITY {
                    painted = pockets.at(simd, points, heights).simd_gt(*threshold).select(painted, rocks);
                }
                rocks = painted;
            }
            rocks.to_array().map(|rock| rock as u8)
        })
    }
}
