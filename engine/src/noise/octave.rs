//! One octave of 3D noise on the plain lattice.
//!
//! Each corner of a noise cell has a hashed value and gradient. The interpolation is separable,
//! so for 16 columns the corners are hashed and blended once for each plane of cells, and each
//! height between two planes then costs four multiplications.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, u32x16};

use crate::dice::Dice;
use crate::field::{Points, STOREYS};
use crate::simd::{Sheet, load, splat};

type Bits<S> = u32x16<S>;

/// A weight of 1, in the 16 bits that weights have while they are blended.
const FULL_WEIGHT: f32 = 32767.0;
/// How far the rounding of weights can move the octave, or the corners that bound it.
const ROUNDING: f32 = 2.0 * 4.0 * 4.0 / FULL_WEIGHT;
/// The planes that a cursor keeps.
const PLANES: usize = 8;

/// Turns hashes, read as signed integers, into gradients from -1 to 1.
const HASH_TO_UNIT: f32 = 1.0 / 2_147_483_648.0;

/// No second derivative along an axis is larger, per cell squared. The fade's is at most 6, and
/// the blends that it mixes differ by at most 4: 1 for their values and 1 for each gradient.
const CURVATURE: f32 = 24.0;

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
        i32x16::load_array_ref(simd, voxels).bitcast::<Bits<S>>() * self.step + self.offset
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

/// The same for blending in integers, where one instruction weighs both halves of a hash.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lines {
    hashes: [[u32; 16]; 4],
    /// For each corner, the weights of its X gradient, of its value and Y gradient, and of its Z
    /// gradient.
    weights: [[[i32; 16]; 3]; 4],
}

/// An octave, with its work for the current columns.
#[derive(Clone)]
#[repr(C)]
pub(super) struct OctaveCursor {
    lines: Lines,
    /// Its value and Z gradient where the columns meet a plane of corners, by that one's number
    /// modulo their count.
    planes: [[[f32; 16]; 2]; PLANES],
    /// The number of the first plane that it has, and how many follow on from there.
    known: (u32, u32),
    /// By [`Points::storey`]. Every column of a region has the same heights.
    storeys: [Storey; STOREYS],
    octave: Octave,
}

/// Where four heights lie among an octave's planes.
#[derive(Clone, Copy, Default)]
struct Storey {
    heights: Option<[i32; 4]>,
    /// The weights of the value and the gradient below, and of those above, for each height.
    shares: [[f32; 4]; 4],
    /// The plane under each height, and where a cursor keeps it.
    cells: [u32; 4],
    slots: [u8; 4],
    /// The planes from the lowest to the highest. `None` if they are more than a cursor keeps.
    span: Option<u8>,
}

impl Storey {
    fn new(octave: &Octave, heights: [i32; 4]) -> Self {
        let (axis, unit) = (octave.axes[2], octave.per_step());
        let phases = heights.map(|z| (z as u32).wrapping_mul(axis.step).wrapping_add(axis.offset));
        let cells = phases.map(|phase| phase >> axis.fraction_bits);
        let span = (cells[3].wrapping_sub(cells[0]) & u32::MAX >> axis.fraction_bits) + 2;
        // Over a greater height, the phase could wrap all the way round.
        let span =
            (span as usize <= PLANES && heights[3] - heights[0] < 1 << 16).then_some(span as u8);
        let shares = phases.map(|phase| {
            let t = (phase & (axis.cell() - 1)) as f32 * axis.per_cell;
            let w = t * t * (3.0 - (t + t)) * unit;
            [unit - w, t * (unit - w), w, (t - 1.0) * w]
        });
        let slots = if span.is_some() { cells.map(|cell| cell as u8) } else { [0, 2, 4, 6] };
        Self { heights: Some(heights), shares, cells, slots, span }
    }
}

#[inline(always)]
fn signed<S: Simd>(bits: Bits<S>) -> Sheet<S> {
    bits.bitcast::<i32x16<S>>().to_float()
}

