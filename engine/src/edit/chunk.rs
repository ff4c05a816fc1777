//! The stored form of edits: sparse bricks of clamps, shared until they are written.

use std::sync::Arc;

use glam::IVec3;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::dice::Dice;
use crate::field::lane_of;
use crate::grid::{TILE_CELLS, VoxelBox};

/// Lattice points along a brick's edge.
pub(super) const BRICK_EDGE: i32 = 8;
const BRICK_POINTS: usize = 512;

/// Names the edits in the space of the level-0 tile with the same index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkCoord(pub [i32; 3]);

impl ChunkCoord {
    pub(super) fn of(voxel: IVec3) -> Self {
        Self((voxel >> TILE_CELLS.ilog2()).into())
    }

    pub(super) fn voxels(self) -> VoxelBox {
        let min = IVec3::from(self.0) * TILE_CELLS;
        VoxelBox { min, max: min + (TILE_CELLS - 1) }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Brick {
    /// The least and the greatest density at each point.
    pub clamps: [[i16; 2]; BRICK_POINTS],
    /// A bit for each point that was ever inside a carve, and for each ever inside a fill. They
    /// keep a prop from returning when its place is restored.
    pub marks: [[u8; BRICK_POINTS / 8]; 2],
}

impl Brick {
    pub const UNTOUCHED: Self =
        Self { clamps: [[i16::MIN, i16::MAX]; BRICK_POINTS], marks: [[0; BRICK_POINTS / 8]; 2] };

    /// Where a lattice point is in its brick.
    pub fn index(voxel: IVec3) -> usize {
        let local = voxel & (BRICK_EDGE - 1);
        (local.x + BRICK_EDGE * (local.y + BRICK_EDGE * local.z)) as usize
    }

    pub fn clamp(&self, index: usize, density: i16) -> i16 {
        density.max(self.clamps[index][0]).min(self.clamps[index][1])
    }

    /// `position` is the brick's index in the world.
    pub fn hash(&self, position: IVec3) -> u64 {
        let clamps = self.clamps.map(|clamp| clamp.map(i16::to_le));
        let seed =
            xxh3_64_with_seed(bytemuck::cast_slice(&clamps), Dice::new(0).at(position).bits());
        xxh3_64_with_seed(self.marks.as_flattened(), seed)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Chunk {
    pub bricks: [Option<Arc<Brick>>; 64],
    /// The XOR of its bricks' hashes.
    pub hash: u64,
}

impl Chunk {
    pub const EMPTY: Self = Self { bricks: [const { None }; 64], hash: 0 };

    /// Where a lattice point's brick is in its chunk.
    pub fn slot(voxel: IVec3) -> usize {
        lane_of(voxel >> BRICK_EDGE.ilog2() & 3)
    }

    pub fn brick(&self, voxel: IVec3) -> Option<&Brick> {
        self.bricks[Self::slot(voxel)].as_deref()
    }
}
