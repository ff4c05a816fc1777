//! Smooth noise as a sum of a few plane waves. Its curvature is known closely, and so are its bounds.

use std::f64::consts::TAU;

use fearless_simd::prelude::*;
use glam::{DVec2, DVec3, IVec3};

use super::layers::{LAYERS, Layered, Layers, by_layer, scattered};
use super::{DEVIATION, HASH_TO_UNIT, signed};
use crate::density::region::{Group, Points};
use crate::density::value::Value;
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;
use crate::lattice::simd::{Bits, Block, Bounds, Sheet, clamp, kernel, load_bits, splat};
use crate::schema::NoiseDef;

/// The least and the most cycles in a noise's wavelength, which match the features of hashed noise.
const CYCLES: (f64, f64) = (0.4, 0.7);
/// For each pair of waves, the sine of the angle at which one climbs and the other falls.
const CLIMBS: [f64; 2] = [0.35, 0.74];
/// A phase wraps once a cycle, so it is as exact far from the origin as near it.
const CYCLE: f64 = (1u64 << 32) as f64;
const QUARTER_CYCLE: u32 = 1 << 30;

/// The height of a [`wave`], and its standard deviation as a share of that.
const CREST: f64 = 0.25;
const SPREAD: f64 = 0.7303;
/// No second derivative of a wave of height 1 is larger, per cycle squared. A parabola's is 32, and
/// the two shares that it is mixed in add up to at most 1.5.
const CURVATURE: f64 = 48.0;
/// How far rounding can move a value or the corners that bound it, as a share of the amplitude.
const ROUNDING: f32 = 1e-4;

/// Two parabolas in place of a sine.
#[inline(always)]
fn wave<S: Simd>(phase: Bits<S>) -> Sheet<S> {
    let turn = signed(phase) * HASH_TO_UNIT;
    turn * (1.0 - turn.abs())
}

/// A plane wave's phase: its step for a voxel along each axis, and its value at the origin.
#[derive(Clone, Copy, Debug, Default)]
struct Phase {
    steps: [u32; 3],
    offset: u32,
}

impl Phase {
    /// `cycles` are for one voxel.
    fn new(dice: Dice, cycles: DVec3) -> Self {
        let steps = cycles.to_array().map(|cycles| (cycles * CYCLE) as i64 as u32);
        Self { steps, offset: dice.of("phase").bits() as u32 }
    }

    #[inline(always)]
    fn level<S: Simd>(&self, simd: S, points: &Points) -> Bits<S> {
        load_bits(simd, &points.x) * self.steps[0]
            + (load_bits(simd, &points.y) * self.steps[1] + self.offset)
    }
}

/// Four waves, clamped to ±`amplitude`. Each pair shares its cycle along Z.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Waves {
    phases: [Phase; LAYERS],
    /// In metres: the weight of a product of two waves, the limit, and the curvature per voxel squared.
    weight: f32,
    amplitude: f32,
    curvature: f32,
}

impl Waves {
    /// With features `stretch` times as tall as they are wide. With infinity, Z does not matter.
    pub fn new(dice: Dice, scale: Scale, def: &NoiseDef, stretch: f64) -> Self {
        let (amplitude, size) = (def.amplitude.metres(), def.wavelength.metres());
        let cycles: [DVec3; LAYERS] = std::array::from_fn(|index| {
            let (pair, climb) = (index / 2, CLIMBS[index / 2]);
            // Headings about an eighth of a turn apart, so that no two waves run together.
            let eighths = (pair + index % 2 * 2) as f64 + 0.3 * dice.nth(index).signed();
            let heading = DVec2::from_angle(TAU * (dice.unit() + eighths / 8.0));
            let cycles = |dice: Dice| dice.of("cycles").between(CYCLES.0, CYCLES.1);
            let level = heading * cycles(dice.nth(index)) * (1.0 - climb * climb).sqrt();
            level.extend(cycles(dice.of("pair").nth(pair)) * climb / stretch)
                * (scale.voxel_size() / size)
        });
        // Each wave is two products, of a wave along the level and one along Z.
        let height = amplitude * DEVIATION / (SPREAD * SPREAD * (2.0 * LAYERS as f64).sqrt());
        let squares: f64 = cycles.iter().map(|cycles| cycles.length_squared()).sum();
        Self {
            phases: std::array::from_fn(|index| Phase::new(dice.nth(index), cycles[index])),
            weight: (height / (CREST * CREST)) as f32,
            amplitude: amplitude as f32,
            curvature: (height * CURVATURE * squares) as f32,
        }
    }

