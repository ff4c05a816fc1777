//! The chain of zones that decided when a frame ended.

use std::collections::BTreeMap;
use std::time::Duration;

use speleo::Stage;
use speleo_formats::{TraceFrame, TraceZone};

use super::printable;
use super::stages::WAIT;

/// A shorter gap between two zones is bookkeeping, and is not shown.
const LEAST_WAIT: Duration = Duration::from_micros(50);

/// How long a frame kept the host's thread: all of it but the host's own time.
pub fn cost(frame: &TraceFrame) -> Duration {
    let own = frame.zones.iter().filter(|zone| zone.name == TraceZone::HOST);
    frame.duration.saturating_sub(own.map(|zone| zone.duration).sum())
}

pub fn is_job(zone: &TraceZone) -> bool {
    zone.name != TraceZone::HOST && zone.name != Stage::Barrier.name()
}

/// What ran and on what, for people.
pub fn title(zone: &TraceZone) -> String {
    let subject = zone.subject.as_ref().map_or(String::new(), |subject| format!(" ({subject})"));
    printable(&format!("{}{subject}", zone.name))
}

pub struct CriticalPath<'a> {
    pub frame: &'a TraceFrame,
    /// In order of time, with a zone named `wait` for each gap.
    pub steps: Vec<TraceZone>,
}

impl<'a> CriticalPath<'a> {
    /// From the last zone back, each time to the latest of those that it could not start before.
    pub fn new(frame: &'a TraceFrame) -> Self {
        let zones = &frame.zones;
        let mut order: Vec<usize> = (0..zones.len()).collect();
        order.sort_by_key(|&index| (zones[index].end(), zones[index].start));
        let (mut causes, mut last_on_lane) = (vec![None; zones.len()], BTreeMap::new());
        let (mut ranks, mut last_barrier) = (vec![None; zones.len()], None);
        for (rank, &index) in order.iter().enumerate() {
            let zone = &zones[index];
            let on_lane = last_on_lane.insert(zone.lane, rank);
            // A barrier waits for every job, and a job for the barrier that opened its frame.
            causes[rank] = if zone.name == Stage::Barrier.name() {
                last_barrier = Some(rank);
                rank.checked_sub(1)
            } else {
                on_lane.max(last_barrier).max(zone.after.and_then(|after| ranks[after]))
            };
            ranks[index] = Some(rank);
        }

        let chain = std::iter::successors(order.len().checked_sub(1), |&rank| causes[rank]);
        let chain: Vec<_> = chain.map(|rank| &zones[order[rank]]).collect();
        let (mut steps, mut reached) = (Vec::new(), frame.start);
        for zone in chain.into_iter().rev() {
            let gap = zone.start.saturating_sub(reached);
            if gap >= LEAST_WAIT {
                let mut wait = TraceZone::default();
                (wait.name, wait.lane) = (WAIT.into(), zone.lane);
                (wait.start, wait.duration) = (reached, gap);
                steps.push(wait);
            }
            steps.push(zone.clone());
            reached = zone.end();
        }
        Self { frame, steps }
    }

    /// The longest step that is not the host's own work.
    pub fn blame(&self) -> Option<&TraceZone> {
        let steps = self.steps.iter().filter(|step| step.name != TraceZone::HOST);
        steps.max_by_key(|step| step.duration)
    }
}
