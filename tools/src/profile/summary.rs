//! A capture's figures, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::time::Duration;

use serde_json::{Value, json};
use speleo_formats::{Trace, TraceFrame, TraceZone};

use super::path::{CriticalPath, cost, is_job, title};
use super::printable;
use super::stages::purpose;
use crate::timings::{ms, percentiles};

/// The text lists a step of a path alone if it took at least one part in this many of the frame.
const NOTABLE: u32 = 10;

pub struct Summary<'a> {
    frames: usize,
    /// Over the frames that had work.
    costs: Spread,
    over_budget: usize,
    /// The longest in all first.
    stages: Vec<(&'a str, Spread)>,
    /// For each lane, the share of those frames' time that it spent in Speleo's zones.
    busy: Vec<f64>,
    pub worst: Vec<CriticalPath<'a>>,
}

struct Spread {
    count: usize,
    total: Duration,
    /// The 50th, 90th, 99th and 100th by nearest rank, in milliseconds.
    percentiles: [f64; 4],
}

impl Spread {
    fn new(times: &[Duration]) -> Self {
        let percentiles = percentiles(times, [50, 90, 99, 100]);
        Self { count: times.len(), total: times.iter().sum(), percentiles }
    }

    fn to_json(&self) -> Value {
        let ([p50, p90, p99, max], total) = (self.percentiles, ms(self.total));
        json!({"count": self.count, "total": total, "p50": p50, "p90": p90, "p99": p99, "max": max})
    }
}

impl Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:8} {:10.1}", self.count, ms(self.total))?;
        self.percentiles.iter().try_for_each(|time| write!(f, " {time:8.3}"))
    }
}

impl<'a> Summary<'a> {
    pub fn new(trace: &'a Trace, worst: Vec<CriticalPath<'a>>) -> Self {
        let working: Vec<_> =
            trace.frames.iter().filter(|frame| frame.zones.iter().any(is_job)).collect();
        let (mut stages, mut busy) = (BTreeMap::<_, Vec<_>>::new(), vec![0.0; trace.lanes]);
        let span = ms(working.iter().map(|frame| frame.duration).sum()).max(1e-6);
        let zones = working.iter().flat_map(|frame| &frame.zones);
        for zone in zones.filter(|zone| zone.name != TraceZone::HOST) {
            stages.entry(&*zone.name).or_default().push(zone.duration);
            busy[zone.lane] += ms(zone.duration) / span;
        }
        let mut stages: Vec<_> =
            stages.into_iter().map(|(name, times)| (name, Spread::new(&times))).collect();
        stages.sort_by_key(|(_, spread)| std::cmp::Reverse(spread.total));
        let is_over = |frame: &&TraceFrame| frame.budget.is_some_and(|budget| cost(frame) > budget);
        Self {
            frames: trace.frames.len(),
            costs: Spread::new(&Vec::from_iter(working.iter().map(|frame| cost(frame)))),
            over_budget: trace.frames.iter().filter(is_over).count(),
            stages,
            busy,
            worst,
        }
    }

    pub fn to_json(&self) -> Value {
        let explain = |path: &CriticalPath<'_>| {
            let step = |zone: &TraceZone| {
                json!({
                    "stage": zone.name, "subject": zone.subject, "lane": zone.lane,
                    "start_ms": ms(zone.start.saturating_sub(path.frame.start)), "ms": ms(zone.duration),
                })
            };
            json!({
                "frame": path.frame.number, "ms": ms(cost(path.frame)),
                "budget_ms": path.frame.budget.map(ms), "blame": path.blame().map(step),
                "critical_path": path.steps.iter().map(step).collect::<Value>(),
            })
        };
        json!({
            "frames": self.frames, "over_budget": self.over_budget, "frame_ms": self.costs.to_json(),
            "stage_ms": self.stages.iter().map(|(name, spread)| (*name, spread.to_json())).collect::<Value>(),
            "worker_use": self.busy, "worst": self.worst.iter().map(explain).collect::<Value>(),
        })
    }
}

impl Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (frames, working, over) = (self.frames, self.costs.count, self.over_budget);
        writeln!(f, "{frames} frames, {working} with work, {over} over budget\n")?;
        writeln!(f, "ms           count      total      p50      p90      p99      max")?;
        writeln!(f, "frame     {}", self.costs)?;
        for (name, spread) in &self.stages {
            writeln!(f, "{:9} {spread}  {}", printable(name), purpose(name))?;
        }
        writeln!(f, "\nbusy, in frames with work")?;
        for (lane, share) in self.busy.iter().enumerate() {
            writeln!(f, "  {:11}{:4.0}%", TraceZone::lane_name(lane), 100.0 * share)?;
        }
        self.worst.iter().try_for_each(|path| write!(f, "\n{path}"))
    }
}

impl CriticalPath<'_> {
    pub fn headline(&self) -> String {
        let (number, took) = (self.frame.number, ms(cost(self.frame)));
        match self.frame.budget {
            Some(budget) => {
                format!("frame {number}: {took:.2} ms, for a budget of {} ms", ms(budget))
            }
            None => format!("frame {number}: {took:.2} ms, in lockstep"),
        }
    }

    pub fn verdict(&self) -> String {
        self.blame().map_or(String::new(), |zone| {
            let (took, lane) = (ms(zone.duration), TraceZone::lane_name(zone.lane));
            let (name, purpose) = (printable(&zone.name), purpose(&zone.name));
            format!("blame: {}, {took:.2} ms on {lane}; `{name}` {purpose}", title(zone))
        })
    }
}

impl Display for CriticalPath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n  {}", self.headline(), self.verdict())?;
        writeln!(f, "  critical path:   from       ms")?;
        let blame = self.blame();
        let is_minor = |step: &TraceZone| {
            is_job(step) && step.duration * NOTABLE < self.frame.duration && Some(step) != blame
        };
        for run in self.steps.chunk_by(|a, b| is_minor(a) && is_minor(b) && a.lane == b.lane) {
            let (from, lane) = (run[0].start.saturating_sub(self.frame.start), run[0].lane);
            let took = ms(run.iter().map(|step| step.duration).sum());
            let what = match run {
                [step] => title(step),
                _ => format!("{} short steps", run.len()),
            };
            writeln!(
                f,
                "    {:11}{:8.2} {took:8.2}  {what}",
                TraceZone::lane_name(lane),
                ms(from)
            )?;
        }
        Ok(())
    }
}
