//! Records on their way to a barrier, which publishes them whole and in order.

mod clerk;
mod log;

use std::collections::VecDeque;
use std::sync::Arc;

use speleo_engine::Record;
use speleo_formats::save::{Delivery, State};

use crate::work::{Order, Output, Task};
use crate::{Budget, Ticket};
pub(crate) use clerk::{Batch, Clerk, Entries};
pub(crate) use log::RecordLog;

/// The most requests in a batch.
const MAX_BATCH: usize = 1024;
/// A lockstep batch takes no further request after about this many microseconds of work.
const LOCKSTEP_QUOTA: usize = 100_000;

/// A command that changes the world's state.
pub(crate) enum Request {
    Own(Record),
    /// Either all of its records are applied or none is.
    Peer(Delivery),
    /// A host's state, in place of all that the world has.
    StartOver(Box<State>),
}

#[derive(Default)]
pub(crate) struct Records {
    /// Those of the batch in progress come first.
    waiting: VecDeque<(Ticket, Arc<Request>)>,
    task: Option<Arc<Task>>,
}

impl Records {
    pub fn push(&mut self, ticket: Ticket, request: Request) {
        self.waiting.push_back((ticket, Arc::new(request)));
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn backlog(&self) -> usize {
        self.waiting.len()
    }

    pub fn task(&self) -> Option<&Arc<Task>> {
        self.task.as_ref().filter(|task| !task.is_done())
    }

    /// Begins the next batch, unless one is in progress.
    pub fn prepare(&mut self, log: &RecordLog, budget: Budget) {
        if self.task.is_some() || self.waiting.is_empty() {
            return;
        }
        // Half of the frame, so that the first of many edits is not held up by the others.
        let quota = match budget {
            Budget::Time(time) => usize::try_from(time.as_micros() / 2).unwrap_or(usize::MAX),
            Budget::Lockstep => LOCKSTEP_QUOTA,
        };
        let requests = self.waiting.iter().take(MAX_BATCH).cloned().collect();
        self.task =
            Some(Task::new(Order::Records(Box::new(Batch { log: log.clone(), requests, quota }))));
    }

    /// The batch's result, if it has one. Unless `may_edit`, only one with a new plan is given.
    pub fn take_finished(&mut self, may_edit: bool) -> Option<Box<Entries>> {
        let is_wanted = |output: &Output| matches!(output, Output::Records(entries) if may_edit || entries.has_new_plan);
        let task = self.task.take_if(|task| task.inspect(is_wanted) == Some(true))?;
        let Some(Output::Records(entries)) = task.take() else { return None };
        self.waiting.drain(..entries.outcomes.len());
        Some(entries)
    }
}
