use glam::DVec3;

use super::{Kind, Site};
use crate::density::shape::{ShapeSet, Tube};
use crate::schema::reflect::table;
use crate::schema::{Length, Range, m, range};

table! {
    /// A sinkhole in the floor.
    pub struct Pit {
        /// The chance at each of a room's eight sites.
        density: f64 = 0.1, in 0..=1;
        /// Its radius.
        radius: Range<Length> = range(m(1), m(2.5)), in 0.25..=8;
        /// How far down it goes.
        depth: Length = m(6), in 0.25..=32;
    }
}

impl Kind for Pit {
    fn features(&self) -> (f64, f64) {
        (self.density, self.depth.metres() + self.radius.max.metres())
    }

    fn build(&self, site: &Site, air: &mut ShapeSet, _: &mut ShapeSet) {
        let radius = site.dice.of("radius").metres(self.radius);
        air.add(
            site.floor(),
            Tube::new(DVec3::NEG_Z * self.depth.metres(), [radius, 0.45 * radius]),
        );
    }
}
