//! One frame's job graph: a job for each stage of each task, after the jobs whose output it reads.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ahash::AHashMap;
use speleo_engine::{Footprint, Plan, Snapshot, TileCoord};
use speleo_jobs::{Graph, JobId, Progress, Span};

use super::{AnyTask, Scheduler, Scratch, Slice, Task, Work};
use crate::profile::Live;
use crate::{JobHook, Stage, Subject, Zone};

/// Takes tasks, most urgent first.
pub(crate) struct GraphBuilder<'a> {
    scheduler: &'a mut Scheduler,
    /// The world as the frame begins.
    snapshot: &'a Snapshot,
    graph: Graph,
    jobs: Vec<Job>,
    prerequisites: Vec<JobId>,
    /// The last job of each tile, and the job that lays out each slot.
    tiles: AHashMap<TileCoord, JobId>,
    layouts: AHashMap<usize, JobId>,
}

pub(super) struct Job {
    pub task: Arc<dyn AnyTask>,
    pub stage: Stage,
    /// Its place in the list of all prerequisites.
    after: Range<usize>,
}

/// All that a frame's jobs can reach. None of it can change the world.
pub(super) struct Jobs {
    /// By [`JobId`].
    pub jobs: Vec<Job>,
    prerequisites: Vec<JobId>,
    scratch: Arc<Scratch>,
    hook: Option<JobHook>,
    live: Live,
}

/// Lays out a slot's passages, corridors and route, which all of its tiles need.
pub(super) struct LayoutWork(Arc<Plan>, usize);

impl Work for LayoutWork {
    type Output = ();

    fn stages(&self) -> &'static [Stage] {
        &[Stage::Plan]
    }

    fn advance(&mut self, _: &Scratch) -> Slice<()> {
        if self.0.lay_out(self.1) { Slice::Finished(()) } else { Slice::More }
    }
}

impl<'a> GraphBuilder<'a> {
    /// It allocates nothing until it has a task.
    pub(super) fn new(scheduler: &'a mut Scheduler, snapshot: &'a Snapshot) -> Self {
        let (graph, jobs, prerequisites, tiles, layouts) = Default::default();
        Self { scheduler, snapshot, graph, jobs, prerequisites, tiles, layouts }
    }

    /// Adds the jobs that a task still needs, and returns the last. The first waits for `after`, and
    /// for the layouts that it reads.
    pub fn add<W: Work>(&mut self, task: &Arc<Task<W>>, after: &[JobId]) -> Option<JobId> {
        self.add_reading(task, after, std::iter::empty())
    }

    /// The same for a tile, whose seam job also waits for those of the `finer` tiles that came earlier.
    pub fn add_reading<W: Work>(
        &mut self,
        task: &Arc<Task<W>>,
        after: &[JobId],
        mut finer: impl Iterator<Item = TileCoord>,
    ) -> Option<JobId> {
        let (stages, subject) = (task.stages(), task.subject());
        if stages.is_empty() || !self.has_loaded(task) {
            self.scheduler.pager.held_back += usize::from(!stages.is_empty());
            return None;
        }
        let layouts = subject.map_or(Vec::new(), |subject| self.layouts_for(subject));
        let (mut first, mut last) = (self.prerequisites.len(), None);
        self.prerequisites.extend(after.iter().chain(&layouts));
        for &stage in stages {
            self.prerequisites.extend(last);
            if stage == Stage::Seam {
                self.prerequisites.extend(finer.by_ref().filter_map(|tile| self.tiles.get(&tile)));
            }
            last = Some(self.push(task, stage, first));
            first = self.prerequisites.len();
        }
        if let Some(Subject::Tile(tile)) = subject {
            self.tiles.extend(last.map(|last| (tile, last)));
        }
        last
    }

    /// Whether the stored edits that a task's subject reads are loaded. If not, they are sent for, and the
    /// task cannot be added in this frame. Once true, it stays so.
    pub fn has_loaded<W: Work>(&mut self, task: &Task<W>) -> bool {
        self.has_loaded_box(task, |snapshot| Some(task.subject()?.reads(snapshot)))
    }

    /// The same for a task that has no subject.
    pub fn has_loaded_box<W: Work>(
        &mut self,
        task: &Task<W>,
        reads: impl FnOnce(&Snapshot) -> Option<Footprint>,
    ) -> bool {
        let (pager, snapshot) = (&mut self.scheduler.pager, self.snapshot);
        let load = || pager.serves(snapshot).then(|| pager.load(snapshot, reads(snapshot)))?;
        let is_waiting = task.loading.get_or_init(load).as_ref().is_some_and(|e| !e.has_ended());
        !(is_waiting && self.scheduler.pager.is_on)
    }

