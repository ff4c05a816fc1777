//! One piece of work. It may span several jobs and frames, and it owns its output.

use std::sync::{Arc, Mutex, OnceLock};

use speleo_engine::Damage;
use speleo_jobs::Progress;

use super::Scratch;
use crate::errands::Errand;
use crate::handle::lock;
use crate::{Stage, Subject};

/// A task is given up after this many panics.
const MAX_PANICS: u8 = 2;
/// A task works out lazy pieces of the plan in at most this many slices, since one that needs more
/// than the plan keeps would never end. Its other slices then do what is missing.
const MAX_PLANNING_SLICES: u32 = 1 << 17;

/// A kind of work, with how far it has got.
pub(crate) trait Work: Send + 'static {
    type Output: Send + Sync;

    /// The jobs that it still needs, in order.
    fn stages(&self) -> &'static [Stage];

    /// Works out one piece of the plan that its next slice needs. Returns false if none was missing.
    fn prepare(&mut self) -> bool {
        false
    }

    /// Fails if it has read damaged edits, so that its output must be dropped.
    fn check_read(&self) -> Result<(), Damage> {
        Ok(())
    }

    /// Does a slice of its next job. If that panics, it must be fit to be called again.
    fn advance(&mut self, scratch: &Scratch) -> Slice<Self::Output>;
}

/// What a slice of [`Work`] achieved.
pub(crate) enum Slice<T> {
    More,
    StageDone,
    Finished(T),
}

pub(crate) struct Task<W: Work> {
    subject: Option<Subject>,
    /// Never contended: the graph orders a task's jobs, and barriers run between jobs. It is emptied
    /// at the end, which frees what the work read.
    running: Mutex<Option<Running<W>>>,
    /// Set once the pager has been asked for the edits that it reads; `None` if they were loaded.
    pub(super) loading: OnceLock<Option<Errand>>,
    /// The output, or the text of the panic or the damage that it was given up for.
    result: OnceLock<Result<W::Output, String>>,
}

struct Running<W> {
    work: W,
    planning_slices: u32,
    panics: u8,
}

impl<W: Work> Task<W> {
    pub fn new(subject: Option<Subject>, work: W) -> Arc<Self> {
        let running = Mutex::new(Some(Running { work, planning_slices: 0, panics: 0 }));
        Arc::new(Self { subject, running, loading: OnceLock::new(), result: OnceLock::new() })
    }

    /// `None` until it has ended.
    pub fn result(&self) -> Option<&Result<W::Output, String>> {
        self.result.get()
    }

    pub fn output(&self) -> Option<&W::Output> {
        self.result()?.as_ref().ok()
    }
}

/// A [`Task`] of any kind, as the graph sees it.
pub(crate) trait AnyTask: Send + Sync {
    fn subject(&self) -> Option<Subject>;
    /// The jobs that it still needs, in order.
    fn stages(&self) -> &'static [Stage];
    fn advance(&self, scratch: &Scratch) -> Progress;
    fn note_panic(&self, message: &str);
}

impl<W: Work> AnyTask for Task<W> {
    fn subject(&self) -> Option<Subject> {
        self.subject
    }

    fn stages(&self) -> &'static [Stage] {
        lock(&self.running).as_ref().map_or(&[], |running| running.work.stages())
    }

    fn advance(&self, scratch: &Scratch) -> Progress {
        let mut slot = lock(&self.running);
        let Some(running) = &mut *slot else { return Progress::Skipped };
        if running.planning_slices < MAX_PLANNING_SLICES && running.work.prepare() {
            running.planning_slices += 1;
            return Progress::More;
        }
        match running.work.advance(scratch) {
            Slice::More => return Progress::More,
            Slice::StageDone => {}
            Slice::Finished(output) => {
                let checked = running.work.check_read().map_err(|damage| damage.to_string());
                (*slot, _) = (None, self.result.set(checked.map(|()| output)));
            }
        }
        Progress::Done
    }

    fn note_panic(&self, message: &str) {
        let is_hopeless = |running: &mut Running<W>| {
            running.panics += 1;
            running.panics == MAX_PANICS
        };
        if lock(&self.running).take_if(is_hopeless).is_some() {
            _ = self.result.set(Err(message.to_owned()));
        }
    }
}
