//! The texture of walls.

use super::{LumpCursor, Lumps, WaveCursor, Waves};
use crate::density::region::Points;
use crate::density::texture::Texture;
use crate::density::value::Value;
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;
use crate::lattice::simd::{Block, kernel};
use crate::schema::NoiseDef;
use crate::schema::reflect::choice;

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
    lumps: Lumps<2>,
    kind: RoughnessKind,
    warp: Option<[Waves; 3]>,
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
        let along = |axis: usize| Waves::new(dice.of("warp").nth(axis), scale, warp, 1.0);
        let warp = (warp.amplitude.metres() > 0.0).then(|| [0, 1, 2].map(along));
        Self { lumps: Lumps::new(dice, scale, def, stretch), kind, warp }
    }

    /// Rounded lumps, with no distortion.
    pub fn plain(dice: Dice, scale: Scale, def: &NoiseDef, stretch: f64) -> Self {
        Self::new(dice, scale, def, RoughnessKind::Fbm, &NoiseDef::default(), stretch)
    }

    pub fn cursor(&self) -> RoughnessCursor {
        let warp = self.warp.map(|warp| Box::new(WaveCursor::new(warp)));
        RoughnessCursor { lumps: self.lumps.cursor(), kind: self.kind, warp }
    }
}

pub(crate) struct RoughnessCursor {
    lumps: LumpCursor<2>,
    kind: RoughnessKind,
    warp: Option<Box<WaveCursor<3>>>,
}

impl Texture for RoughnessCursor {
    fn range(&self) -> (f32, f32) {
        let least = match self.kind {
            RoughnessKind::Fbm | RoughnessKind::Cellular => -1.0,
            RoughnessKind::Mixed => -CREST / 2.0,
            RoughnessKind::Ridged => -CREST,
        };
        (least * self.lumps.amplitude, self.lumps.amplitude)
    }

    #[inline(always)]
    fn fill(&mut self, points: &Points) -> Block {
        let is_plain = self.warp.is_none() && self.kind != RoughnessKind::Cellular;
        let plain = if is_plain { self.lumps.fill(points) } else { self.displaced(points) };
        let ridged_share = match self.kind {
            RoughnessKind::Fbm | RoughnessKind::Cellular => return plain,
            RoughnessKind::Mixed => 0.5,
            RoughnessKind::Ridged => 1.0,
        };
        let limit = self.lumps.amplitude;
        let ridged = (plain.abs() * 2.0 - CREST * limit).min(Block::splat(limit));
        plain + (ridged - plain) * ridged_share
    }
}

impl RoughnessCursor {
    #[inline(never)]
    fn displaced(&mut self, points: &Points) -> Block {
        let as_bowls = self.kind == RoughnessKind::Cellular;
        let Some(warp) = &mut self.warp else {
            return self.lumps.displaced(points, None, as_bowls);
        };
        let offsets = kernel!(points.simd, _simd => warp.fill(points));
        self.lumps.displaced(points, Some(&offsets), as_bowls)
    }
}
