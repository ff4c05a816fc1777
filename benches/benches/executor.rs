//! 256 chains of three jobs on two threads, beside rayon, with empty jobs and with short ones.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use criterion::Criterion;
use speleo_jobs::{Graph, JobId, Pool, Progress};

const CHAINS: u64 = 256;

fn work(rounds: u64) {
    black_box((0..rounds).fold(1u64, |state, round| black_box(state.wrapping_mul(31) ^ round)));
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let pool = Pool::new(1).unwrap();
    let peer = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    for rounds in [0, 20_000] {
        let mut group = criterion.benchmark_group(format!("executor {rounds} rounds a job"));
        group.bench_function("speleo", |bencher| {
            bencher.iter(|| {
                let mut graph = Graph::default();
                for chain in 0..CHAINS {
                    (0..3).fold(None, |after, _| {
                        Some(graph.add(chain, Duration::ZERO, Option::as_slice(&after)))
                    });
                }
                let job = move |_: JobId| {
                    work(rounds);
                    Progress::Done
                };
                pool.start(graph, Arc::new(job), None).finish()
            });
        });
        group.bench_function("rayon", |bencher| {
            bencher.iter(|| {
                peer.scope(|scope| (0..CHAINS).for_each(|_| spawn_chain(scope, 3, rounds)))
            });
        });
    }
}

fn spawn_chain(scope: &rayon::Scope<'_>, jobs: u32, rounds: u64) {
    scope.spawn(move |scope| {
        work(rounds);
        if jobs > 1 {
            spawn_chain(scope, jobs - 1, rounds);
        }
    });
}
