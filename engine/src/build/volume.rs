//! Boxes of the density volume: the edited field as bytes, for shaders.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::IVec3;

use crate::density::Region;
use crate::lattice::grid::{STEPS_PER_METRE, Scale, TILE_CELLS, VoxelBox};
use crate::lattice::simd::{Sheet, clamp, kernel};
use crate::world::edits::{BRICK_EDGE, Brick, Footprint};
use crate::world::field::{Field, Generated};
use crate::world::snapshot::Snapshot;

/// About the blocks that one call of [`VolumeFiller::advance`] evaluates.
const BLOCKS_PER_SLICE: usize = 96;
/// The most bricks from which a box is read.
const MAX_DUG_BRICKS: i64 = 27;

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
            let cube = VoxelBox::cube(cube * edge, edge);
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

impl Snapshot {
    /// What a [`VolumeFiller`] gives, if the box is small. It is far quicker where edits have just been.
    #[doc(hidden)]
    pub fn dug_volume(&self, cells: CellBox) -> Option<Vec<u8>> {
        let (VoxelBox { min, max }, level) = (cells.cells(), cells.level);
        let bricks = VoxelBox { min: min << level, max: max << level }.in_cubes_of(BRICK_EDGE);
        if (bricks.max - bricks.min + 1).as_i64vec3().element_product() > MAX_DUG_BRICKS {
            return None;
        }
        let (size, slope) = (max - min + 1, slope(self.scale(), 1 << level));
        let mut bytes = vec![0; size.element_product() as usize];
        let mut generated = Generated::new(self);
        kernel!(self.simd, simd => for brick in bricks.points().map(|index| index * BRICK_EDGE) {
            let voxels = Footprint(VoxelBox::cube(brick, BRICK_EDGE));
            let own = CellBox::of(voxels, level).and_then(|own| own.intersection(cells));
            let Some(own) = own.map(CellBox::cells) else { continue };
            let densities = self.brick_densities(brick, &mut generated);
            for z in own.min.z..=own.max.z {
                let layer = &densities.as_chunks().0[(z << level) as usize % 8];
                let layer = to_bytes(simd, layer, slope);
                for y in own.min.y..=own.max.y {
                    let start = (IVec3::new(own.min.x, y, z) - min).dot(strides(size)) as usize;
                    for (x, byte) in (own.min.x..=own.max.x).zip(&mut bytes[start..]) {
                        *byte = layer[Brick::index(IVec3::new(x, y, 0) << level)];
                    }
                }
            }
        });
        Some(bytes)
    }
}

fn strides(size: IVec3) -> IVec3 {
    IVec3::new(1, size.x, size.x * size.y)
}

/// In bytes for a step of density, where cells are `stride` voxels apart.
fn slope(scale: Scale, stride: i32) -> f32 {
    127.5 / (stride as f32 * scale.voxel_size() as f32 * STEPS_PER_METRE)
}

/// Fills one box, in slices.
pub struct VolumeFiller {
    field: Field,
    size: IVec3,
    /// The columns of blocks that are done.
    done: i32,
    /// Of whole blocks, so there may be more than `size`.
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
        let region = Region::sampled(snapshot.scale(), snapshot.simd, origin, blocks, step);
        // A byte is 0 or 255 further than a cell from the surface.
        let margin = step as f32 * region.scale.voxel_size() as f32;
        let field = Field::new(snapshot, region).with_margin(margin);
        Self { field, size, done: 0, bytes: vec![0; 64 * blocks.element_product() as usize] }
    }

    /// Returns true once it is full.
    pub fn advance(&mut self) -> bool {
        let Region { blocks, stride, scale, simd, .. } = self.field.region;
        let slope = slope(scale, stride);
        let (width, layer) = (blocks.x as usize, 4 * (blocks.x * blocks.y) as usize);
        let mut evaluated = 0;
        kernel!(simd, simd => while self.done < blocks.x * blocks.y && evaluated < BLOCKS_PER_SLICE {
            let foot = IVec3::new(self.done % blocks.x, self.done / blocks.x, 0);
            let mut points = self.field.region.block_points(foot, stride);
            for z in 0..blocks.z {
                let block = foot.with_z(z);
                let bytes = match self.field.is_rock(block) {
                    Some(false) => continue,
                    Some(true) => [u8::MAX; 64],
                    None => {
                        evaluated += 1;
                        self.field.region.move_upright(&mut points, block);
                        to_bytes(simd, &self.field.fill(&points).values, slope)
                    }
                };
                let first = block.x as usize + 4 * (block.y as usize * width + z as usize * layer);
                let rows = &mut self.bytes.as_chunks_mut::<4>().0[first..];
                for (row, bytes) in bytes.as_chunks::<4>().0.iter().enumerate() {
                    rows[row % 4 * width + row / 4 * layer] = *bytes;
                }
            }
            self.done += 1;
        });
        self.done == blocks.x * blocks.y
    }

    /// The bytes, with X varying fastest and then Y.
    pub fn finish(mut self) -> Vec<u8> {
        while !self.advance() {}
        let (whole, size) = (self.field.region.blocks * 4, self.size);
        if whole == size {
            return self.bytes;
        }
        let layers = self.bytes.chunks((whole.x * whole.y) as usize).take(size.z as usize);
        let rows = layers.flat_map(|layer| layer.chunks(whole.x as usize).take(size.y as usize));
        rows.map(|row| &row[..size.x as usize]).collect::<Vec<_>>().concat()
    }
}

#[inline(always)]
fn to_bytes<S: Simd>(simd: S, densities: &[i16; 64], slope: f32) -> [u8; 64] {
    let mut bytes = [0; 64];
    for (bytes, densities) in bytes.chunks_mut(16).zip(densities.as_chunks::<16>().0) {
        let densities: Sheet<S> = i32x16::load_array(simd, densities.map(i32::from)).to_float();
        // The conversion rounds down, from half a step higher.
        let rounded: i32x16<S> = clamp(128.0 - densities * slope, 0.0, 255.0).to_int();
        bytes.copy_from_slice(&rounded.to_array().map(|byte| byte as u8));
    }
    bytes
}
