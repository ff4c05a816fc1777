//! Fractal noise with a hard limit, and bounds on it.

mod bend;
mod octave;
mod roughness;

use std::sync::Arc;

use fearless_simd::prelude::*;
use glam::{DVec2, DVec3, IVec3};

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
    octaves: Arc<[Octave]>,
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
        NoiseCursor { noise: self.clone(), cursors: Vec::new(), columns: None, level: None }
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
            for octave in self.octaves.iter() {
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
            for octave in self.octaves.iter() {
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
    noise: Noise,
    /// One for each octave, once they are needed, and their columns.
    cursors: Vec<OctaveCursor>,
    columns: Option<[[i32; 16]; 2]>,
    /// The last columns in which the sum of X and Y alone was taken, and that sum, unclamped.
    level: Option<([[i32; 16]; 2], [f32; 16])>,
}

impl NoiseCursor {
    #[inline(always)]
    pub fn fill(&mut self, points: &Points) -> Block {
        let mut out = Block::ZERO;
        self.sum(points, 1.0, &mut out);
        out
    }

    /// The noise as a function of X and Y alone.
    #[inline(always)]
    pub fn level(&mut self, points: &Points) -> [f32; 16] {
        let mut out = [0.0; 16];
        self.level_sum(points, 1.0, &mut out);
        out
    }

    /// Bounds [`fill`](Self::fill) over each block of a group.
    pub fn bounds(&mut self, group: &Group) -> Bounds {
        self.bounds_of(group, false)
    }

    /// Bounds [`level`](Self::level) over each block of a group.
    pub fn level_bounds(&mut self, group: &Group) -> Bounds {
        self.bounds_of(group, true)
    }

    fn bounds_of(&mut self, group: &Group, is_level: bool) -> Bounds {
        let (pitch, limit) = (group.corners.x[1] - group.corners.x[0], self.noise.amplitude);
        let errors =
            self.noise.octaves.iter().map(|octave| octave.interpolation_error(pitch, is_level));
        let error = errors.sum::<f32>() * limit;
        kernel!(group.corners.simd, simd => {
            if error >= limit {
                return Bounds::between(-limit, limit);
            }
            let mut corners = Block::ZERO;
            if is_level {
                self.level_sum(&group.corners, f32::MAX, &mut corners.0[0]);
                corners = Block([corners.0[0]; 4]);
            } else {
                self.sum(&group.corners, f32::MAX, &mut corners);
            }
            let mut bounds = group.hull(simd, &corners);
            for sheet in 0..3 {
                bounds.low.set(sheet, clamp(bounds.low.get(simd, sheet) - error, -limit, limit));
                bounds.high.set(sheet, clamp(bounds.high.get(simd, sheet) + error, -limit, limit));
            }
            bounds
        })
    }

    #[inline(never)]
    fn sum(&mut self, points: &Points, limit: f32, out: &mut Block) {
        if self.columns.is_none() {
            self.cursors = self.noise.octaves.iter().copied().map(OctaveCursor::new).collect();
        }
        kernel!(points.simd, simd => {
            let has_moved = !matches!(&self.columns, Some(columns) if points.has_columns(simd, columns));
            if has_moved {
                self.columns = Some([points.x, points.y]);
            }
            let mut sums = [splat(simd, 0.0); 4];
            for cursor in &mut self.cursors {
                if has_moved {
                    cursor.move_to(simd, points);
                }
                cursor.add_to(simd, points, &mut sums);
            }
            for (sheet, sum) in sums.into_iter().enumerate() {
                out.set(sheet, clamp(sum, -limit, limit) * self.noise.amplitude);
            }
        })
    }

    #[inline(never)]
    fn level_sum(&mut self, points: &Points, limit: f32, out: &mut [f32; 16]) {
        kernel!(points.simd, simd => {
            let sum = match &self.level {
                Some((columns, sum)) if points.has_columns(simd, columns) => load(simd, sum),
                _ => {
                    let mut sum = splat(simd, 0.0);
                    for octave in self.noise.octaves.iter() {
                        sum += octave.displaced_level(simd, points, [splat(simd, 0.0); 2]);
                    }
                    self.level = Some(([points.x, points.y], sum.to_array()));
                    sum
                }
            };
            (clamp(sum, -limit, limit) * self.noise.amplitude).store_array(out);
        })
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
