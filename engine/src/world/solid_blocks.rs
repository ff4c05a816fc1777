//! The parts of a tile that are proved to be rock through and through, and so hide what lies behind.

use glam::IVec3;

use crate::density::Region;
use crate::density::memo::Memo;
use crate::lattice::grid::{TILE_CELLS, TileCoord, VoxelBox};
use crate::world::field::Field;
use crate::world::snapshot::Snapshot;

/// Blocks along a tile's edge. Each includes its faces, so no mesh whose cells are as small as a block
/// has any surface in a solid one.
pub(crate) const TILE_BLOCKS: i32 = 8;

/// A bit for each block of a tile: a word for each layer along one axis, and in that a byte for each
/// row. The next axis after that one runs along the rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct BlockLayers(pub [u64; TILE_BLOCKS as usize]);

impl BlockLayers {
    /// The blocks of a tile that share a lattice point with a box.
    pub fn touching(tile: TileCoord, voxels: VoxelBox, axis: usize) -> Self {
        let (first, pitch) = (tile.first_voxel(), block_voxels(tile.level));
        let blocks = VoxelBox { min: voxels.min - first - 1, max: voxels.max - first };
        let all = VoxelBox { min: IVec3::ZERO, max: IVec3::splat(TILE_BLOCKS - 1) };
        Self::of(blocks.in_cubes_of(pitch).intersection(all), axis)
    }

    fn of(blocks: VoxelBox, axis: usize) -> Self {
        let [layers, columns, rows] =
            [0, 1, 2].map(|next| blocks.min[(axis + next) % 3]..=blocks.max[(axis + next) % 3]);
        let row: u64 = columns.map(|column| 1 << column).sum();
        let layer: u64 = rows.map(|index| row << (8 * index)).sum();
        Self(std::array::from_fn(|index| if layers.contains(&(index as i32)) { layer } else { 0 }))
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own & other != 0)
    }

    pub fn remove(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own &= !other);
    }
}

/// The voxels along the edge of a block.
pub(crate) fn block_voxels(level: u8) -> i32 {
    (TILE_CELLS / TILE_BLOCKS) << level
}

/// As generated, in layers along each axis. The snapshots of one plan share it.
#[derive(Default)]
struct SolidBlocks(Memo<TileCoord, [BlockLayers; 3], 3>);

impl Snapshot {
    /// Whether [`solid_blocks`](Self::solid_blocks) has nothing to prove.
    pub(crate) fn has_solid_blocks(&self, tile: TileCoord) -> bool {
        self.cache::<SolidBlocks>().0.has(tile)
    }

    /// What was generated as rock, and has not been dug since. Fills do not count.
    pub(crate) fn solid_blocks(&self, tile: TileCoord, axis: usize) -> BlockLayers {
        let mut solid =
            self.cache::<SolidBlocks>().0.get(tile, |tile| (self.prove_solid(tile), 0))[axis];
        if solid != BlockLayers::default() {
            let dug = self.edits.dug_bricks(tile.corners());
            dug.for_each(|brick| solid.remove(&BlockLayers::touching(tile, brick, axis)));
        }
        solid
    }

    fn prove_solid(&self, tile: TileCoord) -> [BlockLayers; 3] {
        let (blocks, pitch) = (IVec3::splat(TILE_BLOCKS), block_voxels(tile.level));
        let region = Region::dense(self.scale(), self.simd, tile.first_voxel(), blocks, pitch);
        let (mut field, mut solid) = (Field::generated(self, region), [BlockLayers::default(); 3]);
        let all = VoxelBox { min: IVec3::ZERO, max: blocks - 1 }.points();
        for block in all.filter(|&block| field.is_rock(block) == Some(true)) {
            for (axis, layers) in solid.iter_mut().enumerate() {
                let bit = block[(axis + 1) % 3] + TILE_BLOCKS * block[(axis + 2) % 3];
                layers.0[block[axis] as usize] |= 1 << bit;
            }
        }
        solid
    }
}
