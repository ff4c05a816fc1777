//! The edits that reach one region, and what they prove about its blocks.

use std::sync::Arc;

use ahash::AHashMap;
use glam::IVec3;

use super::store::Chunk;
use super::{BRICK_EDGE, Brick, ChunkCoord, Edits};
use crate::density::{
    Densities, GROUP_EDGE, GROUP_LANES, LaneSet, OVERVIEW, Points, REGION_EDGE, Region,
    lane_in_group,
};
use crate::lattice::grid::{TILE_CELLS, VoxelBox};

pub(crate) struct LocalEdits {
    chunks: AHashMap<ChunkCoord, Arc<Chunk>>,
    /// A box around all of their bricks.
    voxels: VoxelBox,
    /// By the lane of each group.
    groups: [Coverage; GROUP_LANES],
}

/// What edits do to the blocks of a group.
#[derive(Clone, Copy, Default)]
pub(crate) struct Coverage {
    /// They may change a value.
    pub touched: LaneSet,
    pub air: Forced,
    pub rock: Forced,
}

/// The blocks in which edits force points to one side of the surface.
#[derive(Clone, Copy, Default)]
pub(crate) struct Forced {
    /// They may force a point.
    pub some: LaneSet,
    /// They force every point.
    pub all: LaneSet,
}

impl LocalEdits {
    /// `None` if no edit reaches the region.
    pub fn new(edits: &Edits, region: &Region) -> Option<Box<Self>> {
        let mut chunks = edits.chunks_in(region.voxels().in_cubes_of(TILE_CELLS)).peekable();
        chunks.peek()?;
        let groups = [Coverage::default(); GROUP_LANES];
        let mut local = Box::new(Self { chunks: AHashMap::new(), voxels: VoxelBox::EMPTY, groups });
        let mut forced = [[0; 2]; REGION_EDGE.pow(3) as usize];
        for (coord, chunk) in chunks {
            local.chunks.insert(coord, Arc::clone(chunk));
            if region.pitch >= TILE_CELLS {
                local.add_unread(region, coord.voxels());
                continue;
            }
            for (first, brick) in chunk.bricks(coord) {
                local.add_brick(region, first, brick, &mut forced);
            }
        }
        Some(local)
    }

    /// A coarse block holds whole chunks, and counting their points would cost more than it saves.
    fn add_unread(&mut self, region: &Region, voxels: VoxelBox) {
        self.voxels = self.voxels.union(voxels);
        blocks_over(region, voxels).for_each(|block| self.cover(block, [true; 2], [false; 2]));
    }

    /// `forced` counts each block's forced points so far.
    fn add_brick(&mut self, region: &Region, first: IVec3, brick: &Brick, forced: &mut [[u32; 2]]) {
        let voxels = VoxelBox { min: first, max: first + (BRICK_EDGE - 1) };
        self.voxels = self.voxels.union(voxels);
        for block in blocks_over(region, voxels) {
            let min = region.origin + block * region.pitch;
            let shared = voxels.intersection(VoxelBox { min, max: min + region.extent });
            let shared = VoxelBox { min: shared.min - first, max: shared.max - first };
            let counts =
                &mut forced[block.dot(IVec3::new(1, REGION_EDGE, REGION_EDGE.pow(2))) as usize];
            *counts = [0, 1].map(|side| counts[side] + brick.forced[side].count_in(shared));
            let all = (region.extent as u32 + 1).pow(3);
            self.cover(block, counts.map(|count| count > 0), counts.map(|count| count == all));
        }
    }

    /// Each pair is for air, and then for rock.
    fn cover(&mut self, block: IVec3, some: [bool; 2], all: [bool; 2]) {
        let group = lane_in_group(block / GROUP_EDGE);
        for (within, lane, all) in
            [(OVERVIEW, group, [false; 2]), (group, lane_in_group(block % GROUP_EDGE), all)]
        {
            let coverage = &mut self.groups[within];
            coverage.touched |= 1 << lane;
            for (side, forced) in [&mut coverage.air, &mut coverage.rock].into_iter().enumerate() {
                forced.some |= LaneSet::from(some[side]) << lane;
                forced.all |= LaneSet::from(all[side]) << lane;
            }
        }
    }

    pub fn coverage(&self, group_lane: usize) -> Coverage {
        self.groups[group_lane]
    }

    pub fn apply(&self, points: &Points, densities: &mut Densities) {
        let is_touched = match points.block() {
            Some(block) => self.groups[block.group].touched >> block.lane & 1 != 0,
            None => self.voxels.overlaps(points.hull()),
        };
        if !is_touched {
            return;
        }
        // A block of points lies in at most two bricks along each axis, unless its points are far apart.
        let mut bricks: [Option<(IVec3, _)>; 8] = [None; 8];
        densities.rock = 0;
        for (lane, density) in densities.values.iter_mut().enumerate() {
            let voxel = IVec3::new(points.x[lane % 16], points.y[lane % 16], points.z[lane / 16]);
            let index = voxel >> BRICK_EDGE.ilog2();
            let known = &mut bricks[(index & 1).dot(IVec3::new(1, 2, 4)) as usize];
            let brick = match *known {
                Some((last, brick)) if last == index => brick,
                _ => {
                    known
                        .insert((
                            index,
                            self.chunks
                                .get(&ChunkCoord::of(voxel))
                                .and_then(|chunk| chunk.brick(voxel)),
                        ))
                        .1
                }
            };
            if let Some(brick) = brick {
                *density = brick.clamp(Brick::index(voxel), *density);
            }
            densities.rock |= u64::from(*density < 0) << lane;
        }
    }
}

/// The region's blocks that share a point with a box.
fn blocks_over(region: &Region, voxels: VoxelBox) -> impl Iterator<Item = IVec3> + use<> {
    let min = voxels.min - region.origin - region.extent + (region.pitch - 1);
    let blocks = VoxelBox { min, max: voxels.max - region.origin }.in_cubes_of(region.pitch);
    blocks.intersection(VoxelBox { min: IVec3::ZERO, max: region.blocks - 1 }).points()
}
