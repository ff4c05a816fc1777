//! The jobs that make one large edit side by side.

use std::sync::Arc;

use speleo_engine::{Edit, EditShare, FinishedShare, Snapshot};

use crate::Stage;
use crate::work::{Scratch, Slice, Task, Work};

/// An edit is shared out if it works on this many lattice points, as a ball of 6 m does. That takes
/// a few milliseconds.
const LARGE_POINTS: f64 = 120_000.0;
/// More shares than threads even out the work.
const SHARES_PER_LANE: usize = 2;

pub(crate) struct ShareWork {
    snapshot: Snapshot,
    edit: Edit,
    /// Which of how many it is.
    index: usize,
    count: usize,
    share: Option<Box<EditShare>>,
}

impl ShareWork {
    pub fn is_worthwhile(snapshot: &Snapshot, edit: &Edit, lanes: usize) -> bool {
        let is_sound = || edit.check().is_ok() && edit.check_new(snapshot.scale()).is_ok();
        lanes > 1 && edit.points(snapshot.scale()) >= LARGE_POINTS && is_sound()
    }

    /// For an edit that [is worth it](Self::is_worthwhile).
    pub fn tasks(snapshot: &Snapshot, edit: &Edit, lanes: usize) -> Vec<Arc<Task<Self>>> {
        let count = SHARES_PER_LANE * lanes;
        let work = |index| Self {
            snapshot: snapshot.clone(),
            edit: edit.clone(),
            index,
            count,
            share: None,
        };
        (0..count).map(|index| Task::new(None, work(index))).collect()
    }

    fn take_share(&mut self) -> Box<EditShare> {
        let new = || EditShare::new(&self.snapshot, &self.edit, self.index, self.count);
        self.share.take().unwrap_or_else(|| new().expect("it was checked").into())
    }
}

impl Work for ShareWork {
    type Output = FinishedShare;

    fn stages(&self) -> &'static [Stage] {
        &[Stage::Edit]
    }

    fn prepare(&mut self) -> bool {
        let share = self.take_share();
        self.share.insert(share).prepare()
    }

    fn advance(&mut self, _: &Scratch) -> Slice<FinishedShare> {
        let mut share = self.take_share();
        share.advance().map(Slice::Finished).unwrap_or_else(|| {
            self.share = Some(share);
            Slice::More
        })
    }
}
