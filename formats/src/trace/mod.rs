//! Captures of frames as Chrome trace JSON, which Perfetto and Tracy's importer read.

mod reader;
mod writer;

use std::borrow::Cow;
use std::time::Duration;

pub use reader::read_trace;
pub use writer::TraceWriter;

/// The name of the span that holds a frame, and of the mark at its start.
const FRAME: &str = "frame";
/// More than any pool has.
const MAX_LANES: usize = 1024;

/// A capture that was read back.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Trace {
    /// The threads that could run jobs, the host's included. Every zone's lane is below it.
    pub lanes: usize,
    /// By number. There is at least one.
    pub frames: Vec<TraceFrame>,
}

/// One frame of a capture.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TraceFrame {
    /// Counts from 1.
    pub number: u64,
    /// Since the world was made.
    pub start: Duration,
    /// Its length.
    pub duration: Duration,
    /// `None` in lockstep.
    pub budget: Option<Duration>,
    /// What ran in it.
    pub zones: Vec<TraceZone>,
}

/// One span of time on one thread.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TraceZone {
    /// What ran.
    pub name: Cow<'static, str>,
    /// What it worked on.
    pub subject: Option<String>,
    /// 0 for the host's thread, and 1 and up for workers.
    pub lane: usize,
    /// Since the world was made.
    pub start: Duration,
    /// Its length.
    pub duration: Duration,
    /// The zone that it had to wait for, by its place in the frame's.
    pub after: Option<usize>,
}

impl TraceZone {
    /// The name of the host's own time between the two halves of a frame.
    pub const HOST: &str = "host";

    /// When it ended.
    pub fn end(&self) -> Duration {
        self.start.saturating_add(self.duration)
    }

    /// What a lane is called.
    pub fn lane_name(lane: usize) -> String {
        if lane == 0 { "host".to_owned() } else { format!("worker {lane}") }
    }
}
