use glam::DVec3;

use super::{Kind, Site};
use crate::density::shape::{Path, ShapeSet};
use crate::schema::reflect::table;
use crate::schema::{Length, Range, m, range};

table! {
    /// A natural span from wall to wall.
    pub struct Arch {
        /// The chance at each of a room's eight sites.
        density: f64 = 0.1, in 0..=1;
        /// Its radius.
        radius: Range<Length> = range(m(0.75), m(1.5)), in 0.25..=8;
    }
}

impl Kind for Arch {
    fn features(&self) -> (f64, f64) {
        (self.density, 2.0 * self.radius.max.metres())
    }

    fn build(&self, site: &Site, _: &mut ShapeSet, rock: &mut ShapeSet) {
        let (radius, heading) =
            (site.dice.of("radius").metres(self.radius), site.dice.of("heading").heading());
        let half = heading.extend(0.0) * (site.room.wall_reach(heading) + radius / 2.0);
        let middle =
            site.center + DVec3::Z * site.room.height() * site.dice.of("height").between(0.45, 0.7);
        let point = |along: f64| {
            let sag = DVec3::Z * 0.15 * site.room.height() * along * along;
            (middle + half * along - sag, radius * (1.0 + 0.5 * along * along))
        };
        Path { points: [-1.0, -0.5, 0.0, 0.5, 1.0].map(point).into() }.add_tubes_to(rock);
    }
}
