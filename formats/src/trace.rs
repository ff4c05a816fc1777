use std::io::{self, Write};
use std::time::Duration;

use serde_json::{Value, json};

/// One span of time on one thread.
#[derive(Clone, Debug)]
pub struct TraceZone<'a> {
    /// What ran.
    pub name: &'a str,
    /// What it worked on.
    pub subject: Option<String>,
    /// Its frame's number.
    pub frame: u64,
    /// 0 for the host's thread, and 1 and up for workers.
    pub lane: usize,
    /// From the start of the capture.
    pub start: Duration,
    /// Its length.
    pub duration: Duration,
}

/// Streams Chrome trace JSON, which Perfetto and Tracy's importer read.
pub struct TraceWriter<W: Write> {
    out: W,
}

impl<W: Write> TraceWriter<W> {
    /// Begins a capture of this many lanes.
    pub fn new(mut out: W, lanes: usize) -> io::Result<Self> {
        let label = |kind: &str, lane: usize, name: &str| json!({"name": kind, "ph": "M", "pid": 1, "tid": lane, "args": {"name": name}});
        write!(out, "{{\"traceEvents\":[\n{}", label("process_name", 0, "speleo"))?;
        let mut writer = Self { out };
        for lane in 0..lanes {
            let name = if lane == 0 { "host".to_owned() } else { format!("worker {lane}") };
            writer.event(&label("thread_name", lane, &name))?;
        }
        Ok(writer)
    }

    /// Adds a zone.
    pub fn zone(&mut self, zone: &TraceZone<'_>) -> io::Result<()> {
        let micros = |duration: Duration| duration.as_nanos() as f64 / 1e3;
        let mut args = json!({"frame": zone.frame});
        if let Some(subject) = &zone.subject {
            args["subject"] = json!(subject);
        }
        self.event(&json!({
            "name": zone.name, "ph": "X", "pid": 1, "tid": zone.lane,
            "ts": micros(zone.start), "dur": micros(zone.duration), "args": args,
        }))
    }

    /// Ends the capture.
    pub fn finish(mut self) -> io::Result<W> {
        self.out.write_all(b"\n]}\n")?;
        Ok(self.out)
    }

    fn event(&mut self, event: &Value) -> io::Result<()> {
        write!(self.out, ",\n{event}")
    }
}
