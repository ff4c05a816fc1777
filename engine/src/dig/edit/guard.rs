//! The lattice points that protected zones keep as they are.

use glam::IVec3;

use super::solid::Solid;
use crate::lattice::error::InputError;
use crate::lattice::grid::{Scale, VoxelBox, check_position};
use crate::world::edits::{BRICK_EDGE, Brick, Mask};
use crate::world::snapshot::Snapshot;

/// A cell's diagonal in voxels, rounded up. Every corner of a cell that touches a zone is this near
/// to it, and those corners decide all that is inside.
const MARGIN: f64 = 1.733;

/// The zones that reach into a box.
#[derive(Clone)]
pub(crate) struct Guard {
    zones: Vec<Solid>,
    scale: Scale,
}

impl Guard {
    pub fn new(snapshot: &Snapshot, points: VoxelBox) -> Self {
        let mut guard = Self { zones: Vec::new(), scale: snapshot.scale() };
        let all = snapshot.zones.iter().map(|(_, brush)| Solid::new(brush));
        guard.zones = all.filter(|zone| guard.reaches(zone, points)).collect();
        guard
    }

    #[inline]
    pub fn is_frozen(&self, voxel: IVec3) -> bool {
        self.zones.iter().any(|zone| self.freezes(zone, voxel))
    }

    /// Those of the brick that starts at `first`.
    pub fn frozen(&self, first: IVec3) -> Mask {
        let brick = VoxelBox::cube(first, BRICK_EDGE);
        let near = self.zones.iter().filter(|zone| self.reaches(zone, brick));
        near.fold(Mask::EMPTY, |all, zone| {
            all | Mask::from_fn(|index| self.freezes(zone, Brick::voxel(first, index)))
        })
    }

    fn freezes(&self, zone: &Solid, voxel: IVec3) -> bool {
        zone.depth(self.scale.metres(voxel)) >= -MARGIN * self.scale.voxel_size()
    }

    /// With a voxel to spare, for rounding.
    fn reaches(&self, zone: &Solid, points: VoxelBox) -> bool {
        zone.depth_bound(points, self.scale) >= -(MARGIN + 1.0) * self.scale.voxel_size()
    }
}

impl Snapshot {
    /// The ids of the protected zones that hold a point, in rising order.
    pub fn protected(&self, point: [f64; 3]) -> Result<Vec<u64>, InputError> {
        let point = check_position("a coordinate of a point", point)?;
        let holding = self.zones.iter().filter(|&(_, brush)| Solid::new(brush).depth(point) >= 0.0);
        Ok(holding.map(|(id, _)| id).collect())
    }
}
