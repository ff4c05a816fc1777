//! Bends whole shapes, by moving the points that meet them.

use glam::DVec3;

use crate::density::domain::Domain;
use crate::density::noise::{LevelWaveCursor, WaveCursor, Waves};
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;
use crate::schema::{NoiseDef, noise};

/// The size of a warp's features, in wavelengths. With less, the default warp squeezes corridors to half
/// their width and doubles their slope.
const WARP_SIZE: f64 = 1.5;

/// Moves points sideways by 3D noise, and up and down by noise of X and Y alone, so that floors
/// stay floors.
#[derive(Clone, Debug)]
pub(crate) struct Bend {
    waves: [Waves; 3],
    scale: Scale,
}

impl Bend {
    pub fn new(dice: Dice, scale: Scale, warp: &NoiseDef, relief: &NoiseDef, stretch: f64) -> Self {
        let warp = &noise(warp.amplitude.metres(), warp.wavelength.metres() * WARP_SIZE);
        let sideways = |axis: usize| Waves::new(dice.of("warp").nth(axis), scale, warp, stretch);
        let upward = Waves::new(dice.of("relief"), scale, relief, f64::INFINITY);
        Self { waves: [sideways(0), sideways(1), upward], scale }
    }

    /// The most that a point moves along each axis, in metres.
    pub fn limits(&self) -> DVec3 {
        self.waves.map(|waves| waves.amplitude().into()).into()
    }

    /// Where a point of a shape ends up.
    pub fn place(&self, point: DVec3) -> DVec3 {
        let (mut guess, mut cursor) = (point, WaveCursor::new(self.waves));
        for _ in 0..64 {
            let offset = cursor.at(self.scale, self.scale.nearest_voxel(guess));
            let error = point - DVec3::from(offset) - guess;
            // Damped, so that it also settles where the warp is steep.
            guess += error * 0.75;
            if error.length() < 0.05 {
                break;
            }
        }
        guess
    }

    pub fn cursor(&self) -> BendCursor {
        let [x, y, z] = self.waves;
        BendCursor { sideways: WaveCursor::new([x, y]), upward: LevelWaveCursor::new(z) }
    }
}

pub(crate) struct BendCursor {
    sideways: WaveCursor<2>,
    upward: LevelWaveCursor,
}

impl BendCursor {
    #[inline(always)]
    pub fn probe<D: Domain>(&mut self, at: &D) -> D::Probe {
        let ([x, y], z) = (&at.waves(&mut self.sideways), at.level_waves(&mut self.upward));
        at.probe([x, y, &z])
    }
}
