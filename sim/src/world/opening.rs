//! The barrier that opens a frame: it takes the commands and builds the job graph.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::World;
use crate::command::Command;
use crate::stream::Reach;
use crate::{Applied, Budget, Outcome, Refusal, Viewer};

/// A new spec first replaces the old meshes with only this much detail, in metres. That comes sooner,
/// and keeps the memory down while both are held.
const SWAP_DETAIL_RADIUS: f64 = 8.0;

/// One over the share of a budget that is kept for a job that takes longer than it was likely to.
const SLACK_SHARE: u32 = 20;

impl World {
    pub(super) fn apply_commands(&mut self) {
        let (mut commands, outcomes) = (std::mem::take(&mut self.commands), self.outcomes.len());
        self.handle.take_commands(&mut commands);
        for (ticket, command) in commands.drain(..) {
            match command {
                Command::Request(_, Some(id)) if !self.resident.holds(id) => {
                    self.outcomes.push(Outcome { ticket, result: Err(Refusal::NoSuchProp(id)) });
                    self.ended += 1;
                    continue;
                }
                Command::Request(request, _) => {
                    self.records.push(ticket, request);
                    continue;
                }
                Command::VolumeViewer(id) => self.volume.viewer = id,
                Command::Viewer(id, viewer) => self.place_viewer(id, viewer, true),
                Command::DropHysteresis => self.place_viewers_afresh(),
            }
            self.outcomes.push(Outcome { ticket, result: Ok(Applied::Viewers) });
        }
        self.commands = commands;
        if self.outcomes.len() > outcomes {
            self.move_volume(true);
        }
    }

    pub(super) fn place_viewers_afresh(&mut self) {
        for (id, viewer) in self.resident.viewers() {
            self.place_viewer(id, Some(viewer), false);
        }
        self.move_volume(false);
    }

    pub(super) fn move_volume(&mut self, hysteresis: bool) {
        let viewers = self.resident.viewers();
        let chosen = viewers.iter().find(|(id, _)| Some(*id) == self.volume.viewer);
        let viewer = chosen.or_else(|| viewers.iter().find(|(_, viewer)| !viewer.collision_only));
        self.volume.follow(viewer.map(|(_, viewer)| viewer.at), self.view.snapshot(), hysteresis);
    }

    pub(super) fn place_viewer(&mut self, id: u64, viewer: Option<Viewer>, hysteresis: bool) {
        let old = self.resident.reach(id);
        let new = viewer.map(|mut viewer| {
            if self.view.outdated.is_some() {
                viewer.detail_radius = viewer.detail_radius.min(SWAP_DETAIL_RADIUS);
            }
            Reach::new(&viewer, self.view.snapshot().plan(), old.as_deref().filter(|_| hysteresis))
        });
        let reach = match (old, new) {
            (Some(old), Some(new)) if old.wants_the_same(&new) => Some(old),
            (old, new) => {
                let new = new.map(Arc::new);
                self.stream.replace_viewer(old.as_ref(), new.as_ref());
                new
            }
        };
        self.resident.set_viewer(id, viewer.zip(reach));
    }

    /// The time after which a frame's two barriers put off what they can. More threads make more to
    /// publish.
    fn barrier_allowance(&self, budget: Budget) -> Option<Duration> {
        let Budget::Time(time) = budget else { return None };
        Some(time / 28 * self.scheduler.lanes().clamp(2, 12) as u32)
    }

    pub(super) fn schedule(&mut self, budget: Budget, start: Instant) -> Instant {
        let appetite = self.scheduler.appetite(budget);
        self.records.prepare(&self.view.log, budget);
        self.volume.plan();
        let allowance = self.barrier_allowance(budget);
        self.stream.plan(appetite, || allowance.is_none_or(|time| start.elapsed() < time / 2));
        self.closing_allowance = allowance.map(|time| time.saturating_sub(start.elapsed()) / 2);
        let (urgent_tasks, deadline) = match budget {
            Budget::Lockstep => (usize::MAX, None),
            Budget::Time(time) => (
                appetite.max(256),
                start.checked_add(
                    time.saturating_sub(self.closing_time.min(time / 4) + time / SLACK_SHARE),
                ),
            ),
        };
        let urgent = self.stream.tasks(true).take(urgent_tasks).chain(self.records.task());
        // The volume gets a small share after the nearest tiles, so that neither starves the other.
        let (nearest, share) = (appetite / 4, appetite / 16 + 1);
        let tasks = urgent
            .chain(self.stream.tasks(false).take(nearest))
            .chain(self.volume.tasks().take(share))
            .chain(self.stream.tasks(false).take(2 * appetite).skip(nearest))
            .chain(self.volume.tasks().skip(share).take(appetite));
        self.scheduler.start(self.view.snapshot(), tasks, deadline)
    }
}
