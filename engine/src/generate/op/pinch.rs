use glam::DVec3;

use super::{Kind, Site};
use crate::density::shape::{Room, ShapeSet};
use crate::schema::reflect::table;
use crate::schema::{Length, m};

table! {
    /// A squeeze, where rock swells in from both sides.
    pub struct Pinch {
        /// The chance at each of a room's eight sites.
        density: f64 = 0.15, in 0..=1;
        /// How far each side swells in.
        width: Length = m(1.25), in 0.25..=8;
        /// The length of wall that does.
        length: Length = m(3), in 0.25..=16;
    }
}

impl Kind for Pinch {
    fn features(&self) -> (f64, f64) {
        (self.density, 3.0 * self.width.metres() + self.length.metres())
    }

    fn build(&self, site: &Site, _: &mut ShapeSet, rock: &mut ShapeSet) {
        let across = site.dice.of("heading").heading();
        let (floor, wall, half_height) =
            (site.room.floor_reach(across), site.room.wall_reach(across), site.room.height() / 2.0);
        // A buttress from the foot of the wall, deep enough to join the wall's bulge.
        let core = DVec3::new((wall - floor) / 2.0, 0.0, 0.7 * half_height);
        let radii = DVec3::new(self.width.metres(), self.length.metres() / 2.0, 0.3 * half_height);
        for side in [across, -across] {
            let foot = site.center + (side * (floor + wall) / 2.0).extend(-1.0);
            rock.add(foot, Room::new(side, core, radii, core.z));
        }
    }
}
