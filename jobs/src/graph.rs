use std::time::Duration;

use smallvec::SmallVec;

/// A job's place in its [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId(usize);

impl JobId {
    /// Counts from 0, in the order that jobs were added.
    pub fn index(self) -> usize {
        self.0
    }
}

/// What one call of [`Work::run`] achieved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// The job is complete.
    Done,
    /// The job did one slice and wants another call. The deadline is checked in between.
    More,
    /// The job turned out to be needless. It counts as complete, and leaves no span.
    Skipped,
}

/// Does the jobs of one graph.
pub trait Work: Send + Sync {
    /// Runs a job, or one slice of it. It sees everything that its prerequisites wrote.
    fn run(&self, job: JobId) -> Progress;
}

impl<F: Fn(JobId) -> Progress + Send + Sync> Work for F {
    fn run(&self, job: JobId) -> Progress {
        self(job)
    }
}

/// Jobs and the order between them. A job can only wait for earlier ones, so there is no cycle.
#[derive(Debug, Default)]
pub struct Graph {
    pub(crate) nodes: Vec<Node>,
}

#[derive(Debug)]
pub(crate) struct Node {
    pub priority: u64,
    pub estimate: Duration,
    pub prerequisites: usize,
    pub dependents: SmallVec<[JobId; 2]>,
}

impl Graph {
    /// An empty one, with room for so many jobs.
    pub fn with_capacity(jobs: usize) -> Self {
        Self { nodes: Vec::with_capacity(jobs) }
    }

    /// Adds a job that waits for all of `after`.
    ///
    /// The lowest `priority` starts first, and ties go to the job added first. A thread follows a
    /// job with the ones it released, while their input is in its cache. `estimate` is how long
    /// one call is likely to take.
    ///
    /// # Panics
    /// If `after` names a job that this graph does not have.
    pub fn add(&mut self, priority: u64, estimate: Duration, after: &[JobId]) -> JobId {
        let job = JobId(self.nodes.len());
        for prerequisite in after {
            self.nodes[prerequisite.0].dependents.push(job);
        }
        let dependents = SmallVec::new();
        self.nodes.push(Node { priority, estimate, prerequisites: after.len(), dependents });
        job
    }

    /// Whether there are no jobs.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// The jobs that wait for nothing, most urgent first.
    pub(crate) fn roots(&self) -> Vec<JobId> {
        let jobs = (0..self.nodes.len()).map(JobId);
        let mut roots: Vec<_> = jobs.filter(|job| self.nodes[job.0].prerequisites == 0).collect();
        roots.sort_by_key(|&job| self.urgency(job));
        roots
    }

    /// Sorts the most urgent job first.
    pub(crate) fn urgency(&self, job: JobId) -> (u64, JobId) {
        (self.nodes[job.0].priority, job)
    }
}
