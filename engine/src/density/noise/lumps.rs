//! Hashed noise in three dimensions, for detail that is bounded by its range alone.

use fearless_simd::Simd;

use super::layers::{Layers, scattered};
use super::octave::Octave;
use super::octaves;
use crate::density::region::Points;
use crate::density::texture::Texture;
use crate::density::value::Value;
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;
use crate::lattice::simd::{Block, Stack, kernel, splat};
use crate::schema::NoiseDef;

/// A sum of `N` octaves, clamped to ±`amplitude`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lumps<const N: usize> {
    octaves: [Octave; N],
    amplitude: f32,
}

impl<const N: usize> Lumps<N> {
    /// With features `stretch` times as tall as they are wide.
    pub fn new(dice: Dice, scale: Scale, def: &NoiseDef, stretch: f64) -> Self {
        let octaves = octaves(dice, scale, def, N, stretch).collect::<Vec<_>>();
        let octaves = octaves.try_into().expect("there are as many as were asked for");
        Self { octaves, amplitude: def.amplitude.metres() as f32 }
    }

    pub fn amplitude(&self) -> f32 {
        self.amplitude
    }

    pub fn cursor(&self) -> LumpCursor<N> {
        LumpCursor { layers: Layers::new(self.octaves), amplitude: self.amplitude }
    }
}

impl Lumps<1> {
    /// The value at one height in each column.
    #[inline(always)]
    pub fn scattered<S: Simd>(&self, simd: S, points: &Points, heights: &[i32; 16]) -> [f32; 16] {
        let values = Block([scattered(simd, self.octaves[0], points, heights)]);
        (values.clamp(-1.0, 1.0) * self.amplitude).0[0]
    }
}

/// Evaluates [`Lumps`]. It is fastest when successive calls keep their columns.
pub(crate) struct LumpCursor<const N: usize> {
    layers: Layers<Octave, N>,
    pub(super) amplitude: f32,
}

impl<const N: usize> Texture for LumpCursor<N> {
    fn range(&self) -> (f32, f32) {
        (-self.amplitude, self.amplitude)
    }

    #[inline(never)]
    fn fill(&mut self, points: &Points) -> Block {
        kernel!(points.simd, simd -> Block => {
            let mut sum = Stack::splat(simd, 0.0);
            self.layers.mix(simd, points, #[inline(always)] |index, octave| {
                sum = if index == 0 { octave } else { sum + octave };
            });
            (sum.clamp(-1.0, 1.0) * self.amplitude).into()
        })
    }
}

impl<const N: usize> LumpCursor<N> {
    /// The noise at points that are each moved by `offsets` metres, or else bowls as wide as its first
    /// octave. No work is shared between heights, so this costs several times the plain form.
    pub(super) fn displaced(
        &self,
        points: &Points,
        offsets: Option<&[Block; 3]>,
        as_bowls: bool,
    ) -> Block {
        let to_voxels = (1.0 / points.scale.voxel_size()) as f32;
        let octaves = &self.layers.noises;
        kernel!(points.simd, simd -> Block => {
            let mut sums = Stack::<_, 4>::splat(simd, 0.0);
            for (sheet, sum) in sums.0.iter_mut().enumerate() {
                let mut moved = [splat(simd, 0.0); 3];
                for (moved, offsets) in moved.iter_mut().zip(offsets.into_iter().flatten()) {
                    *moved = offsets.get(simd, sheet) * to_voxels;
                }
                let voxels = [&points.x, &points.y, &[points.z[sheet]; 16]];
                if as_bowls {
                    *sum = octaves[0].bowls(simd, voxels, moved);
                    continue;
                }
                for octave in octaves {
                    *sum += octave.displaced(simd, voxels, moved);
                }
            }
            (sums.clamp(-1.0, 1.0) * self.amplitude).into()
        })
    }
}
