//! Writes a save on a thread of its own, so that no frame waits for a disk.

use std::io;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{Builder, JoinHandle};
use std::time::{Duration, Instant};

use speleo_engine::Ledger;
use speleo_formats::save::{SaveError, SaveFolder};

use crate::handle::lock;

/// Records are flushed this long after they are written, if nobody asks sooner. Failed writes are
/// tried again as often.
const FLUSH_DELAY: Duration = Duration::from_secs(1);

/// Dropping it flushes.
pub(crate) struct Saver {
    pub tray: Arc<Tray>,
    thread: Option<JoinHandle<()>>,
}

/// What the thread shares. Its lock is never held while a file is in use.
pub(crate) struct Tray {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    backlog: Option<Backlog>,
    /// The flushes asked for, and how many of those the last attempt covered.
    asked: u64,
    answered: u64,
    /// The sequence number that is on the disk, or why the latest is not.
    status: Result<u64, SaveError>,
    /// A new failure that no frame has reported.
    news: Option<SaveError>,
    is_closing: bool,
}

struct Backlog {
    ledger: Ledger,
    /// The records that led to it; `None` if it must be written whole.
    records: Option<Vec<Arc<[u8]>>>,
    work: usize,
}

impl Saver {
    /// `ledger` is what the folder holds.
    pub fn start(folder: SaveFolder, ledger: Ledger) -> io::Result<Self> {
        let status = Ok(ledger.sequence());
        let state =
            State { backlog: None, asked: 0, answered: 0, status, news: None, is_closing: false };
        let tray = Arc::new(Tray { state: Mutex::new(state), changed: Condvar::new() });
        let shared = Arc::clone(&tray);
        let thread = Builder::new()
            .name("speleo-save".to_owned())
            .spawn(move || shared.serve(folder, ledger))?;
        Ok(Self { tray, thread: Some(thread) })
    }

    pub fn submit(&self, ledger: Ledger, records: Option<Vec<Arc<[u8]>>>, work: usize) {
        let mut state = lock(&self.tray.state);
        let (earlier, spent) =
            state.backlog.take().map_or((Some(Vec::new()), 0), |old| (old.records, old.work));
        let records = earlier.zip(records).map(|(mut all, more)| {
            all.extend(more);
            all
        });
        state.backlog = Some(Backlog { ledger, records, work: spent + work });
        self.tray.changed.notify_all();
    }

    pub fn take_news(&self) -> Option<SaveError> {
        lock(&self.tray.state).news.take()
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        let mut state = lock(&self.tray.state);
        (state.is_closing, state.asked) = (true, state.asked + 1);
        drop(state);
        self.tray.changed.notify_all();
        self.thread.take().map(JoinHandle::join);
    }
}

impl Tray {
    pub fn status(&self) -> Result<u64, SaveError> {
        lock(&self.state).status.clone()
    }

    /// Waits until all that was submitted is on the disk.
    pub fn flush(&self) -> Result<u64, SaveError> {
        let mut state = lock(&self.state);
        state.asked += u64::from(!state.is_closing);
        let asked = state.asked;
        self.changed.notify_all();
        let answered = self.changed.wait_while(state, |state| state.answered < asked);
        answered.unwrap_or_else(PoisonError::into_inner).status.clone()
    }

    fn serve(&self, mut folder: SaveFolder, mut latest: Ledger) {
        let (mut due, mut has_failed) = (None::<Instant>, false);
        loop {
            let (backlog, asked, is_closing) = self.wait(due);
            let mut result = Ok(());
            if let Some(Backlog { ledger, records, work }) = backlog {
                latest = ledger;
                due.get_or_insert_with(|| Instant::now() + FLUSH_DELAY);
                // After a failure the next flush writes everything, so there is no hurry.
                if !has_failed {
                    result = match records {
                        Some(records) => folder.append(&records, work, &latest),
                        None => folder.compact(&latest),
                    };
                }
            }
            if result.is_ok() && asked.is_none() && due.is_none_or(|due| Instant::now() < due) {
                continue;
            }
            let result = result.and_then(|()| due.map_or(Ok(()), |_| folder.flush(&latest)));
            let mut state = lock(&self.state);
            state.news = result.clone().err().filter(|_| !has_failed).or(state.news.take());
            has_failed = result.is_err();
            due = has_failed.then(|| Instant::now() + FLUSH_DELAY);
            state.status = result.map(|()| latest.sequence());
            state.answered = asked.unwrap_or(state.answered);
            self.changed.notify_all();
            if is_closing {
                return;
            }
        }
    }

    /// Sleeps until there is work. Returns the backlog, the latest flush asked for, and whether
    /// that is the last.
    fn wait(&self, due: Option<Instant>) -> (Option<Backlog>, Option<u64>, bool) {
        let timeout = due
            .map_or(Duration::from_secs(3600), |due| due.saturating_duration_since(Instant::now()));
        let is_quiet = |state: &mut State| state.backlog.is_none() && state.asked == state.answered;
        let woken = self.changed.wait_timeout_while(lock(&self.state), timeout, is_quiet);
        let mut state = woken.unwrap_or_else(PoisonError::into_inner).0;
        (
            state.backlog.take(),
            (state.asked > state.answered).then_some(state.asked),
            state.is_closing,
        )
    }
}
