//! Calls into the host: its log and its profiler.

use std::ffi::{CString, c_char, c_void};
use std::fmt::Display;

use sim::{Outcome, Profiler, Stage, Subject};

use crate::frame::zone::SpeleoJob;

/// How much a log message matters.
#[repr(u32)]
pub enum SpeleoLogLevel {
    /// A world was made.
    Info = 0,
    /// A queued command was refused, or a save's torn end was dropped.
    Warning = 1,
    /// The save cannot be written, or a job failed.
    Error = 2,
}

/// Called inside `speleo_world_create` and frame-thread calls, on the caller's thread. `message`
/// ends in a zero, and lives for the call. Without it, `speleo_world_destroy` writes to standard
/// error if the save fails.
pub type SpeleoLogCallback =
    Option<extern "C" fn(user: *mut c_void, level: SpeleoLogLevel, message: *const c_char)>;

/// Called as a zone begins, on the thread that runs it, so on several at once. `job` lives for the
/// call. What it returns is given to the callback for the zone's end.
pub type SpeleoZoneBeginCallback =
    Option<extern "C" fn(user: *mut c_void, job: *const SpeleoJob) -> u64>;

/// Called as a zone ends, on the same thread. Zones do not nest.
pub type SpeleoZoneEndCallback = Option<extern "C" fn(user: *mut c_void, token: u64)>;

#[derive(Clone, Copy)]
pub(crate) struct User(pub *mut c_void);

// SAFETY: it is only handed back to the host, on the threads that the header names.
unsafe impl Send for User {}
// SAFETY: the same.
unsafe impl Sync for User {}

impl User {
    /// Through this, a closure captures the whole wrapper.
    pub fn get(self) -> *mut c_void {
        self.0
    }
}

pub(crate) struct Log(pub SpeleoLogCallback, pub User);

impl Log {
    pub fn write(&self, level: SpeleoLogLevel, message: impl Display) {
        if let Self(Some(callback), user) = self {
            let message = CString::new(message.to_string().replace('\0', "?")).unwrap_or_default();
            callback(user.get(), level, message.as_ptr());
        }
    }

    /// Writes nothing for a command that took effect.
    pub fn write_refusal(&self, Outcome { ticket, result, .. }: &Outcome) {
        if let Err(refusal) = result {
            let warning = format_args!("command {} was refused: {refusal}", ticket.number());
            self.write(SpeleoLogLevel::Warning, warning);
        }
    }
}

pub(crate) struct HostProfiler {
    pub begin: SpeleoZoneBeginCallback,
    pub end: SpeleoZoneEndCallback,
    pub user: User,
}

impl Profiler for HostProfiler {
    fn begin(&self, stage: Stage, subject: Option<Subject>) -> u64 {
        self.begin.map_or(0, |begin| begin(self.user.get(), &SpeleoJob::new(stage, subject)))
    }

    fn end(&self, token: u64) {
        self.end.into_iter().for_each(|end| end(self.user.get(), token));
    }
}
