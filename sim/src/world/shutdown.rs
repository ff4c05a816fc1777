//! The end of a world, which keeps every record that it accepted.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{FrameError, World, WorldError};
use crate::{Budget, Outcome, Refusal, Stage};

impl World {
    /// Applies the records that are still queued, flushes the save if there is one, and returns the
    /// last sequence number.
    pub fn close(self) -> Result<u64, WorldError> {
        self.close_reporting(|_| {})
    }

    /// The same, and passes on the outcome of each command that no frame has reported. One that was
    /// queued can still be refused. Searches and requests for records are dropped unanswered.
    pub fn close_reporting(mut self, report: impl FnMut(&Outcome)) -> Result<u64, WorldError> {
        let result = self.shut_down();
        self.outcomes.iter().for_each(report);
        result
    }

    /// Whether it keeps itself in a save folder.
    pub fn has_save(&self) -> bool {
        self.saver.is_some()
    }

    fn shut_down(&mut self) -> Result<u64, WorldError> {
        self.handle.close();
        // A job that fails here is not needed, or else is tried again below.
        if self.frame.is_some() && self.end_frame().is_ok() {
            self.outcomes.append(&mut self.events.outcomes);
        }
        let applied = self.apply_queued_records();
        self.handle.publish(&self.view, std::mem::take(&mut self.ended));
        let sequence = match self.saver.take() {
            Some(saver) => saver.close()?,
            None => self.view.sequence(),
        };
        Ok(applied.map(|()| sequence)?)
    }

    /// It goes on past a record whose job keeps panicking, and then fails for the first such.
    fn apply_queued_records(&mut self) -> Result<(), FrameError> {
        self.take_commands(Budget::Lockstep);
        self.scheduler.pager.is_on = false;
        let first = self.outcomes.len();
        while !self.records.is_empty() {
            self.records.start_batch(&self.view.log, Budget::Lockstep, &mut self.scheduler.pager);
            let mut graph = self.scheduler.graph(self.view.snapshot());
            self.records.schedule(&mut graph);
            graph.start(None);
            self.scheduler.finish(&mut self.report, self.epoch);
            self.publish_records();
        }
        self.outcomes[first..].iter().try_for_each(|outcome| match outcome.result.clone() {
            Err(Refusal::JobPanicked(message)) => {
                Err(FrameError::JobPanicked { stage: Stage::Edit, subject: None, message })
            }
            _ => Ok(()),
        })
    }
}

impl Drop for World {
    fn drop(&mut self) {
        self.handle.close();
        if !self.has_save() {
            return;
        }
        // It may be dropped by a panic, and a second one would abort before the save is flushed.
        if let Ok(Err(error)) = catch_unwind(AssertUnwindSafe(|| self.shut_down())) {
            _ = writeln!(std::io::stderr(), "speleo: the last edits were not saved: {error}");
        }
    }
}
