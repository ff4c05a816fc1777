use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use super::{FRAME, MAX_LANES, Trace, TraceFrame, TraceZone};
use crate::read_text;

const MAX_BYTES: usize = 1 << 30;
/// About 30 years, so that sums of times cannot overflow.
const MAX_MICROS: f64 = 1e15;

#[derive(Deserialize)]
#[serde(expecting = "an object with `traceEvents`")]
struct File<'a> {
    #[serde(rename = "traceEvents", borrow)]
    events: Vec<Event<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a trace event")]
struct Event<'a> {
    #[serde(default, borrow)]
    name: Cow<'a, str>,
    #[serde(borrow)]
    ph: Cow<'a, str>,
    tid: Option<usize>,
    ts: Option<f64>,
    dur: Option<f64>,
    #[serde(default)]
    args: Args,
}

#[derive(Default, Deserialize)]
struct Args {
    frame: Option<u64>,
    budget_us: Option<f64>,
    zone: Option<usize>,
    after: Option<usize>,
    subject: Option<String>,
}

/// A frame whose events are still being gathered.
#[derive(Default)]
struct Parts {
    frame: Option<TraceFrame>,
    zones: BTreeMap<usize, TraceZone>,
}

/// Reads a capture of at most 1 GiB. Its events may come in any order, among those of other tools.
pub fn read_trace(path: &Path) -> io::Result<Trace> {
    let text = read_text(path, MAX_BYTES)?;
    parse(&text).map_err(|problem| io::Error::new(io::ErrorKind::InvalidData, problem))
}

fn parse(text: &str) -> Result<Trace, String> {
    let file: File<'_> = serde_json::from_str(text).map_err(|error| match error.is_eof() {
        true => format!("is cut short at line {}", error.line()),
        false => format!("is not a Speleo capture: {error}"),
    })?;
    let (mut parts, mut lanes) = (BTreeMap::<u64, Parts>::new(), 1);
    for (count, event) in (1..).zip(file.events) {
        if (&*event.ph, &*event.name) == ("M", "thread_name") {
            lanes =
                event.tid.filter(|&tid| tid < MAX_LANES).map_or(lanes, |tid| lanes.max(tid + 1));
        } else if let ("X", Some(number)) = (&*event.ph, event.args.frame) {
            let added = parts.entry(number).or_default().add(number, event);
            lanes = lanes.max(1 + added.map_err(|problem| format!("event {count}: {problem}"))?);
        }
    }
    let frames = parts.into_iter().map(|(number, parts)| {
        parts.finish().map_err(|problem| format!("frame {number} {problem}"))
    });
    let frames: Vec<_> = frames.collect::<Result<_, _>>()?;
    if frames.is_empty() {
        return Err("has no Speleo frames".to_owned());
    }
    Ok(Trace { lanes, frames })
}

impl Parts {
    /// Returns the event's lane.
    fn add(&mut self, number: u64, event: Event<'_>) -> Result<usize, String> {
        let (start, duration) = (time("ts", event.ts)?, time("dur", event.dur)?);
        let lane = event.tid.filter(|&tid| tid < MAX_LANES);
        let lane = lane.ok_or_else(|| format!("`tid` must be a lane below {MAX_LANES}"))?;
        let Args { budget_us, zone, after, subject, .. } = event.args;
        let is_repeat = if event.name == FRAME {
            let budget = budget_us.map(|budget| time("budget_us", Some(budget.min(MAX_MICROS))));
            let (budget, zones) = (budget.transpose()?, Vec::new());
            self.frame.replace(TraceFrame { number, start, duration, budget, zones }).is_some()
        } else {
            let (index, name) = (zone.ok_or("`args.zone` is missing")?, event.name.into_owned());
            let zone = TraceZone { name: name.into(), subject, lane, start, duration, after };
            self.zones.insert(index, zone).is_some()
        };
        if is_repeat {
            return Err(format!("frame {number} has it twice; a capture is of one world"));
        }
        Ok(lane)
    }

    fn finish(self) -> Result<TraceFrame, String> {
        let frame = self.frame.ok_or("has zones but no `frame` span")?;
        let count = self.zones.len();
        let named = self.zones.values().filter_map(|zone| zone.after);
        let missing = (0..count.max(1)).chain(named).find(|index| !self.zones.contains_key(index));
        match missing {
            Some(index) => Err(format!("lacks its zone {index}")),
            None => Ok(TraceFrame { zones: self.zones.into_values().collect(), ..frame }),
        }
    }
}

fn time(key: &str, micros: Option<f64>) -> Result<Duration, String> {
    let micros = micros.filter(|micros| (0.0..=MAX_MICROS).contains(micros));
    micros
        .map(|micros| Duration::from_nanos((micros * 1e3).round() as u64))
        .ok_or_else(|| format!("`{key}` must be from 0 to {MAX_MICROS:e} microseconds"))
}
