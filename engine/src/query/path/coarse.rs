//! Searches over patches, which tell whether there is a way and roughly where it goes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use ahash::AHashMap;
use glam::{DVec3, IVec3};

use super::map::{Direction, Map};
use crate::query::surface::Sliced;

/// A way's length is summed over chords of this many links, so that no direction seems longer than another.
const CHORD: usize = 3;
/// The distance that is left counts this many times. It outweighs the chords' last bias, which would have
/// the search spread over open ground.
const HASTE: f32 = 1.04;

/// Where a search is heading, and the ball that it keeps within. All are in voxels.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub target: DVec3,
    pub center: DVec3,
    pub radius: f64,
}

/// The shortest ways from some patches to all others, as far as they have been needed.
pub(super) struct Tree {
    direction: Direction,
    visits: Vec<Visit>,
    numbers: AHashMap<IVec3, u32>,
    /// Numbers of visits by their promise, as bits.
    open: BinaryHeap<Reverse<(u32, u32)>>,
    /// Those that are outside the aim's ball.
    outside: Vec<u32>,
    aim: Aim,
    linked: Vec<IVec3>,
}

#[derive(Clone, Copy)]
struct Visit {
    patch: IVec3,
    /// The visit before it. A root has its own number.
    parent: u32,
    /// In voxels from its root.
    length: f32,
    is_settled: bool,
}

impl Tree {
    pub fn new(direction: Direction, roots: impl Iterator<Item = IVec3>, aim: Aim) -> Self {
        let (visits, numbers, open, outside, linked) = Default::default();
        let mut tree = Self { direction, visits, numbers, open, outside, aim, linked };
        roots.for_each(|root| tree.offer(root, None, 0.0));
        tree
    }

    /// The patches that it has come to.
    pub fn len(&self) -> usize {
        self.visits.len()
    }

    /// Whether it has been everywhere that it can go within its ball.
    pub fn is_spent(&self) -> bool {
        self.open.is_empty()
    }

    /// Whether it has the shortest way to a patch.
    pub fn has_settled(&self, patch: IVec3) -> bool {
        self.numbers.get(&patch).is_some_and(|&number| self.visits[number as usize].is_settled)
    }

    /// From a patch that it has met back to a root.
    pub fn way_to_root(&self, patch: IVec3) -> Vec<IVec3> {
        let parent = |&number: &u32| {
            Some(self.visits[number as usize].parent).filter(|&parent| parent != number)
        };
        let numbers = std::iter::successors(self.numbers.get(&patch).copied(), parent);
        numbers.map(|number| self.visits[number as usize].patch).collect()
    }

    /// What it has settled stays so.
    pub fn turn_to(&mut self, aim: Aim) {
        self.aim = aim;
        let open = std::mem::take(&mut self.open).into_iter().map(|Reverse((_, number))| number);
        let mut waiting: Vec<u32> = open.chain(self.outside.drain(..)).collect();
        waiting.sort_unstable();
        waiting.dedup();
        waiting.into_iter().for_each(|number| self.enqueue(number));
    }

    /// Settles the most promising patch, and returns it.
    pub fn advance(&mut self, map: &mut Map) -> Sliced<Option<IVec3>> {
        while let Some(&Reverse((_, number))) = self.open.peek() {
            let visit = self.visits[number as usize];
            if visit.is_settled {
                self.open.pop();
                continue;
            }
            map.surfaces.spend(1)?;
            let mut linked = std::mem::take(&mut self.linked);
            map.links(visit.patch, self.direction, &mut linked)?;
            self.open.pop();
            self.visits[number as usize].is_settled = true;
            let anchor = (1..CHORD).fold(visit, |visit, _| self.visits[visit.parent as usize]);
            for &next in &linked {
                self.offer(
                    next,
                    Some(number),
                    anchor.length + (next - anchor.patch).as_vec3().length(),
                );
            }
            self.linked = linked;
            return Ok(Some(visit.patch));
        }
        Ok(None)
    }

    fn offer(&mut self, patch: IVec3, parent: Option<u32>, length: f32) {
        let number = match self.numbers.entry(patch) {
            Entry::Vacant(vacant) => *vacant.insert(self.visits.len() as u32),
            Entry::Occupied(known) => *known.get(),
        };
        let visit = Visit { patch, parent: parent.unwrap_or(number), length, is_settled: false };
        match self.visits.get_mut(number as usize) {
            None => self.visits.push(visit),
            Some(known) if !known.is_settled && length < known.length => *known = visit,
            Some(_) => return,
        }
        self.enqueue(number);
    }

    fn enqueue(&mut self, number: u32) {
        let Visit { patch, parent, length, is_settled } = self.visits[number as usize];
        let is_first = self.direction == Direction::Forth && parent == number;
        if is_settled {
            return;
        }
        if is_first || patch.as_dvec3().distance(self.aim.center) <= self.aim.radius {
            let promise = length + HASTE * patch.as_dvec3().distance(self.aim.target) as f32;
            self.open.push(Reverse((promise.to_bits(), number)));
        } else {
            self.outside.push(number);
        }
    }
}
