//! Edits that show on top of a ledger, but are not among its records.

use std::sync::Arc;

use glam::IVec3;

use super::Touched;
use super::reads::READ_REACH;
use crate::dig::edit::Edit;
use crate::lattice::dice::Dice;
use crate::world::edits::Edits;
use crate::world::snapshot::Snapshot;

/// The most predictions that a world can have at once.
pub const MAX_PREDICTIONS: usize = 1024;

/// A ledger's predictions, oldest first. It is cheap to clone.
#[derive(Clone, Default)]
pub struct Predictions {
    pub(super) list: Arc<[Prediction]>,
    /// The ledger's snapshot with them all, if there are any.
    pub(super) snapshot: Option<Snapshot>,
}

#[derive(Clone)]
pub(super) struct Prediction {
    pub id: u64,
    /// Rounded, and with no rock to fall.
    pub edits: Arc<[Edit]>,
    /// The hash of all the bricks that it was last laid on, and what it left of them.
    pub before: u64,
    pub after: Edits,
    pub made: Arc<Made>,
}

/// What a prediction did. It would do the same in any world with the same two hashes.
pub(super) struct Made {
    pub setting: u64,
    pub surroundings: u64,
    /// The first points of the bricks that it changed.
    pub bricks: Vec<IVec3>,
    pub touched: Touched,
}

impl Predictions {
    /// The world that they show. `None` if there are none.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }

    /// Oldest first.
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.list.iter().map(|prediction| prediction.id)
    }
}

/// A hash of all that edits depend on, but for the bricks.
pub(super) fn setting(snapshot: &Snapshot) -> u64 {
    Dice::new(snapshot.plan.spec().hash()).with(snapshot.zones.hash()).bits()
}

/// A hash of the bricks that some edits read.
pub(super) fn surroundings(snapshot: &Snapshot, edits: &[Edit]) -> u64 {
    let of = |edit: &Edit| snapshot.edits.hash_in(edit.points_within(READ_REACH, snapshot.scale()));
    edits.iter().map(of).fold(Dice::new(0), Dice::with).bits()
}
