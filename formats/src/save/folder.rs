//! A save folder: a snapshot, a journal and a lock.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use speleo_engine::Ledger;

use super::journal::{Ending, Journal, Replay, replay};
use super::{FormatError, decode_state, encode_state};

const SNAPSHOT: &str = "snapshot";
const JOURNAL: &str = "journal";
const LOCK: &str = "lock";
/// Where each of the first two is written before it takes its place.
const NEW_SNAPSHOT: &str = "snapshot.new";
const NEW_JOURNAL: &str = "journal.new";

/// The journal is folded into the snapshot once replaying it would take about this many
/// microseconds, and about as long as reading the snapshot, at this many bytes of memory each.
const COMPACTION: (usize, usize) = (250_000, 32);

/// Why a save cannot be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{} {problem}", .path.display())]
#[non_exhaustive]
pub struct SaveError {
    /// The folder, or the file in it.
    pub path: PathBuf,
    /// What is wrong with that.
    pub problem: SaveProblem,
}

/// What is wrong with a save.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SaveProblem {
    /// A file is damaged or too new.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// Another world has it open, in this process or another.
    #[error("is in use by another process or world")]
    Locked,
    /// It has no snapshot.
    #[error("is not a save folder: it has no `snapshot`")]
    NotASave,
    /// A new save needs a folder that is absent or empty.
    #[error("is not empty, so no new save is made there")]
    NotEmpty,
    /// The system refused, as it does when the disk is full.
    #[error("cannot be used: {1}")]
    Io(ErrorKind, String),
}

/// What to do about a journal that has lost flushed records.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recovery {
    /// Refuses to open it, and leaves the files alone.
    #[default]
    Strict,
    /// Opens what is sound, with a notice, and keeps a copy of the damaged journal.
    Salvage,
}

/// What a save held.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The world.
    pub ledger: Ledger,
    /// For the user, if anything was dropped.
    pub notice: Option<String>,
}

/// A save that is locked for writing. Its methods block.
pub struct SaveFolder {
    path: PathBuf,
    /// `None` if the files cannot be added to: the next write then replaces both.
    journal: Option<Journal>,
    /// The work that replaying the journal would take.
    work: usize,
    /// The system releases it with the process, however that ends.
    _lock: File,
}

/// A save that is locked and read, and not yet changed.
pub struct LockedSave {
    folder: SaveFolder,
    replay: Replay,
}

impl LockedSave {
    /// Locks and reads a save.
    pub fn open(path: &Path, recovery: Recovery) -> Result<Self, SaveError> {
        require_snapshot(path)?;
        Ok(Self { folder: SaveFolder::lock(path)?, replay: load(path, recovery)? })
    }

    /// What it holds.
    pub fn opened(&self) -> Opened {
        opened(&self.folder.path, &self.replay)
    }

    /// Drops what was not sound, so that more can be written.
    pub fn resume(self) -> Result<SaveFolder, SaveError> {
        let Self { mut folder, replay: Replay { ledger, work, end, ending } } = self;
        let journal = folder.path.join(JOURNAL);
        if matches!(ending, Ending::Broken(_)) && journal.exists() {
            let mut names =
                (1..).map(|number| folder.path.join(format!("{JOURNAL}.damaged-{number}")));
            let copy = names.find(|name| !name.exists()).expect("the numbers never end");
            fs::copy(&journal, &copy).map_err(failure(&copy))?;
        }
        let resume = |end| {
            Journal::resume(OpenOptions::new().write(true).open(&journal)?, ledger.origin(), end)
        };
        (folder.journal, folder.work) =
            (end.map(resume).transpose().map_err(failure(&journal))?, work);
        folder.flush(&ledger)?;
        Ok(folder)
    }
}

impl SaveFolder {
    /// Whether there is no save and nothing else at a path, so that one can be made there.
    pub fn is_vacant(path: &Path) -> bool {
        // A save is made by renaming its first snapshot, so until then its files count for nothing.
        let is_unborn = path.join(NEW_SNAPSHOT).exists();
        let is_nothing = |name: &str| {
            name.starts_with('.')
                || name == LOCK
                || is_unborn && [NEW_SNAPSHOT, JOURNAL].contains(&name)
        };
        match fs::read_dir(path) {
            Ok(mut entries) => entries
                .all(|entry| entry.is_ok_and(|e| e.file_name().to_str().is_some_and(is_nothing))),
            Err(error) => error.kind() == ErrorKind::NotFound,
        }
    }

    /// Makes a save in a [vacant](Self::is_vacant) place.
    pub fn create(path: &Path, ledger: &Ledger) -> Result<Self, SaveError> {
        let check = || {
            Self::is_vacant(path).then_some(()).ok_or_else(|| error(path, SaveProblem::NotEmpty))
        };
        check()?;
        fs::create_dir_all(path).map_err(failure(path))?;
        let mut folder = Self::lock(path)?;
        check()?;
        folder.write_file(NEW_SNAPSHOT, &encode_state(ledger))?;
        sync_folder(path)?;
        let file = folder.write_file(JOURNAL, &Journal::empty(ledger))?;
        sync_folder(path)?;
        folder.rename(NEW_SNAPSHOT, SNAPSHOT)?;
        sync_folder(&folder.path.join(".."))?;
        folder.begin_journal(file, ledger)?;
        Ok(folder)
    }

    /// Reads a save and leaves it as it is.
    pub fn read(path: &Path) -> Result<Opened, SaveError> {
        let lock = File::open(path.join(LOCK));
        if let Ok(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock_shared) {
            return Err(error(path, SaveProblem::Locked));
        }
        Ok(opened(path, &load(path, Recovery::Strict)?))
    }

