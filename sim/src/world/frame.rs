//! A frame: a barrier, the jobs, and another barrier.

use std::time::Instant;

use super::{FrameError, World};
use crate::profile::OpenFrame;
use crate::stream::validate;
use crate::{Budget, Events, Stage, Zone};

/// Debug builds check the indexes in one frame of this many.
const VALIDATE_EVERY: u64 = 3;

impl World {
    /// Runs a whole frame.
    pub fn step(&mut self, budget: Budget) -> Result<&Events, FrameError> {
        self.open(budget)?;
        self.finish()
    }

    /// Takes the queued commands and starts the frame's jobs on the workers.
    pub fn begin_frame(&mut self, budget: Budget) -> Result<(), FrameError> {
        self.open(budget)?;
        self.report.host_time.start = self.epoch.elapsed();
        Ok(())
    }

    /// Works on the frame's jobs until they or the budget run out, and publishes the results.
    pub fn end_frame(&mut self) -> Result<&Events, FrameError> {
        if self.frame.is_some() {
            self.report.host_time.end = self.epoch.elapsed();
        }
        self.finish()
    }

    fn open(&mut self, budget: Budget) -> Result<(), FrameError> {
        if self.frame.is_some() {
            return Err(FrameError::AlreadyBegun);
        }
        let (_, start) = *self.frame.insert((OpenFrame::begin(), Instant::now()));
        let _zone = self.scheduler.live.zone(Stage::Barrier, None);
        self.report.begin(start - self.epoch, budget);
        self.events.clear();
        let handed_over =
            if self.is_idle() { Instant::now() } else { self.open_frame(budget, start) };
        self.pace.opening_time = handed_over - start;
        self.report.zones.push(Zone::barrier(start - self.epoch, handed_over - start));
        Ok(())
    }

    fn finish(&mut self) -> Result<&Events, FrameError> {
        let (frame, start) = self.frame.take().ok_or(FrameError::NotBegun)?;
        let panic = self.scheduler.finish(&mut self.report, self.epoch);
        self.unreported_panic = self.unreported_panic.take().or(panic);
        // A frame that fails publishes nothing, so no two in a row do.
        let failure = self.unreported_panic.take_if(|_| !self.has_just_failed);
        self.has_just_failed = failure.is_some();
        let closing = Instant::now();
        let zone = self.scheduler.live.zone(Stage::Barrier, None);
        match failure {
            Some(_) => {}
            None if self.is_at_rest() => {
                self.scheduler.scratch.meshes.trim(self.mesh_bytes());
                self.tell_host();
            }
            None => self.close_frame(),
        }
        drop(zone);
        let end = Instant::now();
        self.pace.learn_closing_time(end - closing);

        self.report.zones.push(Zone::barrier(closing - self.epoch, end - closing));
        self.report.duration = end - start;
        self.report.queued_records = self.records.backlog();
        self.report.backlog =
            self.stream.backlog() + self.searches.len() + self.report.queued_records;
        (self.report.mesh_bytes, self.report.edit_bytes) = (self.mesh_bytes(), self.edit_bytes());
        self.recorder.add(&self.report);
        frame.end(&self.report);
        if cfg!(debug_assertions)
            && self.report.had_work()
            && self.report.number.is_multiple_of(VALIDATE_EVERY)
        {
            validate(&self.stream).expect("the indexes follow the components");
        }
        failure.map_or(Ok(&self.events), Err)
    }
}