/// Works on one number or on lanes. The shifts carry each product's high bits down.
macro_rules! scramble {
    ($bits:expr, $multiply:path) => {{
        let bits = $bits;
        let bits = $multiply(bits ^ bits >> 16u32, 0x7FEB_352D_u32);
        bits ^ bits >> 15u32
    }};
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

    /// How far the octave can be from the trilinear interpolation of points `pitch` voxels apart.
    pub fn interpolation_error(&self, pitch: i32, is_level: bool) -> f32 {
        let axes = &self.axes[..if is_level { 2 } else { 3 }];
        let cells = axes.iter().map(|axis| pitch as f32 * axis.step as f32 * axis.per_cell);
        (cells.map(|cells| cells * cells).sum::<f32>() * (CURVATURE / 8.0) + ROUNDING) * self.weight
    }

    #[inline(always)]
    fn corners<S: Simd>(&self, phase_x: Bits<S>, phase_y: Bits<S>) -> Corners<S> {
        let ([x0, x1], x) = self.axes[0].split(phase_x);
        let ([y0, y1], y) = self.axes[1].split(phase_y);
        let (x0, x1) = (x0 * 0x9E37_79B1 + self.seed, x1 * 0x9E37_79B1 + self.seed);
        let (y0, y1) = (y0 * 0x85EB_CA77, y1 * 0x85EB_CA77);
        let mut hashes = [x0 ^ y0, x1 ^ y0, x0 ^ y1, x1 ^ y1];
        for hash in &mut hashes {
            *hash = scramble!(*hash, std::ops::Mul::mul);
        }
        let (u, v) = (fade(x), fade(y) * FULL_WEIGHT);
        let (not_u, not_v) = (1.0 - u, FULL_WEIGHT - v);
        Corners { hashes, weights: [not_u * not_v, u * not_v, not_u * v, u * v], x, y }
    }

    /// The octave at points that are each moved by `offsets`, in voxels. No work is shared
    /// between heights, so this costs several times the plain form.
    #[inline(always)]
    pub fn displaced<S: Simd>(
        &self,
        simd: S,
        voxels: [&[i32; 16]; 3],
        offsets: [Sheet<S>; 3],
        cellular: bool,
    ) -> Sheet<S> {
        let mut phases = [Bits::splat(simd, 0); 3];
        for axis in 0..3 {
            phases[axis] = self.axes[axis].moved_phases(simd, voxels[axis], offsets[axis]);
            for from in (0..3).filter(|_| cellular) {
                let plain = if from == axis { self.axes[axis].step } else { 0 };
                phases[axis] += i32x16::load_array_ref(simd, voxels[from]).bitcast::<Bits<S>>()
                    * self.askew[axis][from].wrapping_sub(plain);
            }
        }
        let corners = self.corners(phases[0], phases[1]);
        let ([below, above], t) = self.axes[2].split(phases[2]);
        let below = scramble!(below * PLANE_STRIDE, std::ops::Mul::mul);
        let above = scramble!(above * PLANE_STRIDE, std::ops::Mul::mul);
        if cellular {
            let nearest =
                corners.nearest(simd, below, t).min(corners.nearest(simd, above, t - 1.0));
            return (1.0 - nearest * (2.0 / CELL_REACH_SQUARED)) * self.weight;
        }
        let lines = corners.lines();
        let ([low, low_slope], [high, high_slope]) =
            (lines.plane(simd, below), lines.plane(simd, above));
        let (w, not_w) = (fade(t), 1.0 - fade(t));
        ((low * not_w + low_slope * (t * not_w)) + (high * w + high_slope * ((t - 1.0) * w)))
            * self.per_step()
    }

    /// What one step of a [plane](Lines::plane) is worth.
    #[inline(always)]
    fn per_step(&self) -> f32 {
        self.weight * (1.0 / (32768.0 * FULL_WEIGHT))
    }

    /// The octave as a function of X and Y alone, in columns that are each moved by `offsets`.
    #[inline(always)]
    pub fn displaced_level<S: Simd>(
        &self,
        simd: S,
        points: &Points,
        [x, y]: [Sheet<S>; 2],
    ) -> Sheet<S> {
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

const PLANE_STRIDE: u32 = 0xC2B2_AE3D;
const CORNER_MIX: u32 = 0x846C_A68B;

/// Cellular sites lie this far from their corners, in cells.
const CELL_JITTER: f32 = 0.25;
/// No site of a farther corner can be nearer than this, so eight corners are enough.
const CELL_REACH_SQUARED: f32 = (1.0 - CELL_JITTER) * (1.0 - CELL_JITTER);

impl<S: Simd> Corners<S> {
    /// The value in plane 0. Landscapes scale it by hundreds of metres, so it is not rounded.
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

    #[inline(always)]
    fn lines(&self) -> Lines {
        let mut lines = Lines::default();
        for corner in 0..4 {
            let (weight, (x, y)) = (self.weights[corner], self.offset_from(corner));
            let (own, x, y): (i32x16<S>, i32x16<S>, i32x16<S>) =
                (weight.to_int(), (weight * x).to_int(), (weight * y).to_int());
            lines.hashes[corner] = self.hashes[corner].to_array();
            lines.weights[corner] =
                [(x << 16).to_array(), (y << 16 | own >> 1).to_array(), own.to_array()];
        }
        lines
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

impl Lines {
    /// The value and the Z gradient in one plane. From the top, each byte of a corner's hash leads
    /// one number: its three gradients, and its value.
    #[inline(always)]
    fn plane<S: Simd>(&self, simd: S, plane_hash: Bits<S>) -> [Sheet<S>; 2] {
        let [mut value, mut slope] = [i32x16::splat(simd, 0); 2];
        for (hashes, [x, value_and_y, z]) in self.hashes.iter().zip(&self.weights) {
            let hash = (Bits::load_array_ref(simd, hashes) ^ plane_hash) * CORNER_MIX;
            value += weigh(simd, hash, x) + weigh(simd, hash << 8, value_and_y);
            slope += weigh(simd, hash, z);
        }
        [value.to_float(), slope.to_float()]
    }
}

/// The sum of the products of each lane's two signed halves.
#[inline(always)]
fn weigh<S: Simd>(simd: S, hash: Bits<S>, weights: &[i32; 16]) -> i32x16<S> {
    hash.bitcast::<i16x32<S>>()
        .pairwise_dot_product(i32x16::load_array_ref(simd, weights).bitcast::<i16x32<S>>())
}

impl OctaveCursor {
    #[inline(always)]
    pub fn new(octave: Octave) -> Self {
        Self {
            lines: Lines::default(),
            planes: Default::default(),
            known: (0, 0),
            storeys: Default::default(),
            octave,
        }
    }

    #[inline(always)]
    pub fn move_to<S: Simd>(&mut self, simd: S, points: &Points) {
        let [x, y, _] = self.octave.axes;
        self.lines =
            self.octave.corners(x.phases(simd, &points.x), y.phases(simd, &points.y)).lines();
        self.known = (0, 0);
    }

    /// Adds the octave at the points, which are in the current columns.
    #[inline(always)]
    pub fn add_to<S: Simd>(&mut self, simd: S, points: &Points, sums: &mut [Sheet<S>; 4]) {
        let index = points.storey();
        if self.storeys[index].heights != Some(points.z) {
            self.storeys[index] = Storey::new(&self.octave, points.z);
        }
        let Storey { cells, span, .. } = self.storeys[index];
        let (first, numbers) = (cells[0], u32::MAX >> self.octave.axes[2].fraction_bits);
        if let Some(span) = span.map(u32::from) {
            let had = self.known.1.saturating_sub(first.wrapping_sub(self.known.0) & numbers);
            for number in first + had..first + span {
                self.load_plane(simd, number as usize, number & numbers);
            }
            self.known = (first, span.max(had));
        } else {
            for slot in 0..PLANES {
                self.load_plane(simd, slot, (cells[slot / 2] + slot as u32 % 2) & numbers);
            }
            self.known = (0, 0);
        }
        let Storey { shares, slots, .. } = &self.storeys[index];
        for ((sum, shares), &slot) in sums.iter_mut().zip(shares).zip(slots) {
            let slot = usize::from(slot);
            let ([low, low_slope], [high, high_slope]) =
                (&self.planes[slot % PLANES], &self.planes[(slot + 1) % PLANES]);
            *sum += (load(simd, low) * shares[0] + load(simd, low_slope) * shares[1])
                + (load(simd, high) * shares[2] + load(simd, high_slope) * shares[3]);
        }
    }

    #[inline(always)]
    fn load_plane<S: Simd>(&mut self, simd: S, slot: usize, number: u32) {
        let hash = scramble!(number.wrapping_mul(PLANE_STRIDE), u32::wrapping_mul);
        let [value, slope] = self.lines.plane(simd, Bits::splat(simd, hash));
        self.planes[slot % PLANES] = [value.to_array(), slope.to_array()];
    }
}
