//! Records on their way to a barrier, which publishes them whole and in order.

mod arrival;
mod batch;
mod log;
mod shares;

use std::collections::VecDeque;
use std::sync::Arc;

use speleo_engine::{Edit, Record};
use speleo_formats::save::{Body, Delivery, FormatError, State};
use speleo_jobs::JobId;

use crate::pager::Pager;
use crate::work::{GraphBuilder, Task};
use crate::{Budget, Outcome, Refusal, Ticket};
use arrival::Arrival;
use batch::Batch;
pub(crate) use batch::{AppliedBatch, BatchWork};
pub(crate) use log::RecordLog;
use shares::ShareWork;

/// The most requests in a batch.
const MAX_BATCH: usize = 1024;
/// A lockstep batch takes no further request after about this many microseconds of work.
const LOCKSTEP_QUOTA: usize = 100_000;

/// A command that changes the world's state.
pub(crate) enum Request {
    Own(Record),
    /// Either all of its records are applied or none is. With them, some predictions are retired.
    Peer(Delivery, Vec<u64>),
    /// A host's state, in place of all that the world has.
    StartOver(Box<State>),
    /// Its number is its ticket's. The record is only for its edits.
    Predict(Record),
    Retire(Vec<u64>),
}

impl Request {
    /// Each of its records; `None` for a whole state.
    fn records(&self) -> impl Iterator<Item = Option<&Record>> {
        let (own, messages) = match self {
            Self::Own(record) | Self::Predict(record) => (Some(record), &[][..]),
            Self::Peer(delivery, _) => (None, &delivery.messages[..]),
            Self::StartOver(_) | Self::Retire(_) => (None, &[][..]),
        };
        let records = messages.iter().map(|message| match &message.body {
            Body::Record(record) => Some(record),
            Body::State(_) => None,
        });
        records.chain(own.map(Some))
    }

    /// The edits of each, if they follow today's rules.
    fn edits(&self) -> impl Iterator<Item = &[Edit]> {
        self.records().map(|record| record.map_or(&[][..], Record::edits))
    }

    /// Unpacks a host's whole states, unless that has been done.
    fn unpack(&self) -> Result<(), FormatError> {
        if let Self::Peer(delivery, _) = self { delivery.unpack() } else { Ok(()) }
    }
}

#[derive(Default)]
pub(crate) struct Records {
    /// Those of the batch in progress come first.
    waiting: VecDeque<(Ticket, Arc<Request>)>,
    arrival: Arrival,
    task: Option<Arc<Task<BatchWork>>>,
    shares: Vec<Arc<Task<ShareWork>>>,
    /// How many of the next requests get a batch each, to find the one whose job panics.
    suspects: usize,
    /// The threads that can run jobs.
    lanes: usize,
}

impl Records {
    pub fn new(lanes: usize) -> Self {
        Self { lanes, ..Self::default() }
    }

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

    /// The batch in progress, if its job has ended.
    pub fn finished(&self) -> Option<&AppliedBatch> {
        self.task.as_ref()?.output()
    }

    /// The waiting edits, in order.
    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.waiting.iter().take(MAX_BATCH).flat_map(|(_, request)| request.edits().flatten())
    }

    /// Adds the jobs of the batch in progress, and returns the last.
    pub fn schedule(&self, graph: &mut GraphBuilder) -> Option<JobId> {
        let shares: Vec<_> = self.shares.iter().filter_map(|share| graph.add(share, &[])).collect();
        graph.add(self.task.as_ref()?, &shares)
    }

    /// Begins the next batch, unless one is in progress or its first request is not ready. Returns whether it did.
    pub fn start_batch(&mut self, log: &RecordLog, budget: Budget, pager: &mut Pager) -> bool {
        if self.task.is_some() || self.waiting.is_empty() {
            return false;
        }
        let next = self.waiting.iter().take(MAX_BATCH).map(|(_, request)| request);
        let Some(others) = self.arrival.count_ready(next, &log.ledger, pager).checked_sub(1) else {
            return false;
        };
        // Half of the frame, so that the first of many edits is not held up by the others.
        let quota = match budget {
            Budget::Time(time) => usize::try_from(time.as_micros() / 2).unwrap_or(usize::MAX),
            Budget::Lockstep => LOCKSTEP_QUOTA,
        };
        let (snapshot, lanes) = (log.ledger.snapshot(), self.lanes);
        let large_edit = |request: &Request| {
            let first = request.edits().next().and_then(<[Edit]>::first);
            // Shares read the ledger, and a prediction lies on top of others.
            let first = first.filter(|_| !matches!(request, Request::Predict(_)));
            first.filter(|edit| ShareWork::is_worthwhile(snapshot, edit, lanes)).cloned()
        };
        // A large edit comes first in its batch, so that its shares can read the world as it is now.
        let later = self.waiting.iter().skip(1).take(if self.suspects > 0 { 0 } else { others });
        let later = later.take_while(|(_, request)| large_edit(request).is_none());
        let requests = self.waiting.front().into_iter().chain(later).cloned().collect();
        let large = large_edit(&self.waiting[0].1);
        self.shares = large.map_or(Vec::new(), |edit| ShareWork::tasks(snapshot, &edit, lanes));
        let shares = self.shares.clone();
        self.task = Some(BatchWork::task(Batch { log: log.clone(), requests, quota, shares }));
        true
    }

    /// The batch's task, if it has ended. Its requests get their outcomes.
    pub fn take_finished(&mut self, outcomes: &mut Vec<Outcome>) -> Option<Arc<Task<BatchWork>>> {
        let (task, first) = (self.task.take_if(|task| task.result().is_some())?, outcomes.len());
        self.shares.clear();
        match task.result()? {
            Ok(applied) => outcomes.extend_from_slice(&applied.outcomes),
            Err(_) if self.suspects == 0 => self.suspects = self.waiting.len().min(MAX_BATCH),
            Err(message) => outcomes.push(Outcome {
                ticket: self.waiting[0].0,
                result: Err(Refusal::JobPanicked(message.clone())),
            }),
        }
        self.waiting.drain(..outcomes.len() - first);
        self.arrival.remove(outcomes.len() - first);
        self.suspects = self.suspects.saturating_sub(outcomes.len() - first);
        Some(task)
    }
}
