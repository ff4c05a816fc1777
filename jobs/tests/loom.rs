//! The executor's own source, built on loom's primitives and run through their interleavings.
//!
//! crossbeam-deque cannot run under loom, so a locked queue with the same interface stands in.

#![allow(dead_code, reason = "the models use only part of the included source")]

#[path = "../src/batch.rs"]
mod batch;
#[path = "../src/board.rs"]
mod board;
#[path = "../src/graph.rs"]
mod graph;
#[path = "../src/pool.rs"]
mod pool;

mod sync {
    use std::collections::VecDeque;
    use std::sync::Arc;

    pub use crossbeam_deque::Steal;
    pub use loom::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
    pub use loom::sync::{Condvar, Mutex, MutexGuard};
    pub use loom::thread::{Builder, JoinHandle};

    pub struct Deque<T>(Arc<Mutex<VecDeque<T>>>);
    pub type Injector<T> = Deque<T>;
    pub type Stealer<T> = Deque<T>;
    pub type Worker<T> = Deque<T>;

    impl<T> Deque<T> {
        pub fn new() -> Self {
            Self(Arc::default())
        }
        pub fn new_lifo() -> Self {
            Self::new()
        }
        pub fn stealer(&self) -> Self {
            Self(Arc::clone(&self.0))
        }
        pub fn push(&self, job: T) {
            self.0.lock().unwrap().push_back(job);
        }
        pub fn pop(&self) -> Option<T> {
            self.0.lock().unwrap().pop_back()
        }
        pub fn steal(&self) -> Steal<T> {
            self.0.lock().unwrap().pop_front().map_or(Steal::Empty, Steal::Success)
        }
    }
}

use std::sync::Arc;
use std::time::{Duration, Instant};

use graph::{Graph, JobId, Progress, Work};
use pool::{Pool, PoolConfig};
use sync::{AtomicUsize, Ordering};

/// Counts each job's calls with relaxed atomics: only the executor's own ordering makes a count
/// visible to another thread.
struct Counted {
    prerequisites: Vec<Vec<usize>>,
    calls: Vec<AtomicUsize>,
}

impl Counted {
    fn calls(&self) -> Vec<usize> {
        self.calls.iter().map(|calls| calls.load(Ordering::Relaxed)).collect()
    }
}

impl Work for Counted {
    fn run(&self, job: JobId) -> Progress {
        for &earlier in &self.prerequisites[job.index()] {
            assert_eq!(self.calls[earlier].load(Ordering::Relaxed), 1);
        }
        self.calls[job.index()].fetch_add(1, Ordering::Relaxed);
        Progress::Done
    }
}

fn counted(prerequisites: &[&[usize]]) -> (Graph, Arc<Counted>) {
    let (mut graph, mut jobs) = (Graph::default(), Vec::new());
    for earlier in prerequisites {
        let after: Vec<JobId> = earlier.iter().map(|&index| jobs[index]).collect();
        jobs.push(graph.add(0, Duration::ZERO, &after));
    }
    let calls = jobs.iter().map(|_| AtomicUsize::new(0)).collect();
    let prerequisites = prerequisites.iter().map(|earlier| earlier.to_vec()).collect();
    (graph, Arc::new(Counted { prerequisites, calls }))
}

fn model(preemptions: usize, scenario: fn()) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    builder.check(scenario);
}

#[test]
fn a_diamond_runs_each_job_once_and_after_its_prerequisites() {
    model(3, || {
        let (graph, work) = counted(&[&[], &[0], &[0], &[1, 2]]);
        let pool = Pool::new(1).unwrap();
        let report = pool.start(graph, work.clone(), None).finish();
        assert!(report.panics.is_empty());
        assert_eq!(report.spans.len(), 4);
        assert_eq!(work.calls(), [1, 1, 1, 1]);
    });
}

#[test]
fn a_parked_worker_wakes_for_a_graph_with_no_help_from_the_caller() {
    model(3, || {
        let pool = Pool::new(1).unwrap();
        let (sender, receiver) = loom::sync::mpsc::channel();
        let sender = sync::Mutex::new(sender);
        let work = move |_| {
            sender.lock().unwrap().send(()).unwrap();
            Progress::Done
        };
        let run = pool.start(counted(&[&[]]).0, Arc::new(work), None);
        receiver.recv().unwrap();
        assert_eq!(run.finish().spans[0].lane, 1);
    });
}

#[test]
fn nothing_runs_after_a_run_is_dropped() {
    model(3, || {
        let (graph, work) = counted(&[&[], &[0]]);
        let pool = Pool::new(1).unwrap();
        drop(pool.start(graph, work.clone(), None));
        let calls = work.calls();
        drop(pool);
        assert_eq!(work.calls(), calls);
    });
}

#[test]
fn a_passed_deadline_runs_the_first_job_alone() {
    model(3, || {
        let (graph, work) = counted(&[&[], &[], &[0]]);
        let pool = Pool::new(1).unwrap();
        pool.start(graph, work.clone(), Some(Instant::now())).finish();
        assert_eq!(work.calls(), [1, 0, 0]);
    });
}

#[test]
fn two_host_threads_take_turns_on_one_lane() {
    model(2, || {
        let (graph, work) = counted(&[&[], &[0], &[0]]);
        let pool = Pool::with_config(PoolConfig { host_workers: 1, ..Default::default() }).unwrap();
        let run = pool.start(graph, work.clone(), None);
        let guests = [pool.clone(), pool].map(|pool| loom::thread::spawn(move || pool.run_jobs()));
        assert_eq!(run.finish().spans.len(), 3);
        assert_eq!(work.calls(), [1, 1, 1]);
        assert!(guests.into_iter().all(|guest| guest.join().is_ok()));
    });
}

#[test]
fn two_callers_share_a_worker() {
    model(2, || {
        let pool = Pool::new(1).unwrap();
        let run_one = |pool: &Pool| {
            let (graph, work) = counted(&[&[]]);
            pool.start(graph, work.clone(), None).finish();
            assert_eq!(work.calls(), [1]);
        };
        let shared = pool.clone();
        let other = loom::thread::spawn(move || run_one(&shared));
        run_one(&pool);
        other.join().unwrap();
    });
}
