//! What every archetype gives a plan, and what is laid over any of them.

mod disturbance;
mod overlay;

use glam::{DVec3, Vec3Swizzles};

use crate::density::shape::subdivide;
use crate::density::{Patch, Region, Surface};
pub(crate) use overlay::{Fade, Neighbor, Overlay};

/// A room or a junction, as the plan has it.
pub(crate) struct PlannedRoom {
    pub id: u64,
    /// The middle of its floor.
    pub floor: DVec3,
    pub radius: f64,
    /// The ids of the rooms that its own links lead to, each with the link's length in metres.
    pub links: Vec<(u64, f64)>,
}

/// An archetype in one slot.
pub(crate) trait Terrain: Send + Sync {
    /// Its density in a region. Values past ±[`REACH`](crate::lattice::grid::REACH) need not be exact.
    fn patch(&self, region: &Region) -> Box<dyn Patch>;

    /// Works out one slow thing that [`patch`](Self::patch) needs and lacks. Returns false if there was
    /// none.
    fn prepare(&self, _: &Region) -> bool {
        false
    }

    /// The same for [`way_home`](Self::way_home).
    fn prepare_way_home(&self, _: DVec3) -> bool {
        false
    }

    /// [`patch`](Self::patch) with transitions and disturbances. A terrain that guarantees walkways restores
    /// them afterwards.
    fn overlaid(&self, region: &Region, overlay: Overlay) -> Box<dyn Patch> {
        overlay.over(self.patch(region))
    }

    /// A point on a floor of its connected open space, as close to `near` as it has one.
    fn footing(&self, near: DVec3) -> DVec3;

    /// A line along its own floors from the footing near a point toward the Z axis. The main
    /// route tries it first, and mends it where it is not walkable.
    fn way_home(&self, near: DVec3) -> Vec<DVec3> {
        let aside = near.xy().perp().extend(0.0) * 0.1;
        let curve = [near, near * 0.7 + aside, near * 0.3 - aside, DVec3::ZERO]
            .map(|point| point.with_z(near.z));
        subdivide(&curve, 2.0).into_iter().map(|point| self.footing(point)).collect()
    }

    /// The rooms whose floors may be in a box, if it is made of rooms.
    fn rooms(&self, _: [DVec3; 2]) -> Option<Box<dyn Iterator<Item = PlannedRoom> + '_>> {
        None
    }

    /// The roof whose triangles are classed as sky.
    fn sky(&self) -> Option<Box<dyn Surface>> {
        None
    }
}