    pub fn amplitude(&self) -> f32 {
        self.amplitude
    }

    /// The value at one height in each column.
    #[inline(always)]
    pub fn scattered<S: Simd>(&self, simd: S, points: &Points, heights: &[i32; 16]) -> [f32; 16] {
        let values = Block([scattered(simd, *self, points, heights)]);
        values.clamp(-self.amplitude, self.amplitude).0[0]
    }

    /// Its bounds in a group, from those of the interpolation of its unclamped values at the corners.
    #[inline(always)]
    fn bounds(&self, group: &Group, hull: Bounds) -> Bounds {
        let pitch = group.pitch() as f32;
        let error = self.curvature * pitch * pitch / 8.0 + ROUNDING * self.amplitude;
        (hull + Bounds::between(-error, error)).clamp(-self.amplitude, self.amplitude)
    }
}

impl Layered for Waves {
    /// By the rule for the sine of a sum, these go with the cosine and the sine of the phase along Z.
    #[inline(always)]
    fn layers<S: Simd>(&self, simd: S, points: &Points) -> [Sheet<S>; LAYERS] {
        let mut layers = [splat(simd, 0.0); LAYERS];
        for pair in [0, 2] {
            let climbing = self.phases[pair].level(simd, points);
            let falling = self.phases[pair + 1].level(simd, points);
            layers[pair] = wave(climbing) + wave(falling);
            layers[pair + 1] = wave(climbing + QUARTER_CYCLE) - wave(falling + QUARTER_CYCLE);
        }
        layers
    }

    #[inline(always)]
    fn shares<S: Simd>(&self, simd: S, heights: Bits<S>) -> Sheet<S> {
        let [a, b, c, d] = &self.phases;
        let steps = by_layer(simd, [a.steps[2], b.steps[2], c.steps[2], d.steps[2]]);
        wave(heights * steps + by_layer(simd, [QUARTER_CYCLE, 0, QUARTER_CYCLE, 0])) * self.weight
    }
}

/// Evaluates some [`Waves`] together. It is fastest when successive calls keep their columns.
pub(crate) struct WaveCursor<const N: usize>(Layers<Waves, N>);

impl<const N: usize> WaveCursor<N> {
    pub fn new(waves: [Waves; N]) -> Self {
        Self(Layers::new(waves))
    }

    /// The values at one lattice point.
    pub fn at(&mut self, scale: Scale, voxel: IVec3) -> [f64; N] {
        self.fill(&Points::single(scale, voxel)).map(|block| block.0[0][0].into())
    }

    #[inline(always)]
    pub fn fill(&mut self, points: &Points) -> [Block; N] {
        let mut blocks = [Block::ZERO; N];
        self.write(points, &mut blocks);
        blocks
    }

    /// Bounds [`fill`](Self::fill) over each block of a group.
    #[inline(always)]
    pub fn bounds(&mut self, group: &Group) -> [Bounds; N] {
        let mut bounds = [Bounds::constant(0.0); N];
        self.write_bounds(group, &mut bounds);
        bounds
    }

