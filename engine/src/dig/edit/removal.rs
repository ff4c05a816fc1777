//! Turns the points of a fallen piece to air.

use std::collections::BTreeMap;

use glam::IVec3;

use super::workspace::Workspace;
use crate::lattice::grid::VoxelBox;
use crate::lattice::simd::{InstructionSet, kernel};
use crate::world::edits::{Brick, Mask, Sense};

/// A set of lattice points, by their bricks' first points.
#[derive(Default)]
pub(crate) struct BrickPoints(BTreeMap<[i32; 3], Mask>);

impl BrickPoints {
    pub fn insert(&mut self, voxel: IVec3) {
        self.0.entry(Brick::first(voxel).into()).or_default().set(Brick::index(voxel), true);
    }

    /// A box around the cells that they are corners of.
    pub(super) fn cells(&self) -> VoxelBox {
        let hulls = self.0.iter().filter_map(|(&first, points)| points.hull(first.into()));
        hulls.fold(VoxelBox::EMPTY, VoxelBox::union).grown(1)
    }

    /// Holds those in one brick at a density or above.
    pub(super) fn remove(
        &self,
        simd: InstructionSet,
        work: &mut Workspace,
        first: IVec3,
        density: i16,
    ) {
        let Some(&points) = self.0.get(&first.to_array()) else { return };
        let (_, after, notes) = work.brick_mut(first);
        let points = points & !notes.frozen;
        points.indices().for_each(|index| notes.held[index] = density);
        notes.covered = points;
        after.rocks.set_material(points, None);
        kernel!(simd, simd => notes.apply(simd, Sense::Carve, after));
    }
}
