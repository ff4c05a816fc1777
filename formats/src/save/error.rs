//! Why a save cannot be used.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use speleo_engine::Damage;

use super::FormatError;

/// Why a save cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {problem}", .path.display())]
#[non_exhaustive]
pub struct SaveError {
    /// The folder, or the file in it.
    pub path: PathBuf,
    /// What is wrong with that.
    pub problem: SaveProblem,
}

/// What is wrong with a save.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SaveProblem {
    /// A file is damaged or too new.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// Another world has it open, in this process or another.
    #[error("is in use by another process or world")]
    Locked,
    /// It has no snapshot.
    #[error("is not a save folder: it has no `snapshot`")]
    NotASave,
    /// A new save needs a folder that is absent or empty.
    #[error("is not empty, so no new save is made there")]
    NotEmpty,
    /// The system refused, as it does when the disk is full.
    #[error("cannot be used: {1}")]
    Io(ErrorKind, String),
    /// The edits in one place cannot be read. The rest of the world goes on.
    #[error("has lost a place: {0}")]
    Place(Damage),
}

impl SaveError {
    #[doc(hidden)]
    pub fn new(path: &Path, problem: SaveProblem) -> Self {
        Self { path: path.to_owned(), problem }
    }
}

pub(super) fn failure(path: &Path) -> impl FnOnce(io::Error) -> SaveError {
    move |cause| SaveError::new(path, SaveProblem::Io(cause.kind(), cause.to_string()))
}
