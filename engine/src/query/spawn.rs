//! Where a player starts.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use super::cursor::Cursor;
use super::ray::MAX_RAY_LENGTH;
use crate::world::snapshot::Snapshot;

/// The walker starts this many metres clear of the floor, so that a host's rounding leaves it clear.
const CLEARANCE: f64 = 0.001;
/// It is let down from the first of these heights over the floor at which it fits, in its radii.
/// A round foot stands higher on a slope than on the level.
const LIFTS: [f64; 3] = [0.125, 0.5, 1.5];
/// Where it does not fit in the middle, it tries so many rings, a metre apart, of so many places.
const RINGS: u32 = 12;
const HEADINGS: u32 = 12;

impl Snapshot {
    /// Where a player's feet start: on the floor of the top spine room.
    ///
    /// The `walker`'s capsule stands there a millimetre clear of the rock, so
    /// [`sweep_capsule`](Self::sweep_capsule) can move it. If the middle of the room is too tight for
    /// it, this is the nearest place within 12 m that is not, and failing that the middle's floor.
    pub fn spawn(&self) -> [f64; 3] {
        let mut cursor = Cursor::new(self);
        let mut eye = self.plan.spine_floor(0) + DVec3::Z;
        // Seals can close the room; the sky is open in the end.
        while cursor.density(eye) < 0.0 {
            eye.z += self.scale().voxel_size();
        }
        let mut floor_under = |eye: DVec3| {
            cursor.cast(eye, eye - DVec3::Z * MAX_RAY_LENGTH).map_or(eye, |hit| hit.at.into())
        };
        let middle = floor_under(eye);
        let around = (0..RINGS * HEADINGS).map(|index| {
            let heading =
                DVec2::from_angle(TAU * f64::from(index % HEADINGS) / f64::from(HEADINGS));
            floor_under(eye + (heading * f64::from(1 + index / HEADINGS)).extend(0.0))
        });
        let mut floors = std::iter::once(middle).chain(around);
        floors.find_map(|floor| self.feet_over(floor)).unwrap_or(middle).into()
    }

    /// Where the walker comes to rest over a point of the floor, if it fits there.
    fn feet_over(&self, floor: DVec3) -> Option<DVec3> {
        let walker = &self.plan.spec().def().walker;
        let (radius, height) = (walker.radius.metres(), walker.height.metres());
        LIFTS.into_iter().find_map(|lift| {
            let feet = floor + DVec3::Z * (lift * radius);
            let axis = [radius, height - radius].map(|up| (feet + DVec3::Z * up).into());
            // The triangles lie within a voxel of the field's own floor.
            let fall = lift * radius + self.scale().voxel_size();
            let hit = self.sweep_capsule(axis, radius, [0.0, 0.0, -fall]).ok()??;
            (hit.distance >= CLEARANCE).then(|| feet - DVec3::Z * (hit.distance - CLEARANCE))
        })
    }
}
