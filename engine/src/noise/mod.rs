//! Fractal noise with a hard limit, and bounds on it.

mod bend;
mod octave;
mod roughness;

use fearless_simd::prelude::*;
use glam::{DVec2, DVec3, IVec3};
use smallvec::SmallVec;

use crate::dice::Dice;
use crate::field::{Group, Points, Region};
use crate::grid::{Scale, VoxelBox};
use crate::simd::{Block, Bounds, InstructionSet, clamp, kernel, load, splat};
use crate::spec::NoiseDef;
pub(crate) use bend::{Bend, BendCursor};
use octave::{Octave, OctaveCursor};
pub use roughness::RoughnessKind;
pub(crate) use roughness::{Roughness, RoughnessCursor};

/// Scales the sum of octaves so that about one sample in a hundred reaches the limit.
const GAIN: f64 = 1.45;
/// The standard deviation of the sum, as a share of the amplitude.
pub(crate) const DEVIATION: f64 = 0.375;
/// Not a whole number, so that the octaves' lattices never line up.
const LACUNARITY: f64 = 2.13;
const PERSISTENCE: f64 = 0.45;

/// A sum of octaves, clamped to ±`amplitude`.
#[derive(Clone, Debug)]
pub(crate) struct Noise {
    octaves: SmallVec<[Octave; 2]>,
    amplitude: f32,
    scale: Scale,
}

impl Noise {
    pub fn new(dice: Dice, scale: Scale, def: &NoiseDef, octaves: usize) -> Self {
        Self::stretched(dice, scale, def, octaves, 1.0)
    }

    /// With features `stretch` times as tall as they are wide.
    pub fn stretched(dice: Dice, scale: Scale, def: &NoiseDef, count: usize, stretch: f64) -> Self {
        let amplitude = def.amplitude.metres() as f32;
        let count = if amplitude == 0.0 { 0 } else { count };
        let first = (def.wavelength.metres() / scale.voxel_size(), 1.0);
        let next = |&(size, weight): &(f64, f64)| Some((size / LACUNARITY, weight * PERSISTENCE));
        let series = std::iter::successors(Some(first), next).take(count);
        let gain = GAIN / series.clone().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
        let octaves = series.enumerate().map(|(index, (size, weight))| {
            Octave::new(dice.nth(index), [size, size, size * stretch], (weight * gain) as f32)
        });
        Self { octaves: octaves.collect(), amplitude, scale }
    }

    pub fn amplitude(&self) -> f32 {
        self.amplitude
    }

    pub fn cursor(&self) -> NoiseCursor {
        let octaves = self.octaves.iter().copied().map(OctaveCursor::new).collect();
        NoiseCursor { octaves, amplitude: self.amplitude, columns: None, level: None }
    }

    /// The value at the lattice point nearest to a position in metres.
    pub fn at(&self, position: DVec3) -> f64 {
        let points = Points::single(self.scale, self.scale.nearest_voxel(position));
        f64::from(self.scattered(&points, &[points.z[0]; 16])[0].clamp(-1.0, 1.0) * self.amplitude)
    }

    /// Like [`at`](Self::at), as a function of X and Y alone.
    pub fn level_at(&self, position: DVec2) -> f64 {
        let points = Points::single(self.scale, self.scale.nearest_voxel(position.extend(0.0)));
        f64::from(self.level(&points, &[[0.0; 16]; 2])[0])
    }

    /// The sum of octaves at one height in each column, before its clamp and its amplitude. Its
    /// standard deviation is about [`DEVIATION`].
    pub fn scattered(&self, points: &Points, heights: &[i32; 16]) -> [f32; 16] {
        kernel!(points.simd, simd => {
            let mut sum = splat(simd, 0.0);
            for octave in &self.octaves {
                sum += octave.displaced(simd, [&points.x, &points.y, heights], [splat(simd, 0.0); 3], false);
            }
            sum.to_array()
        })
    }

    /// The noise as a function of X and Y alone, in columns moved by `offsets` metres.
    pub fn level(&self, points: &Points, offsets: &[[f32; 16]; 2]) -> [f32; 16] {
        let to_voxels = (1.0 / self.scale.voxel_size()) as f32;
        kernel!(points.simd, simd => {
            let offsets = [load(simd, &offsets[0]) * to_voxels, load(simd, &offsets[1]) * to_voxels];
            let mut sum = splat(simd, 0.0);
            for octave in &self.octaves {
                sum += octave.displaced_level(simd, points, offsets);
            }
            (clamp(sum, -1.0, 1.0) * self.amplitude).to_array()
        })
    }

