//! The positions at which shapes are evaluated.
//!
//! Positions are in voxels from the region's origin, and they and every anchor are multiples of
//! 1/128. So a point's offset from an anchor is exact in an `f32`, whichever region asks.

use fearless_simd::Simd;

use super::packed::{Packed, pack};
use super::union::SLACK;
use super::{Frame, Offsets, Slopes};
use crate::density::region::{Group, Points};
use crate::density::value::Value;
use crate::lattice::simd::{Block, Bounds, Stack};

pub(super) const POSITION_STEPS: f64 = 128.0;
/// Adding and then subtracting this rounds to a multiple of 1 / [`POSITION_STEPS`].
const ROUNDER: f32 = 1.5 * (1 << 23) as f32 / POSITION_STEPS as f32;

/// One block of positions, with the roughness of walls and of floors at each.
pub(crate) struct Probe {
    pub position: [Block; 3],
    pub wall: Block,
    pub floor: Block,
}

impl Probe {
    /// Its sheets from `first` on, as a shape sees them.
    #[inline(always)]
    pub(super) fn offsets<S: Simd, const N: usize>(
        &self,
        simd: S,
        first: usize,
        frame: Frame,
    ) -> Offsets<S, N> {
        let [x, y, z] = &self.position;
        Offsets {
            wall: Stack::load(simd, &self.wall.0, first),
            floor: Stack::load(simd, &self.floor.0, first),
            ..Offsets::smooth(simd, [&x.0, &y.0, &z.0], first, frame)
        }
    }

    /// `offsets` are in metres along each axis.
    #[inline(always)]
    pub fn positions(points: &Points, offsets: [&Block; 3]) -> [Block; 3] {
        let to_voxels = (1.0 / points.scale.voxel_size()) as f32;
        let moved = move |plain: f32, offset: f32| plain + (offset * to_voxels + ROUNDER - ROUNDER);
        let mut plain = [Block::ZERO; 3];
        for sheet in 0..4 {
            for lane in 0..16 {
                plain[0].0[sheet][lane] = (points.x[lane] - points.origin.x) as f32;
                plain[1].0[sheet][lane] = (points.y[lane] - points.origin.y) as f32;
            }
            plain[2].0[sheet] = [(points.z[sheet] - points.origin.z) as f32; 16];
        }
        [
            plain[0].rising_with(*offsets[0], moved),
            plain[1].rising_with(*offsets[1], moved),
            plain[2].rising_with(*offsets[2], moved),
        ]
    }
}

/// For each lane, a ball and a box that hold all of its block's positions.
pub(crate) struct Balls {
    centers: [Packed; 3],
    /// In metres: the ball's radius, and the box's half diagonal on the level and its half height.
    radius: Packed,
    level_radius: Packed,
    half_height: Packed,
    /// The least and the greatest roughness.
    wall: [Packed; 2],
    floor: [Packed; 2],
}

impl Balls {
    /// `offsets` bound those given to [`Probe::positions`].
    #[inline(always)]
    pub fn moved(group: &Group, [x, y, z]: [&Bounds; 3]) -> Self {
        let half_edge = (f64::from(group.extent) * group.corners.scale.voxel_size() / 2.0) as f32;
        let (half_x, half_y) =
            ((x.high - x.low) * 0.5 + half_edge, (y.high - y.low) * 0.5 + half_edge);
        let (level_radius, half_height) =
            (half_x.hypot(half_y), (z.high - z.low) * 0.5 + half_edge);
        let [x, y, z] = &Probe::positions(
            &group.corners,
            [&(x.low + half_x), &(y.low + half_y), &(z.low + half_height)],
        );
        Self {
            centers: [pack(x), pack(y), pack(z)],
            radius: pack(&(level_radius.hypot(half_height) + SLACK)),
            level_radius: pack(&(level_radius + SLACK)),
            half_height: pack(&(half_height + SLACK)),
            wall: Default::default(),
            floor: Default::default(),
        }
    }

    #[inline(always)]
    pub fn roughen(&mut self, wall: &Bounds, floor: &Bounds) {
        self.wall = [pack(&wall.low), pack(&wall.high)];
        self.floor = [pack(&floor.low), pack(&floor.high)];
    }

    /// The balls' centres with the least and the most roughness that stands for any point in them.
    #[inline(always)]
    pub(super) fn offsets<S: Simd, const N: usize>(
        &self,
        simd: S,
        first: usize,
        frame: Frame,
        slopes: Slopes,
    ) -> [Offsets<S, N>; 2] {
        let [x, y, z] = &self.centers;
        let at = Offsets::smooth(simd, [x, y, z], first, frame);
        let wall = Stack::load(simd, &self.radius, first) * slopes.wall;
        let floor = Stack::load(simd, &self.level_radius, first) * slopes.floor
            + Stack::load(simd, &self.half_height, first);
        [
            Offsets {
                wall: Stack::load(simd, &self.wall[0], first) - wall,
                floor: Stack::load(simd, &self.floor[0], first) - floor,
                ..at
            },
            Offsets {
                wall: Stack::load(simd, &self.wall[1], first) + wall,
                floor: Stack::load(simd, &self.floor[1], first) + floor,
                ..at
            },
        ]
    }
}
