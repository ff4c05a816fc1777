//! The texture of walls.

use fearless_simd::prelude::*;

use super::{Noise, NoiseCursor};
use crate::dice::Dice;
use crate::field::{Points, Texture};
use crate::grid::Scale;
use crate::simd::{Block, clamp, kernel, splat};
use crate::spec::NoiseDef;
use crate::spec::reflect::choice;

choice! {
    /// The character of a wall's texture.
    pub enum RoughnessKind {
        /// Rounded lumps.
        Fbm = "fbm",
        /// Sharp crests.
        Ridged = "ridged",
        /// Lumps with crests on them.
        Mixed = "mixed",
        /// Bowls that meet at edges.
        Cellular = "cellular",
    }
}

/// How far a crest stands out, as a share of the amplitude.
const CREST: f32 = 0.7;

/// A displacement toward the air, within ± its amplitude.
#[derive(Clone, Debug)]
pub(crate) struct Roughness {
    noise: Noise,
    kind: RoughnessKind,
    warp: [Noise; 3],
}

impl Roughness {
    pub fn new(
        dice: Dice,
        scale: Scale,
        def: &NoiseDef,
        kind: RoughnessKind,
        warp: &NoiseDef,
        stretch: f64,
    ) -> Self {
        let octaves = if kind == RoughnessKind::Cellular { 1 } else { 2 };
        Self {
            noise: Noise::stretched(dice, scale, def, octaves, stretch),
            kind,
            warp: [0, 1, 2].map(|axis| Noise::new(dice.of("warp").nth(axis), scale, warp, 1)),
        }
    }

    /// Rounded lumps, with no distortion.
    pub fn plain(dice: Dice, scale: Scale, def: &NoiseDef, stretch: f64) -> Self {
        Self::new(dice, scale, def, RoughnessKind::Fbm, &NoiseDef::default(), stretch)
    }

    pub fn cursor(&self) -> RoughnessCursor {
        let displaced = self.kind == RoughnessKind::Cellular || self.warp[0].amplitude() > 0.0;
        let warp = displaced.then(|| self.warp.each_ref().map(Noise::cursor));
        RoughnessCursor { cursor: self.noise.cursor(), kind: self.kind, warp }
    }
}

pub(crate) struct RoughnessCursor {
    cursor: NoiseCursor,
    kind: RoughnessKind,
    warp: Option<[NoiseCursor; 3]>,
}

impl Texture for RoughnessCursor {
    fn range(&self) -> (f32, f32) {
        let least = match self.kind {
            RoughnessKind::Fbm | RoughnessKind::Cellular => -1.0,
            RoughnessKind::Mixed => -CREST / 2.0,
            RoughnessKind::Ridged => -CREST,
        };
        (least * self.cursor.noise.amplitude, self.cursor.noise.amplitude)
    }

    fn fill(&mut self, points: &Points) -> Block {
        kernel!(points.simd, simd => {
            let mut out = match &mut self.warp {
                None => self.cursor.fill(points),
                Some(warp) => {
                    let offsets = [warp[0].fill(points), warp[1].fill(points), warp[2].fill(points)];
                    self.displaced(points, &offsets)
                }
            };
            let ridged_share = match self.kind {
                RoughnessKind::Fbm | RoughnessKind::Cellular => return out,
                RoughnessKind::Mixed => 0.5,
                RoughnessKind::Ridged => 1.0,
            };
            let limit = self.cursor.noise.amplitude;
            for sheet in 0..4 {
                let plain = out.get(simd, sheet);
                let ridged = (plain.abs() * 2.0 - CREST * limit).min(limit);
                out.set(sheet, plain + (ridged - plain) * ridged_share);
            }
            out
        })
    }
}

impl RoughnessCursor {
    /// `offsets` are in metres.
    fn displaced(&self, points: &Points, offsets: &[Block; 3]) -> Block {
        let to_voxels = (1.0 / points.scale.voxel_size()) as f32;
        let cellular = self.kind == RoughnessKind::Cellular;
        let gain = if cellular { (1.0 / super::GAIN) as f32 } else { 1.0 };
        let mut out = Block::ZERO;
        kernel!(points.simd, simd => for sheet in 0..4 {
            let mut moved = [splat(simd, 0.0); 3];
            for axis in 0..3 {
                moved[axis] = offsets[axis].get(simd, sheet) * to_voxels;
            }
            let mut sum = splat(simd, 0.0);
            for octave in self.cursor.noise.octaves.iter() {
                sum += octave.displaced(simd, [&points.x, &points.y, &[points.z[sheet]; 16]], moved, cellular);
            }
            out.set(sheet, clamp(sum * gain, -1.0, 1.0) * self.cursor.noise.amplitude);
        });
        out
    }
}
