//! Where zones go: a capture, the host's profiler, and Tracy.

mod capture;
mod recorder;
#[cfg(feature = "tracy")]
mod tracy;

use std::sync::Arc;

use crate::{FrameReport, Stage, Subject};
pub use capture::{Capture, CaptureWriter};
pub(crate) use recorder::Recorder;

/// The host's own profiler. It hears of every [`Zone`](crate::Zone), on the thread that runs it.
pub trait Profiler: Send + Sync {
    /// A zone begins. What it returns is given to `end`.
    fn begin(&self, stage: Stage, subject: Option<Subject>) -> u64;

    /// This thread's zone ends. Zones do not nest.
    fn end(&self, token: u64);
}

/// The sinks that hear of zones as they run.
#[derive(Clone)]
pub(crate) struct Live(pub Option<Arc<dyn Profiler>>);

/// A zone that ends when this is dropped.
pub(crate) struct OpenZone {
    profiler: Option<(Arc<dyn Profiler>, u64)>,
    #[cfg(feature = "tracy")]
    _span: tracy_client::Span,
}

/// A frame that ends, for the live sinks, when this is dropped.
pub(crate) struct OpenFrame {
    #[cfg(feature = "tracy")]
    _frame: tracy::Frame,
}

impl Live {
    pub fn is_on(&self) -> bool {
        cfg!(feature = "tracy") || self.0.is_some()
    }

    pub fn zone(&self, stage: Stage, subject: Option<Subject>) -> OpenZone {
        let begin =
            |profiler: &Arc<dyn Profiler>| (profiler.clone(), profiler.begin(stage, subject));
        OpenZone {
            profiler: self.0.as_ref().map(begin),
            #[cfg(feature = "tracy")]
            _span: tracy::span(stage, subject),
        }
    }
}

impl Drop for OpenZone {
    fn drop(&mut self) {
        self.profiler.iter().for_each(|(profiler, token)| profiler.end(*token));
    }
}

impl OpenFrame {
    pub fn begin() -> Self {
        Self {
            #[cfg(feature = "tracy")]
            _frame: tracy::Frame::begin(),
        }
    }

    pub fn end(self, _report: &FrameReport) {
        #[cfg(feature = "tracy")]
        tracy::plot(_report);
    }
}
