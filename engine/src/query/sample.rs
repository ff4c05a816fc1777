//! The field at points, and where a player starts.

use std::sync::Arc;

use glam::DVec3;

use super::cursor::Cursor;
use super::ray::MAX_RAY_LENGTH;
use crate::lattice::error::InputError;
use crate::lattice::grid::check_position;
use crate::world::snapshot::Snapshot;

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
}
