use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use speleo_formats::{OutputFile, TraceFrame, TraceWriter, TraceZone};

use crate::{FrameReport, Zone};

/// The frames that a world's flight recorder held. It can be saved on any thread.
#[derive(Clone, Debug)]
pub struct Capture {
    pub(super) frames: Vec<Arc<FrameReport>>,
    pub(super) lanes: usize,
}

impl Capture {
    /// The oldest first.
    pub fn frames(&self) -> impl ExactSizeIterator<Item = &FrameReport> {
        self.frames.iter().map(Arc::as_ref)
    }

    /// Writes it as Chrome trace JSON. If that fails, the path is as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let mut writer = CaptureWriter::new(OutputFile::create(path.as_ref())?, self.lanes)?;
        self.frames().try_for_each(|frame| writer.add(frame))?;
        writer.finish()?.finish()
    }
}

/// Streams any number of one world's frames as Chrome trace JSON.
pub struct CaptureWriter<W: Write>(TraceWriter<W>);

impl<W: Write> CaptureWriter<W> {
    /// `threads` is [`World::threads`](crate::World::threads).
    pub fn new(out: W, threads: usize) -> io::Result<Self> {
        TraceWriter::new(out, threads).map(Self)
    }

    /// Adds a frame that has ended.
    pub fn add(&mut self, report: &FrameReport) -> io::Result<()> {
        let mut frame = TraceFrame::default();
        (frame.number, frame.budget) = (report.number, report.budget);
        (frame.start, frame.duration) = (report.start, report.duration);
        frame.zones.extend(report.zones.iter().map(trace_zone));
        if !report.host_time.is_empty() {
            let mut host = TraceZone::default();
            (host.name, host.start) = (TraceZone::HOST.into(), report.host_time.start);
            host.duration = report.host_time.end - host.start;
            frame.zones.push(host);
        }
        let counters = [
            ("backlog", report.backlog),
            ("mesh_bytes", report.mesh_bytes),
            ("edit_bytes", report.edit_bytes),
        ];
        self.0.frame(&frame, &counters)
    }

    /// Ends the capture, which is not valid JSON until then.
    pub fn finish(self) -> io::Result<W> {
        self.0.finish()
    }
}

fn trace_zone(zone: &Zone) -> TraceZone {
    let mut traced = TraceZone::default();
    traced.name = zone.stage.name().into();
    traced.subject = zone.subject.map(|subject| subject.to_string());
    (traced.lane, traced.after) = (zone.lane, zone.after);
    (traced.start, traced.duration) = (zone.start, zone.duration);
    traced
}
