//! The tiles and cells that are not yet as the viewers want them, in order. It is an index of
//! [`Wanted::place`](super::components::Wanted::place).

use std::collections::BTreeSet;

use super::components::Item;
use super::viewers::ViewerSet;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Place {
    /// In the line of a viewer, by its seat, at a distance in centimetres.
    Ground(u8, u32),
    Scenery(u8, u32),
    Merge,
    Hide,
    /// In no line: it waits for a group to be published, or for the next frame.
    Blocked,
}

#[derive(Default)]
pub(super) struct Queue {
    pub ground: Lines,
    pub scenery: Lines,
    /// The finest first.
    pub merges: BTreeSet<Item>,
    pub hides: BTreeSet<Item>,
    len: usize,
}

/// One for each viewer, nearest first.
#[derive(Default)]
pub(super) struct Lines {
    lines: Vec<BTreeSet<(u32, Item)>>,
    /// The viewers whose lines are not empty.
    pub waiting: ViewerSet,
}

impl Queue {
    /// Blocked items count.
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn move_item(&mut self, item: Item, from: Option<Place>, to: Option<Place>) {
        for (place, is_member) in [(from, false), (to, true)] {
            match place.filter(|_| from != to) {
                Some(Place::Ground(seat, rank)) => self.ground.set(seat, (rank, item), is_member),
                Some(Place::Scenery(seat, rank)) => self.scenery.set(seat, (rank, item), is_member),
                Some(Place::Merge) => set(&mut self.merges, item, is_member),
                Some(Place::Hide) => set(&mut self.hides, item, is_member),
                Some(Place::Blocked) | None => {}
            }
        }
        self.len = self.len + usize::from(to.is_some()) - usize::from(from.is_some());
    }
}

impl Lines {
    pub fn of(&self, seat: u8) -> impl Iterator<Item = (u32, Item)> {
        self.lines.get(usize::from(seat)).into_iter().flatten().copied()
    }

    fn set(&mut self, seat: u8, entry: (u32, Item), is_member: bool) {
        self.lines.resize_with(self.lines.len().max(usize::from(seat) + 1), BTreeSet::new);
        let line = &mut self.lines[usize::from(seat)];
        set(line, entry, is_member);
        self.waiting = self.waiting.with(seat, !line.is_empty());
    }
}

fn set<T: Ord>(members: &mut BTreeSet<T>, entry: T, is_member: bool) {
    _ = if is_member { members.insert(entry) } else { members.remove(&entry) };
}
