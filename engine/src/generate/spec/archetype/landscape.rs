//! The keys of `surface_world`.

use super::Params;
use crate::schema::reflect::table;
use crate::schema::{Faults, Length, NoiseDef, m, noise};

table! {
    /// Hills, ranges and lakes beneath a high rock sky.
    pub struct Landscape {
        /// The mean ground, as a share of the stratum's height.
        ground_level: f64 = 0.25, in 0..=1;
        /// The sky, as a share of the stratum's height. It must be above the ground.
        ceiling_level: f64 = 0.95, in 0..=1;
        /// The continents. Their amplitude is from low to high.
        elevation: NoiseDef = noise(20, 42), in 0..=1024;
        /// The share of that which is ridged mountains.
        mountain_strength: f64 = 0.5, in 0..=1;
        /// The size of the mountains.
        mountain_wavelength: Length = m(21), in 1..=4096;
        /// Fine detail.
        roughness: NoiseDef = noise(0.5, 6), in 0..=16;
        /// Bends coasts and ridges.
        warp: NoiseDef = noise(12, 31), in 0..=256;
        /// How much a slow map flattens the plains and raises the highlands.
        relief_strength: f64 = 0.7, in 0..=1;
        /// The size of that map's features.
        relief_wavelength: Length = m(167), in 1..=16384;
        /// How sharply it parts plains from highlands.
        relief_contrast: f64 = 1.6, in 0.25..=4;
        /// How far the highlands are made into mesas.
        terrace_strength: f64 = 0.0, in 0..=1;
        /// The height of a mesa's step.
        terrace_height: Length = m(2), in 0.25..=256;
        /// How sharp its edge is.
        terrace_hardness: f64 = 0.5, in 0..=1;
        /// The depth of the shelves on slopes.
        layer_depth: Length = m(0), in 0..=16;
        /// The height from one shelf to the next.
        layer_spacing: Length = m(2), in 0.25..=256;
        /// How far steep ground is pushed away from the local mean.
        cliff_strength: f64 = 0.0, in 0..=1;
        /// The slope at which that sets in, in degrees.
        cliff_slope: f64 = 27.0, in 0..=90;
        /// The gain of that push.
        cliff_sharpness: f64 = 2.0, in 0..=64;
        /// The distance over which slopes are measured.
        cliff_sample: Length = m(0.5), in 0.05..=64;
        /// How much steep ground overhangs.
        overhang_strength: f64 = 0.0, in 0..=1;
        /// The slope at which that sets in, in degrees.
        overhang_slope: f64 = 17.0, in 0..=90;
        /// How far a lip juts.
        overhang_reach: Length = m(4), in 0..=32;
        /// The height of a lip.
        overhang_height: Length = m(6), in 0..=64;
        /// The size of the lips' raggedness.
        overhang_wavelength: Length = m(12.5), in 1..=4096;
        /// How fast that changes along Z.
        overhang_z_scale: f64 = 0.5, in 0..=16;
        /// The height of the flattened band at the water line.
        beach_width: Length = m(3), in 0..=64;
        /// The bumps of the sky.
        ceiling_roughness: NoiseDef = noise(1.5, 6), in 0..=64;
        /// Its swells.
        ceiling_undulation: NoiseDef = noise(0, 62), in 0..=512;
        /// The ranges that hang from it.
        ceiling_ridges: NoiseDef = noise(0, 12.5), in 0..=512;
        /// Bends those ranges.
        ceiling_warp: NoiseDef = noise(0, 25), in 0..=256;
    }
}

impl Landscape {
    pub(crate) fn has_same_sky(&self, other: &Self) -> bool {
        let sky = |keys: &Self| {
            let noises = [
                &keys.ceiling_roughness,
                &keys.ceiling_undulation,
                &keys.ceiling_ridges,
                &keys.ceiling_warp,
            ];
            (keys.ceiling_level, noises.map(NoiseDef::clone))
        };
        sky(self) == sky(other)
    }

    pub(crate) fn check_levels(&self, faults: &mut Faults) {
        if self.ground_level >= self.ceiling_level {
            faults.add(
                "ground_level",
                format!("must be below `ceiling_level`, {}", self.ceiling_level),
            );
        }
    }
}

impl Params for Landscape {
    fn check(&self, _: f64, faults: &mut Faults) {
        self.check_levels(faults);
    }
}
