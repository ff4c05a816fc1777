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
}

impl Pool {
    /// Starts `workers` threads, which sleep until there are jobs. With none, jobs run in
    /// [`Run::finish`].
    pub fn new(workers: usize) -> io::Result<Self> {
        let mut pool = Workers { board: Arc::default(), threads: Vec::new() };
        for lane in 1..=workers {
            let board = Arc::clone(&pool.board);
            let builder = Builder::new().name(format!("speleo-{lane}"));
            pool.threads.push(builder.spawn(move || board.work_until_closed(lane))?);
        }
        Ok(Self(Arc::new(pool)))
    }

    /// The threads that run jobs: the workers and the caller.
    pub fn lanes(&self) -> usize {
        self.0.threads.len() + 1
    }

    /// Hands a graph to the workers and returns at once.
    ///
    /// The most urgent root always starts. Past that, the run ends at the first job whose estimate
    /// reaches the deadline.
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
