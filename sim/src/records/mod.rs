//! Records on their way to a barrier, which publishes them whole and in order.

mod batch;
mod log;

use std::collections::VecDeque;
use std::sync::Arc;

use speleo_engine::{Edit, Record};
use speleo_formats::save::{Body, Delivery, State};

use crate::work::Task;
use crate::{Budget, Outcome, Refusal, Ticket};
use batch::Batch;
pub(crate) use batch::{AppliedBatch, BatchWork};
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
    task: Option<Arc<Task<BatchWork>>>,
    /// How many of the next requests get a batch each, to find the one whose job panics.
    suspects: usize,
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

    pub fn task(&self) -> Option<&Arc<Task<BatchWork>>> {
        self.task.as_ref()
    }

    /// The waiting edits, in order.
    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        let records = self.waiting.iter().take(MAX_BATCH).flat_map(|(_, request)| {
            let (own, messages) = match &**request {
                Request::Own(record) => (Some(record), &[][..]),
                Request::Peer(delivery) => (None, &delivery.messages[..]),
                Request::StartOver(_) => (None, &[][..]),
            };
            let bodies = messages.iter().map(|message| &message.body);
            bodies
                .filter_map(
                    |body| if let Body::Record(record) = body { Some(record) } else { None },
                )
                .chain(own)
        });
        records.filter_map(|record| if let Record::Edit(edit) = record { Some(edit) } else { None })
    }

    /// Begins the next batch, unless one is in progress. Returns whether it did.
    pub fn start_batch(&mut self, log: &RecordLog, budget: Budget) -> bool {
        if self.task.is_some() || self.waiting.is_empty() {
            return false;
        }
        // Half of the frame, so that the first of many edits is not held up by the others.
        let quota = match budget {
            Budget::Time(time) => usize::try_from(time.as_micros() / 2).unwrap_or(usize::MAX),
            Budget::Lockstep => LOCKSTEP_QUOTA,
        };
        let count = if self.suspects > 0 { 1 } else { MAX_BATCH };
        let requests = self.waiting.iter().take(count).cloned().collect();
        self.task = Some(BatchWork::task(Batch { log: log.clone(), requests, quota }));
        true
    }

    /// The batch's task, if it has ended. Its requests get their outcomes.
    pub fn take_finished(&mut self, outcomes: &mut Vec<Outcome>) -> Option<Arc<Task<BatchWork>>> {
        let (task, first) = (self.task.take_if(|task| task.result().is_some())?, outcomes.len());
        match task.result()? {
            Ok(applied) => outcomes.extend_from_slice(&applied.outcomes),
            Err(_) if self.suspects == 0 => self.suspects = self.waiting.len().min(MAX_BATCH),
            Err(message) => outcomes.push(Outcome {
                ticket: self.waiting[0].0,
                result: Err(Refusal::JobPanicked(message.clone())),
            }),
        }
        self.waiting.drain(..outcomes.len() - first);
        self.suspects = self.suspects.saturating_sub(outcomes.len() - first);
        Some(task)
    }
}
