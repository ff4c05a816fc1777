//! One octave of 3D noise on the plain lattice.
//!
//! Each corner of a noise cell has a hashed value and gradient. The interpolation is separable,
//! so for 16 columns the corners are hashed and blended once for each plane of cells, and each
//! height between two planes then costs four multiplications.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, i32x4, i32x16, u32x4, u32x16};

use crate::dice::Dice;
use crate::field::Points;
use crate::simd::{Block, Sheet, load, splat};

type Bits<S> = u32x16<S>;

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

/// An octave's value and Z gradient where 16 columns meet one plane of cell corners.
#[derive(Clone, Copy, Default)]
struct Plane {
    value: [f32; 16],
    slope: [f32; 16],
}

/// An octave, with its work for the current columns.
#[derive(Clone)]
#[repr(align(64), C)]
pub(super) struct OctaveCursor {
    hashes: [[u32; 16]; 4],
    weights: Block,
    fractions: [[f32; 16]; 2],
    /// Below and above `cell`.
    planes: [Plane; 2],
    cell: Option<u32>,
    pub octave: Octave,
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
    pub fn interpolation_error(&self, pitch: i32) -> f32 {
        let cells = self.axes.map(|axis| pitch as f32 * axis.step as f32 * axis.per_cell);
        cells.iter().map(|cells| cells * cells).sum::<f32>() * (CURVATURE / 8.0) * self.weight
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
        let (u, v) = (fade(x), fade(y) * (self.weight * HASH_TO_UNIT));
        let (not_u, not_v) = (1.0 - u, self.weight * HASH_TO_UNIT - v);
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
        let ((low, low_slope), (high, high_slope)) =
            (corners.plane(simd, below), corners.plane(simd, above));
        let (w, not_w) = (fade(t), 1.0 - fade(t));
        (low * not_w + low_slope * (t * not_w)) + (high * w + high_slope * ((t - 1.0) * w))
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
        corners.plane(simd, Bits::splat(simd, 0)).0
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
    /// Each byte of a corner's hash leads one number: its value and its three gradients.
    #[inline(always)]
    fn plane(&self, simd: S, plane_hash: Bits<S>) -> (Sheet<S>, Sheet<S>) {
        let (mut value, mut slope) = (splat(simd, 0.0), splat(simd, 0.0));
        for corner in 0..4 {
            let hash = (self.hashes[corner] ^ plane_hash) * CORNER_MIX;
            let (x, y) = self.offset_from(corner);
            let own = signed(hash << 24) * 0.5 + signed(hash) * x + signed(hash << 8) * y;
            value += own * self.weights[corner];
            slope += signed(hash << 16) * self.weights[corner];
        }
        (value, slope)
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

impl OctaveCursor {
    pub fn new(octave: Octave) -> Self {
        Self {
            hashes: [[0; 16]; 4],
            weights: Block::ZERO,
            fractions: [[0.0; 16]; 2],
            planes: Default::default(),
            cell: None,
            octave,
        }
    }

    #[inline(always)]
    pub fn move_to<S: Simd>(&mut self, simd: S, points: &Points) {
        let [x, y, _] = self.octave.axes;
        let corners = self.octave.corners(x.phases(simd, &points.x), y.phases(simd, &points.y));
        for corner in 0..4 {
            corners.hashes[corner].store_array(&mut self.hashes[corner]);
            self.weights.set(corner, corners.weights[corner]);
        }
        self.fractions = [corners.x.to_array(), corners.y.to_array()];
        self.cell = None;
    }

    /// Adds the octave in the current columns at four heights.
    #[inline(always)]
    pub fn add_to<S: Simd>(&mut self, simd: S, heights: &[i32; 4], sums: &mut [Sheet<S>; 4]) {
        let axis = self.octave.axes[2];
        let phases =
            i32x4::load_array_ref(simd, heights).bitcast::<u32x4<S>>() * axis.step + axis.offset;
        let t: f32x4<S> = (phases & (axis.cell() - 1)).bitcast::<i32x4<S>>().to_float();
        let t = t * axis.per_cell;
        let w = t * t * (3.0 - (t + t));
        let shares = [
            (1.0 - w).to_array(),
            (t * (1.0 - w)).to_array(),
            w.to_array(),
            ((t - 1.0) * w).to_array(),
        ];
        let cells = (phases >> axis.fraction_bits).to_array();
        // Four copies keep the sums in registers.
        macro_rules! add_sheets {
            ($($sheet:literal)*) => {$(
                if self.cell != Some(cells[$sheet]) {
                    self.enter(simd, cells[$sheet]);
                }
                let [below, above] = &self.planes;
                sums[$sheet] += (load(simd, &below.value) * shares[0][$sheet] + load(simd, &below.slope) * shares[1][$sheet])
                    + (load(simd, &above.value) * shares[2][$sheet] + load(simd, &above.slope) * shares[3][$sheet]);
            )*};
        }
        add_sheets!(0 1 2 3);
    }

    /// Loads the planes below and above a cell. A step up or down shares one with the last.
    #[inline(never)]
    fn enter<S: Simd>(&mut self, simd: S, cell: u32) {
        let next = |cell: u32| cell.wrapping_add(1) & u32::MAX >> self.octave.axes[2].fraction_bits;
        let numbers = [cell, next(cell)];
        let missing = match self.cell.replace(cell) {
            Some(last) if last == numbers[1] => {
                self.planes[1] = self.planes[0];
                0..1
            }
            Some(last) if next(last) == cell => {
                self.planes[0] = self.planes[1];
                1..2
            }
            _ => 0..2,
        };
        simd.vectorize(
            #[inline(always)]
            || {
                for side in missing {
                    self.planes[side] = self.plane(simd, numbers[side]);
                }
            },
        );
    }

    /// The octave as a function of X and Y alone.
    #[inline(always)]
    pub fn level<S: Simd>(&self, simd: S) -> Sheet<S> {
        load(simd, &self.plane(simd, 0).value)
    }

    #[inline(always)]
    fn plane<S: Simd>(&self, simd: S, number: u32) -> Plane {
        let [x, y] = &self.fractions;
        let mut corners = Corners {
            hashes: [Bits::splat(simd, 0); 4],
            weights: [splat(simd, 0.0); 4],
            x: load(simd, x),
            y: load(simd, y),
        };
        for corner in 0..4 {
            corners.hashes[corner] = Bits::load_array_ref(simd, &self.hashes[corner]);
            corners.weights[corner] = self.weights.get(simd, corner);
        }
        let hash = scramble!(number.wrapping_mul(PLANE_STRIDE), u32::wrapping_mul);
        let (value, slope) = corners.plane(simd, Bits::splat(simd, hash));
        Plane { value: value.to_array(), slope: slope.to_array() }
    }
}
