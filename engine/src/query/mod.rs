//! Questions about the edited field. They work anywhere, and between lattice points they interpolate.

mod cursor;
mod lattice;
mod place;
mod ray;
mod sweep;

use std::sync::Arc;

use glam::{DVec3, IVec3};

use crate::error::InputError;
use crate::field::Points;
use crate::grid::check_position;
use crate::snapshot::Snapshot;
pub(crate) use cursor::Cursor;
pub use lattice::Lattice;
pub use place::{Biome, Place, WaterPlane};
pub use ray::{Hit, MAX_RAY_LENGTH};

/// The field at one point.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Negative in rock. Near the surface it is about the distance to it in metres; it stops at ±4.
    pub density: f64,
    /// The rock type that is there, or would be if it were not air.
    pub material: Arc<str>,
}

impl Snapshot {
    /// The field at each point. Neighbours in the list share work.
    pub fn sample(&self, points: &[[f64; 3]]) -> Result<Vec<Sample>, InputError> {
        let mut cursor = Cursor::new(self);
        let sample = |&point: &[f64; 3]| {
            let point = check_position("a coordinate of a point", point)?;
            let density = cursor.density(point);
            Ok(Sample { density, material: cursor.material(point, density < 0.0) })
        };
        points.iter().map(sample).collect()
    }

    /// Where a player's feet start: on the floor of the top spine room.
    pub fn spawn(&self) -> [f64; 3] {
        let mut cursor = Cursor::new(self);
        let mut eye = self.plan.spine_floor(0) + DVec3::Z;
        // Seals can close the room; the sky is open in the end.
        while cursor.density(eye) < 0.0 {
            eye.z += self.scale().voxel_size();
        }
        cursor.cast(eye, eye - DVec3::Z * MAX_RAY_LENGTH).map_or(eye.into(), |hit| hit.at)
    }

    /// The number of the rock type that a fill gave a lattice point, if the spec still has that.
    pub(crate) fn filled_rock(&self, voxel: IVec3) -> Option<u8> {
        self.rock_number(self.edits.material(voxel)?)
    }

    pub(crate) fn rock_number(&self, name: &str) -> Option<u8> {
        self.plan.rocks().iter().position(|known| **known == *name).map(|number| number as u8)
    }

    /// The generated rock type's number at each of up to 16 lattice points. Outside every stratum it
    /// is 0.
    pub(crate) fn native_rocks(&self, voxels: &[IVec3]) -> [u8; 16] {
        let (points, heights) = Points::scattered(self.scale(), self.simd, voxels);
        let (mut rocks, mut known) = ([0; 16], None);
        for (lane, voxel) in voxels.iter().enumerate() {
            if let (slot, true) = self.plan.layer_at(voxel.z) {
                known = known
                    .filter(|&(known, _)| known == slot)
                    .or_else(|| Some((slot, self.plan.geology(slot).rocks(&points, &heights))));
                rocks[lane] = known.map_or(0, |(_, all)| all[lane]);
            }
        }
        rocks
    }
}
