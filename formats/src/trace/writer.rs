use std::io::{self, Write};
use std::time::Duration;

use serde_json::{Value, json};

use super::{FRAME, MAX_LANES, TraceFrame, TraceZone};

const PROCESS: &str = "speleo";
/// No lane has this number, since Perfetto takes thread 0 for the one that has the process's.
const PID: usize = MAX_LANES;

/// Streams a capture, one event a line.
pub struct TraceWriter<W: Write> {
    out: W,
}

impl<W: Write> TraceWriter<W> {
    /// Begins a capture of this many lanes.
    pub fn new(mut out: W, lanes: usize) -> io::Result<Self> {
        write!(out, "{{\"traceEvents\":[\n{}", label("process_name", 0, PROCESS))?;
        let mut writer = Self { out };
        for lane in 0..lanes {
            writer.event(&label("thread_name", lane, &TraceZone::lane_name(lane)))?;
        }
        Ok(writer)
    }

    /// Adds a frame, with the values that some counters had at its end.
    pub fn frame(&mut self, frame: &TraceFrame, counters: &[(&str, usize)]) -> io::Result<()> {
        let (number, start) = (frame.number, micros(frame.start));
        // Tracy's importer makes a frame mark of an instant whose name has "frame" in it.
        self.event(
            &json!({"name": FRAME, "ph": "i", "s": "p", "pid": PID, "tid": 0, "ts": start}),
        )?;
        let mut args = json!({"frame": number});
        if let Some(budget) = frame.budget {
            args["budget_us"] = json!(micros(budget));
        }
        self.event(&span(FRAME, 0, start, micros(frame.duration), args))?;

        // Where one zone ends just as the next begins, Tracy's importer goes by the file's order.
        let mut zones: Vec<_> = frame.zones.iter().enumerate().collect();
        zones.sort_by_key(|(_, zone)| (zone.start, zone.duration));
        for (index, zone) in zones {
            let mut args = json!({"frame": number, "zone": index});
            if let Some(subject) = &zone.subject {
                args["subject"] = json!(subject);
            }
            if let Some(after) = zone.after {
                args["after"] = json!(after);
            }
            let (start, duration) = (micros(zone.start), just_under_micros(zone.duration));
            self.event(&span(&zone.name, zone.lane, start, duration, args))?;
        }

        // Perfetto names a counter by its event and its key, as in "speleo backlog", and Tracy by
        // its key alone.
        let end = micros(frame.start + frame.duration);
        let values: Value = counters.iter().copied().collect();
        self.event(
            &json!({"name": PROCESS, "ph": "C", "pid": PID, "tid": 0, "ts": end, "args": values}),
        )
    }

    /// Ends the capture.
    pub fn finish(mut self) -> io::Result<W> {
        self.out.write_all(b"\n]}\n")?;
        self.out.flush()?;
        Ok(self.out)
    }

    fn event(&mut self, event: &Value) -> io::Result<()> {
        self.out.write_all(format!(",\n{event}").as_bytes())
    }
}

fn label(kind: &str, lane: usize, name: &str) -> Value {
    json!({"name": kind, "ph": "M", "pid": PID, "tid": lane, "args": {"name": name}})
}

fn span(name: &str, lane: usize, start: f64, duration: f64, args: Value) -> Value {
    json!({
        "name": name, "ph": "X", "pid": PID, "tid": lane,
        "ts": start, "dur": duration, "args": args,
    })
}

fn micros(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e3
}

/// Short by 0.4 ns, which a reader rounds away. A viewer adds a zone's start and length as floats, and
/// drops the zone if rounding takes their sum past the end of its frame.
fn just_under_micros(duration: Duration) -> f64 {
    (10 * duration.as_nanos()).saturating_sub(4) as f64 / 1e4
}
