//! The field at many lattice points, with no proof and no shortcut.

use glam::IVec3;

use crate::density::{REGION_EDGE, Region, lane_of};
use crate::lattice::grid::{STEPS_PER_METRE, TILE_CELLS, TileCoord, VoxelBox};
use crate::world::field::Field;
use crate::world::snapshot::Snapshot;

/// Every sample that a tile's mesh can read.
pub struct Lattice(pub(crate) Vec<[i16; 64]>);

impl Lattice {
    /// The density in metres. Each coordinate counts cells from the tile's corner, from -1 to 33.
    ///
    /// # Panics
    /// If a coordinate is outside that range.
    pub fn at(&self, sample: [i32; 3]) -> f32 {
        assert!(
            sample.iter().all(|at| (-1..=TILE_CELLS + 1).contains(at)),
            "{sample:?} is outside the tile"
        );
        let sample = IVec3::from(sample) + 1;
        let block = (sample / 4).dot(IVec3::new(REGION_EDGE * REGION_EDGE, REGION_EDGE, 1));
        f32::from(self.0[block as usize][lane_of(sample % 4)]) / STEPS_PER_METRE
    }
}

impl Snapshot {
    /// Evaluates all of a tile's samples. It is the reference for everything that skips some.
    #[doc(hidden)]
    pub fn lattice(&self, tile: TileCoord) -> Lattice {
        let (step, blocks) = (tile.step(), IVec3::splat(REGION_EDGE));
        let region =
            Region::sampled(self.scale(), self.simd, tile.first_voxel() - step, blocks, step);
        let mut field = Field::new(self, region);
        let blocks = VoxelBox { min: IVec3::ZERO, max: blocks - 1 }.points();
        Lattice(blocks.map(|block| field.fill(&region.block_points(block, step)).values).collect())
    }
}
