//! The bricks that recent edits replaced.

use std::sync::Arc;

use rpds::RedBlackTreeMapSync;

use super::PlacedBrick;

/// Past this many bricks, which is at most some 128 MiB, the oldest steps go. The latest always stays.
const MAX_BRICKS: usize = 1 << 16;

/// What takes back one edit, or one group.
#[derive(Clone, Debug, Default)]
pub struct UndoStep {
    /// What it was charged: its edits, and their volume.
    pub count: u64,
    /// In cubic centimetres.
    pub cubic_centimetres: u64,
    /// Each brick that it changed, once, as that was before.
    pub bricks: Vec<PlacedBrick>,
}

impl UndoStep {
    /// Its bricks that are not untouched, and the memory that it takes.
    fn size(&self) -> (usize, usize) {
        let kept = self.bricks.iter().filter_map(|placed| placed.brick.as_ref());
        let bytes: usize = kept.clone().map(|brick| brick.bytes()).sum();
        (kept.count(), bytes + size_of_val(&*self.bricks))
    }
}

/// A persistent queue of steps, oldest first.
#[derive(Clone, Debug, Default)]
pub(super) struct History {
    steps: RedBlackTreeMapSync<u64, Arc<UndoStep>>,
    bricks: usize,
    bytes: usize,
}

impl History {
    pub fn len(&self) -> usize {
        self.steps.size()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = &Arc<UndoStep>> {
        self.steps.values()
    }

    pub fn push(&mut self, step: Arc<UndoStep>) {
        let (bricks, bytes) = step.size();
        (self.bricks, self.bytes) = (self.bricks + bricks, self.bytes + bytes);
        self.steps.insert_mut(self.steps.last().map_or(0, |(last, _)| last + 1), step);
    }

    pub fn pop(&mut self) -> Option<Arc<UndoStep>> {
        self.remove(*self.steps.last()?.0)
    }

    pub fn trim(&mut self, depth: usize) {
        while self.len() > depth || self.bricks > MAX_BRICKS && self.len() > 1 {
            self.steps.first().map(|(&oldest, _)| oldest).and_then(|oldest| self.remove(oldest));
        }
    }

    fn remove(&mut self, key: u64) -> Option<Arc<UndoStep>> {
        let step = Arc::clone(self.steps.get(&key)?);
        let (bricks, bytes) = step.size();
        (self.bricks, self.bytes) = (self.bricks - bricks, self.bytes - bytes);
        self.steps.remove_mut(&key);
        Some(step)
    }
}
