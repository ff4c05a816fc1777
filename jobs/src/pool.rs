use std::sync::Arc;
use std::time::Instant;
use std::{fmt, io};

use crate::batch::{Batch, Report};
use crate::board::Board;
use crate::graph::{Graph, Work};
use crate::sync::{Builder, JoinHandle};

/// Worker threads. Clones share them, and they end with the last clone.
#[derive(Clone)]
pub struct Pool(Arc<Workers>);

struct Workers {
    board: Arc<Board>,
    threads: Vec<JoinHandle<()>>,
    lanes: usize,
}

/// The most threads of each kind in a pool.
const MAX_WORKERS: usize = 256;

/// Who runs a [`Pool`]'s jobs, besides the thread that waits for them. The default is nobody.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct PoolConfig {
    /// The threads to start, up to 256. Zero starts none.
    pub workers: usize,
    /// How many of the host's own threads can be in [`Pool::run_jobs`] at once, up to 256.
    pub host_workers: usize,
    /// Each started thread calls it first, with its lane, which counts from 1.
    pub on_start: Option<Arc<dyn Fn(usize) + Send + Sync>>,
}

impl Pool {
    /// Starts `workers` threads, which sleep until there are jobs. With none, the thread that
    /// waits for jobs runs them all.
    pub fn new(workers: usize) -> io::Result<Self> {
        Self::with_config(PoolConfig { workers, ..PoolConfig::default() })
    }

    /// The same, with room for the host's own threads and a hook for names and affinity.
    pub fn with_config(config: PoolConfig) -> io::Result<Self> {
        let PoolConfig { workers, host_workers, on_start } = config;
        for (name, count) in [("workers", workers), ("host_workers", host_workers)] {
            if count > MAX_WORKERS {
                let message = format!("`{name}` must be at most {MAX_WORKERS}, not {count}");
                return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
            }
        }
        let lanes = 1 + workers + host_workers;
        let board = Arc::new(Board::new(1 + workers..lanes));
        let mut pool = Workers { board, threads: Vec::new(), lanes };
        for lane in 1..=workers {
            let (board, on_start) = (Arc::clone(&pool.board), on_start.clone());
            pool.threads.push(Builder::new().name(format!("speleo-{lane}")).spawn(move || {
                on_start.into_iter().for_each(|on_start| on_start(lane));
                board.work_until_closed(lane);
            })?);
        }
        Ok(Self(Arc::new(pool)))
    }

    /// The threads that can run jobs: the caller, the pool's own and the host's workers.
    pub fn lanes(&self) -> usize {
        self.0.lanes
    }

    /// Lends this thread: runs jobs until none is ready or their deadline has come, and tells
    /// whether it took any. It never sleeps, and nothing depends on its being called.
    ///
    /// It takes none while [`host_workers`](PoolConfig::host_workers) other calls are running.
    pub fn run_jobs(&self) -> bool {
        self.0.board.work_while_ready()
    }

    /// Hands a graph to the workers and returns at once.
    ///
    /// The most urgent root always starts. Past that, the run ends at the first job whose estimate
    /// reaches the deadline.
    #[doc(hidden)]
    pub fn start(&self, graph: Graph, work: Arc<dyn Work>, deadline: Option<Instant>) -> Run {
        let batch = Arc::new(Batch::new(graph, work, deadline, self.lanes()));
        self.0.board.post(&batch);
        Run { board: Arc::clone(&self.0.board), batch }
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("lanes", &self.lanes()).finish()
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.board.close();
        for thread in self.threads.drain(..) {
            // A worker catches its jobs' panics, so there is no result worth having.
            let _ = thread.join();
        }
    }
}

/// A graph in flight. Dropping it abandons the queued jobs and waits for the running ones.
pub struct Run {
    board: Arc<Board>,
    batch: Arc<Batch>,
}

impl Run {
    /// Runs this graph's jobs, and no other's, until none is queued or running.
    pub fn finish(self) -> Report {
        self.board.work_until_over(&self.batch);
        self.batch.take_report()
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.batch.cancel();
        self.board.work_until_over(&self.batch);
    }
}
