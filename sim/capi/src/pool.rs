use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use sim::{Config, Pool, PoolConfig};

use crate::boundary::{answer, call, given, owned, write_if_given};
use crate::callbacks::User;
use crate::def::{self, Def};
use crate::float_mode::with_default_floats;
use crate::status::{SpeleoError, SpeleoStatus};

/// The workers that run the jobs of any number of worlds. Any threads can use it at once.
pub struct SpeleoPool {
    pub(crate) workers: Pool,
    has_host_workers: bool,
}

/// Who runs jobs. The thread that ends a frame always does, so both counts can be 0.
#[repr(C)]
pub struct SpeleoPoolDef {
    /// Set by `speleo_pool_def_defaults`.
    pub size: usize,
    /// The threads that Speleo starts, up to 256; 0 starts none. Default: one less than the cores.
    pub workers: u32,
    /// How many of your own threads can be in `speleo_pool_run_jobs` at once, up to 256. Default: 0.
    pub host_workers: u32,
    /// Each thread that Speleo starts calls it first, to be given a name, a priority or an affinity.
    /// Lanes count from 1. Default: NULL.
    pub on_worker_start: Option<extern "C" fn(user: *mut c_void, lane: u32)>,
    /// For the callback. Keep it valid until the pool and its worlds are destroyed.
    pub user: *mut c_void,
}

// SAFETY: it starts with its size, and has only integers and pointers that may be null.
unsafe impl Def for SpeleoPoolDef {
    fn defaults() -> Self {
        Self {
            size: size_of::<Self>(),
            workers: Config::default().thread_count() as u32 - 1,
            host_workers: 0,
            on_worker_start: None,
            user: std::ptr::null_mut(),
        }
    }
}

/// Fills a def. `size` is its `sizeof`. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_pool_def_defaults(
    def: *mut SpeleoPoolDef,
    size: usize,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    // SAFETY: the header asks for the def's true size.
    call(error, || unsafe { def::write_defaults(def, size) })
}

/// Starts a pool's threads, which sleep until there are jobs. Destroy `out`. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_pool_create(
    def: *const SpeleoPoolDef,
    out: Option<&mut MaybeUninit<*mut SpeleoPool>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        // SAFETY: the header asks for a def whose `size` is true.
        let def = unsafe { def::read(def) }?;
        let (mut config, user) = (PoolConfig::default(), User(def.user));
        (config.workers, config.host_workers) = (def.workers as usize, def.host_workers as usize);
        if let Some(on_start) = def.on_worker_start {
            let start = move |lane| with_default_floats(|| on_start(user.get(), lane as u32));
            config.on_start = Some(Arc::new(start));
        }
        Ok(owned(SpeleoPool {
            workers: Pool::with_config(config)?,
            has_host_workers: def.host_workers > 0,
        }))
    })
}

/// Lends the calling thread: it runs jobs until none is ready or their frame's budget is spent, and
/// never sleeps. Have your workers call it after `speleo_begin_frame`. A late call, or none, does no
/// harm, since `speleo_end_frame` does what is left. Give it 256 KiB of stack.
///
/// `out`, which may be NULL, tells whether it took a job. It takes none while `host_workers` other
/// calls are running, and is refused if that is 0. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_pool_run_jobs(
    pool: Option<&SpeleoPool>,
    out: Option<&mut MaybeUninit<bool>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || {
        let pool = given(pool, "pool")?;
        if !pool.has_host_workers {
            return Err(SpeleoStatus::Refused.because("the pool's `host_workers` is 0"));
        }
        let has_run = pool.workers.run_jobs();
        write_if_given(out, has_run);
        Ok(())
    })
}

/// Its threads end once the worlds that use it are destroyed too. Any thread but those.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_pool_destroy(
    pool: Option<Box<SpeleoPool>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || given(pool, "pool").map(drop))
}
