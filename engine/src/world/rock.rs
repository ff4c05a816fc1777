//! The rock type at a lattice point: what a fill gave it, or what was generated.

use std::sync::Arc;

use glam::IVec3;

use crate::density::Points;
use crate::lattice::grid::VoxelBox;
use crate::schema::suggestion;
use crate::world::snapshot::Snapshot;

/// Points that are further apart than this many voxels do not share one search for features.
const MAX_SPREAD: i32 = 128;

impl Snapshot {
    /// The number of the rock type that a fill gave a lattice point, if the spec still has that.
    pub(crate) fn filled_rock(&self, voxel: IVec3) -> Option<u8> {
        self.edits.material(voxel, |name| self.rock_number(name))
    }

    pub(crate) fn rock_name(&self, number: u8) -> &Arc<str> {
        &self.plan.rocks()[usize::from(number)]
    }

    /// A known rock type's name that is like an unknown one, worded to end an error.
    pub(crate) fn rock_hint(&self, unknown: &str) -> String {
        suggestion(unknown, self.plan.rocks().iter().map(|name| &**name))
    }

    pub(crate) fn rock_number(&self, name: &str) -> Option<u8> {
        self.plan.rocks().iter().position(|known| **known == *name).map(|number| number as u8)
    }

    /// The generated rock type's number at each of up to 16 lattice points. Outside every stratum it
    /// is 0.
    pub(crate) fn native_rocks(&self, voxels: &[IVec3]) -> [u8; 16] {
        let (points, heights) = Points::scattered(self.scale(), self.simd, voxels);
        let (mut rocks, mut known) = ([0; 16], None);
        let own = voxels.iter().map(|&voxel| VoxelBox::around(voxel, 0));
        let hull = own.fold(VoxelBox::EMPTY, VoxelBox::union);
        if self.plan.is_featured() && (hull.max - hull.min).max_element() > MAX_SPREAD {
            for (rock, voxel) in rocks.iter_mut().zip(voxels) {
                *rock = self.native_rocks(&[*voxel])[0];
            }
            return rocks;
        }
        for (lane, voxel) in voxels.iter().enumerate() {
            if let (slot, true) = self.plan.layer_at(voxel.z) {
                known = known.filter(|&(known, _)| known == slot).or_else(|| {
                    Some((slot, self.plan.rock_map(slot, hull).rocks(&points, &heights)))
                });
                rocks[lane] = known.map_or(0, |(_, all)| all[lane]);
            }
        }
        rocks
    }
}
