use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use sim::{Handle, World};

use crate::boundary::{answer, call, given, owned};
use crate::callbacks::{Log, SpeleoLogLevel, User};
use crate::def;
use crate::frame::Frames;
use crate::mesh::table::MeshTable;
use crate::status::{Failure, SpeleoError, SpeleoStatus};
use crate::world_def::SpeleoWorldDef;

/// A cave world that streams around its viewers. It changes only as a frame begins and ends.
pub struct SpeleoWorld {
    pub(crate) handle: Handle,
    pub(crate) log: Log,
    frames: Mutex<Frames>,
    meshes: Mutex<MeshTable>,
}

impl SpeleoWorld {
    /// It never waits, so a callback that calls back in gets an error and not a deadlock.
    pub(crate) fn frames(&self) -> Result<MutexGuard<'_, Frames>, Failure> {
        self.frames.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => {
                SpeleoStatus::Busy.because("another frame-thread call is running on this world")
            }
            TryLockError::Poisoned(_) => broken(),
        })
    }

    /// No call into the host is made while it is held.
    pub(crate) fn meshes(&self) -> MutexGuard<'_, MeshTable> {
        self.meshes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn broken() -> Failure {
    SpeleoStatus::Internal.because("an earlier panic left this world unusable; destroy it")
}

/// Makes a world with no viewers. Destroy or close `out`. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_world_create(
    def: *const SpeleoWorldDef,
    out: Option<&mut MaybeUninit<*mut SpeleoWorld>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        // SAFETY: the header asks for a def whose `size` is true.
        let def = unsafe { def::read(def) }?;
        // SAFETY: the header asks for pointers that are null or live.
        let (config, source) = unsafe { (def.config()?, def.source()?) };
        let (log, simd) = (Log(def.on_log, User(def.user)), config.simd);
        source.notice().inspect(|notice| log.write(SpeleoLogLevel::Warning, notice));
        let world = World::new(source, config)?;
        let (handle, lanes) = (world.handle(), world.threads());
        let sequence = handle.view().sequence();
        log.write(
            SpeleoLogLevel::Info,
            format_args!("made a world: sequence {sequence}, lanes {lanes}, simd {simd}"),
        );
        let frames = Mutex::new(Frames::new(world));
        Ok(owned(SpeleoWorld { handle, log, frames, meshes: Mutex::default() }))
    })
}

/// Abandons its queued jobs and commands, waits for its running jobs, and flushes what was
/// published. It frees every mesh, retained or not. Frame thread, during a frame too.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_world_destroy(
    world: Option<Box<SpeleoWorld>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || given(world, "world").map(drop))
}

/// The same, but it first applies the queued records, and it reports a save that failed. The world
/// is gone whatever the status. `out`, which may be NULL, gets the last sequence number.
/// Frame thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_world_close(
    world: Option<Box<SpeleoWorld>>,
    out: Option<&mut MaybeUninit<u64>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || {
        let frames = given(world, "world")?.frames.into_inner().map_err(|_| broken())?;
        let sequence = frames.world.close()?;
        out.into_iter().for_each(|out| *out = MaybeUninit::new(sequence));
        Ok(())
    })
}
