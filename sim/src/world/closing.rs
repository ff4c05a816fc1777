//! The barrier that closes a frame: it publishes what the jobs made.

use super::World;
use crate::records::AppliedBatch;
use crate::saver::Saver;
use crate::stream::{
    Purpose, begin_swap, builds, collect_builds, collect_sweeps, end_swap, follow_ground,
    forget_anticipated, group_edited, keep_within_caps, make_room_for_swap, mark_edited,
    may_publish, moved_ground, publish_finished, see_edits, start_builds,
};
use crate::{SaveError, SaveProblem};

impl World {
    pub(super) fn close_frame(&mut self) {
        let allowance = self.pace.for_publishing();
        collect_sweeps(&mut self.stream, self.view.snapshot().plan(), self.view.log.change_count());
        let is_proved =
            self.records.finished().is_none_or(|batch| may_publish(&self.stream, batch));
        if !(is_proved && self.publish_records()) {
            forget_anticipated(&mut self.stream);
        }
        let (stream, snapshot) = (&mut self.stream, self.view.snapshot());
        group_edited(stream);
        start_builds(stream, &self.view);
        forget_anticipated(stream);
        let finished = collect_builds(stream, snapshot, &mut self.report);
        publish_finished(stream, snapshot, self.report.number, allowance);
        keep_within_caps(stream, snapshot.plan());
        follow_ground(stream, snapshot);
        end_swap(stream);
        make_room_for_swap(stream, &mut self.view, &mut self.events);
        self.ended.searches += self.searches.collect(&mut self.outcomes);
        self.ended.catch_ups += self.catch_ups.collect(&mut self.outcomes);
        self.volume.publish(&mut self.events.volume_boxes);

        self.pace.learn(finished, builds(stream, Purpose::Viewers).next().is_some());
        self.pace.edits_overran =
            !self.records.is_empty() || builds(stream, Purpose::Edits).next().is_some();
        self.tell_host();
    }

    /// Makes a batch that has ended the world's state. Returns whether there was one.
    pub(super) fn publish_records(&mut self) -> bool {
        let outcomes = self.outcomes.len();
        let task = self.records.take_finished(&mut self.outcomes);
        self.ended.requests += self.outcomes.len() - outcomes;
        task.as_ref().and_then(|task| task.output()).map(|batch| self.adopt(batch)).is_some()
    }

    fn adopt(&mut self, batch: &AppliedBatch) {
        let has_records = batch.log.revision() != self.view.log.revision();
        if !has_records && batch.log.change_count() == self.view.log.change_count() {
            return;
        }
        let (old_scale, old_count) = (self.view.tile_scale(), self.view.log.change_count());
        self.view.log = batch.log.clone();
        if let Some(saver) = self.saver.as_ref().filter(|_| has_records) {
            saver.submit(batch.log.clone(), batch.records.clone(), batch.work);
        }
        if batch.replaces_world {
            self.view.outdated = Some(old_scale);
            begin_swap(&mut self.stream, self.view.snapshot().scale());
            self.searches.restart();
            self.volume.restart();
            self.move_volume(false);
        } else {
            let revealed = see_edits(&mut self.stream, batch);
            mark_edited(&mut self.stream, batch, old_count, &revealed);
            self.volume.mark_edited(&batch.footprints);
        }
    }

    pub(super) fn tell_host(&mut self) {
        let outbox = &mut self.stream.outbox;
        if !outbox.is_swapping() {
            outbox.send(&mut self.events);
            (self.view.tiles, self.view.outdated) = (outbox.tiles.clone(), None);
            self.view.moved_ground = moved_ground(&mut self.stream);
            self.view.are_proofs_current = self.stream.are_proofs_current();
        }
        self.events.outcomes.append(&mut self.outcomes);
        self.events.save_error = self.saver.as_ref().and_then(Saver::take_news).or_else(|| {
            let damage = self.view.snapshot().take_damage()?;
            Some(SaveError::new(&self.stored_at, SaveProblem::Place(damage)))
        });
        self.handle.publish(&self.view, std::mem::take(&mut self.ended));
    }
}
