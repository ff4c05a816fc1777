//! Where batches are posted, and where threads with nothing to do sleep.

use std::ops::Range;
use std::sync::{Arc, PoisonError};

use crate::batch::{Batch, lock};
use crate::sync::{Condvar, Mutex};

#[derive(Default)]
struct State {
    batches: Vec<Arc<Batch>>,
    /// Counts the times that jobs became available. A thread reads it, looks for a job, and sleeps
    /// only while it is unchanged, so no wake-up is lost.
    epoch: u64,
    closing: bool,
    /// The lanes for the host's threads that none of them is using.
    free_lanes: Vec<usize>,
}

pub(crate) struct Board {
    state: Mutex<State>,
    workers: Condvar,
    callers: Condvar,
}

impl Board {
    pub fn new(host_lanes: Range<usize>) -> Self {
        let state = State { free_lanes: host_lanes.rev().collect(), ..State::default() };
        Self { state: Mutex::new(state), workers: Condvar::new(), callers: Condvar::new() }
    }

    pub fn post(&self, batch: &Arc<Batch>) {
        lock(&self.state).batches.push(Arc::clone(batch));
        self.wake_all();
    }

    pub fn close(&self) {
        lock(&self.state).closing = true;
        self.wake_all();
    }

    /// Announces jobs that any thread may take.
    pub fn wake_all(&self) {
        lock(&self.state).epoch += 1;
        self.workers.notify_all();
        self.callers.notify_all();
    }

    /// Announces that a batch is over.
    pub fn wake_callers(&self) {
        // A caller checks its batch under the lock, so it has either seen the end or is asleep.
        drop(lock(&self.state));
        self.callers.notify_all();
    }

    /// A worker's whole life. It serves the posted batches in turn, so none starves another.
    pub fn work_until_closed(&self, lane: usize) {
        let mut batches = Vec::new();
        let mut state = lock(&self.state);
        while !state.closing {
            let epoch = state.epoch;
            batches.extend(state.batches.iter().cloned());
            drop(state);
            let served = batches.drain(..).filter(|batch| batch.serve(lane, self)).count();
            state = lock(&self.state);
            while served == 0 && state.epoch == epoch {
                state = self.workers.wait(state).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }

    /// Serves the posted batches on a borrowed lane until none has a job to take. It never sleeps.
    pub fn work_while_ready(&self) -> bool {
        let mut state = lock(&self.state);
        let Some(lane) = state.free_lanes.pop() else { return false };
        let batches = state.batches.clone();
        drop(state);
        let mut has_served = false;
        while batches.iter().filter(|batch| batch.serve(lane, self)).count() > 0 {
            has_served = true;
        }
        lock(&self.state).free_lanes.push(lane);
        has_served
    }

    /// Works on one batch alone until it is over, then takes it down.
    pub fn work_until_over(&self, batch: &Arc<Batch>) {
        let mut state = lock(&self.state);
        while !batch.is_over() {
            let epoch = state.epoch;
            drop(state);
            while batch.serve(0, self) {}
            state = lock(&self.state);
            while state.epoch == epoch && !batch.is_over() {
                state = self.callers.wait(state).unwrap_or_else(PoisonError::into_inner);
            }
        }
        state.batches.retain(|posted| !Arc::ptr_eq(posted, batch));
    }
}
