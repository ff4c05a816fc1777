use std::sync::Arc;

use speleo_engine::{Effect, InputError, Path, PathQuery, PropId, QueryError, RecordError};
use speleo_formats::save::{FormatError, Misfit, SaveError};

use crate::records::Request;
use crate::{MAX_VIEWERS, Viewer};

/// The most edits, undos, harvests, reconfigures and calls of `apply` that can wait for their frames.
pub const MAX_QUEUED_RECORDS: usize = 1 << 16;

/// The most searches for paths that can wait for their answers.
pub const MAX_QUEUED_SEARCHES: usize = 1024;

/// The most calls of [`request_records`](crate::Handle::request_records) that can wait for their answers.
pub const MAX_QUEUED_CATCH_UPS: usize = 64;

/// Names a queued command. Its [`Outcome`] comes with a later frame's events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub(crate) u64);

impl Ticket {
    /// Counts a world's commands from 1.
    pub fn number(self) -> u64 {
        self.0
    }
}

pub(crate) enum Command {
    /// `None` drops it.
    Viewer(u64, Option<Viewer>),
    DropHysteresis,
    VolumeViewer(Option<u64>),
    Search(PathQuery),
    /// For a peer at this sequence number.
    CatchUp(u64),
    /// It takes effect after those before it. With an id, only if the host holds that prop.
    Request(Request, Option<PropId>),
}

/// What became of a command.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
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
    /// Queries now see an edit, an undo, a harvest or a new spec. A small edit's meshes and props
    /// come in the same frame, and others' in a later one.
    Record(Effect),
    /// The same for a host's records, or for starting over from its state.
    #[non_exhaustive]
    Records {
        /// The world's sequence number now.
        sequence: u64,
        /// What each did, but for repeats and whole states.
        effects: Vec<Effect>,
    },
    /// A search has ended, with a path for each of its starts.
    Paths(Arc<[Path]>),
    /// Queries now see a prediction, and its meshes come as an edit's do.
    Prediction(Effect),
    /// Predictions have been taken back.
    Retired,
    /// The answer to [`request_records`](crate::Handle::request_records).
    #[non_exhaustive]
    CatchUp {
        /// The sequence number that the peer will reach.
        sequence: u64,
        /// What it must apply, in order.
        records: Arc<[Arc<[u8]>]>,
    },
}

impl Applied {
    /// What its records or its prediction did.
    pub fn effects(&self) -> &[Effect] {
        match self {
            Self::Viewers | Self::Paths(_) | Self::Retired | Self::CatchUp { .. } => &[],
            Self::Record(effect) | Self::Prediction(effect) => std::slice::from_ref(effect),
            Self::Records { effects, .. } => effects,
        }
    }

    /// What its search found.
    pub fn paths(&self) -> &[Path] {
        if let Self::Paths(paths) = self { paths } else { &[] }
    }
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
    /// The host does not hold this prop.
    #[error("prop {0} is not among those handed out")]
    NoSuchProp(PropId),
    /// The world's state or its budgets do not allow it.
    #[error(transparent)]
    Record(#[from] RecordError),
    /// A peer's record is damaged or too new.
    #[error("a record {0}")]
    Unreadable(FormatError),
    /// The state to start over from is damaged or too new.
    #[error("the state {0}")]
    UnreadableState(FormatError),
    /// A peer's record does not follow from this world.
    #[error(transparent)]
    Misfit(#[from] Misfit),
    /// There is nothing to flush to.
    #[error("the world has no save folder")]
    NoSave,
    /// The save could not be written. The world goes on in memory, and a later flush tries again.
    #[error(transparent)]
    Save(#[from] SaveError),
    /// [`MAX_QUEUED_RECORDS`] are waiting already.
    #[error(
        "{MAX_QUEUED_RECORDS} edits and other records are waiting already; send fewer, or raise the frames' budget"
    )]
    TooManyQueued,
    /// A search cannot be made.
    #[error(transparent)]
    Query(#[from] QueryError),
    /// [`MAX_QUEUED_SEARCHES`] are waiting already.
    #[error("{MAX_QUEUED_SEARCHES} searches are waiting already; ask for a swarm's paths in one")]
    TooManySearches,
    /// [`MAX_QUEUED_CATCH_UPS`] are waiting already.
    #[error(
        "{MAX_QUEUED_CATCH_UPS} requests for records are waiting already; one answer can serve many peers"
    )]
    TooManyCatchUps,
    /// Its job panicked each time that it was tried.
    #[error("its job panicked: {0}")]
    JobPanicked(String),
    /// The handle outlived its world.
    #[error("the world has been dropped")]
    WorldDropped,
}

// The message has the cause, so it is not the source as well.
impl From<FormatError> for Refusal {
    fn from(error: FormatError) -> Self {
        Self::Unreadable(error)
    }
}
