//! How a call can fail.

use std::ffi::c_char;
use std::{fmt, io};

use sim::{
    FormatError, FrameError, InputError, QueryError, RecordError, Refusal, SaveError, SaveProblem,
    WorldError, WorldFileError,
};

/// How a call or a command ended.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpeleoStatus {
    /// It worked.
    Ok = 0,
    /// A NULL pointer, an unknown enum value, or a number out of range.
    BadArgument = 1,
    /// The header is newer than the library, or a def's `size` was not set.
    BadVersion = 2,
    /// No viewer, prop, mesh, protected zone or prediction has that id now.
    StaleId = 3,
    /// The world's state or its budgets do not allow it.
    Refused = 4,
    /// A world file, a save or a record is missing, invalid, damaged or too new.
    BadData = 5,
    /// The system refused a file or a thread, or another world has the save open.
    System = 6,
    /// The call does not fit this point of a frame.
    OutOfOrder = 7,
    /// Another frame-thread call is running on this world.
    Busy = 8,
    /// A bug in Speleo was caught. If the world cannot go on, its next frame says so.
    Internal = 9,
}

/// Why a call failed. It is the caller's, and is written only on a failure.
#[repr(C)]
pub struct SpeleoError {
    /// UTF-8 that ends in a zero. It can have several lines, and ends in "..." if it was cut.
    pub message: [c_char; 2048],
}

pub(crate) struct Failure {
    pub status: SpeleoStatus,
    pub message: String,
}

impl SpeleoStatus {
    pub(crate) fn because(self, reason: impl fmt::Display) -> Failure {
        Failure { status: self, message: reason.to_string() }
    }
}

impl SpeleoError {
    pub(crate) fn new(text: &str) -> Self {
        let mut error = Self { message: [0; 2048] };
        let room = error.message.len() - 1;
        let cut = (0..=room - 3).rfind(|&end| text.len() > room && text.is_char_boundary(end));
        let (kept, dots) = cut.map_or((text, ""), |end| (&text[..end], "..."));
        for (place, byte) in error.message.iter_mut().zip(kept.bytes().chain(dots.bytes())) {
            *place = if byte == 0 { b'?' } else { byte } as c_char;
        }
        error
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        let status = match refusal {
            Refusal::Save(error) => return error.into(),
            Refusal::Query(error) => return error.into(),
            Refusal::JobPanicked(_) => SpeleoStatus::Internal,
            Refusal::Input(error) => return error.into(),
            Refusal::Record(RecordError::Input(ref error)) if error.damage().is_some() => {
                SpeleoStatus::BadData
            }
            Refusal::Record(RecordError::NoSuchZone(_) | RecordError::NoSuchPrediction(_))
            | Refusal::NoSuchViewer(_)
            | Refusal::NoSuchProp(_) => SpeleoStatus::StaleId,
            Refusal::Unreadable(_) | Refusal::UnreadableState(_) => SpeleoStatus::BadData,
            _ => SpeleoStatus::Refused,
        };
        status.because(refusal)
    }
}

impl From<QueryError> for Failure {
    fn from(error: QueryError) -> Self {
        match error {
            QueryError::Input(error) => error.into(),
            QueryError::NoPlace { .. } => SpeleoStatus::Refused.because(error),
            _ => SpeleoStatus::BadArgument.because(error),
        }
    }
}

impl From<SaveError> for Failure {
    fn from(error: SaveError) -> Self {
        match error.problem {
            SaveProblem::Locked | SaveProblem::Io(..) => SpeleoStatus::System.because(error),
            SaveProblem::NotEmpty => SpeleoStatus::Refused.because(error),
            _ => SpeleoStatus::BadData.because(error),
        }
    }
}

impl From<FrameError> for Failure {
    fn from(error: FrameError) -> Self {
        match error {
            FrameError::AlreadyBegun | FrameError::NotBegun => {
                SpeleoStatus::OutOfOrder.because(error)
            }
            _ => SpeleoStatus::Internal.because(error),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::InvalidInput => SpeleoStatus::BadArgument.because(error),
            _ => SpeleoStatus::System.because(error),
        }
    }
}

impl From<InputError> for Failure {
    fn from(error: InputError) -> Self {
        match error.damage() {
            Some(_) => SpeleoStatus::BadData.because(error),
            None => SpeleoStatus::BadArgument.because(error),
        }
    }
}

impl From<WorldFileError> for Failure {
    fn from(error: WorldFileError) -> Self {
        SpeleoStatus::BadData.because(error)
    }
}

impl From<FormatError> for Failure {
    fn from(error: FormatError) -> Self {
        SpeleoStatus::BadData.because(format_args!("`state` {error}"))
    }
}

impl From<WorldError> for Failure {
    fn from(error: WorldError) -> Self {
        match error {
            WorldError::Threads(error) => error.into(),
            WorldError::Config(error) => error.into(),
            WorldError::Save(error) => error.into(),
            error => SpeleoStatus::Internal.because(error),
        }
    }
}
