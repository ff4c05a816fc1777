//! The barrier that opens a frame: it takes the commands and builds the job graph.

use std::time::Instant;

use super::World;
use crate::command::Command;
use crate::stream::{
    Edits, Purpose, admit_changes, anticipate_edits, builds, follow_viewers, forget_anticipated,
    group_edited, schedule_anticipated, schedule_builds, schedule_sweeps, start_builds,
    start_sweeps,
};
use crate::{Applied, Budget, Outcome, Refusal};

/// While edits take whole frames, the viewers' tiles still go first in one of this many.
const EDIT_FRAMES: u64 = 4;
/// While the nearest tiles take whole frames, a search still goes before them in one of this many.
const SEARCH_FRAMES: u64 = 4;

impl World {
    /// Returns when the jobs were handed over.
    pub(super) fn open_frame(&mut self, budget: Budget, start: Instant) -> Instant {
        self.take_commands(budget);
        self.scheduler.pager.is_on = budget != Budget::Lockstep;
        let held_back = std::mem::take(&mut self.scheduler.pager.held_back);
        let is_new_batch =
            self.records.start_batch(&self.view.log, budget, &mut self.scheduler.pager);
        let (stream, plan) = (&mut self.stream, self.view.snapshot().plan());
        let pace = self.pace.open(budget, start, held_back);
        forget_anticipated(stream);
        follow_viewers(stream, &self.view, pace.for_viewers());
        let edits = match self.records.finished() {
            Some(batch) => Edits::Waiting(batch),
            None if self.records.is_empty() => Edits::None,
            None => Edits::Running,
        };
        start_sweeps(stream, &self.view, edits);
        if !is_new_batch {
            group_edited(stream);
        }
        admit_changes(stream, plan, pace.tasks(), pace.max_group(), pace.for_changes());
        start_builds(stream, &self.view);
        if let Some(batch) = self.records.task().filter(|_| is_new_batch) {
            anticipate_edits(stream, batch, self.records.edits());
        }
        self.searches.start(self.view.snapshot());
        self.volume.start_refills(self.view.snapshot());
        self.schedule()
    }

    pub(super) fn take_commands(&mut self, budget: Budget) {
        let (mut commands, mut has_moved) = (std::mem::take(&mut self.commands), false);
        self.handle.take_commands(&mut commands);
        for (ticket, command) in commands.drain(..) {
            self.view.last_ticket = ticket.0;
            match command {
                Command::Request(_, Some(id)) if !self.stream.holds(id) => {
                    self.outcomes.push(Outcome { ticket, result: Err(Refusal::NoSuchProp(id)) });
                    self.ended.requests += 1;
                    continue;
                }
                Command::Request(request, _) => {
                    self.records.push(ticket, request);
                    continue;
                }
                Command::Search(query) => {
                    self.searches.push(ticket, query);
                    continue;
                }
                Command::CatchUp(since) => {
                    self.catch_ups.push(ticket, &self.view.log, since, budget);
                    continue;
                }
                Command::VolumeViewer(id) => self.volume.viewer = id,
                Command::Viewer(id, viewer) => self.stream.viewers.set(id, viewer),
                Command::DropHysteresis => {
                    self.stream.viewers.drop_hysteresis();
                    self.move_volume(false);
                }
            }
            has_moved = true;
            self.outcomes.push(Outcome { ticket, result: Ok(Applied::Viewers) });
        }
        self.commands = commands;
        if has_moved {
            self.move_volume(true);
        }
    }

    pub(super) fn move_volume(&mut self, hysteresis: bool) {
        let viewers = || self.stream.viewers.iter();
        let chosen = viewers().find(|&(id, _)| Some(id) == self.volume.viewer);
        let viewer = chosen.or_else(|| viewers().find(|(_, viewer)| !viewer.collision_only));
        self.volume.follow(viewer.map(|(_, viewer)| viewer.at), self.view.snapshot(), hysteresis);
    }

    /// Puts the tasks in the graph, most urgent first.
    fn schedule(&mut self) -> Instant {
        let Self { stream, searches, volume, pace, .. } = self;
        let mut graph = self.scheduler.graph(self.view.snapshot());
        let (nearest, volume_share) = (pace.tasks() / 4, pace.tasks() / 16 + 1);
        let yields = pace.edits_overran && self.report.number.is_multiple_of(EDIT_FRAMES);
        let ahead = if yields { nearest } else { 0 };
        let leading = usize::from(self.report.number % SEARCH_FRAMES == SEARCH_FRAMES / 2);

        schedule_builds(stream, &mut graph, builds(stream, Purpose::Viewers).take(ahead));
        let edit = self.records.schedule(&mut graph);
        schedule_anticipated(stream, &mut graph, edit);
        schedule_builds(
            stream,
            &mut graph,
            builds(stream, Purpose::Edits).take(pace.most_scheduled()),
        );
        searches.schedule(&mut graph, ..leading);
        schedule_builds(
            stream,
            &mut graph,
            builds(stream, Purpose::Viewers).take(nearest).skip(ahead),
        );
        // Sweeps, searches and scenery go first in turn, so that none of them starves the others.
        let turn = self.report.number % 3;
        let (are_searches_urgent, are_sweeps_urgent) =
            (turn == 0, turn != 2 || !self.records.is_empty());
        if are_searches_urgent {
            searches.schedule(&mut graph, leading..);
        }
        if are_sweeps_urgent {
            schedule_sweeps(stream, &mut graph);
        }
        // The volume gets a small share after the nearest tiles, so that neither starves the other.
        let (mut parts, volume) = (Vec::new(), Some(&*volume).filter(|v| v.has_loaded(&mut graph)));
        volume.inspect(|volume| volume.schedule(&mut graph, 0..volume_share, &mut parts));
        schedule_builds(
            stream,
            &mut graph,
            builds(stream, Purpose::Viewers).take(pace.most_scheduled()).skip(nearest),
        );
        volume.inspect(|own| own.schedule(&mut graph, volume_share..pace.tasks(), &mut parts));
        if !are_sweeps_urgent {
            schedule_sweeps(stream, &mut graph);
        }
        if !are_searches_urgent {
            searches.schedule(&mut graph, leading..);
        }
        graph.start(pace.deadline())
    }
}
