//! The blocks that a box of samples takes from its neighbours, and keeps for them.

use std::sync::Arc;

use glam::IVec3;

use crate::density::faces::{FaceBlock, FaceCoord, Sharer};
use crate::density::{Densities, REGION_EDGE, Region};
use crate::generate::plan::Plan;
use crate::lattice::simd::bits;

const LAST: i32 = REGION_EDGE - 1;

/// Sides are numbered two to an axis, the lower first.
#[derive(Default)]
pub(super) struct Sharing {
    /// `None` where edits reach, since only generated values are shared.
    plan: Option<Arc<Plan>>,
    /// A bit for each side whose neighbour gave nothing, and the blocks that it will be given.
    owed: u8,
    kept: [Vec<FaceBlock>; 6],
}

impl Sharing {
    pub fn begin(&mut self, plan: Option<Arc<Plan>>) {
        (self.plan, self.owed) = (plan, 0);
        self.kept.iter_mut().for_each(Vec::clear);
    }

    /// What the neighbours gave: for each side, its first block and the blocks from there.
    pub fn take(&mut self, region: &Region) -> [Option<(IVec3, Box<[FaceBlock]>)>; 6] {
        std::array::from_fn(|side| {
            let (coord, sharer) = face(region, side)?;
            let blocks = self.plan.as_ref()?.faces.take(coord, sharer);
            self.owed |= u8::from(blocks.is_none()) << side;
            Some((first_block(side), blocks?))
        })
    }

    /// Keeps a block for each neighbour that has it too and is yet to be built.
    #[inline(always)]
    pub fn keep(&mut self, block: IVec3, densities: &Densities) {
        let sides_at = |index: i32| u8::from(index == 0) | u8::from(index == LAST) << 1;
        let sides = sides_at(block.x) | sides_at(block.y) << 2 | sides_at(block.z) << 4;
        for side in bits((sides & self.owed).into()) {
            let IVec3 { x, y, z } = block - first_block(side as usize);
            let index = [x as u8, y as u8, z as u8];
            self.kept[side as usize].push(FaceBlock { index, densities: *densities });
        }
    }

    /// Gives the neighbours what was kept for them.
    pub fn finish(&mut self, region: &Region) {
        let Some(plan) = self.plan.take() else { return };
        for (side, blocks) in self.kept.iter().enumerate().filter(|(_, kept)| !kept.is_empty()) {
            let (coord, sharer) = face(region, side).expect("only faces are owed");
            plan.faces.give(coord, sharer, blocks);
        }
    }
}

#[inline(always)]
fn first_block(side: usize) -> IVec3 {
    IVec3::AXES[side / 2] * (side as i32 % 2 * LAST)
}

/// A tile has a face on each side. A flat part of a seam is one face, and a thin part has none.
fn face(region: &Region, side: usize) -> Option<(FaceCoord, Sharer)> {
    let (axis, is_lower) = (side / 2, side.is_multiple_of(2));
    let is_whole = |axis: usize| region.blocks[axis % 3] == REGION_EDGE;
    let sharer = match (is_whole(axis), is_lower) {
        (true, true) => Sharer::TileAfter,
        (true, false) => Sharer::TileBefore,
        (false, true) => Sharer::Seam,
        (false, false) => return None,
    };
    let first = region.origin + first_block(side) * region.pitch;
    let coord = FaceCoord { first, step: region.stride, axis };
    (is_whole(axis + 1) && is_whole(axis + 2)).then_some((coord, sharer))
}
