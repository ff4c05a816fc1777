//! Noises, each with a hard limit. [`Noise`] is for heights, [`Lumps`] for walls and [`Waves`] for
//! whatever needs close bounds.

mod layers;
mod lumps;
mod octave;
mod roughness;
#[cfg(test)]
mod tests;
mod waves;

use std::sync::Arc;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::{DVec2, IVec3};

use crate::density::columns::{Sheets, Surface};
use crate::density::region::{Points, Region};
use crate::density::texture::Texture;
use crate::lattice::dice::Dice;
use crate::lattice::grid::{Scale, VoxelBox};
use crate::lattice::simd::{Bits, InstructionSet, Sheet, clamp, kernel, load, splat};
use crate::schema::NoiseDef;
pub(crate) use lumps::{LumpCursor, Lumps};
use octave::Octave;
pub use roughness::RoughnessKind;
pub(crate) use roughness::{Roughness, RoughnessCursor};
pub(crate) use waves::{LevelWaveCursor, Mottle, WaveCursor, Waves};

/// Scales the sum of octaves so that about one sample in a hundred reaches the limit.
const GAIN: f64 = 1.45;
/// The standard deviation of a noise, as a share of its amplitude.
const DEVIATION: f64 = 0.375;
/// Not a whole number, so that the octaves' lattices never line up.
const LACUNARITY: f64 = 2.13;
const PERSISTENCE: f64 = 0.45;

/// Turns 32 bits, read as a [`signed`] integer, into a number from -1 to 1.
const HASH_TO_UNIT: f32 = 1.0 / 2_147_483_648.0;

#[inline(always)]
fn signed<S: Simd>(bits: Bits<S>) -> Sheet<S> {
    bits.bitcast::<i32x16<S>>().to_float()
}

fn octaves(
    dice: Dice,
    scale: Scale,
    def: &NoiseDef,
    count: usize,
    stretch: f64,
) -> impl Iterator<Item = Octave> {
    let first = (def.wavelength.metres() / scale.voxel_size(), 1.0);
    let next = |&(size, weight): &(f64, f64)| Some((size / LACUNARITY, weight * PERSISTENCE));
    let series = std::iter::successors(Some(first), next).take(count);
    let gain = GAIN / series.clone().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
    series.enumerate().map(move |(index, (size, weight))| {
        Octave::new(dice.nth(index), [size, size, size * stretch], (weight * gain) as f32)
    })
}

/// A function of X and Y alone: a sum of octaves, clamped to ±`amplitude`.
#[derive(Clone, Debug)]
pub(crate) struct Noise {
    octaves: Arc<[Octave]>,
    amplitude: f32,
    scale: Scale,
}

impl Noise {
    pub fn new(dice: Dice, scale: Scale, def: &NoiseDef, count: usize) -> Self {
        let amplitude = def.amplitude.metres() as f32;
        let count = if amplitude == 0.0 { 0 } else { count };
        Self { octaves: octaves(dice, scale, def, count, 1.0).collect(), amplitude, scale }
    }

    pub fn amplitude(&self) -> f32 {
        self.amplitude
    }

    /// The value in the lattice column nearest to a position in metres.
    pub fn level_at(&self, position: DVec2) -> f64 {
        let points = Points::single(self.scale, self.scale.nearest_voxel(position.extend(0.0)));
        f64::from(self.level(&points, &[[0.0; 16]; 2])[0])
    }

    /// The values in the points' columns, moved by `offsets` metres.
    pub fn level(&self, points: &Points, offsets: &[[f32; 16]; 2]) -> [f32; 16] {
        let to_voxels = (1.0 / self.scale.voxel_size()) as f32;
        kernel!(points.simd, simd -> [f32; 16] => {
            let offsets = [load(simd, &offsets[0]) * to_voxels, load(simd, &offsets[1]) * to_voxels];
            let mut sum = splat(simd, 0.0);
            for octave in self.octaves.iter() {
                sum += octave.level(simd, points, offsets);
            }
            (clamp(sum, -1.0, 1.0) * self.amplitude).to_array()
        })
    }

    /// A field of cones, one to a wavelength and up to the amplitude tall.
    pub fn cones(&self, points: &Points) -> [f32; 16] {
        let Some(octave) = self.octaves.first() else { return [0.0; 16] };
        kernel!(points.simd, simd -> [f32; 16] => {
            (octave.cones(simd, points) * self.amplitude).to_array()
        })
    }
}

/// A surface that a noise lifts from the level `z`.
#[derive(Clone)]
pub(crate) struct Swell {
    pub z: f64,
    pub noise: Noise,
}

impl Surface for Swell {
    fn datum(&self) -> f64 {
        self.z
    }

    fn ranges(&self) -> [(f32, f32); 2] {
        [(-self.noise.amplitude, self.noise.amplitude), (0.0, 0.0)]
    }

    fn evaluate(&mut self, points: &Points) -> Sheets {
        [self.noise.level(points, &[[0.0; 16]; 2]), [0.0; 16]]
    }
}

/// One octave over a tile's 32³ samples, `step` voxels apart, for the noise benchmark.
pub fn bench_noise(simd: InstructionSet, step: i32, out: &mut Vec<f32>) {
    let scale = Scale::new(0.25);
    let mut cursor =
        Lumps::<1>::new(Dice::new(1), scale, &crate::schema::noise(1, 8), 1.0).cursor();
    let region = Region::sampled(scale, simd, IVec3::ZERO, IVec3::splat(8), step);
    out.clear();
    for block in (VoxelBox { min: IVec3::ZERO, max: region.blocks - 1 }).points() {
        out.extend(cursor.fill(&region.block_points(block, step)).0.as_flattened());
    }
}