    /// A field of cones, one to a wavelength and up to the amplitude tall.
    pub fn cones(&self, points: &Points) -> [f32; 16] {
        let Some(octave) = self.octaves.first() else { return [0.0; 16] };
        kernel!(points.simd, simd => (octave.cones(simd, points) * self.amplitude).to_array())
    }
}

/// Evaluates a [`Noise`]. It is fastest when successive calls keep their columns.
pub(crate) struct NoiseCursor {
    octaves: Vec<OctaveCursor>,
    amplitude: f32,
    columns: Option<([i32; 16], [i32; 16])>,
    /// The unclamped sum of X and Y alone, in those columns.
    level: Option<[f32; 16]>,
}

impl NoiseCursor {
    pub fn fill(&mut self, points: &Points) -> Block {
        self.sum(points, 1.0)
    }

    /// The noise as a function of X and Y alone.
    pub fn level(&mut self, points: &Points) -> [f32; 16] {
        self.level_sum(points, 1.0)
    }

    /// Bounds [`fill`](Self::fill) over each block of a group.
    pub fn bounds(&mut self, group: &Group) -> Bounds {
        self.bounds_from(group, |cursor| cursor.sum(&group.corners, f32::MAX))
    }

    /// Bounds [`level`](Self::level) over each block of a group.
    pub fn level_bounds(&mut self, group: &Group) -> Bounds {
        self.bounds_from(group, |cursor| Block([cursor.level_sum(&group.corners, f32::MAX); 4]))
    }

    fn bounds_from(&mut self, group: &Group, unclamped: impl FnOnce(&mut Self) -> Block) -> Bounds {
        let pitch = group.corners.x[1] - group.corners.x[0];
        let errors = self.octaves.iter().map(|cursor| cursor.octave.interpolation_error(pitch));
        let (error, limit) = (errors.sum::<f32>() * self.amplitude, self.amplitude);
        if error >= limit {
            return Bounds::between(-limit, limit);
        }
        let mut bounds = group.hull(&unclamped(self));
        kernel!(group.corners.simd, simd => for sheet in 0..3 {
            bounds.low.set(sheet, clamp(bounds.low.get(simd, sheet) - error, -limit, limit));
            bounds.high.set(sheet, clamp(bounds.high.get(simd, sheet) + error, -limit, limit));
        });
        bounds
    }

    fn sum(&mut self, points: &Points, limit: f32) -> Block {
        kernel!(points.simd, simd => {
            self.move_to(simd, points);
            let mut sums = [splat(simd, 0.0); 4];
            for octave in &mut self.octaves {
                octave.add_to(simd, &points.z, &mut sums);
            }
            let mut out = Block::ZERO;
            for (sheet, sum) in sums.into_iter().enumerate() {
                out.set(sheet, clamp(sum, -limit, limit) * self.amplitude);
            }
            out
        })
    }

    fn level_sum(&mut self, points: &Points, limit: f32) -> [f32; 16] {
        kernel!(points.simd, simd => {
            self.move_to(simd, points);
            if self.level.is_none() {
                let mut sum = splat(simd, 0.0);
                for octave in &self.octaves {
                    sum += octave.level(simd);
                }
                self.level = Some(sum.to_array());
            }
            let sum = load(simd, self.level.as_ref().unwrap_or(&[0.0; 16]));
            (clamp(sum, -limit, limit) * self.amplitude).to_array()
        })
    }

    #[inline(always)]
    fn move_to<S: Simd>(&mut self, simd: S, points: &Points) {
        if self.columns.as_ref().is_none_or(|(x, y)| *x != points.x || *y != points.y) {
            (self.columns, self.level) = (Some((points.x, points.y)), None);
            for octave in &mut self.octaves {
                octave.move_to(simd, points);
            }
        }
    }
}

/// One octave over a tile's 32³ samples, `step` voxels apart, for the noise benchmark.
pub fn bench_noise(simd: InstructionSet, step: i32, out: &mut Vec<f32>) {
    let scale = Scale::new(0.25);
    let mut cursor = Noise::new(Dice::new(1), scale, &crate::spec::noise(1, 8), 1).cursor();
    let (origin, blocks, pitch) = (IVec3::ZERO, IVec3::splat(8), 4 * step);
    let region = Region { origin, blocks, pitch, extent: pitch, stride: step, scale, simd };
    out.clear();
    for block in (VoxelBox { min: origin, max: blocks - 1 }).points() {
        out.extend(cursor.fill(&Points::cube(&region, block * pitch, step)).0.as_flattened());
    }
}
