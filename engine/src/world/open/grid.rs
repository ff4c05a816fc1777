//! A value for some of the bricks in a box.

use std::sync::Arc;

use glam::IVec3;

use super::OpenBrick;
use crate::lattice::grid::{VoxelBox, cell_corner};
use crate::world::edits::{BRICK_EDGE, Brick, Mask};

/// A brick is named by any of its lattice points.
pub(crate) struct BrickGrid<T> {
    /// In bricks.
    min: IVec3,
    size: IVec3,
    values: Vec<Option<T>>,
}

impl<T> BrickGrid<T> {
    /// With no values yet. `bricks` counts bricks from the origin.
    pub fn new(bricks: VoxelBox) -> Self {
        let size = bricks.max - bricks.min + 1;
        Self { min: bricks.min, size, values: (0..size.element_product()).map(|_| None).collect() }
    }

    #[inline(always)]
    pub fn get(&self, voxel: IVec3) -> Option<&T> {
        self.values[self.place(voxel)?].as_ref()
    }

    pub fn get_mut(&mut self, voxel: IVec3) -> Option<&mut T> {
        let place = self.place(voxel)?;
        self.values[place].as_mut()
    }

    /// The brick must be in the box.
    pub fn insert(&mut self, voxel: IVec3, value: T) {
        let place = self.place(voxel).expect("it is in the box");
        self.values[place] = Some(value);
    }

    /// A mask of the brick so many bricks from the one that starts at `first`. It is empty for a brick
    /// that has no value.
    #[inline(always)]
    pub fn mask(&self, first: IVec3, offset: IVec3, of: impl Fn(&T) -> Mask) -> Mask {
        self.get(first + offset * BRICK_EDGE).map_or(Mask::EMPTY, of)
    }

    /// A brick's points that are in a mask or beside one that is, diagonally too.
    pub fn grown(&self, first: IVec3, of: impl Fn(&T) -> Mask) -> Mask {
        Mask::grown(|offset| self.mask(first, offset, &of))
    }

    /// The bricks that hold the corners of a brick's cells, X fastest.
    pub fn corner_bricks(&self, first: IVec3) -> [Option<&T>; 8] {
        std::array::from_fn(|corner| self.get(first + cell_corner(corner as i32) * BRICK_EDGE))
    }

    #[inline(always)]
    fn place(&self, voxel: IVec3) -> Option<usize> {
        let at = (voxel >> BRICK_EDGE.ilog2()) - self.min;
        let is_inside = (at.cmpge(IVec3::ZERO) & at.cmplt(self.size)).all();
        is_inside.then(|| (at.x + self.size.x * (at.y + self.size.y * at.z)) as usize)
    }
}

impl BrickGrid<Arc<OpenBrick>> {
    /// `None` in a brick that is not open.
    #[inline(always)]
    pub fn density(&self, voxel: IVec3) -> Option<i16> {
        Some(self.get(voxel)?.densities[Brick::index(voxel)])
    }
}
