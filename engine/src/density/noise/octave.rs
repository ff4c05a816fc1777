//! One octave of hashed noise on the plain lattice. Each corner of a noise cell has a value and a
//! gradient.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16};

use super::layers::{LAYERS, Layered, by_layer};
use super::{HASH_TO_UNIT, signed};
use crate::density::region::Points;
use crate::lattice::dice::Dice;
use crate::lattice::simd::{Bits, Sheet, load_bits, splat};

/// A weight of 1, in the 16 bits that weights have while they are blended.
const FULL_WEIGHT: f32 = 32767.0;

/// At each corner along Z a layer's share is plus or minus this, so the four are seldom all small.
const CORNER_SHARE: f32 = 0.55;
/// Gives the mix of the layers the deviation of gradient noise.
const SHARE_GAIN: f32 = 0.92;

/// Maps a voxel coordinate to a fixed-point phase: a cell and a fraction. The phase wraps, which
/// repeats the octave after 2^19 voxels or more and costs no precision far from the origin.
#[derive(Clone, Copy, Debug)]
struct Axis {
    step: u32,
    offset: u32,
    fraction_bits: u32,
    /// One over a cell's phase.
    per_cell: f32,
}

impl Axis {
    /// `wavelength` is in voxels.
    fn new(dice: Dice, wavelength: f64) -> Self {
        let step_with = |bits: u32| f64::from(1u32 << bits) / wavelength;
        let fraction_bits = (1..24).find(|&bits| step_with(bits) >= 4096.0).unwrap_or(24);
        let step = (step_with(fraction_bits).round() as u32).max(1);
        Self {
            step,
            offset: dice.bits() as u32,
            fraction_bits,
            per_cell: 1.0 / (1u32 << fraction_bits) as f32,
        }
    }

    fn cell(self) -> u32 {
        1 << self.fraction_bits
    }

    #[inline(always)]
    fn phases<S: Simd>(self, simd: S, voxels: &[i32; 16]) -> Bits<S> {
        load_bits(simd, voxels) * self.step + self.offset
    }

    /// `offsets` are in voxels.
    #[inline(always)]
    fn moved_phases<S: Simd>(self, simd: S, voxels: &[i32; 16], offsets: Sheet<S>) -> Bits<S> {
        let shift: i32x16<S> = (offsets * self.step as f32).to_int();
        self.phases(simd, voxels) + shift.bitcast::<Bits<S>>()
    }

