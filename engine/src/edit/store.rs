//! All of a world's edits, and those of one region.

use std::sync::Arc;

use ahash::AHashMap;
use glam::IVec3;
use rpds::RedBlackTreeMapSync;

use super::chunk::{BRICK_EDGE, Brick, Chunk};
use super::{Action, ChunkCoord, ChunkUpdate};
use crate::field::{Densities, GROUP_EDGE, Group, OVERVIEW, Points, Region, lane_of};
use crate::grid::{TILE_CELLS, VoxelBox};

/// A persistent map: a clone costs nothing, and an insert copies one path of its tree.
#[derive(Clone, Debug, Default)]
pub(crate) struct Edits {
    chunks: RedBlackTreeMapSync<ChunkCoord, Arc<Chunk>>,
    hash: u64,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    pub fn hash(&self) -> u64 {
        self.hash
    }

    pub fn insert(&mut self, update: &ChunkUpdate) {
        self.hash ^= self.chunk(update.coord()).map_or(0, |old| old.hash) ^ update.chunk.hash;
        self.chunks.insert_mut(update.coord(), Arc::clone(&update.chunk));
    }

    pub(super) fn chunk(&self, coord: ChunkCoord) -> Option<&Chunk> {
        self.chunks.get(&coord).map(Arc::as_ref)
    }

    /// Whether a lattice point was ever inside a brush that did this.
    pub fn has_covered(&self, voxel: IVec3, action: Action) -> bool {
        let brick = self.chunk(ChunkCoord::of(voxel)).and_then(|chunk| chunk.brick(voxel));
        let index = Brick::index(voxel);
        brick.is_some_and(|brick| brick.marks[action as usize][index / 8] >> (index % 8) & 1 != 0)
    }

    /// `None` if no edit reaches the region.
    pub fn within(&self, region: &Region) -> Option<Box<LocalEdits>> {
        let mut local: Option<Box<LocalEdits>> = None;
        for (coord, chunk) in self.chunks_in(region.voxels().in_cubes_of(TILE_CELLS)) {
            local.get_or_insert_with(LocalEdits::empty).add(region, coord, chunk);
        }
        local
    }

    /// Seeks past the chunks that lie outside the box, so edits elsewhere cost almost nothing.
    fn chunks_in(&self, indices: VoxelBox) -> impl Iterator<Item = (ChunkCoord, &Arc<Chunk>)> {
        let VoxelBox { min, max } = indices;
        let mut from = min;
        std::iter::from_fn(move || {
            loop {
                let (&coord, chunk) = self.chunks.range(ChunkCoord(from.into())..).next()?;
                let at = IVec3::from(coord.0);
                from = match at {
                    _ if at.x > max.x => return None,
                    _ if at.y < min.y => min.with_x(at.x),
                    _ if at.y > max.y => min.with_x(at.x + 1),
                    _ if at.z < min.z => at.with_z(min.z),
                    _ if at.z > max.z => IVec3::new(at.x, at.y + 1, min.z),
                    _ => at + IVec3::Z,
                };
                if indices.contains(at) {
                    return Some((coord, chunk));
                }
            }
        })
    }
}

pub(crate) struct LocalEdits {
    chunks: AHashMap<ChunkCoord, Arc<Chunk>>,
    /// A box around all of their bricks.
    voxels: VoxelBox,
    /// A bit for each block that a brick overlaps, by the lane of its group.
    lanes: [u64; 64],
}

impl LocalEdits {
    fn empty() -> Box<Self> {
        Box::new(Self { chunks: AHashMap::new(), voxels: VoxelBox::EMPTY, lanes: [0; 64] })
    }

    fn add(&mut self, region: &Region, coord: ChunkCoord, chunk: &Arc<Chunk>) {
        self.chunks.insert(coord, Arc::clone(chunk));
        if region.pitch >= TILE_CELLS {
            return self.mark(region, coord.voxels());
        }
        for brick in coord.voxels().in_cubes_of(BRICK_EDGE).points() {
            let min = brick * BRICK_EDGE;
            if chunk.brick(min).is_some() {
                self.mark(region, VoxelBox { min, max: min + (BRICK_EDGE - 1) });
            }
        }
    }

    fn mark(&mut self, region: &Region, voxels: VoxelBox) {
        self.voxels = self.voxels.union(voxels);
        let min = voxels.min - region.origin - region.extent + (region.pitch - 1);
        let blocks = VoxelBox { min, max: voxels.max - region.origin }.in_cubes_of(region.pitch);
        for block in
            blocks.intersection(VoxelBox { min: IVec3::ZERO, max: region.blocks - 1 }).points()
        {
            self.lanes[OVERVIEW] |= 1 << lane_of(block / GROUP_EDGE);
            self.lanes[lane_of(block / GROUP_EDGE)] |= 1 << lane_of(block % GROUP_EDGE);
        }
    }

    /// The blocks of a group that edits may change.
    pub fn lanes(&self, group: &Group) -> u64 {
        self.lanes[group.lane]
    }

    pub fn apply(&self, points: &Points, densities: &mut Densities) {
        if !self.voxels.overlaps(points.hull()) {
            return;
        }
        let mut last: Option<(ChunkCoord, Option<&Arc<Chunk>>)> = None;
        densities.rock = 0;
        for (lane, density) in densities.values.iter_mut().enumerate() {
            let voxel = IVec3::new(points.x[lane % 16], points.y[lane % 16], points.z[lane / 16]);
            let coord = ChunkCoord::of(voxel);
            last = last
                .filter(|last| last.0 == coord)
                .or_else(|| Some((coord, self.chunks.get(&coord))));
            if let Some(brick) = last.and_then(|(_, chunk)| chunk?.brick(voxel)) {
                *density = brick.clamp(Brick::index(voxel), *density);
            }
            densities.rock |= u64::from(*density < 0) << lane;
        }
    }
}
