//! Turns tasks into a frame's job graph, runs it, and learns how long jobs take.

mod task;

use std::sync::Arc;
use std::time::{Duration, Instant};

use speleo_engine::{Snapshot, TileCoord};
use speleo_jobs::{Graph, JobId, Pool, Progress, Run, Span, Work};

use crate::profile::Live;
use crate::{Budget, FrameError, FrameReport, JobHook, Stage, Subject, Zone};
use task::SpareBuilders;
pub(crate) use task::{Order, Output, Task};

/// The streaming tasks that a lockstep frame asks for.
const LOCKSTEP_TASKS: usize = 128;
/// The range of the same under a time budget.
const TIMED_TASKS: (usize, usize) = (8, 4096);
/// More than any world has.
const LEVELS: usize = 8;

pub(crate) struct Scheduler {
    pool: Pool,
    hook: Option<JobHook>,
    pub live: Live,
    spare: Arc<SpareBuilders>,
    /// How long a slice is likely to take, by stage and level.
    estimates: [[Duration; LEVELS]; Stage::ALL.len()],
    /// Somewhat more tasks than a timed frame finishes.
    appetite: usize,
    /// How many jobs the last graph had.
    last_jobs: usize,
    running: Option<(Run, Arc<Jobs>)>,
}

/// All that a frame's jobs can reach. None of it can change the world.
struct Jobs {
    snapshot: Snapshot,
    /// By [`JobId`].
    jobs: Vec<(Arc<Task>, Stage)>,
    /// The job that each waits for.
    prerequisites: Vec<Option<JobId>>,
    spare: Arc<SpareBuilders>,
    hook: Option<JobHook>,
    live: Live,
}

impl Jobs {
    /// Adds a zone for each span. They are timed from `epoch`.
    fn report(&self, spans: &[Span], epoch: Instant, zones: &mut Vec<Zone>) {
        let mut last_zones = vec![None; self.jobs.len()];
        for (zone, span) in (zones.len()..).zip(spans) {
            last_zones[span.job.index()] = Some(zone);
        }
        let earlier = |job: &JobId| self.prerequisites[job.index()];
        zones.extend(spans.iter().map(|span| {
            let (task, stage) = &self.jobs[span.job.index()];
            // A needless job leaves no zone, so the wait was for the one before it.
            let mut waited_for = std::iter::successors(earlier(&span.job), earlier);
            Zone {
                stage: *stage,
                subject: task.subject(),
                lane: span.lane,
                start: span.start - epoch,
                duration: span.end - span.start,
                after: waited_for.find_map(|job| last_zones[job.index()]),
            }
        }));
    }
}

impl Work for Jobs {
    fn run(&self, job: JobId) -> Progress {
        let (task, stage) = &self.jobs[job.index()];
        let is_heard = self.live.is_on() && !task.is_done();
        let _zone = is_heard.then(|| self.live.zone(*stage, task.subject()));
        if let Some(hook) = self.hook.as_ref().filter(|_| !task.is_done()) {
            hook(*stage);
        }
        task.advance(&self.snapshot, &self.spare)
    }
}

impl Scheduler {
    pub fn new(pool: Pool, hook: Option<JobHook>, live: Live) -> Self {
        let estimates = [[Duration::from_micros(150); LEVELS]; Stage::ALL.len()];
        Self {
            pool,
            hook,
            live,
            spare: Arc::default(),
            estimates,
            appetite: LOCKSTEP_TASKS,
            last_jobs: 0,
            running: None,
        }
    }

    pub fn lanes(&self) -> usize {
        self.pool.lanes()
    }

    /// How many streaming tasks to have waiting.
    pub fn appetite(&self, budget: Budget) -> usize {
        if budget == Budget::Lockstep { LOCKSTEP_TASKS } else { self.appetite }
    }

    /// Starts the jobs of `tasks`, which come most urgent first. Returns when they were handed
    /// to the workers, which ends the barrier.
    pub fn start<'a>(
        &mut self,
        snapshot: &Snapshot,
        tasks: impl Iterator<Item = &'a Arc<Task>>,
        deadline: Option<Instant>,
    ) -> Instant {
        let mut tasks = tasks.peekable();
        // A frame with nothing to do allocates nothing.
        let likely = tasks.peek().map_or(0, |_| self.last_jobs + self.last_jobs / 4);
        let mut graph = Graph::with_capacity(likely);
        let (mut jobs, mut prerequisites) =
            (Vec::with_capacity(likely), Vec::with_capacity(likely));
        let mut meshes = ahash::AHashMap::with_capacity(likely / 8);
        for (priority, task) in (0..).zip(tasks) {
            let subject = task.subject();
            let mut previous =
                ground_under(snapshot, subject).and_then(|square| meshes.get(&square).copied());
            for &stage in task.stages() {
                prerequisites.push(previous);
                previous =
                    Some(graph.add(priority, *self.estimate(stage, subject), previous.as_slice()));
                jobs.push((Arc::clone(task), stage));
            }
            if let (Some(Subject::Tile(TileCoord { level: 0, index })), Some(mesh)) =
                (subject, previous)
            {
                meshes.insert([index[0], index[1]], mesh);
            }
        }
        self.last_jobs = jobs.len();
        let handed_over = Instant::now();
        if !graph.is_empty() {
            let (snapshot, spare, hook) =
                (snapshot.clone(), Arc::clone(&self.spare), self.hook.clone());
            let live = self.live.clone();
            let jobs = Arc::new(Jobs { snapshot, jobs, prerequisites, spare, hook, live });
            self.running = Some((self.pool.start(graph, Arc::clone(&jobs) as _, deadline), jobs));
        }
        handed_over
    }

    /// Works until the jobs or the time run out. Zones are timed from `epoch`.
    pub fn finish(&mut self, report: &mut FrameReport, epoch: Instant) -> Result<(), FrameError> {
        let Some((run, jobs)) = self.running.take() else { return Ok(()) };
        let ran = run.finish();
        let first = report.zones.len();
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

        let (mut finished, mut unfinished) = (0, 0);
        for (task, _) in
            jobs.jobs.iter().filter(|(_, stage)| matches!(stage, Stage::Mesh | Stage::Deco))
        {
            *if task.is_done() { &mut finished } else { &mut unfinished } += 1;
            if let Some(triangles) = task.triangles() {
                report.tiles_built += 1;
                report.triangles_built += triangles as u64;
            }
        }
        let wanted = if unfinished == 0 { self.appetite.max(2 * finished) } else { 2 * finished };
        self.appetite = wanted.clamp(TIMED_TASKS.0, TIMED_TASKS.1);

        ran.panic.map_or(Ok(()), |panic| {
            Err(FrameError::JobPanicked {
                stage: jobs.jobs[panic.job.index()].1,
                message: panic.message,
            })
        })
    }

    fn estimate(&mut self, stage: Stage, subject: Option<Subject>) -> &mut Duration {
        let level = if let Some(Subject::Tile(tile)) = subject { tile.level } else { 0 };
        &mut self.estimates[stage as usize][usize::from(level)]
    }
}

/// The column of level-0 tiles under a cell's middle. The cell's props wait for the last of those
/// meshes in the graph, so the time goes to the ground first.
fn ground_under(snapshot: &Snapshot, subject: Option<Subject>) -> Option<[i32; 2]> {
    let Subject::Cell(cell) = subject? else { return None };
    let (tile_size, edge) =
        (snapshot.scale().tile_size(0), cell.layer.edge(snapshot.plan(), cell.slot));
    Some(cell.square.map(|square| ((f64::from(square) + 0.5) * edge / tile_size).floor() as i32))
}
