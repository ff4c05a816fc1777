//! The barrier that closes a frame: it publishes what the jobs made.

use std::time::Instant;

use super::World;
use crate::records::Entries;
use crate::saver::Saver;

impl World {
    pub(super) fn commit(&mut self) {
        // Edits wait until the meshes show the records before them, or steady digging could
        // restart those meshes for ever.
        self.publish_steps();
        if let Some(entries) = self.records.take_finished(self.stream.is_current()) {
            self.publish_entries(*entries);
        }
        self.volume.publish(self.view.snapshot(), &mut self.events.volume_boxes);
        if self.resident.mesh_bytes < self.max_mesh_bytes / 10 * 9 {
            self.stream.offer_memory();
        }
        self.resident.emit(&mut self.events);
        self.events.outcomes.append(&mut self.outcomes);
        self.events.save_error = self.saver.as_ref().and_then(Saver::take_news);
        self.handle.publish(&self.view, std::mem::take(&mut self.ended));
    }

    fn publish_steps(&mut self) {
        let (start, was_outdated) = (Instant::now(), self.view.outdated.is_some());
        while let Some(step) = self.stream.take_finished(self.resident.changed_meshes()) {
            self.resident.publish(step, &mut self.view);
            if self.stream.is_current()
                && self.closing_allowance.is_some_and(|time| start.elapsed() > time)
            {
                break;
            }
        }
        if was_outdated && self.view.outdated.is_none() {
            self.place_viewers_afresh();
        }
        self.resident.evict(self.max_mesh_bytes, &mut self.stream, &mut self.view);
    }

    pub(super) fn publish_entries(&mut self, mut entries: Entries) {
        self.ended += entries.outcomes.len();
        self.outcomes.append(&mut entries.outcomes);
        if entries.log.revision() == self.view.log.revision() {
            return;
        }
        if entries.has_new_plan {
            self.view.outdated = Some(self.view.tile_scale());
        } else {
            self.stream.refresh(&self.resident.mark_edited(&entries, &mut self.view));
            self.volume.mark_edited(&entries.footprints);
        }
        self.view.log = entries.log;
        if let Some(saver) = &self.saver {
            saver.submit(self.view.log.clone(), entries.records, entries.work);
        }
        if entries.has_new_plan {
            self.restart();
        }
    }

    /// Wants everything again, from a new plan.
    fn restart(&mut self) {
        self.stream.restart(self.view.snapshot().shared_plan());
        self.volume.restart();
        for (id, viewer) in self.resident.viewers() {
            self.resident.set_viewer(id, None);
            self.place_viewer(id, Some(viewer), false);
        }
        self.move_volume(false);
    }
}
