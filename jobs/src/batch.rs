//! One graph in flight: its deques, its counters and its timings.

use std::any::Any;
use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, PoisonError};
use std::time::Instant;

use smallvec::SmallVec;

use crate::board::Board;
use crate::graph::{Graph, JobId, Progress, Work};
use crate::sync::{
    AtomicBool, AtomicUsize, Injector, Mutex, MutexGuard, Ordering, Steal, Stealer, Worker,
};

/// When and where one call of a job ran.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    /// The job.
    pub job: JobId,
    /// 0 for the thread that finished the run, and 1 and up for the pool's workers.
    pub lane: usize,
    /// When the call began.
    pub start: Instant,
    /// When it returned.
    pub end: Instant,
}

/// A panic that was caught in a job.
#[derive(Clone, Debug)]
pub struct Panic {
    /// The job.
    pub job: JobId,
    /// The panic's text.
    pub message: String,
}

/// What happened in a run.
#[derive(Debug, Default)]
pub struct Report {
    /// One span for each call that did work, lane by lane.
    pub spans: Vec<Span>,
    /// The jobs that panicked. Those that wait for them did not run.
    pub panics: Vec<Panic>,
}

/// Only its own thread locks a lane while jobs run; the others use its stealer.
struct Lane {
    deque: Worker<JobId>,
    spans: Vec<Span>,
}

pub(crate) struct Batch {
    graph: Graph,
    work: Arc<dyn Work>,
    deadline: Option<Instant>,
    /// The most urgent root. Its first call ignores the deadline, so every run makes progress.
    first: Option<JobId>,
    first_began: AtomicBool,
    roots: Injector<JobId>,
    lanes: Vec<Mutex<Lane>>,
    stealers: Vec<Stealer<JobId>>,
    /// For each job, its prerequisites that are not complete.
    waiting_for: Vec<AtomicUsize>,
    /// Jobs that are queued or running. Once zero, it stays zero.
    outstanding: AtomicUsize,
    /// Time is up: queued jobs are dropped.
    late: AtomicBool,
    /// Like `late`, but with no exception for the first job.
    cancelled: AtomicBool,
    panics: Mutex<Vec<Panic>>,
}

/// Jobs run under `catch_unwind`, so a poisoned lock guards nothing half-written.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Batch {
    pub fn new(graph: Graph, work: Arc<dyn Work>, deadline: Option<Instant>, lanes: usize) -> Self {
        let sorted_roots = graph.roots();
        let roots = Injector::new();
        sorted_roots.iter().for_each(|&job| roots.push(job));
        let deques: Vec<_> = (0..lanes).map(|_| Worker::new_lifo()).collect();
        let stealers = deques.iter().map(Worker::stealer).collect();
        let lanes = deques.into_iter().map(|deque| Mutex::new(Lane { deque, spans: Vec::new() }));
        Self {
            work,
            deadline,
            first: sorted_roots.first().copied(),
            first_began: AtomicBool::new(false),
            roots,
            lanes: lanes.collect(),
            stealers,
            waiting_for: graph.nodes.iter().map(|n| AtomicUsize::new(n.prerequisites)).collect(),
            outstanding: AtomicUsize::new(sorted_roots.len()),
            late: AtomicBool::new(false),
            cancelled: AtomicBool::new(false),
            panics: Mutex::new(Vec::new()),
            graph,
        }
    }

    pub fn is_over(&self) -> bool {
        self.outstanding.load(Ordering::Acquire) == 0
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Takes one job and all that it releases onto this lane. False if there was none to take.
    pub fn serve(&self, lane_index: usize, board: &Board) -> bool {
        let Some(mut job) = self.steal() else { return false };
        let mut lane = lock(&self.lanes[lane_index]);
        loop {
            if self.run_to_completion(job, lane_index, &mut lane.spans) {
                self.release_dependents(job, &lane.deque, board);
            }
            if self.outstanding.fetch_sub(1, Ordering::AcqRel) == 1 {
                board.wake_callers();
            }
            match lane.deque.pop() {
                Some(next) => job = next,
                None => return true,
            }
        }
    }

    /// Call once the batch is over.
    pub fn take_report(&self) -> Report {
        let spans = self.lanes.iter().flat_map(|lane| std::mem::take(&mut lock(lane).spans));
        Report { spans: spans.collect(), panics: std::mem::take(&mut lock(&self.panics)) }
    }

    /// Released jobs come before roots: they continue work that was more urgent.
    fn steal(&self) -> Option<JobId> {
        loop {
            let released: Steal<JobId> = self.stealers.iter().map(Stealer::steal).collect();
            let attempt = released.or_else(|| self.roots.steal());
            if !attempt.is_retry() {
                return attempt.success();
            }
        }
    }

    /// False if the deadline, a cancellation or a panic came first.
    fn run_to_completion(&self, job: JobId, lane: usize, spans: &mut Vec<Span>) -> bool {
        loop {
            let start = Instant::now();
            if !self.may_start(job, start) {
                return false;
            }
            let outcome = catch_unwind(AssertUnwindSafe(|| self.work.run(job)));
            if !matches!(outcome, Ok(Progress::Skipped)) {
                spans.push(Span { job, lane, start, end: Instant::now() });
            }
            match outcome {
                Ok(Progress::More) => {}
                Ok(Progress::Done | Progress::Skipped) => return true,
                Err(payload) => {
                    lock(&self.panics).push(Panic { job, message: panic_text(&*payload) });
                    return false;
                }
            }
        }
    }

    fn may_start(&self, job: JobId, now: Instant) -> bool {
        if self.cancelled.load(Ordering::Relaxed) {
            return false;
        }
        let Some(deadline) = self.deadline else { return true };
        if self.first == Some(job) && !self.first_began.swap(true, Ordering::Relaxed) {
            return true;
        }
        // One misfit ends the run, so a short job never overtakes a more urgent long one.
        if self.graph.nodes[job.index()].estimate >= deadline.saturating_duration_since(now) {
            self.late.store(true, Ordering::Relaxed);
        }
        !self.late.load(Ordering::Relaxed)
    }

    fn release_dependents(&self, job: JobId, deque: &Worker<JobId>, board: &Board) {
        let dependents = self.graph.nodes[job.index()].dependents.iter().copied();
        let mut ready: SmallVec<[JobId; 4]> = dependents
            .filter(|next| self.waiting_for[next.index()].fetch_sub(1, Ordering::AcqRel) == 1)
            .collect();
        ready.sort_by_key(|&next| Reverse(self.graph.urgency(next)));
        // Counted before they can be stolen, and while `job` still holds the count above zero.
        self.outstanding.fetch_add(ready.len(), Ordering::AcqRel);
        ready.iter().for_each(|&next| deque.push(next));
        if ready.len() > 1 {
            board.wake_all();
        }
    }
}

/// The message of a panic that was caught.
pub fn panic_text(payload: &(dyn Any + Send)) -> String {
    let owned = payload.downcast_ref::<String>().map(String::as_str);
    owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or("(no message)").to_owned()
}
