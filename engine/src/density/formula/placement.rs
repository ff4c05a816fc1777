//! Where a formula stands in the world, and the linear functions of the place that it starts from.
//!
//! These are worked out in 64 bits from the lattice's whole numbers, so a point has the same bits in
//! every region, and as many of them far from the origin as near it.

use fearless_simd::Simd;
use glam::{DMat3, DQuat, DVec3, EulerRot};

use crate::density::region::{Group, Points};
use crate::density::value::Value;
use crate::lattice::simd::{Block, Bounds, WIDE_ROUNDER, load};

/// `slope · point + constant`
#[derive(Clone, Copy, Debug)]
pub(super) struct Plane {
    pub slope: DVec3,
    pub constant: f64,
}

/// Moves, turns and scales a formula.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    /// In world metres.
    pub origin: DVec3,
    pub scale: f64,
    /// From a plane's slope in the formula's space to that in the world, unless they are the same.
    turn: Option<DMat3>,
}

impl Placement {
    pub fn at(origin: DVec3) -> Self {
        Self { origin, scale: 1.0, turn: None }
    }

    pub fn new(origin: DVec3, rotation: DQuat, scale: f64) -> Self {
        let turn = DMat3::from_quat(rotation) / scale;
        Self { origin, scale, turn: Some(turn).filter(|&turn| turn != DMat3::IDENTITY) }
    }

    /// From a step in the formula's space to one in the world.
    pub fn to_world(self) -> DMat3 {
        self.turn.map_or(DMat3::IDENTITY, |turn| turn * (self.scale * self.scale))
    }

    #[inline(always)]
    fn slope(&self, plane: &Plane) -> DVec3 {
        match &self.turn {
            Some(turn) => *turn * plane.slope,
            None => plane.slope,
        }
    }
}

/// Degrees about X, then Y, then Z.
pub(crate) fn rotation_of(degrees: [f64; 3]) -> DQuat {
    let [x, y, z] = degrees.map(f64::to_radians);
    DQuat::from_euler(EulerRot::ZYX, z, y, x)
}

/// Whether a plane's whole numbers matter.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wholes {
    Kept,
    Dropped,
}

/// Points in metres from a placement's origin. With four sheets, each has one of the first four heights.
pub(super) struct Offsets<'a> {
    placement: &'a Placement,
    axes: [[f64; 16]; 3],
}

impl<'a> Offsets<'a> {
    #[inline(always)]
    pub fn new(placement: &'a Placement, points: &Points, heights: &[i32]) -> Self {
        let (mut axes, size) = ([[0.0; 16]; 3], points.scale.voxel_size());
        for (axis, voxels) in [&points.x, &points.y, heights].into_iter().enumerate() {
            for (offset, &voxel) in axes[axis].iter_mut().zip(voxels) {
                *offset = f64::from(voxel) * size - placement.origin[axis];
            }
        }
        Self { placement, axes }
    }

    #[inline(always)]
    pub fn write<S: Simd, const N: usize>(
        &self,
        simd: S,
        (plane, wholes): (&Plane, Wholes),
        out: &mut Block<N>,
    ) {
        let (slope, [x, y, z]) = (self.placement.slope(plane), &self.axes);
        let (mut level, mut upright) = ([0.0; 16], [0.0; 16]);
        for lane in 0..16 {
            let value = slope.x * x[lane] + slope.y * y[lane] + plane.constant;
            level[lane] = wholes.apply(value) as f32;
        }
        for lane in 0..if N == 1 { 16 } else { N } {
            upright[lane] = wholes.apply(slope.z * z[lane]) as f32;
        }
        let level = load(simd, &level);
        if N == 1 {
            return out.set(0, level + load(simd, &upright));
        }
        for (sheet, &upright) in upright[..N].iter().enumerate() {
            out.set(sheet, level + upright);
        }
    }
}

/// The two ends of three boxes along each axis, in metres from a placement's origin.
pub(super) struct Spans<'a> {
    pub placement: &'a Placement,
    pub axes: [[[f64; 2]; 3]; 3],
}

impl<'a> Spans<'a> {
    #[inline(always)]
    pub fn of_group(placement: &'a Placement, group: &Group) -> Self {
        let Points { x, y, z, scale, .. } = &group.corners;
        let mut axes = [[[0.0; 2]; 3]; 3];
        for block in 0..3 {
            for (axis, first) in [x[block], y[4 * block], z[block]].into_iter().enumerate() {
                for (end, voxel) in [first, first + group.extent].into_iter().enumerate() {
                    axes[axis][block][end] =
                        f64::from(voxel) * scale.voxel_size() - placement.origin[axis];
                }
            }
        }
        Self { placement, axes }
    }

    /// It rounds as [`Offsets::write`] does, and rounding keeps order. Without whole numbers, a value
    /// is within the bounds once some whole number is added to it.
    #[inline(always)]
    pub fn bounds(&self, plane: &Plane, wholes: Wholes) -> Bounds {
        let slope = self.placement.slope(plane);
        let (mut level, mut upright) = ([[0.0; 9]; 2], [[0.0; 3]; 2]);
        for row in 0..3 {
            let y = self.ends(1, row, slope.y);
            for column in 0..3 {
                let x = self.ends(0, column, slope.x);
                let ends = [x[0] + y[0] + plane.constant, x[1] + y[1] + plane.constant];
                [level[0][column + 3 * row], level[1][column + 3 * row]] =
                    wholes.apply_to_ends(ends);
            }
            [upright[0][row], upright[1][row]] = wholes.apply_to_ends(self.ends(2, row, slope.z));
        }
        let level = Bounds { low: Group::by_column(level[0]), high: Group::by_column(level[1]) };
        let upright =
            Bounds { low: Group::along(2, upright[0]), high: Group::along(2, upright[1]) };
        level.rising_with(upright, |level, upright| level + upright)
    }

    #[inline(always)]
    fn ends(&self, axis: usize, block: usize, slope: f64) -> [f64; 2] {
        let [low, high] = self.axes[axis][block];
        if slope < 0.0 { [slope * high, slope * low] } else { [slope * low, slope * high] }
    }
}

impl Wholes {
    #[inline(always)]
    fn apply(self, value: f64) -> f64 {
        if self == Self::Kept { value } else { roundable(value) - nearest_whole(roundable(value)) }
    }

    #[inline(always)]
    fn apply_to_ends(self, [low, high]: [f64; 2]) -> [f32; 2] {
        if self == Self::Kept {
            return [low as f32, high as f32];
        }
        let whole = nearest_whole(roundable(low));
        [(roundable(low) - whole) as f32, (roundable(high) - whole) as f32]
    }
}

#[inline(always)]
fn roundable(value: f64) -> f64 {
    const MOST: f64 = (1u64 << 50) as f64;
    value.clamp(-MOST, MOST)
}

/// Unlike `round`, this is two vector instructions on every CPU.
#[inline(always)]
fn nearest_whole(value: f64) -> f64 {
    value + WIDE_ROUNDER - WIDE_ROUNDER
}
