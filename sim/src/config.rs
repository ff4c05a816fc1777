use std::sync::Arc;
use std::time::Duration;
use std::{io, thread};

use speleo_engine::{DEFAULT_EDIT_BYTES, InstructionSet};
use speleo_jobs::Pool;

use crate::{Profiler, Stage};

/// The most threads that a world starts for itself.
pub const MAX_THREADS: usize = 256;

/// Called on a job's thread, just before each slice of it.
#[doc(hidden)]
pub type JobHook = Arc<dyn Fn(Stage) + Send + Sync>;

/// How a world runs. Only `simplify` and the caps can change what it hands out.
#[derive(Clone)]
#[non_exhaustive]
pub struct Config {
    /// The threads that run jobs, the caller's included; 0 for one on each core. With 1 it starts
    /// none for jobs.
    pub threads: usize,
    /// Workers in place of `threads`: shared with other worlds, or the host's own.
    pub pool: Option<Pool>,
    /// The vector instructions to use.
    pub simd: InstructionSet,
    /// How far meshes may stray from the plain surface to save triangles, in cells of each one's own
    /// level: from 0, which is off, to [`MAX_SIMPLIFY`](crate::MAX_SIMPLIFY). 99% of the surface stays
    /// within it, and all within three times that. Queries keep to the plain surface.
    pub simplify: f64,
    /// The most mesh events in a frame. Tiles that must change together can exceed it, and so can an
    /// edit's beside them.
    pub max_mesh_changes: usize,
    /// The most bytes of meshes handed out at a time. The furthest tiles give way.
    pub max_mesh_bytes: usize,
    /// The most props handed out at a time. The furthest cells give way.
    pub max_props: usize,
    /// The most bytes of vertices and indices in a frame's new meshes. One group of tiles that must
    /// change together can exceed it, and then comes alone.
    pub max_upload_bytes: Option<usize>,
    /// The most bytes of stored edits that stay loaded, from 1 MiB. Those read longest ago give way, and
    /// load again when they are needed. The undo history and the latest edits are extra.
    pub max_edit_bytes: usize,
    /// For tests that hold up or break jobs.
    #[doc(hidden)]
    pub job_hook: Option<JobHook>,
    /// Hears of each zone as it begins and ends.
    pub profiler: Option<Arc<dyn Profiler>>,
    /// How many of the last frames [`World::capture`](crate::World::capture) can give. Older ones
    /// also go past 262,144 zones in all.
    pub recorded_frames: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            threads: 0,
            pool: None,
            simd: InstructionSet::best(),
            simplify: 0.0,
            max_mesh_changes: 256,
            max_mesh_bytes: 1 << 30,
            max_props: 1_000_000,
            max_upload_bytes: None,
            max_edit_bytes: DEFAULT_EDIT_BYTES,
            job_hook: None,
            profiler: None,
            recorded_frames: 0,
        }
    }
}

impl Config {
    /// The number that `threads` stands for.
    pub fn thread_count(&self) -> usize {
        let cores =
            || thread::available_parallelism().map_or(1, |cores| cores.get().min(MAX_THREADS));
        if self.threads == 0 { cores() } else { self.threads }
    }

    pub(crate) fn workers(&self) -> io::Result<Pool> {
        match (&self.pool, self.thread_count()) {
            (Some(pool), _) => Ok(pool.clone()),
            (None, threads @ ..=MAX_THREADS) => Pool::new(threads - 1),
            (None, threads) => {
                let message = format!("threads must be at most {MAX_THREADS}, not {threads}");
                Err(io::Error::new(io::ErrorKind::InvalidInput, message))
            }
        }
    }
}

/// How much a frame does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Budget {
    /// It starts one job if there is any, and no other that is likely to end later than this after
    /// the frame began. The rest carries over.
    Time(Duration),
    /// A fixed amount of work, so the events are the same whatever the clock and the threads.
    Lockstep,
}
