//! A world's whole state, and the records that change it.
//!
//! Frames, peers and saves all apply records through one [`Editor`], so they cannot disagree.

mod archive;
mod budget;
mod draft;
mod editor;
mod history;
mod predictions;
mod predictor;
mod reads;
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
use crate::world::brush::Brush;
use crate::world::snapshot::Snapshot;
use crate::world::zones::MAX_ZONES;
pub use archive::{Archive, PlacedBrick, StoredEdits};
pub use editor::Editor;
use history::History;
pub use history::UndoStep;
pub use predictions::{MAX_PREDICTIONS, Predictions};
pub use predictor::Predictor;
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
    /// Changes the rock.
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
    /// Edits that are made together or not at all, and that one undo takes back.
    Group(Vec<Edit>),
    /// Keeps later edits out of a brush, under an id of the host's.
    Protect(u64, Brush),
    /// Ends that.
    Unprotect(u64),
}

impl Record {
    /// Its edits, if they follow today's rules.
    pub fn edits(&self) -> &[Edit] {
        match self {
            Self::Edit(edit) => std::slice::from_ref(edit),
            Self::Group(edits) => edits,
            _ => &[],
        }
    }

    /// As it is applied and stored, with its lengths in whole micrometres.
    pub fn rounded(self) -> Result<Self, InputError> {
        Ok(match self {
            Self::Edit(edit) => Self::Edit(edit.rounded()?),
            Self::Group(edits) => Self::Group(Edit::rounded_group(&edits)?),
            Self::Protect(id, brush) => Self::Protect(id, brush.rounded_at_any_size()?),
            other => other,
        })
    }
}

/// What a record did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// Counts records from 1. A prediction has the number of the last record under it.
    pub sequence: u64,
    /// What an edit's brush did: a carve's `removed` without its pieces', or a fill's `added`. Other
    /// tools have none, and a group has the sum.
    pub volume: Volumes,
    /// The rock that an edit took from the world, pieces included. A [survey](Snapshot::survey)
    /// around it falls by just this, and rises by just `added`.
    pub removed: Volumes,
    /// The rock that it gave the world.
    pub added: Volumes,
    /// The rock that it cut loose.
    pub pieces: Vec<Arc<Piece>>,
    /// Whether a protected zone kept it from some of its brush.
    pub clipped: bool,
    /// The [tags](Edit::tag) of those of its edits that have one, in order.
    pub tags: Vec<u64>,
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
    /// A stamp is of a shape that the spec lacks.
    #[error("the world has no shape of this stamp's name")]
    NoSuchShape,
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
    /// Each protected zone has an id of its own.
    #[error("there is a protected zone {0} already; unprotect it first, or take another id")]
    ZoneExists(u64),
    /// No protected zone has this id.
    #[error("there is no protected zone {0}")]
    NoSuchZone(u64),
    /// There are [`MAX_ZONES`] already.
    #[error("a world can have at most {MAX_ZONES} protected zones")]
    TooManyZones,
    /// No prediction has this number.
    #[error("there is no prediction {0}; it was refused, or has been retired")]
    NoSuchPrediction(u64),
    /// There are [`MAX_PREDICTIONS`] already.
    #[error("a world can have at most {MAX_PREDICTIONS} predictions; retire some")]
    TooManyPredictions,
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

    /// The part of that which stays in memory however much is stored: the chunks' index, and the history.
    pub fn resident_bytes(&self) -> usize {
        self.snapshot.edits.index_bytes() + self.history.bytes()
    }

    /// The same world on other vector instructions.
    pub fn with_instruction_set(mut self, simd: InstructionSet) -> Self {
        self.snapshot.simd = simd;
        self
    }

    fn protect(&mut self, id: u64, brush: Brush) -> Result<(), RecordError> {
        let (brush, zones) = (brush.rounded_at_any_size()?, &mut self.snapshot.zones);
        if zones.contains(id) {
            return Err(RecordError::ZoneExists(id));
        }
        if zones.count() == MAX_ZONES {
            return Err(RecordError::TooManyZones);
        }
        zones.insert(id, brush);
        Ok(())
    }
}
