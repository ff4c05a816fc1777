//! How a frame's budget is shared between its barriers and its jobs.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use crate::Budget;
use crate::stream::Allowance;

/// The tasks that a lockstep frame starts, and the range of the same under a time budget.
const LOCKSTEP_TASKS: usize = 128;
const TIMED_TASKS: RangeInclusive<usize> = 8..=4096;
/// The range of the most tiles in a group. A larger one shares more seams, but arrives later and takes
/// longer to publish.
const MAX_GROUP: RangeInclusive<usize> = 64..=256;
/// The most steps that a system takes in one barrier.
const MOST_STEPS: usize = 8192;

/// The shares of a budget, for each thread, that a frame's barriers may have taken when they stop
/// following viewers, admitting changes, and publishing. More threads make more of each.
const VIEWERS_SHARE: f64 = 0.01;
const CHANGES_SHARE: f64 = 0.015;
const PUBLISHING_SHARE: f64 = 0.035;
const SHARING_THREADS: RangeInclusive<usize> = 2..=12;
/// The share that is kept for a job that takes longer than it was likely to.
const SLACK_SHARE: f64 = 0.05;
/// The most that is kept for the closing barrier.
const CLOSING_SHARE: f64 = 0.25;

pub(super) struct Pace {
    lanes: usize,
    /// The frame's budget and when it began, unless it is in lockstep.
    timed: Option<(Duration, Instant)>,
    /// About twice the tasks that a timed frame finishes.
    timed_tasks: usize,
    /// The tasks that waited for stored edits in the last frame. They take no place from those that can run.
    held_back: usize,
    /// How long this frame's opening barrier took.
    pub opening_time: Duration,
    /// How long the closing barrier is likely to take.
    closing_time: Duration,
    /// Whether the last frame left edits, or their meshes, unfinished.
    pub edits_overran: bool,
}

impl Pace {
    pub fn new(lanes: usize) -> Self {
        let (timed, opening_time, closing_time) = Default::default();
        Self {
            lanes,
            timed,
            timed_tasks: LOCKSTEP_TASKS / 2,
            held_back: 0,
            opening_time,
            closing_time,
            edits_overran: false,
        }
    }

    pub fn open(&mut self, budget: Budget, start: Instant, held_back: usize) -> &Self {
        self.held_back = held_back;
        self.timed = if let Budget::Time(time) = budget { Some((time, start)) } else { None };
        self
    }

    /// How many of the viewers' tasks to have waiting.
    pub fn tasks(&self) -> usize {
        self.timed.map_or(LOCKSTEP_TASKS, |_| self.most_scheduled())
    }

    /// The tiles to which a group may grow: under a time budget, about as many as a frame finishes.
    pub fn max_group(&self) -> usize {
        let tiles = self.timed.map_or(usize::MAX, |_| self.timed_tasks / 2);
        tiles.clamp(*MAX_GROUP.start(), *MAX_GROUP.end())
    }

    /// How many tasks of one kind to put in the graph.
    pub fn most_scheduled(&self) -> usize {
        self.timed.map_or(usize::MAX, |_| self.timed_tasks + self.held_back.min(*TIMED_TASKS.end()))
    }

    /// When the last job should end.
    pub fn deadline(&self) -> Option<Instant> {
        let (time, start) = self.timed?;
        let kept = self.closing_time.min(time.mul_f64(CLOSING_SHARE)) + time.mul_f64(SLACK_SHARE);
        start.checked_add(time.saturating_sub(kept))
    }

    pub fn for_viewers(&self) -> Allowance {
        self.allowance(VIEWERS_SHARE, None)
    }

    pub fn for_changes(&self) -> Allowance {
        self.allowance(CHANGES_SHARE, None)
    }

    pub fn for_publishing(&self) -> Allowance {
        self.allowance(PUBLISHING_SHARE, Instant::now().checked_sub(self.opening_time))
    }

    /// The frame finished so many tasks, and may have left some.
    pub fn learn(&mut self, finished: usize, has_left_any: bool) {
        let least = if has_left_any { self.timed_tasks * 3 / 4 } else { self.timed_tasks };
        if self.timed.is_some() {
            self.timed_tasks =
                (2 * finished).max(least).clamp(*TIMED_TASKS.start(), *TIMED_TASKS.end());
        }
    }

    pub fn learn_closing_time(&mut self, time: Duration) {
        self.closing_time = (self.closing_time * 7 + time) / 8;
    }

    /// It counts from `origin`, or else from the frame's start.
    fn allowance(&self, share: f64, origin: Option<Instant>) -> Allowance {
        let lanes = self.lanes.clamp(*SHARING_THREADS.start(), *SHARING_THREADS.end());
        let clock = self
            .timed
            .map(|(time, start)| (origin.unwrap_or(start), time.mul_f64(share * lanes as f64)));
        Allowance { steps: MOST_STEPS, clock }
    }
}
