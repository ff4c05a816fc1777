//! Live zones for Tracy. It needs each name at compile time.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use tracy_client::{Client, Span, frame_name, plot_name, span_location};

use crate::{FrameReport, Stage, Subject};

pub(super) fn span(stage: Stage, subject: Option<Subject>) -> Span {
    let location = match stage {
        Stage::Plan => span_location!("plan"),
        Stage::Edit => span_location!("edit"),
        Stage::Classify => span_location!("classify"),
        Stage::Density => span_location!("density"),
        Stage::Mesh => span_location!("mesh"),
        Stage::Seam => span_location!("seam"),
        Stage::Simplify => span_location!("simplify"),
        Stage::Sight => span_location!("sight"),
        Stage::Deco => span_location!("deco"),
        Stage::Volume => span_location!("volume"),
        Stage::Path => span_location!("path"),
        Stage::Barrier => span_location!("barrier"),
    };
    let span = Client::start().span(location, 0);
    if let Some(subject) = subject.filter(|_| Client::is_connected()) {
        span.emit_text(&subject.to_string());
    }
    span
}

/// Whether some world's frame is open in Tracy.
static IS_IN_FRAME: AtomicBool = AtomicBool::new(false);

/// A frame in a set of Speleo's own, since the main set is the host's. It ends when it is dropped.
pub(super) struct Frame(Option<tracy_client::Frame>);

impl Frame {
    /// Tracy needs a set's begins and ends to alternate. So a frame goes unmarked if it begins
    /// before Tracy has connected, or during another world's.
    pub fn begin() -> Self {
        let client = Client::start();
        let is_marked = Client::is_connected() && !IS_IN_FRAME.swap(true, SeqCst);
        Self(is_marked.then(|| client.non_continuous_frame(frame_name!("speleo"))))
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        if let Some(frame) = self.0.take() {
            drop(frame);
            IS_IN_FRAME.store(false, SeqCst);
        }
    }
}

pub(super) fn plot(report: &FrameReport) {
    let client = Client::start();
    client.plot(plot_name!("backlog"), report.backlog as f64);
    client.plot(plot_name!("mesh_bytes"), report.mesh_bytes as f64);
    client.plot(plot_name!("edit_bytes"), report.edit_bytes as f64);
}