    /// Hands the jobs to the workers, and returns when that began, which ends the barrier.
    pub fn start(self, deadline: Option<Instant>) -> Instant {
        let Self { scheduler, graph, jobs, prerequisites, .. } = self;
        let handed_over = Instant::now();
        if !graph.is_empty() {
            scheduler.last_jobs = jobs.len();
            let (scratch, hook) = (Arc::clone(&scheduler.scratch), scheduler.hook.clone());
            let jobs =
                Arc::new(Jobs { jobs, prerequisites, scratch, hook, live: scheduler.live.clone() });
            let run = scheduler.pool.start(graph, Arc::clone(&jobs) as _, deadline);
            scheduler.running = Some((run, jobs));
        }
        handed_over
    }

    /// It waits for the prerequisites from `first` on.
    fn push<W: Work>(&mut self, task: &Arc<Task<W>>, stage: Stage, first: usize) -> JobId {
        if self.jobs.is_empty() {
            let likely = self.scheduler.last_jobs + self.scheduler.last_jobs / 4;
            (self.graph, self.jobs) = (Graph::with_capacity(likely), Vec::with_capacity(likely));
            self.prerequisites.reserve(2 * likely);
            self.tiles.reserve(likely / 3);
        }
        let estimate = *self.scheduler.estimate(stage, task.subject());
        let job = self.graph.add(self.jobs.len() as u64, estimate, &self.prerequisites[first..]);
        let after = first..self.prerequisites.len();
        self.jobs.push(Job { task: Arc::clone(task) as _, stage, after });
        job
    }

    /// The jobs that lay out the slots which a subject reads, added if they are new.
    fn layouts_for(&mut self, subject: Subject) -> Vec<JobId> {
        let plan = &self.scheduler.plan;
        let [[.., low], [.., high]] = subject.bounds(plan);
        let slots: Vec<_> = plan.slots_to_lay_out(low, high).collect();
        slots.into_iter().filter_map(|slot| self.layout(slot)).collect()
    }

    fn layout(&mut self, slot: usize) -> Option<JobId> {
        if !self.layouts.contains_key(&slot) {
            let work = LayoutWork(Arc::clone(&self.scheduler.plan), slot);
            let task =
                self.scheduler.layouts.entry(slot).or_insert_with(|| Task::new(None, work)).clone();
            let job = self.add(&task, &[])?;
            self.layouts.insert(slot, job);
        }
        self.layouts.get(&slot).copied()
    }
}

impl Jobs {
    /// Adds a zone for each span. They are timed from `epoch`.
    pub fn report(&self, spans: &[Span], epoch: Instant, zones: &mut Vec<Zone>) {
        // For each job, when it ended and in which zone, and the same for the last that it waited for.
        let mut ends: Vec<[Option<(Instant, usize)>; 2]> = vec![[None; 2]; self.jobs.len()];
        for (zone, span) in (zones.len()..).zip(spans) {
            ends[span.job.index()][0] = Some((span.end, zone));
        }
        for (index, job) in self.jobs.iter().enumerate() {
            // A needless job leaves no zone, so the wait was for the one before it.
            let earlier = self.prerequisites[job.after.clone()].iter().map(|job| ends[job.index()]);
            ends[index][1] = earlier.filter_map(|[own, awaited]| own.or(awaited)).max();
        }
        zones.extend(spans.iter().map(|span| {
            let Job { task, stage, .. } = &self.jobs[span.job.index()];
            let (start, duration): (Duration, _) = (span.start - epoch, span.end - span.start);
            let after = ends[span.job.index()][1].map(|(_, zone)| zone);
            Zone { stage: *stage, subject: task.subject(), lane: span.lane, start, duration, after }
        }));
    }
}

impl speleo_jobs::Work for Jobs {
    fn run(&self, job: JobId) -> Progress {
        let Job { task, stage, .. } = &self.jobs[job.index()];
        if task.stages().first() != Some(stage) {
            return Progress::Skipped;
        }
        let _zone = self.live.is_on().then(|| self.live.zone(*stage, task.subject()));
        self.hook.iter().for_each(|hook| hook(*stage));
        task.advance(&self.scratch)
    }
}
