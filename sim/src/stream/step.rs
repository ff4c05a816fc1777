use std::collections::BTreeMap;
use std::sync::Arc;

use speleo_engine::Seams;

use super::Item;
use crate::work::{Order, Output, Task};

/// Why a step was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The viewers want other tiles and cells.
    Viewers,
    /// It rebuilds the tiles that edits touched.
    Edits,
    /// It replaces everything with a new spec's.
    Spec,
}

/// Changes that the host gets in one frame. The surface is sound before and after them.
pub(crate) struct Step {
    pub cause: Cause,
    /// `None` removes the item.
    changes: BTreeMap<Item, Option<Arc<Task>>>,
    /// Most urgent first. All before `finished` are done.
    tasks: Vec<Arc<Task>>,
    finished: usize,
}

impl Step {
    /// `changes` come most urgent first, with the seams of what is to be built.
    pub(super) fn new(
        cause: Cause,
        changes: impl IntoIterator<Item = (Item, Option<Seams>)>,
    ) -> Self {
        let mut step = Self { cause, changes: BTreeMap::new(), tasks: Vec::new(), finished: 0 };
        for (item, seams) in changes {
            let task = seams.map(|seams| match item {
                Item::Tile(tile) => Task::new(Order::Tile(tile, seams)),
                Item::Cell(cell) => Task::new(Order::Cell(cell)),
            });
            step.tasks.extend(task.clone());
            step.changes.insert(item, task);
        }
        step
    }

    pub(super) fn size(&self) -> usize {
        self.changes.len()
    }

    pub(super) fn tasks(&self) -> impl Iterator<Item = &Arc<Task>> {
        self.tasks[self.finished..].iter().filter(|task| !task.is_done())
    }

    pub(super) fn is_finished(&mut self) -> bool {
        self.finished +=
            self.tasks[self.finished..].iter().take_while(|task| task.is_done()).count();
        self.finished == self.tasks.len()
    }

    /// Discards the work on an item, so that it is done again.
    pub(super) fn restart(&mut self, item: Item) {
        if let Some(Some(task)) = self.changes.get(&item) {
            task.take();
            self.finished = 0;
        }
    }

    pub(super) fn cancel(&mut self, item: Item) {
        self.changes.remove(&item);
    }

    /// Each item with its new content, or `None` if it goes. The step must be finished.
    pub fn into_outputs(self) -> impl Iterator<Item = (Item, Option<Output>)> {
        self.changes.into_iter().map(|(item, task)| (item, task.and_then(|task| task.take())))
    }
}
