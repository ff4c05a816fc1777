//! A save folder: a snapshot, a journal and a lock.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::journal::{Ending, Header, Journal, Replay, replay};
use super::lock::Lock;
use super::{Allowance, FormatError, State, decode_state, encode_state};
use crate::output::{create_folders, sync_folder};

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
    pub state: State,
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
    _lock: Lock,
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
        let Self { mut folder, replay: Replay { state, work, end, ending } } = self;
        let journal = folder.path.join(JOURNAL);
        if matches!(ending, Ending::Broken(_)) && journal.exists() {
            let mut names = (1..).map(|number| format!("{JOURNAL}.damaged-{number}"));
            let copy = names.find(|name| !folder.path.join(name).exists());
            let copy = copy.expect("the numbers never end");
            folder.write_file(&copy, &fs::read(&journal).map_err(failure(&journal))?)?;
            folder.sync()?;
        }
        let resume = |end| Journal::resume(OpenOptions::new().write(true).open(&journal)?, end);
        (folder.journal, folder.work) =
            (end.map(resume).transpose().map_err(failure(&journal))?, work);
        folder.flush(&state)?;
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

    /// Whether a folder holds a save, sound or not.
    pub fn is_save(path: &Path) -> bool {
        let has = |name| path.join(name).is_file();
        has(SNAPSHOT) && has(JOURNAL) || has(LOCK) && (has(SNAPSHOT) || has(JOURNAL))
    }

    /// Makes a save in a [vacant](Self::is_vacant) place.
    pub fn create(path: &Path, state: &State) -> Result<Self, SaveError> {
        let check = || {
            Self::is_vacant(path).then_some(()).ok_or_else(|| error(path, SaveProblem::NotEmpty))
        };
        check()?;
        create_folders(path).map_err(failure(path))?;
        let mut folder = Self::lock(path)?;
        check()?;
        folder.write_file(NEW_SNAPSHOT, &encode_state(state))?;
        folder.sync()?;
        let header = Header::after(state);
        let file = folder.write_file(JOURNAL, &header.to_bytes())?;
        folder.sync()?;
        folder.rename(NEW_SNAPSHOT, SNAPSHOT)?;
        folder.journal = Some(Journal::begin(file, header));
        Ok(folder)
    }

    /// Reads a save and leaves it as it is.
    pub fn read(path: &Path) -> Result<Opened, SaveError> {
        // A save that cannot be locked at all, as on a read-only disk, can still be read.
        let lock = Lock::shared(&path.join(LOCK));
        if lock.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::WouldBlock) {
            return Err(error(path, SaveProblem::Locked));
        }
        Ok(opened(path, &load(path, Recovery::Strict)?))
    }

    /// Adds the records that led to `state`, whose work was `work`, and compacts if that is due.
    pub fn append(
        &mut self,
        records: &[impl AsRef<[u8]>],
        work: usize,
        state: &State,
    ) -> Result<(), SaveError> {
        self.work += work;
        let Some(mut journal) = self.journal.take() else { return self.compact(state) };
        journal
            .append(records, state.provenance.author)
            .map_err(failure(&self.path.join(JOURNAL)))?;
        self.journal = Some(journal);
        if self.work > COMPACTION.0.max(state.ledger.bytes() / COMPACTION.1) {
            self.compact(state)?;
        }
        Ok(())
    }

    /// Returns once `state`, the last one given, is on the disk.
    pub fn flush(&mut self, state: &State) -> Result<(), SaveError> {
        // After a failed sync the file's content is unknown, so it is never trusted again.
        let Some(mut journal) = self.journal.take() else { return self.compact(state) };
        journal.flush(state.ledger.sequence()).map_err(failure(&self.path.join(JOURNAL)))?;
        self.journal = Some(journal);
        Ok(())
    }

    /// Replaces the snapshot and then the journal. An old journal beside a new snapshot has only
    /// repeats, or is from before the world started over, so the save is whole at every moment.
    pub fn compact(&mut self, state: &State) -> Result<(), SaveError> {
        self.journal = None;
        self.write_file(NEW_SNAPSHOT, &encode_state(state))?;
        self.rename(NEW_SNAPSHOT, SNAPSHOT)?;
        let header = Header::after(state);
        let file = self.write_file(NEW_JOURNAL, &header.to_bytes())?;
        self.rename(NEW_JOURNAL, JOURNAL)?;
        (self.journal, self.work) = (Some(Journal::begin(file, header)), 0);
        Ok(())
    }

    fn lock(path: &Path) -> Result<Self, SaveError> {
        let name = path.join(LOCK);
        let lock = Lock::exclusive(&name).map_err(|cause| match cause.kind() {
            ErrorKind::WouldBlock => error(path, SaveProblem::Locked),
            _ => failure(&name)(cause),
        })?;
        // The process may change its working folder later.
        Ok(Self {
            path: std::path::absolute(path).map_err(failure(path))?,
            journal: None,
            work: 0,
            _lock: lock,
        })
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
        self.sync()
    }

    fn sync(&self) -> Result<(), SaveError> {
        sync_folder(&self.path).map_err(failure(&self.path))
    }
}

fn load(path: &Path, recovery: Recovery) -> Result<Replay, SaveError> {
    require_snapshot(path)?;
    let (snapshot, journal) = (path.join(SNAPSHOT), path.join(JOURNAL));
    let bytes = fs::read(&snapshot).map_err(failure(&snapshot))?;
    let state = decode_state(&bytes, &mut Allowance::for_storage())
        .map_err(|problem| error(&snapshot, problem.into()))?;
    let records = match fs::read(&journal) {
        Err(cause) if cause.kind() == ErrorKind::NotFound && recovery == Recovery::Salvage => {
            Vec::new()
        }
        records => records.map_err(failure(&journal))?,
    };
    match replay(&records, state) {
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

fn opened(path: &Path, Replay { state, ending, .. }: &Replay) -> Opened {
    let problem = match ending {
        Ending::Clean => None,
        Ending::Torn(bytes) => {
            Some(format!("has a torn tail of {bytes} bytes that were never flushed"))
        }
        Ending::Broken(problem) => Some(problem.to_string()),
    };
    let (journal, last) = (path.join(JOURNAL), state.ledger.sequence());
    let notice = problem.map(|problem| {
        format!("{} {problem}; all after record {last} is dropped", journal.display())
    });
    Opened { state: state.clone(), notice }
}

fn error(path: &Path, problem: SaveProblem) -> SaveError {
    SaveError { path: path.to_owned(), problem }
}

fn failure(path: &Path) -> impl FnOnce(io::Error) -> SaveError {
    move |cause| error(path, SaveProblem::Io(cause.kind(), cause.to_string()))
}
