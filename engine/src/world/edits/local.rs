//! The edits that reach one region, and what they prove about its blocks.

use std::sync::Arc;

use ahash::AHashMap;
use glam::IVec3;

use super::chunk::Chunk;
use super::content::OPEN_LIMITS;
use super::{BRICK_EDGE, BRICK_POINTS, Brick, ChunkCoord, Edits};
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
    /// The bricks that were last read. A column of blocks lies in bricks that each have their own place.
    recent: [Option<Recent>; 32],
}

/// A brick is unpacked once it has given this many values.
const READS_TO_UNPACK: u8 = 24;

struct Recent {
    /// Counts bricks from the origin.
    index: IVec3,
    brick: Option<Arc<Brick>>,
    reads: u8,
    limits: Option<Box<[[i16; BRICK_POINTS]; 2]>>,
}

impl Recent {
    #[inline(always)]
    fn clamp(&mut self, index: usize, density: i16) -> i16 {
        match (&self.limits, &self.brick) {
            (Some(limits), _) => density.max(limits[0][index]).min(limits[1][index]),
            (None, Some(brick)) => {
                self.reads += 1;
                if self.reads == READS_TO_UNPACK {
                    brick.unpack_limits(self.limits.insert(Box::new(OPEN_LIMITS)));
                }
                brick.clamp(index, density)
            }
            (None, None) => density,
        }
    }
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
        let (voxels, recent) = (VoxelBox::EMPTY, Default::default());
        let mut local = Box::new(Self { chunks: AHashMap::new(), voxels, groups, recent });
        let mut forced = [[0; 2]; REGION_EDGE.pow(3) as usize];
        for (coord, chunk) in chunks {
            if region.pitch >= TILE_CELLS {
                local.chunks.insert(coord, Arc::clone(chunk));
                local.add_unread(region, coord.voxels());
                continue;
            }
            let chunk = chunk.detached();
            local.chunks.insert(coord, Arc::clone(&chunk));
            for (first, brick) in coord.brick_starts().zip(&*chunk.bricks()) {
                brick.iter().for_each(|brick| local.add_brick(region, first, brick, &mut forced));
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
        let own = brick.forced();
        for block in blocks_over(region, voxels) {
            let min = region.origin + block * region.pitch;
            let shared = voxels.intersection(VoxelBox { min, max: min + region.extent });
            let shared = VoxelBox { min: shared.min - first, max: shared.max - first };
            let counts =
                &mut forced[block.dot(IVec3::new(1, REGION_EDGE, REGION_EDGE.pow(2))) as usize];
            *counts = [0, 1].map(|side| counts[side] + own[side].count_in(shared));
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

    pub fn apply(&mut self, points: &Points, densities: &mut Densities) {
        let is_touched = match points.block() {
            Some(block) => self.groups[block.group].touched >> block.lane & 1 != 0,
            None => self.voxels.overlaps(points.hull()),
        };
        if !is_touched {
            return;
        }
        densities.rock = 0;
        for (lane, density) in densities.values.iter_mut().enumerate() {
            let voxel = IVec3::new(points.x[lane % 16], points.y[lane % 16], points.z[lane / 16]);
            let index = voxel >> BRICK_EDGE.ilog2();
            let place = (index & IVec3::new(1, 1, 7)).dot(IVec3::new(1, 2, 4)) as usize;
            let recent = match &mut self.recent[place] {
                Some(recent) if recent.index == index => recent,
                other => {
                    let chunk = self.chunks.get(&ChunkCoord::of(voxel));
                    let brick = chunk.and_then(|chunk| chunk.with_brick(voxel, Arc::clone));
                    other.insert(Recent { index, brick, reads: 0, limits: None })
                }
            };
            *density = recent.clamp(Brick::index(voxel), *density);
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
