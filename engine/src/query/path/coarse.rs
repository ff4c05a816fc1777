//! Searches over patches, which tell whether there is a way and roughly where it goes.

use glam::{DVec3, IVec3};

use super::frontier::{Frontier, Visit};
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
    patches: Frontier<IVec3>,
    /// The numbers of those that are outside the aim's ball.
    outside: Vec<u32>,
    aim: Aim,
    linked: Vec<IVec3>,
}

impl Tree {
    pub fn new(direction: Direction, roots: impl Iterator<Item = IVec3>, aim: Aim) -> Self {
        let (patches, outside, linked) = Default::default();
        let mut tree = Self { direction, patches, outside, aim, linked };
        roots.for_each(|root| tree.offer(root, None, 0.0));
        tree
    }

    /// The patches that it has come to.
    pub fn len(&self) -> usize {
        self.patches.len()
    }

    /// Whether it has been everywhere that it can go within its ball.
    pub fn is_spent(&self) -> bool {
        self.patches.is_queue_empty()
    }

    /// Whether it has the shortest way to a patch.
    pub fn has_settled(&self, patch: IVec3) -> bool {
        self.patches.number_of(patch).is_some_and(|number| self.patches[number].is_settled)
    }

    /// From a patch that it has met back to a root.
    pub fn way_to_root(&self, patch: IVec3) -> Vec<IVec3> {
        self.patches.way_to_root(self.patches.number_of(patch)).collect()
    }

    /// What it has settled stays so.
    pub fn turn_to(&mut self, aim: Aim) {
        self.aim = aim;
        let mut waiting: Vec<u32> =
            self.patches.take_queue().chain(self.outside.drain(..)).collect();
        waiting.sort_unstable();
        waiting.dedup();
        waiting.into_iter().for_each(|number| self.enqueue(number));
    }

    /// Settles the most promising patch, and returns it.
    pub fn advance(&mut self, map: &mut Map) -> Sliced<Option<IVec3>> {
        let Some(number) = self.patches.best() else { return Ok(None) };
        let visit = self.patches[number];
        map.surfaces.spend(1)?;
        let mut linked = std::mem::take(&mut self.linked);
        map.links(visit.stop, self.direction, &mut linked)?;
        self.patches.settle_best();
        let anchor = (1..CHORD).fold(visit, |visit, _| self.patches[visit.parent]);
        for &next in &linked {
            let chord = (next - anchor.stop).as_vec3().length();
            self.offer(next, Some(number), anchor.length + chord);
        }
        self.linked = linked;
        Ok(Some(visit.stop))
    }

    fn offer(&mut self, patch: IVec3, parent: Option<u32>, length: f32) {
        if let Some(number) = self.patches.offer(patch, patch, parent, length) {
            self.enqueue(number);
        }
    }

    fn enqueue(&mut self, number: u32) {
        let Visit { stop: patch, parent, length, is_settled } = self.patches[number];
        let is_first = self.direction == Direction::Forth && parent == number;
        if is_settled {
            return;
        }
        if is_first || patch.as_dvec3().distance(self.aim.center) <= self.aim.radius {
            let promise = length + HASTE * patch.as_dvec3().distance(self.aim.target) as f32;
            self.patches.enqueue(number, promise);
        } else {
            self.outside.push(number);
        }
    }
}
