//! Live zones for Tracy. It needs each name at compile time.

use tracy_client::{Client, Frame, Span, frame_name, plot_name, span_location};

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

/// A frame set of its own, since the main one is the host's.
pub(super) fn frame() -> Frame {
    Client::start().non_continuous_frame(frame_name!("speleo"))
}

pub(super) fn plot(report: &FrameReport) {
    let client = Client::start();
    client.plot(plot_name!("backlog"), report.backlog as f64);
    client.plot(plot_name!("mesh_bytes"), report.mesh_bytes as f64);
    client.plot(plot_name!("edit_bytes"), report.edit_bytes as f64);
}
