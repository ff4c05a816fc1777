use glam::DVec3;

use super::{Kind, Site};
use crate::density::shape::{ShapeSet, Tube};
use crate::schema::reflect::table;
use crate::schema::{Length, Range, m, range};

table! {
    /// A flue in the roof.
    pub struct Chimney {
        /// The chance at each of a room's eight sites.
        density: f64 = 0.1, in 0..=1;
        /// Its radius.
        radius: Range<Length> = range(m(0.5), m(1.25)), in 0.25..=8;
        /// How far up it goes.
        height: Length = m(5), in 0.25..=32;
    }
}

impl Kind for Chimney {
    fn features(&self) -> (f64, f64) {
        (self.density, self.height.metres() + self.radius.max.metres())
    }

    fn build(&self, site: &Site, air: &mut ShapeSet, _: &mut ShapeSet) {
        let radius = site.dice.of("radius").metres(self.radius);
        air.add(site.roof(), Tube::new(DVec3::Z * self.height.metres(), [radius, 0.6 * radius]));
    }
}
