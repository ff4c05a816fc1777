use glam::{DVec2, DVec3};

use super::{Kind, Site};
use crate::density::shape::{Room, ShapeSet};
use crate::schema::reflect::table;
use crate::schema::{Length, Range, m, range};

table! {
    /// A cupola that lifts the roof.
    pub struct Dome {
        /// The chance at each of a room's eight sites.
        density: f64 = 0.15, in 0..=1;
        /// Its radius.
        radius: Range<Length> = range(m(2), m(3.75)), in 0.25..=8;
        /// Its height over its radius.
        height_ratio: f64 = 0.8, in 0.3..=2;
    }
}

impl Kind for Dome {
    fn features(&self) -> (f64, f64) {
        (self.density, 2.0 * self.radius.max.metres())
    }

    fn build(&self, site: &Site, air: &mut ShapeSet, _: &mut ShapeSet) {
        let radius = site.dice.of("radius").metres(self.radius);
        let height = radius * self.height_ratio;
        // Its lower half lies in the room, so that it leaves no ledge.
        let sunk = height.min(site.room.height_at(site.offset));
        air.add(
            site.roof() - DVec3::Z * sunk,
            Room::new(DVec2::X, DVec3::ZERO, DVec3::new(radius, radius, height), sunk),
        );
    }
}
