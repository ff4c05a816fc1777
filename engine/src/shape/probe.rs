//! The positions at which shapes are evaluated.
//!
//! Positions are in voxels from the region's origin, and they and every anchor are multiples of
//! 1/128. So a point's offset from an anchor is exact in an `f32`, whichever region asks.

use fearless_simd::prelude::*;

use crate::field::{Group, Points, Value};
use crate::simd::{Block, Bounds, kernel, splat};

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

/// For each lane, a ball that holds all of its block's positions.
pub(crate) struct Balls {
    pub(super) centers: Probe,
    /// In metres.
    pub(super) radius: Block,
    /// Bounds the roughness of both walls and floors.
    pub roughness: Bounds,
}

impl Balls {
    /// `offsets` bound those given to [`Probe::positions`].
    #[inline(always)]
    pub fn moved(group: &Group, offsets: [&Bounds; 3]) -> Self {
        let (corners, extent) = (&group.corners, group.extent);
        let half_edge = (f64::from(extent) * corners.scale.voxel_size() / 2.0) as f32;
        let (mut shifts, mut radius) = ([Block::ZERO; 3], Block::ZERO);
        kernel!(corners.simd, simd => for sheet in 0..3 {
            let mut squared = splat(simd, 0.0);
            for axis in 0..3 {
                let low = offsets[axis].low.get(simd, sheet);
                let half = (offsets[axis].high.get(simd, sheet) - low) * 0.5 + half_edge;
                shifts[axis].set(sheet, low + half);
                squared += half * half;
            }
            radius.set(sheet, squared.sqrt());
        });
        let position = Probe::positions(corners, [&shifts[0], &shifts[1], &shifts[2]]);
        Self {
            centers: Probe { position, wall: Block::ZERO, floor: Block::ZERO },
            radius,
            roughness: Bounds::between(0.0, 0.0),
        }
    }
}
