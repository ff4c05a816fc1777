use std::io;

use crate::{InputError, SaveError, Stage, Subject};

/// Why a frame did not happen.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FrameError {
    /// The frame published nothing, and the next one goes on. A job that panics twice is given up: its
    /// tile or cell stays absent, or its record is refused.
    #[error("a {} job{} panicked: {message}", .stage.name(), .subject.map_or(String::new(), |subject| format!(" for {subject}")))]
    #[non_exhaustive]
    JobPanicked {
        /// The job's stage.
        stage: Stage,
        /// What it worked on.
        subject: Option<Subject>,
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
    /// A number of its [`Config`](crate::Config) is out of range.
    #[error(transparent)]
    Config(#[from] InputError),
    /// Its save could not be written.
    #[error(transparent)]
    Save(#[from] SaveError),
    /// A job of its last records failed.
    #[error(transparent)]
    Frame(#[from] FrameError),
}
