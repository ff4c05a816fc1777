//! Writes a save on a thread of its own, so that no frame waits for a disk.

use std::io;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{Builder, JoinHandle};
use std::time::{Duration, Instant};

use speleo_formats::save::{SaveError, SaveFolder, State};

use crate::handle::lock;
use crate::records::RecordLog;

/// Records are flushed this long after they are written, if nobody asks sooner. Failed writes are
/// tried again as often.
const FLUSH_DELAY: Duration = Duration::from_secs(1);

/// Dropping it flushes.
pub(crate) struct Saver {
    pub queue: Arc<SaveQueue>,
    thread: Option<JoinHandle<()>>,
}

/// What the thread shares. Its lock is never held while a file is in use.
pub(crate) struct SaveQueue {
    progress: Mutex<Progress>,
    changed: Condvar,
}

struct Progress {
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
    log: RecordLog,
    /// The records that led to it; `None` if it must be written whole.
    records: Option<Vec<Arc<[u8]>>>,
    work: usize,
}

impl Saver {
    /// `saved` is what the folder holds.
    pub fn start(folder: SaveFolder, saved: State) -> io::Result<Self> {
        let status = Ok(saved.ledger.sequence());
        let progress = Progress {
            backlog: None,
            asked: 0,
            answered: 0,
            status,
            news: None,
            is_closing: false,
        };
        let queue = Arc::new(SaveQueue { progress: Mutex::new(progress), changed: Condvar::new() });
        let shared = Arc::clone(&queue);
        let thread = Builder::new()
            .name("speleo-save".to_owned())
            .spawn(move || shared.serve(folder, saved))?;
        Ok(Self { queue, thread: Some(thread) })
    }

    pub fn submit(&self, log: RecordLog, records: Option<Vec<Arc<[u8]>>>, work: usize) {
        let mut progress = lock(&self.queue.progress);
        let (earlier, spent) =
            progress.backlog.take().map_or((Some(Vec::new()), 0), |old| (old.records, old.work));
        let records = earlier.zip(records).map(|(mut all, more)| {
            all.extend(more);
            all
        });
        progress.backlog = Some(Backlog { log, records, work: spent + work });
        self.queue.changed.notify_all();
    }

    /// Flushes and unlocks the save. Returns the sequence number that is on the disk.
    pub fn close(self) -> Result<u64, SaveError> {
        let queue = Arc::clone(&self.queue);
        drop(self);
        queue.status()
    }

    pub fn take_news(&self) -> Option<SaveError> {
        lock(&self.queue.progress).news.take()
    }
}

impl Drop for Saver {
    fn drop(&mut self) {
        let mut progress = lock(&self.queue.progress);
        (progress.is_closing, progress.asked) = (true, progress.asked + 1);
        drop(progress);
        self.queue.changed.notify_all();
        self.thread.take().map(JoinHandle::join);
    }
}

impl SaveQueue {
    pub fn status(&self) -> Result<u64, SaveError> {
        lock(&self.progress).status.clone()
    }

    /// Waits until all that was submitted is on the disk.
    pub fn flush(&self) -> Result<u64, SaveError> {
        let mut progress = lock(&self.progress);
        progress.asked += u64::from(!progress.is_closing);
        let asked = progress.asked;
        self.changed.notify_all();
        let answered = self.changed.wait_while(progress, |progress| progress.answered < asked);
        answered.unwrap_or_else(PoisonError::into_inner).status.clone()
    }

    fn serve(&self, mut folder: SaveFolder, mut latest: State) {
        let (mut due, mut has_failed) = (None::<Instant>, false);
        loop {
            let (backlog, asked, is_closing) = self.wait(due);
            let mut result = Ok(());
            if let Some(Backlog { log, records, work }) = backlog {
                latest = log.state();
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
            let mut progress = lock(&self.progress);
            progress.news = result.clone().err().filter(|_| !has_failed).or(progress.news.take());
            has_failed = result.is_err();
            due = has_failed.then(|| Instant::now() + FLUSH_DELAY);
            progress.status = result.map(|()| latest.ledger.sequence());
            progress.answered = asked.unwrap_or(progress.answered);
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
        let is_quiet = |progress: &mut Progress| {
            progress.backlog.is_none() && progress.asked == progress.answered
        };
        let woken = self.changed.wait_timeout_while(lock(&self.progress), timeout, is_quiet);
        let mut progress = woken.unwrap_or_else(PoisonError::into_inner).0;
        (
            progress.backlog.take(),
            (progress.asked > progress.answered).then_some(progress.asked),
            progress.is_closing,
        )
    }
}
