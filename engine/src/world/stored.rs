//! A snapshot's stored edits: which must be loaded for a piece of work, and which are damaged.

use glam::DVec3;

use crate::lattice::error::{Damage, InputError};
use crate::world::edits::{BRICK_EDGE, Footprint, StoredChunk};
use crate::world::snapshot::Snapshot;

#[doc(hidden)]
impl Snapshot {
    /// All of its chunks, in the order of their places.
    pub fn stored_chunks(&self) -> impl Iterator<Item = StoredChunk> {
        self.edits.stored_chunks()
    }

    /// Whether any chunk of its world, anywhere, may not be loaded.
    pub fn has_absent_chunks(&self) -> bool {
        self.edits.has_absent_chunks()
    }

    /// Those that reading a box would wait for.
    pub fn absent_chunks(&self, reads: Footprint) -> impl Iterator<Item = StoredChunk> {
        self.edits.absent_chunks(reads)
    }

    /// Fails if a box has been found damaged. Ask after reading it, and then drop what was read.
    pub fn check_stored(&self, read: Footprint) -> Result<(), Damage> {
        self.edits.check(read.0, self.scale())
    }

    /// Whether [`take_damage`](Self::take_damage) has a place to give.
    pub fn has_untaken_damage(&self) -> bool {
        self.edits.has_untaken_damage()
    }

    /// A damaged place that has been found in its world since the last call.
    pub fn take_damage(&self) -> Option<Damage> {
        self.edits.take_damage(self.scale())
    }

    /// The most bytes of its world's stored edits that stay loaded.
    pub fn edit_limit(&self) -> usize {
        self.edits.limit()
    }

    pub fn set_edit_limit(&self, bytes: usize) {
        self.edits.set_limit(bytes);
    }

    /// What is read to answer about the space within `margin` metres of the box between two points.
    pub fn reads_around(&self, ends: [[f64; 3]; 2], margin: f64) -> Footprint {
        let ([a, b], scale) = (ends.map(DVec3::from), self.scale());
        let margin = margin + f64::from(BRICK_EDGE) * scale.voxel_size();
        Footprint(scale.enclose(a.min(b) - margin, a.max(b) + margin))
    }

    /// [`check_stored`](Self::check_stored) for such a space.
    #[inline]
    pub(crate) fn check_around(
        &self,
        ends: [impl Into<[f64; 3]>; 2],
        margin: f64,
    ) -> Result<(), InputError> {
        if self.edits.has_damage() {
            self.check_stored(self.reads_around(ends.map(Into::into), margin))?;
        }
        Ok(())
    }

    /// The same for the space within `margin` of a line, which may fill little of its box.
    #[inline]
    pub(crate) fn check_along(
        &self,
        [from, to]: [DVec3; 2],
        margin: f64,
    ) -> Result<(), InputError> {
        if !self.edits.has_damage() {
            return Ok(());
        }
        let legs = (from.distance(to) / self.scale().tile_size(0)).ceil().max(1.0);
        let stop = |leg: u32| from.lerp(to, f64::from(leg) / legs);
        (0..legs as u32).try_for_each(|leg| self.check_around([stop(leg), stop(leg + 1)], margin))
    }
}
