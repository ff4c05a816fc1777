//! Boxes of the density volume: the edited field as bytes, for shaders.

use glam::IVec3;

use crate::edit::Footprint;
use crate::field::{Field, Region, STEPS_PER_METRE, lane_of};
use crate::grid::{TILE_CELLS, VoxelBox};
use crate::snapshot::Snapshot;

/// The blocks that one call of [`VolumeFiller::advance`] evaluates.
const BLOCKS_PER_SLICE: usize = 96;

/// A box of one level's cells, with both ends included. Cell c is the lattice point c × 2^`level`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellBox {
    /// 0 is the finest.
    pub level: u8,
    /// The lowest cell on each axis.
    pub min: [i32; 3],
    /// The highest.
    pub max: [i32; 3],
}

impl CellBox {
    /// The cells that lie in a footprint, if any does.
    #[doc(hidden)]
    pub fn of(footprint: Footprint, level: u8) -> Option<Self> {
        let VoxelBox { min, max } = footprint.0;
        Self::new(level, VoxelBox { min: (min + (1 << level) - 1) >> level, max: max >> level })
    }

    /// The cells that are in both, if any is.
    #[doc(hidden)]
    pub fn intersection(self, other: Self) -> Option<Self> {
        Self::new(self.level, self.cells().intersection(other.cells()))
    }

    /// The cells along each axis.
    pub fn size(self) -> [usize; 3] {
        [0, 1, 2].map(|axis| (self.max[axis] - self.min[axis] + 1) as usize)
    }

    /// Its parts, cut at every multiple of `edge`.
    #[doc(hidden)]
    pub fn cut(self, edge: i32) -> impl Iterator<Item = Self> {
        self.cells().in_cubes_of(edge).points().filter_map(move |cube| {
            let cube = VoxelBox { min: cube * edge, max: cube * edge + (edge - 1) };
            Self::new(self.level, cube.intersection(self.cells()))
        })
    }

    fn new(level: u8, VoxelBox { min, max }: VoxelBox) -> Option<Self> {
        min.cmple(max).all().then(|| Self { level, min: min.into(), max: max.into() })
    }

    fn cells(self) -> VoxelBox {
        VoxelBox { min: self.min.into(), max: self.max.into() }
    }
}

/// Fills one box, in slices.
pub struct VolumeFiller {
    field: Field,
    size: IVec3,
    /// The blocks to do, the next one last.
    queue: Vec<IVec3>,
    bytes: Vec<u8>,
}

impl VolumeFiller {
    /// The most cells along a box's edge.
    pub const MAX_EDGE: i32 = TILE_CELLS;

    /// Works out one missing piece of the plan that a box needs. Returns false if there was none.
    pub fn prepare(snapshot: &Snapshot, cells: CellBox) -> bool {
        let VoxelBox { min, max } = cells.cells();
        snapshot.plan.prepare(VoxelBox { min: min << cells.level, max: (max + 3) << cells.level })
    }

    /// # Panics
    /// If the box is wider than [`MAX_EDGE`](Self::MAX_EDGE).
    pub fn new(snapshot: &Snapshot, cells: CellBox) -> Self {
        let (size, step) = (IVec3::from(cells.size().map(|edge| edge as i32)), 1 << cells.level);
        assert!(size.max_element() <= Self::MAX_EDGE, "{cells:?} is too wide");
        let (origin, blocks) = (IVec3::from(cells.min) * step, (size + 3) / 4);
        let (scale, simd) = (snapshot.scale(), snapshot.simd);
        let region =
            Region { origin, blocks, pitch: 4 * step, extent: 3 * step, stride: step, scale, simd };
        Self {
            // A byte is 0 or 255 further than a cell from the surface.
            field: Field::new(snapshot, region)
                .with_margin(step as f32 * scale.voxel_size() as f32),
            size,
            queue: VoxelBox { min: IVec3::ZERO, max: blocks - 1 }.points().collect(),
            bytes: vec![0; size.element_product() as usize],
        }
    }

    /// Returns true once it is full.
    pub fn advance(&mut self) -> bool {
        let region = self.field.region;
        let cell = f64::from(region.stride) * region.scale.voxel_size();
        let slope = 127.5 / (cell * f64::from(STEPS_PER_METRE));
        let mut evaluated = 0;
        while let Some(block) = self.queue.pop_if(|_| evaluated < BLOCKS_PER_SLICE) {
            let bytes = match self.field.is_rock(block) {
                Some(false) => continue,
                Some(true) => [u8::MAX; 64],
                None => {
                    evaluated += 1;
                    let values = self.field.fill(&region.block_points(block, region.stride)).values;
                    // The cast clamps, and rounds down from half a step higher.
                    values.map(|density| (128.0 - f64::from(density) * slope) as u8)
                }
            };
            let size = (self.size - block * 4).min(IVec3::splat(4));
            for row in (0..size.z).flat_map(|z| (0..size.y).map(move |y| IVec3::new(0, y, z))) {
                let start =
                    (block * 4 + row).dot(IVec3::new(1, self.size.x, self.size.x * self.size.y));
                let width = size.x as usize;
                self.bytes[start as usize..][..width]
                    .copy_from_slice(&bytes[lane_of(row)..][..width]);
            }
        }
        self.queue.is_empty()
    }

    /// The bytes, with X varying fastest and then Y.
    pub fn finish(mut self) -> Vec<u8> {
        while !self.advance() {}
        self.bytes
    }
}
