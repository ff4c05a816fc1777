//! Bends whole shapes, by moving the points that meet them.

use glam::{DVec3, Vec3Swizzles};

use super::{Noise, NoiseCursor};
use crate::dice::Dice;
use crate::field::Domain;
use crate::grid::Scale;
use crate::spec::{NoiseDef, noise};

/// A warp's noise cell, in wavelengths. With less, the default warp squeezes corridors to half
/// their width and doubles their slope.
const WARP_CELL: f64 = 1.5;

/// Moves points sideways by 3D noise, and up and down by noise of X and Y alone, so that floors
/// stay floors.
#[derive(Clone, Debug)]
pub(crate) struct Bend {
    warp: [Noise; 2],
    relief: Noise,
}

impl Bend {
    pub fn new(dice: Dice, scale: Scale, warp: &NoiseDef, relief: &NoiseDef, stretch: f64) -> Self {
        let warp = &noise(warp.amplitude.metres(), warp.wavelength.metres() * WARP_CELL);
        Self {
            warp: [0, 1]
                .map(|axis| Noise::stretched(dice.of("warp").nth(axis), scale, warp, 1, stretch)),
            relief: Noise::new(dice.of("relief"), scale, relief, 1),
        }
    }

    /// The most that a point moves along each axis, in metres.
    pub fn limits(&self) -> DVec3 {
        DVec3::new(
            self.warp[0].amplitude().into(),
            self.warp[1].amplitude().into(),
            self.relief.amplitude().into(),
        )
    }

    /// Where a point of a shape ends up.
    pub fn place(&self, point: DVec3) -> DVec3 {
        let mut guess = point;
        for _ in 0..64 {
            let [x, y] = self.warp.each_ref().map(|axis| axis.at(guess));
            let error = point - DVec3::new(x, y, self.relief.level_at(guess.xy())) - guess;
            // Damped, so that it also settles where the warp is steep.
            guess += error * 0.75;
            if error.length() < 0.05 {
                break;
            }
        }
        guess
    }

    pub fn cursor(&self) -> BendCursor {
        BendCursor { warp: self.warp.each_ref().map(Noise::cursor), relief: self.relief.cursor() }
    }
}

pub(crate) struct BendCursor {
    warp: [NoiseCursor; 2],
    relief: NoiseCursor,
}

impl BendCursor {
    #[inline(always)]
    pub fn probe<D: Domain>(&mut self, at: &D) -> D::Probe {
        let [x, y] = &mut self.warp;
        at.probe([&at.noise(x), &at.noise(y), &at.level(&mut self.relief)])
    }
}
