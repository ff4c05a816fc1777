//! The positions at which shapes are evaluated.
//!
//! Positions are in voxels from the region's origin, and they and every anchor are multiples of
//! 1/128. So a point's offset from an anchor is exact in an `f32`, whichever region asks.

use fearless_simd::Simd;
use glam::IVec3;

use super::union::SLACK;
use super::{Frame, Offsets, Slopes};
use crate::density::region::{Group, Points};
use crate::density::value::Value;
use crate::lattice::grid::Scale;
use crate::lattice::simd::{self, Block, Bounds, PerBlock, Stack};

pub(super) const POSITION_STEPS: f64 = 128.0;
/// Adding and then subtracting this rounds to a multiple of 1 / [`POSITION_STEPS`].
const ROUNDER: f32 = simd::ROUNDER / POSITION_STEPS as f32;

/// Moves positions by `offsets` metres.
#[inline(always)]
fn moved<const N: usize>(plain: Block<N>, offsets: &Block<N>, scale: Scale) -> Block<N> {
    plain + (*offsets * (1.0 / scale.voxel_size()) as f32 + ROUNDER - ROUNDER)
}

/// One block of positions, with the roughness of walls and of floors at each.
pub(crate) struct Probe {
    position: [Block; 3],
    pub wall: Block,
    pub floor: Block,
    /// Every sheet has the same X and Y.
    pub(super) is_upright: bool,
}

impl Probe {
    /// The points as they are, with smooth floors.
    #[inline(always)]
    pub fn plain(points: &Points, wall: Block) -> Self {
        let mut position = [Block::ZERO; 3];
        for sheet in 0..4 {
            for lane in 0..16 {
                position[0].0[sheet][lane] = (points.x[lane] - points.origin.x) as f32;
                position[1].0[sheet][lane] = (points.y[lane] - points.origin.y) as f32;
            }
            position[2].0[sheet] = [(points.z[sheet] - points.origin.z) as f32; 16];
        }
        Self { position, wall, floor: Block::ZERO, is_upright: true }
    }

    /// The points moved by some metres along each axis, with no roughness.
    #[inline(always)]
    pub fn moved(points: &Points, offsets: [&Block; 3]) -> Self {
        let plain = Self::plain(points, Block::ZERO);
        let position = [
            moved(plain.position[0], offsets[0], points.scale),
            moved(plain.position[1], offsets[1], points.scale),
            moved(plain.position[2], offsets[2], points.scale),
        ];
        Self { position, is_upright: false, ..plain }
    }

    /// Its sheets from `first` on, as a shape sees them. An `UPRIGHT` probe gives the first sheet's X
    /// and Y for all, so the part of a shape that reads only those is compiled to run once.
    #[inline(always)]
    pub(super) fn offsets<S: Simd, const N: usize, const UPRIGHT: bool>(
        &self,
        simd: S,
        first: usize,
        frame: Frame,
    ) -> Offsets<S, N> {
        let [x, y, z] = &self.position;
        let (x, y) = if UPRIGHT {
            (Stack([x.get(simd, 0); N]), Stack([y.get(simd, 0); N]))
        } else {
            (Stack::load(simd, &x.0, first), Stack::load(simd, &y.0, first))
        };
        Offsets {
            wall: Stack::load(simd, &self.wall.0, first),
            floor: Stack::load(simd, &self.floor.0, first),
            ..Offsets::smooth(simd, [x, y, Stack::load(simd, &z.0, first)], frame)
        }
    }
}

/// For each lane, a ball and a box that hold all of its block's positions.
pub(crate) struct Balls {
    centers: [PerBlock; 3],
    /// In metres: the ball's radius, and the box's half diagonal on the level and its half height.
    radius: PerBlock,
    level_radius: PerBlock,
    half_height: PerBlock,
    /// The least and the greatest roughness.
    pub wall: Bounds,
    pub floor: Bounds,
}

impl Balls {
    /// The offsets bound those given to [`Probe::moved`].
    #[inline(always)]
    pub fn moved(group: &Group, [x, y, z]: [&Bounds; 3]) -> Self {
        let (corners, pitch) = (&group.corners, group.pitch() as f32);
        let half_edge = (f64::from(group.extent) * corners.scale.voxel_size() / 2.0) as f32;
        let (half_x, half_y) =
            ((x.high - x.low) * 0.5 + half_edge, (y.high - y.low) * 0.5 + half_edge);
        let (level_radius, half_height) =
            (half_x.hypot(half_y), (z.high - z.low) * 0.5 + half_edge);
        let first =
            (IVec3::new(corners.x[0], corners.y[0], corners.z[0]) - corners.origin).as_vec3();
        let steps = [0.0, 1.0, 2.0];
        Self {
            centers: [
                moved(Group::along(0, steps) * pitch + first.x, &(x.low + half_x), corners.scale),
                moved(Group::along(1, steps) * pitch + first.y, &(y.low + half_y), corners.scale),
                moved(
                    Group::along(2, steps) * pitch + first.z,
                    &(z.low + half_height),
                    corners.scale,
                ),
            ],
            radius: level_radius.hypot(half_height) + SLACK,
            level_radius: level_radius + SLACK,
            half_height: half_height + SLACK,
            wall: Bounds::constant(0.0),
            floor: Bounds::constant(0.0),
        }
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
        let at = Offsets::smooth(
            simd,
            [
                Stack::load(simd, &x.0, first),
                Stack::load(simd, &y.0, first),
                Stack::load(simd, &z.0, first),
            ],
            frame,
        );
        let wall = Stack::load(simd, &self.radius.0, first) * slopes.wall;
        let floor = Stack::load(simd, &self.level_radius.0, first) * slopes.floor
            + Stack::load(simd, &self.half_height.0, first);
        [
            Offsets {
                wall: Stack::load(simd, &self.wall.low.0, first) - wall,
                floor: Stack::load(simd, &self.floor.low.0, first) - floor,
                ..at
            },
            Offsets {
                wall: Stack::load(simd, &self.wall.high.0, first) + wall,
                floor: Stack::load(simd, &self.floor.high.0, first) + floor,
                ..at
            },
        ]
    }
}
