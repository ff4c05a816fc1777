//! The executor on real threads and real deques.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, Mutex};
use std::time::{Duration, Instant};

use speleo_jobs::{Graph, JobId, Pool, Progress, Report};

const HOUR: Duration = Duration::from_secs(3600);

fn independent(priorities: &[u64]) -> Graph {
    let mut graph = Graph::default();
    for &priority in priorities {
        graph.add(priority, Duration::ZERO, &[]);
    }
    graph
}

fn run_alone(graph: Graph, deadline: Option<Instant>) -> Vec<usize> {
    let work = Arc::new(|_| Progress::Done);
    order(&Pool::new(0).unwrap().start(graph, work, deadline).finish())
}

fn order(report: &Report) -> Vec<usize> {
    report.spans.iter().map(|span| span.job.index()).collect()
}

#[test]
fn the_lowest_priority_starts_first_and_ties_go_by_age() {
    assert_eq!(run_alone(independent(&[5, 1, 5, 0]), None), [3, 1, 0, 2]);
}

#[test]
fn released_jobs_run_by_priority_and_before_other_roots() {
    let mut graph = Graph::default();
    let root = graph.add(0, Duration::ZERO, &[]);
    graph.add(1, Duration::ZERO, &[]);
    graph.add(7, Duration::ZERO, &[root]);
    graph.add(3, Duration::ZERO, &[root]);
    assert_eq!(run_alone(graph, None), [0, 3, 2, 1]);
}

#[test]
fn every_job_of_a_tangled_graph_runs_once_after_its_prerequisites() {
    let prerequisites =
        |job: usize| (0..job % 4).map(move |k| (job * 7919 + k * 104_729) % 997 % job);
    for workers in [0, 1, 4] {
        let (mut graph, mut jobs) = (Graph::default(), Vec::new());
        for job in 0..2000 {
            let after: Vec<JobId> = prerequisites(job).map(|index| jobs[index]).collect();
            jobs.push(graph.add(job as u64 % 13, Duration::ZERO, &after));
        }
        let pool = Pool::new(workers).unwrap();
        let mut spans = pool.start(graph, Arc::new(|_| Progress::Done), None).finish().spans;
        spans.sort_by_key(|span| span.job);
        assert_eq!(spans.iter().map(|span| span.job).collect::<Vec<_>>(), jobs);
        for (job, span) in spans.iter().enumerate() {
            assert!(prerequisites(job).all(|earlier| spans[earlier].end <= span.start));
        }
    }
}

#[test]
fn jobs_released_on_one_lane_are_stolen_by_the_others() {
    let mut graph = Graph::default();
    let root = graph.add(0, Duration::ZERO, &[]);
    for _ in 0..3 {
        graph.add(0, Duration::ZERO, &[root]);
    }
    let all_three = Barrier::new(3);
    let work = move |job| {
        if job != root {
            all_three.wait();
        }
        Progress::Done
    };
    let pool = Pool::new(2).unwrap();
    let report = pool.start(graph, Arc::new(work), None).finish();
    let lanes = report.spans.iter().filter(|span| span.job != root).map(|span| span.lane);
    assert_eq!(lanes.collect::<Vec<_>>(), [0, 1, 2]);
}

#[test]
fn a_job_that_would_overrun_ends_the_run_unless_it_is_the_first() {
    let mut graph = Graph::default();
    for estimate in [2 * HOUR, Duration::ZERO, 2 * HOUR, Duration::ZERO] {
        graph.add(0, estimate, &[]);
    }
    assert_eq!(run_alone(graph, Some(Instant::now() + HOUR)), [0, 1]);
}

#[test]
fn a_sliced_job_has_a_span_for_each_slice_and_a_skipped_one_has_none() {
    let run = |deadline| {
        let mut graph = Graph::default();
        let sliced = graph.add(0, Duration::ZERO, &[]);
        let skipped = graph.add(0, Duration::ZERO, &[sliced]);
        graph.add(0, Duration::ZERO, &[skipped]);
        let slices = AtomicUsize::new(0);
        let work = move |job| match job {
            _ if job == sliced && slices.fetch_add(1, SeqCst) < 2 => Progress::More,
            _ if job == skipped => Progress::Skipped,
            _ => Progress::Done,
        };
        order(&Pool::new(0).unwrap().start(graph, Arc::new(work), deadline).finish())
    };
    assert_eq!(run(None), [0, 0, 0, 2]);
    assert_eq!(run(Some(Instant::now())), [0]);
}

#[test]
fn a_panic_is_reported_and_stops_only_the_jobs_that_wait_for_it() {
    let pool = Pool::new(2).unwrap();
    let mut graph = Graph::default();
    let doomed = graph.add(0, Duration::ZERO, &[]);
    graph.add(0, Duration::ZERO, &[doomed]);
    graph.add(1, Duration::ZERO, &[]);
    let work = move |job| if job == doomed { panic!("rock {}", "fall") } else { Progress::Done };
    let report = pool.start(graph, Arc::new(work), None).finish();
    let mut ran = order(&report);
    ran.sort_unstable();
    assert_eq!(ran, [0, 2]);
    let panics: Vec<_> = report.panics.iter().map(|panic| (panic.job, &*panic.message)).collect();
    assert_eq!(panics, [(doomed, "rock fall")]);

    let report = pool.start(independent(&[0; 50]), Arc::new(|_| Progress::Done), None).finish();
    assert_eq!(report.spans.len(), 50);
}

#[test]
fn a_run_ends_while_another_holds_the_only_worker() {
    let pool = Pool::new(1).unwrap();
    let gate = Arc::new(Barrier::new(2));
    let held = Arc::clone(&gate);
    let blocking = move |_| {
        held.wait();
        held.wait();
        Progress::Done
    };
    let busy = pool.start(independent(&[0]), Arc::new(blocking), None);
    gate.wait();

    let calls = Arc::new(Mutex::new(0));
    let counter = Arc::clone(&calls);
    let counting = Arc::new(move |_| {
        *counter.lock().unwrap() += 1;
        Progress::Done
    });
    drop(pool.start(independent(&[0; 9]), counting.clone(), None));
    assert_eq!(*calls.lock().unwrap(), 0);
    pool.start(independent(&[0; 9]), counting, None).finish();
    assert_eq!(*calls.lock().unwrap(), 9);

    gate.wait();
    assert_eq!(busy.finish().spans.len(), 1);
}
