use super::{Kind, Site};
use crate::density::shape::{Path, ShapeSet};
use crate::schema::reflect::table;
use crate::schema::{Length, Range, m, range};

table! {
    /// A pillar from floor to roof.
    pub struct Column {
        /// The chance at each of a room's eight sites.
        density: f64 = 0.15, in 0..=1;
        /// Its radius.
        radius: Range<Length> = range(m(0.5), m(1.25)), in 0.25..=8;
    }
}

impl Kind for Column {
    fn features(&self) -> (f64, f64) {
        (self.density, 2.0 * self.radius.max.metres())
    }

    fn build(&self, site: &Site, _: &mut ShapeSet, rock: &mut ShapeSet) {
        let radius = site.dice.of("radius").metres(self.radius);
        let point =
            |(share, girth): (f64, f64)| (site.floor().lerp(site.roof(), share), radius * girth);
        Path {
            points: [(0.0, 1.7), (0.2, 1.2), (0.55, 1.0), (0.85, 1.2), (1.0, 1.8)]
                .map(point)
                .into(),
        }
        .add_tubes_to(rock);
    }
}
