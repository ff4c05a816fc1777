//! The field at points.

use std::sync::Arc;

use super::cursor::Cursor;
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
            let material = cursor.material(point, density < 0.0);
            self.check_around([point; 2], 0.0).map(|()| Sample { density, material })
        };
        points.iter().map(sample).collect()
    }
}
