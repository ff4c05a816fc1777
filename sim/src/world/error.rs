use std::io;

use crate::{SaveError, Stage};

/// Why a frame did not happen.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    /// The frame published nothing. The next one tries the job again.
    #[error("a {} job panicked: {message}", .stage.name())]
    #[non_exhaustive]
    JobPanicked {
        /// The job's stage.
        stage: Stage,
        /// The panic's text.
        message: String,
    },
    /// Two calls of `begin_frame` had no `end_frame` between them.
    #[error("the previous frame has not ended")]
    AlreadyBegun,
    /// `end_frame` had no `begin_frame`.
    #[error("no frame has begun")]
    NotBegun,
}

/// Why a world could not start or close.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// It asked for too many threads, or the system would not start one.
    #[error(transparent)]
    Threads(#[from] io::Error),
    /// Its save could not be written.
    #[error(transparent)]
    Save(#[from] SaveError),
    /// A job of its last records failed.
    #[error(transparent)]
    Frame(#[from] FrameError),
}