    /// The cells on either side, and the fraction between them.
    #[inline(always)]
    fn split<S: Simd>(self, phase: Bits<S>) -> ([Bits<S>; 2], Sheet<S>) {
        let cells = [phase >> self.fraction_bits, (phase + self.cell()) >> self.fraction_bits];
        (cells, signed(phase & (self.cell() - 1)) * self.per_cell)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Octave {
    axes: [Axis; 3],
    /// Phase steps that turn the cellular lattice askew, so that walls do not show its rows.
    askew: [[u32; 3]; 3],
    seed: u32,
    weight: f32,
}

/// The four noise-lattice lines around each of 16 columns.
struct Corners<S: Simd> {
    hashes: [Bits<S>; 4],
    weights: [Sheet<S>; 4],
    x: Sheet<S>,
    y: Sheet<S>,
}

/// The shifts carry the product's high bits down.
#[inline(always)]
fn scramble<S: Simd>(bits: Bits<S>) -> Bits<S> {
    let bits = (bits ^ bits >> 16u32) * 0x7FEB_352D;
    bits ^ bits >> 15u32
}

#[inline(always)]
fn fade<S: Simd>(t: Sheet<S>) -> Sheet<S> {
    t * t * (3.0 - (t + t))
}

impl Octave {
    /// `wavelength` is in voxels along each axis.
    pub fn new(dice: Dice, wavelength: [f64; 3], weight: f32) -> Self {
        let axes: [Axis; 3] =
            std::array::from_fn(|axis| Axis::new(dice.nth(axis), wavelength[axis]));
        let turn =
            glam::DMat3::from_euler(glam::EulerRot::XYZ, 0.55, 0.85, 0.35).to_cols_array_2d();
        let askew = std::array::from_fn(|to| {
            std::array::from_fn(|from| {
                (turn[from][to] * f64::from(axes[to].cell()) / wavelength[from]) as i32 as u32
            })
        });
        Self { axes, askew, seed: dice.nth(3).bits() as u32, weight }
    }

    #[inline(always)]
    fn corners<S: Simd>(&self, phase_x: Bits<S>, phase_y: Bits<S>) -> Corners<S> {
        let ([x0, x1], x) = self.axes[0].split(phase_x);
        let ([y0, y1], y) = self.axes[1].split(phase_y);
        let (x0, x1) = (x0 * 0x9E37_79B1 + self.seed, x1 * 0x9E37_79B1 + self.seed);
        let (y0, y1) = (y0 * 0x85EB_CA77, y1 * 0x85EB_CA77);
        let mut hashes = [x0 ^ y0, x1 ^ y0, x0 ^ y1, x1 ^ y1];
        for hash in &mut hashes {
            *hash = scramble(*hash);
        }
        let (u, v) = (fade(x), fade(y) * FULL_WEIGHT);
        let (not_u, not_v) = (1.0 - u, FULL_WEIGHT - v);
        Corners { hashes, weights: [not_u * not_v, u * not_v, not_u * v, u * v], x, y }
    }

    /// The share of a layer. Each has its own offset, which also staggers their corners.
    #[inline(always)]
    fn share<S: Simd>(&self, phase: Bits<S>) -> Sheet<S> {
        let (cells, t) = self.axes[2].split(phase);
        let mut ends = [t, t - 1.0];
        for (end, cell) in ends.iter_mut().zip(cells) {
            let hash = cell * PLANE_STRIDE + self.seed;
            let hash = (hash ^ hash >> 15u32) * CORNER_MIX;
            let value: Sheet<S> = (hash & 1 << 31 | CORNER_SHARE.to_bits()).bitcast();
            *end = value + signed(hash << 1) * (*end * HASH_TO_UNIT);
        }
        (ends[0] + (ends[1] - ends[0]) * fade(t))
            * (self.weight * (SHARE_GAIN / (32768.0 * FULL_WEIGHT)))
    }

    /// What each layer adds to the phase along Z: a quarter of all the cells, and of one.
    #[inline(always)]
    fn stagger(&self) -> [u32; LAYERS] {
        let quarter = (1 << 30) + self.axes[2].cell() / 4;
        [0, quarter, 2 * quarter, 3 * quarter]
    }

    #[inline(always)]
    fn moved_phases<S: Simd>(
        &self,
        simd: S,
        voxels: [&[i32; 16]; 3],
        offsets: [Sheet<S>; 3],
    ) -> [Bits<S>; 3] {
        let mut phases = [Bits::splat(simd, 0); 3];
        for axis in 0..3 {
            phases[axis] = self.axes[axis].moved_phases(simd, voxels[axis], offsets[axis]);
        }
        phases
    }

    /// The octave at points that are each moved by `offsets`, in voxels.
    #[inline(always)]
    pub fn displaced<S: Simd>(
        &self,
        simd: S,
        voxels: [&[i32; 16]; 3],
        offsets: [Sheet<S>; 3],
    ) -> Sheet<S> {
        let [x, y, z] = self.moved_phases(simd, voxels, offsets);
        let mut sum = splat(simd, 0.0);
        for (layer, stagger) in self.corners(x, y).layers(simd).into_iter().zip(self.stagger()) {
            sum += layer * self.share(z + stagger);
        }
        sum
    }

    /// Likewise, but bowls that meet at edges, from -1 to 1.
    #[inline(always)]
    pub fn bowls<S: Simd>(
        &self,
        simd: S,
        voxels: [&[i32; 16]; 3],
        offsets: [Sheet<S>; 3],
    ) -> Sheet<S> {
        let mut phases = self.moved_phases(simd, voxels, offsets);
        for (axis, phase) in phases.iter_mut().enumerate() {
            for (from, voxels) in voxels.into_iter().enumerate() {
                let plain = if from == axis { self.axes[axis].step } else { 0 };
                *phase += load_bits(simd, voxels) * self.askew[axis][from].wrapping_sub(plain);
            }
        }
        let corners = self.corners(phases[0], phases[1]);
        let ([below, above], t) = self.axes[2].split(phases[2]);
        let below = corners.nearest(simd, scramble(below * PLANE_STRIDE), t);
        let above = corners.nearest(simd, scramble(above * PLANE_STRIDE), t - 1.0);
        1.0 - below.min(above) * (2.0 / CELL_REACH_SQUARED)
    }

    /// The octave as a function of X and Y alone, in columns that are each moved by `offsets`.
    #[inline(always)]
    pub fn level<S: Simd>(&self, simd: S, points: &Points, [x, y]: [Sheet<S>; 2]) -> Sheet<S> {
        let corners = self.corners(
            self.axes[0].moved_phases(simd, &points.x, x),
            self.axes[1].moved_phases(simd, &points.y, y),
        );
        corners.level(simd) * (self.weight * (HASH_TO_UNIT / FULL_WEIGHT))
    }

    /// A cone near each corner of the level lattice, from 0 to 1 tall. Most are short.
    #[inline(always)]
    pub fn cones<S: Simd>(&self, simd: S, points: &Points) -> Sheet<S> {
        let corners = self
            .corners(self.axes[0].phases(simd, &points.x), self.axes[1].phases(simd, &points.y));
        let mut tallest = splat(simd, 0.0);
        for corner in 0..4 {
            let hash = corners.hashes[corner] * CORNER_MIX;
            let (x, y) = corners.offset_from_site(corner, hash);
            let size = signed(hash << 16) * (0.5 * HASH_TO_UNIT) + 0.5;
            let flank = (1.0 - (x * x + y * y).sqrt() / (size * 0.35 + 0.3)).max(0.0);
            tallest = tallest.max(flank * (flank * 0.6 + 0.4) * (size * size * 0.85 + 0.15));
        }
        tallest
    }
}

impl Layered for Octave {
    #[inline(always)]
    fn layers<S: Simd>(&self, simd: S, points: &Points) -> [Sheet<S>; LAYERS] {
        let [x, y, _] = self.axes;
        self.corners(x.phases(simd, &points.x), y.phases(simd, &points.y)).layers(simd)
    }

    #[inline(always)]
    fn shares<S: Simd>(&self, simd: S, heights: Bits<S>) -> Sheet<S> {
        let Axis { step, offset, .. } = self.axes[2];
        self.share(heights * step + (by_layer(simd, self.stagger()) + offset))
    }
}

/// For each layer, what turns a corner's hash into its value and its two gradients.
const LAYER_MIXES: [[i16; 3]; LAYERS] = {
    let (mut mixes, mut index) = ([[1i16; 3]; LAYERS], 0);
    while index < 3 * LAYERS {
        mixes[index / 3][index % 3] = 0x6F4Di16.wrapping_pow(index as u32);
        index += 1;
    }
    mixes
};

const PLANE_STRIDE: u32 = 0xC2B2_AE3D;
const CORNER_MIX: u32 = 0x846C_A68B;

/// Cellular sites lie this far from their corners, in cells.
const CELL_JITTER: f32 = 0.25;
/// No site of a farther corner can be nearer than this, so eight corners are enough.
const CELL_REACH_SQUARED: f32 = (1.0 - CELL_JITTER) * (1.0 - CELL_JITTER);

impl<S: Simd> Corners<S> {
    /// Landscapes scale this by hundreds of metres, so it is not rounded.
    #[inline(always)]
    fn level(&self, simd: S) -> Sheet<S> {
        let mut value = splat(simd, 0.0);
        for corner in 0..4 {
            let hash = self.hashes[corner] * CORNER_MIX;
            let (x, y) = self.offset_from(corner);
            value += (signed(hash << 24) * 0.5 + signed(hash) * x + signed(hash << 8) * y)
                * self.weights[corner];
        }
        value
    }

    /// Four noises on these corners. They are blended in 16 bits, so one instruction weighs two corners.
    #[inline(always)]
    fn layers(&self, simd: S) -> [Sheet<S>; LAYERS] {
        let mut sums = [i32x16::splat(simd, 0); LAYERS];
        self.add_pair([0, 1], &mut sums);
        self.add_pair([2, 3], &mut sums);
        [sums[0].to_float(), sums[1].to_float(), sums[2].to_float(), sums[3].to_float()]
    }

    /// Adds what two corners along X give each layer.
    #[inline(always)]
    fn add_pair(&self, [a, b]: [usize; 2], sums: &mut [i32x16<S>; LAYERS]) {
        let hashes = paired(self.hashes[a].bitcast(), self.hashes[b].bitcast());
        let ((x_a, y), (x_b, _)) = (self.offset_from(a), self.offset_from(b));
        let (a, b) = (self.weights[a], self.weights[b]);
        for (term, [a, b]) in
            [[a * 0.5, b * 0.5], [a * x_a, b * x_b], [a * y, b * y]].into_iter().enumerate()
        {
            let weights = paired::<S>(a.to_int(), b.to_int());
            for (sum, mixes) in sums.iter_mut().zip(LAYER_MIXES) {
                *sum += (hashes * mixes[term]).pairwise_dot_product(weights);
            }
        }
    }

    /// The squared distance to the nearest site of a plane that is `z` cells below.
    #[inline(always)]
    fn nearest(&self, simd: S, plane_hash: Bits<S>, z: Sheet<S>) -> Sheet<S> {
        let mut nearest = splat(simd, CELL_REACH_SQUARED);
        for corner in 0..4 {
            let hash = (self.hashes[corner] ^ plane_hash) * CORNER_MIX;
            let (x, y) = self.offset_from_site(corner, hash);
            let z = z + signed(hash << 16) * (CELL_JITTER * HASH_TO_UNIT);
            nearest = nearest.min(x * x + y * y + z * z);
        }
        nearest
    }

    #[inline(always)]
    fn offset_from_site(&self, corner: usize, hash: Bits<S>) -> (Sheet<S>, Sheet<S>) {
        let (x, y) = self.offset_from(corner);
        (
            x + signed(hash) * (CELL_JITTER * HASH_TO_UNIT),
            y + signed(hash << 8) * (CELL_JITTER * HASH_TO_UNIT),
        )
    }

    #[inline(always)]
    fn offset_from(&self, corner: usize) -> (Sheet<S>, Sheet<S>) {
        (self.x - (corner & 1) as f32, self.y - (corner >> 1) as f32)
    }
}

/// The low halves of two numbers in each lane.
#[inline(always)]
fn paired<S: Simd>(low: i32x16<S>, high: i32x16<S>) -> i16x32<S> {
    (low & 0xFFFF | high << 16).bitcast()
}