    #[inline(never)]
    fn write_bounds(&mut self, group: &Group, bounds: &mut [Bounds; N]) {
        let noises = self.0.noises;
        kernel!(group.corners.simd, simd => self.0.mix(simd, &group.corners, #[inline(always)] |index, corners| {
            bounds[index] = noises[index].bounds(group, group.hull(simd, &corners.into()));
        }));
    }

    #[inline(never)]
    fn write(&mut self, points: &Points, blocks: &mut [Block; N]) {
        let limits = self.0.noises.each_ref().map(Waves::amplitude);
        kernel!(points.simd, simd => self.0.mix(simd, points, #[inline(always)] |index, values| {
            blocks[index] = values.clamp(-limits[index], limits[index]).into();
        }));
    }
}

/// Evaluates [`Waves`] of infinite stretch, once for each set of columns.
pub(crate) struct LevelWaveCursor {
    waves: Waves,
    kept: Option<([[i32; 16]; 2], [f32; 16])>,
}

impl LevelWaveCursor {
    pub fn new(waves: Waves) -> Self {
        debug_assert!(waves.phases.iter().all(|phase| phase.steps[2] == 0));
        Self { waves, kept: None }
    }

    #[inline(always)]
    pub fn fill(&mut self, points: &Points) -> [f32; 16] {
        match &mut self.kept {
            Some((columns, values)) if points.has_columns(columns) => *values,
            stale => stale.insert(([points.x, points.y], Self::evaluate(&self.waves, points))).1,
        }
    }

    #[inline(never)]
    pub fn bounds(&self, group: &Group) -> Bounds {
        kernel!(group.corners.simd, simd -> Bounds => {
            let at_corners = Self::unclamped(simd, &self.waves, &group.corners);
            self.waves.bounds(group, group.upright_hull(at_corners))
        })
    }

    #[inline(never)]
    fn evaluate(waves: &Waves, points: &Points) -> [f32; 16] {
        kernel!(points.simd, simd -> [f32; 16] => {
            clamp(Self::unclamped(simd, waves, points), -waves.amplitude, waves.amplitude).to_array()
        })
    }

    /// The phase along Z is zero, so its cosine is at the crest and its sine adds nothing.
    #[inline(always)]
    fn unclamped<S: Simd>(simd: S, waves: &Waves, points: &Points) -> Sheet<S> {
        let ([first, _, second, _], share) =
            (waves.layers(simd, points), CREST as f32 * waves.weight);
        first * share + second * share
    }
}

/// Enough waves of enough sizes to show no pattern, for points that share no columns.
#[derive(Clone, Debug)]
pub(crate) struct Mottle([(Phase, f32); 12]);

impl Mottle {
    /// Its standard deviation is 1. `wavelength` is in metres.
    pub fn new(dice: Dice, scale: Scale, wavelength: f64) -> Self {
        /// From one wave to the next: the turn of its heading, and the growth of its cycles.
        const GOLDEN_ANGLE: f64 = 2.399_963;
        const GROWTH: f64 = 1.15;
        let mut cycles = 0.28 * scale.voxel_size() / wavelength;
        let waves: [_; 12] = std::array::from_fn(|index| {
            cycles *= GROWTH;
            // Steep and flat ones alternate, so that those of each size go all ways.
            let climb = ((index * 7 % 12) as f64 + dice.nth(index).unit()) / 12.0;
            let heading = DVec2::from_angle(TAU * dice.unit() + GOLDEN_ANGLE * index as f64);
            let direction = (heading * (1.0 - climb * climb).sqrt()).extend(climb);
            (Phase::new(dice.nth(index), direction * cycles), 1.0 / cycles)
        });
        let spread = CREST * SPREAD * waves.iter().map(|wave| wave.1 * wave.1).sum::<f64>().sqrt();
        Self(waves.map(|(phase, weight)| (phase, (weight / spread) as f32)))
    }

    /// The value at one height in each column.
    #[inline(always)]
    pub fn at<S: Simd>(&self, simd: S, points: &Points, heights: &[i32; 16]) -> Sheet<S> {
        let mut sum = splat(simd, 0.0);
        for (phase, weight) in &self.0 {
            let upright = load_bits(simd, heights) * phase.steps[2];
            sum += wave(phase.level(simd, points) + upright) * *weight;
        }
        sum
    }
}
