//! The viewers: what the host last said of each, and what the entities reflect.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use speleo_engine::{Plan, TileBox, TileCoord};

use super::eyes::Eyes;
use super::reach::{CellRange, Reach};
use crate::{MAX_VIEWERS, Viewer};

/// A bit for each viewer, by its seat.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct ViewerSet([u64; MAX_VIEWERS / 64]);

#[derive(Default)]
pub(crate) struct Viewers {
    /// By id, each with whether its boxes may trail it.
    settings: BTreeMap<u64, (Viewer, bool)>,
    /// The ids whose settings the entities do not reflect yet.
    moved: VecDeque<u64>,
    pub(super) seats: Vec<Option<Seat>>,
    /// Those that left ground behind before it was built. Until they catch up, their ground only
    /// takes turns with the others' scenery, or they could starve those for ever.
    pub(super) outrunning: ViewerSet,
    /// Those of them that have just jumped, by seat, and where to. They want nothing until they have
    /// stayed there for a frame.
    pub(super) landing: BTreeMap<u8, Reach>,
    /// Those that want cells which have no entity yet. That waits until their ground is under way.
    pub(super) lacking_cells: ViewerSet,
    /// The ids of those with sight that are to forget what they saw from elsewhere.
    pub(super) forgetting: BTreeSet<u64>,
}

/// A viewer as the entities reflect it.
pub(super) struct Seat {
    pub id: u64,
    pub reach: Option<Reach>,
    /// Its reach under the spec before, until it has one under this.
    pub former_reach: Option<Reach>,
    /// The cells that count it among their viewers.
    pub cells: Vec<CellRange>,
    pub eyes: Eyes,
}

impl Seat {
    /// What it wants whether it can see that or not. `None` unless it uses sight.
    fn near(&self) -> Option<TileBox> {
        self.reach.as_ref()?.near()
    }
}

impl Viewers {
    /// `None` drops it.
    pub fn set(&mut self, id: u64, viewer: Option<Viewer>) {
        self.moved.retain(|&other| other != id || viewer.is_some());
        let Some(viewer) = viewer else {
            self.settings.remove(&id);
            self.forgetting.remove(&id);
            // It frees its seat before any new viewer needs one.
            return self.moved.push_front(id);
        };
        self.settings.entry(id).or_insert((viewer, true)).0 = viewer;
        if !self.moved.contains(&id) {
            self.moved.push_back(id);
        }
    }

    pub fn drop_hysteresis(&mut self) {
        self.settings.values_mut().for_each(|(_, may_trail)| *may_trail = false);
        self.forgetting =
            self.iter().filter(|(_, viewer)| viewer.uses_sight()).map(|(id, _)| id).collect();
        self.reconsider_all();
    }

    pub(super) fn any_uses_sight(&self) -> bool {
        self.with_sight().next().is_some()
    }

    /// The seats whose reach uses sight, each with what the host last said of its viewer.
    pub(super) fn with_sight(&self) -> impl Iterator<Item = (u8, &Seat, Option<&Viewer>)> {
        let seats = self
            .seats
            .iter()
            .enumerate()
            .filter_map(|(index, seat)| Some((index as u8, seat.as_ref()?)));
        let seats = seats.filter(|(_, seat)| seat.near().is_some());
        seats.map(|(index, seat)| {
            (index, seat, self.settings.get(&seat.id).map(|(viewer, _)| viewer))
        })
    }

    /// Whether any cell that a viewer lists may reach a tile.
    pub(super) fn any_has_cells_near(&self, plan: &Plan, tile: TileCoord) -> bool {
        self.seats
            .iter()
            .flatten()
            .flat_map(|seat| &seat.cells)
            .any(|range| range.is_near(plan, tile))
    }

    /// Whether the viewer in a seat may see any of a tile.
    pub(super) fn sees(&self, seat: u8, tile: TileCoord) -> bool {
        self.seats[usize::from(seat)].as_ref().is_some_and(|seat| {
            seat.near().is_none_or(|near| near.overlaps(tile) || seat.eyes.see(tile))
        })
    }

    /// By id.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &Viewer)> {
        self.settings.iter().map(|(&id, (viewer, _))| (id, viewer))
    }

    pub(super) fn reconsider_all(&mut self) {
        self.moved.retain(|id| !self.settings.contains_key(id));
        self.moved.extend(self.settings.keys());
    }

    pub(super) fn reconsider_landing(&mut self) {
        for seat in self.landing.keys().filter_map(|&seat| self.seats[usize::from(seat)].as_ref()) {
            self.moved.extend(Some(seat.id).filter(|id| !self.moved.contains(id)));
        }
    }

    pub(super) fn any_has_moved(&self) -> bool {
        !self.moved.is_empty() || !self.landing.is_empty()
    }

    /// The next that has moved: its seat, and its setting unless it has gone.
    pub(super) fn next_moved(&mut self) -> Option<(u8, Option<&mut (Viewer, bool)>)> {
        let id = self.moved.pop_front()?;
        let own =
            self.seats.iter().position(|seat| seat.as_ref().is_some_and(|seat| seat.id == id));
        let setting = self.settings.get_mut(&id);
        if own.is_none() && setting.is_none() {
            return self.next_moved();
        }
        let free = || self.seats.iter().position(Option::is_none).unwrap_or(self.seats.len());
        let seat = own.unwrap_or_else(free);
        self.seats.resize_with(self.seats.len().max(seat + 1), || None);
        self.seats[seat].get_or_insert(Seat {
            id,
            reach: None,
            former_reach: None,
            cells: Vec::new(),
            eyes: Eyes::default(),
        });
        Some((seat as u8, self.settings.get_mut(&id)))
    }

    pub(super) fn seat(&mut self, seat: u8) -> &mut Seat {
        self.seats[usize::from(seat)].as_mut().expect("only seats in use are named")
    }

    pub(super) fn eyes(&self, seat: u8) -> &Eyes {
        &self.seats[usize::from(seat)].as_ref().expect("only seats in use are named").eyes
    }

    pub(super) fn reach(&self, seat: u8) -> Option<&Reach> {
        self.seats[usize::from(seat)].as_ref()?.reach.as_ref()
    }
}

impl ViewerSet {
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    pub fn with(mut self, seat: u8, is_member: bool) -> Self {
        let (word, bit) = (&mut self.0[usize::from(seat / 64)], seat % 64);
        *word = *word & !(1 << bit) | u64::from(is_member) << bit;
        self
    }

    pub fn contains(self, seat: u8) -> bool {
        self.with(seat, true) == self
    }

    pub fn or(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub fn iter(mut self) -> impl Iterator<Item = u8> {
        std::iter::from_fn(move || {
            let word = self.0.iter().position(|&word| word != 0)?;
            let seat = 64 * word as u8 + self.0[word].trailing_zeros() as u8;
            self.0[word] &= self.0[word] - 1;
            Some(seat)
        })
    }

    /// The next member after a seat, going round.
    pub fn after(self, last: u8) -> Option<u8> {
        self.iter().find(|&seat| seat > last).or_else(|| self.iter().next())
    }
}
