//! What a best-first search has visited, and which visit it should take next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Index;

use ahash::AHashMap;
use glam::IVec3;

/// Visits have numbers, in the order in which their points were first offered.
pub(super) struct Frontier<T> {
    visits: Vec<Visit<T>>,
    numbers: AHashMap<IVec3, u32>,
    /// Numbers by their promise, as bits. One may be there twice, or be settled since.
    open: BinaryHeap<Reverse<(u32, u32)>>,
}

#[derive(Clone, Copy)]
pub(super) struct Visit<T> {
    pub stop: T,
    /// The visit before it. A root has its own number.
    pub parent: u32,
    /// In voxels from its root.
    pub length: f32,
    pub is_settled: bool,
}

impl<T> Default for Frontier<T> {
    fn default() -> Self {
        Self { visits: Vec::new(), numbers: AHashMap::new(), open: BinaryHeap::new() }
    }
}

impl<T> Index<u32> for Frontier<T> {
    type Output = Visit<T>;

    fn index(&self, number: u32) -> &Visit<T> {
        &self.visits[number as usize]
    }
}

impl<T: Copy> Frontier<T> {
    pub fn len(&self) -> usize {
        self.visits.len()
    }

    pub fn number_of(&self, point: IVec3) -> Option<u32> {
        self.numbers.get(&point).copied()
    }

    /// Returns the number of the point's visit, if this is the shortest way to it so far.
    pub fn offer(
        &mut self,
        point: IVec3,
        stop: T,
        parent: Option<u32>,
        length: f32,
    ) -> Option<u32> {
        let number = *self.numbers.entry(point).or_insert(self.visits.len() as u32);
        let visit = Visit { stop, parent: parent.unwrap_or(number), length, is_settled: false };
        match self.visits.get_mut(number as usize) {
            None => self.visits.push(visit),
            Some(known) if !known.is_settled && length < known.length => *known = visit,
            Some(_) => return None,
        }
        Some(number)
    }

    /// `promise` is the likely length of a whole way through the visit. It is never negative.
    pub fn enqueue(&mut self, number: u32, promise: f32) {
        self.open.push(Reverse((promise.to_bits(), number)));
    }

    pub fn is_queue_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn take_queue(&mut self) -> impl Iterator<Item = u32> {
        self.open.drain().map(|Reverse((_, number))| number)
    }

    /// The most promising visit that is not settled.
    pub fn best(&mut self) -> Option<u32> {
        while let Some(&Reverse((_, number))) = self.open.peek() {
            if !self[number].is_settled {
                return Some(number);
            }
            self.open.pop();
        }
        None
    }

    /// Settles what [`best`](Self::best) has just given.
    pub fn settle_best(&mut self) {
        if let Some(Reverse((_, number))) = self.open.pop() {
            self.visits[number as usize].is_settled = true;
        }
    }

    pub fn way_to_root(&self, from: Option<u32>) -> impl Iterator<Item = T> {
        let parent = |&number: &u32| Some(self[number].parent).filter(|&parent| parent != number);
        std::iter::successors(from, parent).map(|number| self[number].stop)
    }

    /// It keeps its memory.
    pub fn clear(&mut self) {
        self.visits.clear();
        self.numbers.clear();
        self.open.clear();
    }
}
