use std::sync::Arc;

use speleo_engine::spec::Spec;
use speleo_engine::{Edit, InputError};

use crate::{MAX_VIEWERS, Viewer};

/// Names a queued command. Its [`Outcome`] comes with a later frame's events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub(crate) u64);

pub(crate) enum Command {
    /// `None` drops it.
    Viewer(u64, Option<Viewer>),
    DropHysteresis,
    Record(Record),
}

/// A command that changes the terrain. Records take effect in the order queued.
pub(crate) enum Record {
    Edit(Edit),
    Reconfigure(Spec),
}

/// What became of a command.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The command.
    pub ticket: Ticket,
    /// A refusal changed nothing.
    pub result: Result<Applied, Refusal>,
}

/// A command that took effect.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Applied {
    /// The viewers changed.
    Viewers,
    /// Queries now see an edit. Its meshes follow.
    #[non_exhaustive]
    Edit {
        /// Counts edits and reconfigures from 1.
        sequence: u64,
        /// The cubic metres that changed between rock and air, by rock type.
        volume: Vec<(Arc<str>, f64)>,
    },
    /// Queries now see a new spec. Its meshes follow, all in one frame.
    #[non_exhaustive]
    Reconfigure {
        /// Counts edits and reconfigures from 1.
        sequence: u64,
    },
}

/// Why a command was not carried out.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// A number is out of range.
    #[error(transparent)]
    Input(#[from] InputError),
    /// There are [`MAX_VIEWERS`] already.
    #[error("a world can have at most {MAX_VIEWERS} viewers")]
    TooManyViewers,
    /// No viewer has this id.
    #[error("there is no viewer {0}")]
    NoSuchViewer(u64),
    /// Edits are stored on the lattice.
    #[error("`voxel_size` cannot change once a world has edits")]
    VoxelSizeChange,
    /// The handle outlived its world.
    #[error("the world has been dropped")]
    WorldDropped,
}
