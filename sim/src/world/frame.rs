//! A frame: a barrier, the jobs, and another barrier.

use std::time::Instant;

use super::{FrameError, World};
use crate::profile::OpenFrame;
use crate::{Budget, Events, Stage, Zone};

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
        self.apply_commands();
        let handed_over = self.schedule(budget, start);
        self.report.zones.push(Zone::barrier(start - self.epoch, handed_over - start));
        Ok(())
    }

    fn finish(&mut self) -> Result<&Events, FrameError> {
        let (frame, start) = self.frame.take().ok_or(FrameError::NotBegun)?;
        let jobs = self.scheduler.finish(&mut self.report, self.epoch);
        let closing = Instant::now();
        let zone = self.scheduler.live.zone(Stage::Barrier, None);
        if jobs.is_ok() {
            self.commit();
        }
        drop(zone);
        let end = Instant::now();
        self.closing_time = (self.closing_time * 7 + (end - closing)) / 8;

        self.report.zones.push(Zone::barrier(closing - self.epoch, end - closing));
        self.report.duration = end - start;
        self.report.backlog = self.stream.backlog() + self.records.backlog();
        (self.report.mesh_bytes, self.report.edit_bytes) = (self.mesh_bytes(), self.edit_bytes());
        self.recorder.add(&self.report);
        frame.end(&self.report);
        jobs.map(|()| &self.events)
    }
}
