//! Runs a frame's tasks as a graph of jobs, and learns how long jobs take.

mod cell;
mod graph;
mod scratch;
mod sight;
mod subject;
mod task;
mod tile;

use std::sync::Arc;
use std::time::{Duration, Instant};

use ahash::AHashMap;
use speleo_engine::{Plan, Snapshot};
use speleo_jobs::{Pool, Run};

use crate::pager::Pager;
use crate::profile::Live;
use crate::{FrameError, FrameReport, JobHook, Stage, Subject, Zone};
pub(crate) use cell::CellWork;
pub(crate) use graph::GraphBuilder;
use graph::{Jobs, LayoutWork};
pub(crate) use scratch::Scratch;
pub(crate) use sight::{SightOrder, SightTasks};
pub(crate) use task::{AnyTask, Slice, Task, Work};
pub(crate) use tile::{FieldSource, FinerTile, SampleSlot, TileWork};

/// More than any world has.
const LEVELS: usize = 8;

pub(crate) struct Scheduler {
    pool: Pool,
    hook: Option<JobHook>,
    pub live: Live,
    pub scratch: Arc<Scratch>,
    pub pager: Pager,
    /// How long a slice is likely to take, by stage and level.
    estimates: [[Duration; LEVELS]; Stage::ALL.len()],
    /// The world's plan, and the tasks that lay out its slots.
    plan: Arc<Plan>,
    layouts: AHashMap<usize, Arc<Task<LayoutWork>>>,
    /// How many jobs the last graph had.
    last_jobs: usize,
    running: Option<(Run, Arc<Jobs>)>,
}

impl Scheduler {
    pub fn new(pool: Pool, plan: Arc<Plan>, hook: Option<JobHook>, live: Live) -> Self {
        let estimates = [[Duration::from_micros(150); LEVELS]; Stage::ALL.len()];
        let (scratch, layouts, last_jobs, running) = Default::default();
        Self {
            pool,
            hook,
            live,
            scratch,
            pager: Pager::new(),
            estimates,
            plan,
            layouts,
            last_jobs,
            running,
        }
    }

    pub fn lanes(&self) -> usize {
        self.pool.lanes()
    }

    /// Begins a frame's graph.
    pub fn graph<'a>(&'a mut self, snapshot: &'a Snapshot) -> GraphBuilder<'a> {
        let plan = snapshot.shared_plan();
        if !Arc::ptr_eq(&plan, &self.plan) {
            (self.plan, self.layouts) = (plan, AHashMap::new());
        }
        GraphBuilder::new(self, snapshot)
    }

    /// Works until the jobs or the time run out, and returns the first panic. Zones are timed from
    /// `epoch`.
    pub fn finish(&mut self, report: &mut FrameReport, epoch: Instant) -> Option<FrameError> {
        let (run, jobs) = self.running.take()?;
        let (ran, first) = (run.finish(), report.zones.len());
        jobs.report(&ran.spans, epoch, &mut report.zones);
        for &Zone { stage, subject, duration, .. } in &report.zones[first..] {
            // It rises faster than it falls, since an overrun costs more than an early stop. The
            // cap keeps preempted jobs from spoiling it, which would leave most of each frame unused.
            let estimate = self.estimate(stage, subject);
            let seen = duration.min(*estimate * 2 + Duration::from_micros(1));
            *estimate = if seen > *estimate {
                (*estimate * 2 + seen) / 3
            } else {
                (*estimate * 31 + seen) / 32
            };
        }
        for panic in &ran.panics {
            jobs.jobs[panic.job.index()].task.note_panic(&panic.message);
        }
        let panic = ran.panics.into_iter().min_by_key(|panic| panic.job)?;
        let job = &jobs.jobs[panic.job.index()];
        Some(FrameError::JobPanicked {
            stage: job.stage,
            subject: job.task.subject(),
            message: panic.message,
        })
    }

    fn estimate(&mut self, stage: Stage, subject: Option<Subject>) -> &mut Duration {
        let level = if let Some(Subject::Tile(tile)) = subject { tile.level } else { 0 };
        &mut self.estimates[stage as usize][usize::from(level)]
    }
}