    /// Adds the records that led to `ledger`, whose work was `work`, and compacts if that is due.
    pub fn append(
        &mut self,
        records: &[impl AsRef<[u8]>],
        work: usize,
        ledger: &Ledger,
    ) -> Result<(), SaveError> {
        self.work += work;
        let Some(mut journal) = self.journal.take() else { return self.compact(ledger) };
        journal.append(records).map_err(failure(&self.path.join(JOURNAL)))?;
        self.journal = Some(journal);
        if self.work > COMPACTION.0.max(ledger.bytes() / COMPACTION.1) {
            self.compact(ledger)?;
        }
        Ok(())
    }

    /// Returns once `ledger`, the last one given, is on the disk.
    pub fn flush(&mut self, ledger: &Ledger) -> Result<(), SaveError> {
        // After a failed sync the file's content is unknown, so it is never trusted again.
        let Some(mut journal) = self.journal.take() else { return self.compact(ledger) };
        journal.flush(ledger.sequence()).map_err(failure(&self.path.join(JOURNAL)))?;
        self.journal = Some(journal);
        Ok(())
    }

    /// Replaces the snapshot and then the journal. An old journal beside a new snapshot has only
    /// repeats, so the save is whole at every moment.
    pub fn compact(&mut self, ledger: &Ledger) -> Result<(), SaveError> {
        self.journal = None;
        self.write_file(NEW_SNAPSHOT, &encode_state(ledger))?;
        self.rename(NEW_SNAPSHOT, SNAPSHOT)?;
        let file = self.write_file(NEW_JOURNAL, &Journal::empty(ledger))?;
        self.rename(NEW_JOURNAL, JOURNAL)?;
        self.begin_journal(file, ledger)
    }

    fn lock(path: &Path) -> Result<Self, SaveError> {
        let name = path.join(LOCK);
        let lock = OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(false)
            .open(&name)
            .map_err(failure(&name))?;
        lock.try_lock().map_err(|refusal| match refusal {
            TryLockError::WouldBlock => error(path, SaveProblem::Locked),
            TryLockError::Error(cause) => failure(&name)(cause),
        })?;
        // The process may change its working folder later.
        Ok(Self {
            path: std::path::absolute(path).map_err(failure(path))?,
            journal: None,
            work: 0,
            _lock: lock,
        })
    }

    fn begin_journal(&mut self, file: File, ledger: &Ledger) -> Result<(), SaveError> {
        let end = (ledger.sequence(), Journal::empty(ledger).len() as u64);
        let journal = Journal::resume(file, ledger.origin(), end).map_err(failure(&self.path))?;
        (self.journal, self.work) = (Some(journal), 0);
        Ok(())
    }

    fn write_file(&self, name: &str, bytes: &[u8]) -> Result<File, SaveError> {
        let path = self.path.join(name);
        let written = File::create(&path).and_then(|mut file| {
            file.write_all(bytes).and_then(|()| file.sync_all()).map(|()| file)
        });
        // A full disk gets its space back. If this fails too, the next attempt replaces the file.
        written.inspect_err(|_| _ = fs::remove_file(&path)).map_err(failure(&path))
    }

    fn rename(&self, from: &str, to: &str) -> Result<(), SaveError> {
        fs::rename(self.path.join(from), self.path.join(to))
            .map_err(failure(&self.path.join(to)))?;
        sync_folder(&self.path)
    }
}

fn load(path: &Path, recovery: Recovery) -> Result<Replay, SaveError> {
    require_snapshot(path)?;
    let (snapshot, journal) = (path.join(SNAPSHOT), path.join(JOURNAL));
    let state = fs::read(&snapshot).map_err(failure(&snapshot))?;
    let ledger = decode_state(&state).map_err(|problem| error(&snapshot, problem.into()))?;
    let records = match fs::read(&journal) {
        Err(cause) if cause.kind() == ErrorKind::NotFound && recovery == Recovery::Salvage => {
            Vec::new()
        }
        records => records.map_err(failure(&journal))?,
    };
    match replay(&records, ledger) {
        Replay { ending: Ending::Broken(problem), .. }
            if recovery == Recovery::Strict || !matches!(problem, FormatError::Damaged(_)) =>
        {
            Err(error(&journal, problem.into()))
        }
        replay => Ok(replay),
    }
}

fn require_snapshot(path: &Path) -> Result<(), SaveError> {
    fs::read_dir(path).map_err(failure(path))?;
    path.join(SNAPSHOT).exists().then_some(()).ok_or_else(|| error(path, SaveProblem::NotASave))
}

fn opened(path: &Path, Replay { ledger, ending, .. }: &Replay) -> Opened {
    let problem = match ending {
        Ending::Clean => None,
        Ending::Torn(bytes) => {
            Some(format!("has a torn tail of {bytes} bytes that were never flushed"))
        }
        Ending::Broken(problem) => Some(problem.to_string()),
    };
    let (journal, last) = (path.join(JOURNAL), ledger.sequence());
    let notice = problem.map(|problem| {
        format!("{} {problem}; all after record {last} is dropped", journal.display())
    });
    Opened { ledger: ledger.clone(), notice }
}

/// Makes renames last. Only Unix needs it, or can do it.
fn sync_folder(path: &Path) -> Result<(), SaveError> {
    if cfg!(unix) {
        File::open(path).and_then(|folder| folder.sync_all()).map_err(failure(path))
    } else {
        Ok(())
    }
}

fn error(path: &Path, problem: SaveProblem) -> SaveError {
    SaveError { path: path.to_owned(), problem }
}

fn failure(path: &Path) -> impl FnOnce(io::Error) -> SaveError {
    move |cause| error(path, SaveProblem::Io(cause.kind(), cause.to_string()))
}
