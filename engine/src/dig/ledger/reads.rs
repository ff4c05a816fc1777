//! The stored edits that a record depends on.

use super::{Ledger, Record};
use crate::dig::edit::Edit;
use crate::lattice::error::InputError;
use crate::lattice::grid::VoxelBox;
use crate::world::edits::Footprint;

/// No edit reads a point that is more voxels than this outside its brush, unless it cuts rock loose.
pub(super) const READ_REACH: f64 = 7.0;

impl Ledger {
    /// Boxes around the edits that a record would read or change, if it came next.
    pub fn reads(&self, record: &Record) -> Vec<Footprint> {
        let scale = self.snapshot.scale();
        let of_edit = |edit: &Edit| {
            // Falling rock is followed a little further than a piece may be wide.
            let loose = edit.loosen.map_or(0.0, |metres| metres / scale.voxel_size() + READ_REACH);
            edit.check().ok().map(|()| Footprint(edit.points_within(READ_REACH + loose, scale)))
        };
        match record {
            Record::FirstEdit(edit) => of_edit(edit).into_iter().collect(),
            Record::Undo => self.reads_of_undos(1),
            _ => record.edits().iter().filter_map(of_edit).collect(),
        }
    }

    /// The same for so many undos in a row.
    pub fn reads_of_undos(&self, count: usize) -> Vec<Footprint> {
        let bricks = self.history.steps().rev().take(count).flat_map(|step| &step.bricks);
        let mut chunks: Vec<_> = bricks.map(|placed| placed.chunk()).collect();
        chunks.dedup();
        chunks.into_iter().map(|chunk| Footprint(VoxelBox::around(chunk.voxels().min, 0))).collect()
    }

    /// Fails if a record has met damage since it was begun on this ledger.
    pub fn check_read(&self, record: &Record) -> Result<(), InputError> {
        if self.snapshot.edits.has_damage() {
            self.reads(record).into_iter().try_for_each(|read| self.snapshot.check_stored(read))?;
        }
        Ok(())
    }
}
