//! Loads stored edits before the jobs that read them begin, so that no timed frame waits for a disk.
//!
//! It changes no result: a job loads for itself whatever it finds missing, as in a lockstep frame.

use speleo_engine::{Footprint, Snapshot};

use crate::errands::{Errand, Errands};

pub(crate) struct Pager {
    pub errands: Errands,
    /// Whether jobs wait for it in this frame.
    pub is_on: bool,
    /// The tasks that have waited for it in this frame.
    pub held_back: usize,
}

impl Pager {
    pub fn new() -> Self {
        Self { errands: Errands::new("speleo-pages"), is_on: false, held_back: 0 }
    }

    /// Whether any job that reads a snapshot might have to wait.
    pub fn serves(&self, snapshot: &Snapshot) -> bool {
        self.is_on && snapshot.has_absent_chunks()
    }

    /// `None` if all that is in the boxes is loaded.
    pub fn load(
        &mut self,
        snapshot: &Snapshot,
        reads: impl IntoIterator<Item = Footprint>,
    ) -> Option<Errand> {
        let mut absent: Vec<_> =
            reads.into_iter().flat_map(|read| snapshot.absent_chunks(read)).collect();
        absent.sort_by_key(|chunk| chunk.summary().coord);
        absent.dedup_by_key(|chunk| chunk.summary().coord);
        let is_needed = !absent.is_empty();
        is_needed.then(|| self.errands.send(absent.into_iter().map(|chunk| drop(chunk.bricks()))))
    }
}
