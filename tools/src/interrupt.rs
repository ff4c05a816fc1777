//! Ctrl-C, SIGTERM and SIGHUP: the command keeps its edits, removes its temporary files, and then
//! dies of the signal, as a shell expects.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{fs, io, thread};

use signal_hook::consts::{SIGINT, SIGTERM};

/// A flag is all that a signal can safely set on every platform, so a thread looks at it this often.
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// A folder cannot be removed at a moment when another thread adds a file to it.
const REMOVAL_TRIES: usize = 10;

/// The number of the signal that has come, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static TEMPORARY: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static LAST_ACT: Mutex<Option<Box<dyn FnOnce() + Send>>> = Mutex::new(None);

/// Takes over the signals.
pub fn watch() -> io::Result<()> {
    thread::Builder::new().name("speleo-signals".to_owned()).spawn(|| {
        while !has_come() {
            thread::sleep(POLL_INTERVAL);
        }
        die();
    })?;
    for signal in [SIGINT, SIGTERM].into_iter().chain(hangup()) {
        signal_hook::flag::register_usize(signal, Arc::clone(&SIGNAL), signal as usize)?;
    }
    Ok(())
}

/// SIGHUP, unless it is ignored, as under `nohup`: a handler would make it fatal again.
#[cfg(target_os = "linux")]
fn hangup() -> Option<i32> {
    use signal_hook::consts::SIGHUP;
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?;
    let ignored = u128::from_str_radix(mask.trim(), 16).ok()?;
    (ignored & 1 << (SIGHUP - 1) == 0).then_some(SIGHUP)
}

/// Windows has no SIGHUP, and other systems tell only unsafe code whether it is ignored.
#[cfg(not(target_os = "linux"))]
fn hangup() -> Option<i32> {
    None
}

pub fn has_come() -> bool {
    SIGNAL.load(SeqCst) != 0
}

/// Never returns once a signal has come, so that the thread neither goes on nor exits too soon.
pub fn halt_if_come() {
    while has_come() {
        thread::park();
    }
}

/// Sets what must be done before the process dies. It runs on another thread.
pub fn before_dying(act: impl FnOnce() + Send + 'static) {
    *lock(&LAST_ACT) = Some(Box::new(act));
}

/// Makes a file or a folder that a signal must not leave behind. `path_of` gives its path.
pub fn make_temporary<T>(
    make: impl FnOnce() -> io::Result<T>,
    path_of: impl FnOnce(&T) -> Option<PathBuf>,
) -> io::Result<T> {
    let mut paths = lock(&TEMPORARY);
    let made = make()?;
    paths.retain(|path| path.exists());
    paths.extend(path_of(&made));
    Ok(made)
}

fn die() -> ! {
    if let Some(act) = lock(&LAST_ACT).take() {
        act();
    }
    // It stays locked, so that no more are made.
    let paths = lock(&TEMPORARY);
    for path in paths.iter() {
        for _ in (0..REMOVAL_TRIES).take_while(|_| path.exists()) {
            _ = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        }
    }
    let signal = SIGNAL.load(SeqCst) as i32;
    _ = signal_hook::low_level::emulate_default_handler(signal);
    std::process::exit(128 + signal)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
