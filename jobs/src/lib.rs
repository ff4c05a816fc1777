//! Runs a graph of jobs on work-stealing deques until a deadline, and times each job.
//!
//! This crate is a part of `speleo`, and only what that one shows of it is stable.
//!
//! A [`Graph`] gives the order, a [`Work`] does the jobs, and a [`Pool`] lends threads. The thread
//! that calls [`Run::finish`] works too, so a pool needs no threads of its own.
//!
//! ```
//! use speleo_jobs::{Graph, JobId, Pool, Progress};
//! use std::sync::{Arc, Mutex};
//! use std::time::Duration;
//!
//! let mut graph = Graph::default();
//! let far = graph.add(9, Duration::ZERO, &[]);
//! let near = graph.add(1, Duration::ZERO, &[]);
//! let both = graph.add(0, Duration::ZERO, &[near, far]);
//!
//! let order = Arc::new(Mutex::new(Vec::new()));
//! let log = Arc::clone(&order);
//! let work = Arc::new(move |job: JobId| {
//!     log.lock().unwrap().push(job);
//!     Progress::Done
//! });
//!
//! let report = Pool::new(0)?.start(graph, work, None).finish();
//! assert_eq!(*order.lock().unwrap(), [near, far, both]);
//! assert_eq!(report.spans.len(), 3);
//! # Ok::<(), std::io::Error>(())
//! ```

mod batch;
mod board;
mod graph;
mod pool;
mod sync;

pub use batch::{Panic, Report, Span, panic_text};
pub use graph::{Graph, JobId, Progress, Work};
pub use pool::{Pool, PoolConfig, Run};
