//! A world's whole state, and the records that change it.
//!
//! Frames, peers and saves all apply records through one [`Editor`], so they cannot disagree.

mod archive;
mod budget;
mod draft;
mod editor;
mod history;
mod touched;

use std::sync::Arc;

use crate::dig::edit::Edit;
use crate::dig::fall::Piece;
use crate::generate::prop::PropId;
use crate::generate::spec::Spec;
use crate::lattice::dice::Dice;
use crate::lattice::error::InputError;
use crate::lattice::simd::InstructionSet;
use crate::world::amounts::Volumes;
use crate::world::snapshot::Snapshot;
pub use archive::{Archive, PlacedBrick};
pub use editor::Editor;
use history::History;
pub use history::UndoStep;
pub use touched::Touched;

/// Rises with any change to the terrain that a spec gives.
pub const GENERATOR_VERSION: u16 = 1;

/// A snapshot, with all else that later records depend on. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Ledger {
    snapshot: Snapshot,
    origin: u64,
    sequence: u64,
    spent: Spent,
    history: History,
}

/// What the edits so far have been charged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spent {
    /// Their number.
    pub count: u64,
    #[doc(hidden)]
    pub cubic_centimetres: u64,
}

impl Spent {
    /// Their brushes' volume.
    pub fn cubic_metres(self) -> f64 {
        self.cubic_centimetres as f64 / 1e6
    }
}

/// One change to a world.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Record {
    /// Carves or fills.
    Edit(Edit),
    /// Carves or fills as format version 1 did. Only stored records are of this kind.
    #[doc(hidden)]
    FirstEdit(Edit),
    /// Takes back the latest edit that has not been.
    Undo,
    /// Removes a prop for good.
    Harvest(PropId),
    /// Changes the spec and keeps the edits.
    Reconfigure(Spec),
}

/// What a record did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// Counts records from 1.
    pub sequence: u64,
    /// What an edit's brush did: a carve's `removed` without its pieces', or a fill's `added`.
    pub volume: Volumes,
    /// The rock that an edit took from the world, pieces included. A [survey](Snapshot::survey)
    /// around it falls by just this, and rises by just `added`.
    pub removed: Volumes,
    /// The rock that it gave the world.
    pub added: Volumes,
    /// The rock that it cut loose.
    pub pieces: Vec<Arc<Piece>>,
}

/// Why a record does not fit a world.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// A number is out of range.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The spec has no such rock type.
    #[error("there is no rock type {name:?}{hint}")]
    #[non_exhaustive]
    NoSuchRock {
        /// The name given.
        name: String,
        /// A similar name, worded to end the message.
        hint: String,
    },
    /// The edit would pass one of the world's budgets.
    #[error("`edits.{key}` is {limit}, and this edit needs {needed}")]
    #[non_exhaustive]
    OverBudget {
        /// The budget's key.
        key: &'static str,
        /// Its value.
        limit: f64,
        /// The least value that would allow the edit.
        needed: f64,
    },
    /// The history is empty.
    #[error("there is no edit to undo, or it is further back than `edits.undo_depth`")]
    NothingToUndo,
    /// The prop has been harvested before.
    #[error("prop {0} has already been harvested")]
    AlreadyHarvested(PropId),
    /// Edits are stored on the lattice.
    #[error("`voxel_size` cannot change once a world has edits")]
    VoxelSizeChange,
}

impl Ledger {
    /// A world with no records.
    pub fn new(spec: Spec, simd: InstructionSet) -> Self {
        Self {
            origin: Dice::new(spec.hash()).with(GENERATOR_VERSION.into()).bits(),
            snapshot: Snapshot::new(spec, simd),
            sequence: 0,
            spent: Spent::default(),
            history: History::default(),
        }
    }

    /// The plan and the edited field.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Names the world for life: a hash of its first spec and its generator.
    pub fn origin(&self) -> u64 {
        self.origin
    }

    /// The number of records so far.
    pub fn sequence(&self) -> u64 {
        self.sequence
    }

    /// What the budgets have been charged.
    pub fn spent(&self) -> Spent {
        self.spent
    }

    /// The number of edits that can be undone.
    pub fn undoable(&self) -> usize {
        self.history.len()
    }

    /// The memory that the edits and their history take.
    pub fn bytes(&self) -> usize {
        self.snapshot.edits.bytes() + self.history.bytes()
    }

    /// The same world on other vector instructions.
    pub fn with_instruction_set(mut self, simd: InstructionSet) -> Self {
        self.snapshot.simd = simd;
        self
    }
}
