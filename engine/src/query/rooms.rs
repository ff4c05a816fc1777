//! The rooms of a world as it was generated, and the links between them that can be walked.

use ahash::AHashMap;
use glam::DVec3;

use super::path::{Map, Mover, PathQuery, Reach};
use super::surface::unpaused;
use crate::generate::plan::Stratum;
use crate::generate::terrain::PlannedRoom;
use crate::lattice::error::InputError;
use crate::lattice::grid::check_box;
use crate::world::snapshot::Snapshot;

/// The widest box, in metres, and the most rooms in one.
const MAX_WIDTH: f64 = 2048.0;
const MAX_ROOMS: f64 = 1024.0;
/// A link is open if a walker's path between its rooms is no longer than this many times the link as planned,
/// and so many metres. A longer one goes by other links.
const MAX_DETOUR: (f64, f64) = (1.2, 8.0);

/// A room, or a junction of tunnels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Room {
    /// The same in every run of one spec.
    pub id: u64,
    /// Where the world's `walker` can stand, near its middle.
    pub at: [f64; 3],
    /// In metres; 0 for a junction.
    pub radius: f64,
    /// Its stratum's slot.
    pub slot: usize,
}

/// The rooms in a box.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Rooms {
    /// By id.
    pub rooms: Vec<Room>,
    /// The ids of those between which the `walker` can go directly, both ways. Each pair is in order.
    pub links: Vec<[u64; 2]>,
}

impl Snapshot {
    /// The rooms whose `at` is in a box in metres, before any edit. A stratum that is no network has only its
    /// spine room. Each link is walked, which takes some milliseconds.
    pub fn rooms(&self, min: [f64; 3], max: [f64; 3]) -> Result<Rooms, InputError> {
        /// A room's place to stand is within this many metres of its planned floor.
        const SHIFT: f64 = 8.0;
        check_box(min, max)?;
        let (min, max) = (DVec3::from(min), DVec3::from(max));
        InputError::check(
            "the width of the box",
            (max - min).truncate().max_element(),
            0.0,
            MAX_WIDTH,
        )?;
        let mut planned = Vec::new();
        for Stratum { slot, .. } in self.plan.strata_between(min.z, max.z) {
            let rooms =
                self.plan.rooms(slot, [min - SHIFT, max + SHIFT]).take(MAX_ROOMS as usize + 1);
            planned.extend(rooms.map(|room| (slot, room)));
            InputError::check(
                "the number of rooms in and near the box",
                planned.len() as f64,
                0.0,
                MAX_ROOMS,
            )?;
        }

        let generated = self.without_edits();
        let mut map = Map::new(&generated, Mover::walker().size(self)?);
        let mut rooms = AHashMap::new();
        for (slot, room) in &planned {
            let is_inside = |at: &DVec3| at.cmpge(min).all() && at.cmple(max).all();
            let at =
                unpaused(map.roomy_place_near(room.floor, room.radius.clamp(2.0, SHIFT - 2.0)))
                    .filter(is_inside);
            rooms.extend(at.map(|at| {
                (room.id, Room { id: room.id, at: at.into(), radius: room.radius, slot: *slot })
            }));
        }
        let mut links = Vec::new();
        for (_, PlannedRoom { id, links: planned, .. }) in &planned {
            for &(other, length) in planned {
                let Some((from, to)) = rooms.get(id).zip(rooms.get(&other)) else { continue };
                let longest = (MAX_DETOUR.0 * length + MAX_DETOUR.1).min(MAX_WIDTH);
                let paths = generated
                    .paths(PathQuery::new(from.at, to.at, Mover::walker()).within(longest));
                let is_open = paths.is_ok_and(|paths| {
                    paths[0].reach == Reach::Found && paths[0].length <= longest
                });
                links.extend(is_open.then_some([other.min(*id), other.max(*id)]));
            }
        }
        let mut rooms: Vec<_> = rooms.into_iter().map(|(_, room)| room).collect();
        rooms.sort_unstable_by_key(|room| room.id);
        links.sort_unstable();
        links.dedup();
        Ok(Rooms { rooms, links })
    }
}
