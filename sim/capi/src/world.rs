use std::io::Write;
use std::mem::MaybeUninit;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use sim::{Handle, World};

use crate::boundary::{answer, call, given, owned, write_if_given};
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

/// With a save folder it is `speleo_world_close`, so no accepted edit is lost. With none, it abandons
/// its queued jobs and commands, and waits for its running jobs. It frees every mesh, retained or
/// not. Frame thread, during a frame too.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_world_destroy(
    world: Option<Box<SpeleoWorld>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || {
        let SpeleoWorld { frames, log, .. } = *given(world, "world")?;
        let world = frames.into_inner().unwrap_or_else(PoisonError::into_inner).world;
        if !world.has_save() {
            return Ok(());
        }
        // A destructor has nobody to give the status to.
        close(world, &log).map(drop).inspect_err(|failure| {
            if log.0.is_none() {
                _ = writeln!(std::io::stderr(), "speleo: {}", not_saved(failure));
            }
        })
    })
}

/// Applies the queued records, flushes the save if there is one, and destroys the world, whatever
/// the status. A failed write is logged too, and so is a queued command that is refused. `out`,
/// which may be NULL, gets the last sequence number. Frame thread, during a frame too.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_world_close(
    world: Option<Box<SpeleoWorld>>,
    out: Option<&mut MaybeUninit<u64>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || {
        let SpeleoWorld { frames, log, .. } = *given(world, "world")?;
        let sequence = close(frames.into_inner().map_err(|_| broken())?.world, &log)?;
        write_if_given(out, sequence);
        Ok(())
    })
}

fn close(world: World, log: &Log) -> Result<u64, Failure> {
    let closed = world.close_reporting(|outcome| log.write_refusal(outcome)).map_err(Failure::from);
    closed.inspect_err(|failure| log.write(SpeleoLogLevel::Error, not_saved(failure)))
}

fn not_saved(failure: &Failure) -> String {
    format!("the last edits were not saved: {}", failure.message)
}
