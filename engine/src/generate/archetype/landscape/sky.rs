//! The height of the rock sky.

use super::{Heights, Landscape};
use crate::density::noise::Noise;
use crate::density::{Points, Sheets};
use crate::generate::setting::Setting;

pub(super) struct Sky {
    /// Above the stratum's bottom.
    level: f32,
    bumps: Noise,
    swells: Noise,
    ridges: Noise,
    warp: [Noise; 2],
}

impl Sky {
    pub fn new(keys: &Landscape, setting: &Setting) -> Self {
        let (dice, scale) = (setting.dice.of("sky"), setting.scale);
        Self {
            level: (keys.ceiling_level * (setting.top - setting.bottom)) as f32,
            bumps: Noise::new(dice.of("bumps"), scale, &keys.ceiling_roughness, 2),
            swells: Noise::new(dice.of("swells"), scale, &keys.ceiling_undulation, 1),
            ridges: Noise::new(dice.of("ridges"), scale, &keys.ceiling_ridges, 2),
            warp: [0, 1]
                .map(|axis| Noise::new(dice.of("warp").nth(axis), scale, &keys.ceiling_warp, 1)),
        }
    }
}

impl Heights for Sky {
    fn ranges(&self) -> [(f32, f32); 2] {
        [
            (
                self.level
                    - self.bumps.amplitude()
                    - self.swells.amplitude()
                    - self.ridges.amplitude(),
                self.level,
            ),
            (0.0, 0.0),
        ]
    }

    /// Everything hangs down from the level, so the sky never meets the seal.
    fn evaluate(&self, points: &Points) -> Sheets {
        let still = [[0.0; 16]; 2];
        let ridges =
            self.ridges.level(points, &self.warp.each_ref().map(|warp| warp.level(points, &still)));
        let (bumps, swells, tallest) = (
            self.bumps.level(points, &still),
            self.swells.level(points, &still),
            self.ridges.amplitude(),
        );
        let hang = |lane: usize| {
            let crest = (tallest - 2.0 * ridges[lane].abs()).max(0.0);
            0.5 * (bumps[lane] + self.bumps.amplitude() + swells[lane] + self.swells.amplitude())
                + crest * crest / tallest.max(1e-6)
        };
        [std::array::from_fn(|lane| self.level - hang(lane)), [0.0; 16]]
    }
}
