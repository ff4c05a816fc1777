//! A save folder that is being written: a snapshot, its pages, a journal and a lock.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use speleo_engine::StoredChunk;

use super::error::failure;
use super::index::encode_index;
use super::journal::{Ending, Header, Journal, Replay};
use super::lock::Lock;
use super::pack::{Extent, Pack};
use super::page::{StoredPage, verify_page};
use super::reading::{Contents, JOURNAL, SNAPSHOT, require_snapshot};
use super::state::{Home, encode_with_index};
use super::{Opened, Recovery, SaveError, SaveProblem, State};
use crate::output::{create_folders, sync_folder};

const LOCK: &str = "lock";
/// Where the snapshot and the journal are written before they take their places.
const NEW_SNAPSHOT: &str = "snapshot.new";
const NEW_JOURNAL: &str = "journal.new";

/// The journal is folded into the snapshot once replaying it would take about this many
/// microseconds, and about as long as reading the snapshot, at this many bytes of memory each.
const COMPACTION: (usize, usize) = (250_000, 32);

/// A save that is locked for writing. Its methods block.
pub struct SaveFolder {
    path: PathBuf,
    /// `None` if the files cannot be added to: the next write then replaces both.
    journal: Option<Journal>,
    /// The file that has the snapshot's pages, once there is one.
    pack: Option<Arc<Pack>>,
    /// The work that replaying the journal would take.
    work: usize,
    _lock: Lock,
}

/// A save that is locked and read, and not yet changed.
pub struct LockedSave {
    folder: SaveFolder,
    contents: Contents,
}

impl LockedSave {
    /// Locks and reads a save.
    pub fn open(path: &Path, recovery: Recovery) -> Result<Self, SaveError> {
        require_snapshot(path)?;
        Ok(Self { folder: SaveFolder::lock(path)?, contents: Contents::read(path, recovery)? })
    }

    /// What it holds.
    pub fn opened(&self) -> Opened {
        self.contents.opened(&self.folder.path)
    }

    /// Drops what was not sound, so that more can be written.
    pub fn resume(self) -> Result<SaveFolder, SaveError> {
        let Self { mut folder, contents: Contents { replay, pack, lost } } = self;
        let (Replay { state, work, end, ending }, journal) = (replay, folder.path.join(JOURNAL));
        if matches!(ending, Ending::Broken(_)) && journal.exists() {
            folder.keep_damaged(&journal)?;
        }
        pack.iter()
            .filter(|_| !lost.is_empty())
            .try_for_each(|pack| folder.keep_damaged(&pack.path))?;
        // With no journal to go on in, the flush writes the snapshot anew.
        let end = end.filter(|_| lost.is_empty() && pack.is_some());
        folder.pack = pack;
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
                || is_unborn
                    && ([NEW_SNAPSHOT, JOURNAL].contains(&name) || Pack::number_of(name).is_some())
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
            Self::is_vacant(path)
                .then_some(())
                .ok_or_else(|| SaveError::new(path, SaveProblem::NotEmpty))
        };
        check()?;
        create_folders(path).map_err(failure(path))?;
        let mut folder = Self::lock(path)?;
        check()?;
        folder.write_file(NEW_SNAPSHOT, &[])?;
        folder.sync()?;
        let header = Header::after(state);
        let file = folder.write_file(JOURNAL, &header.to_bytes())?;
        folder.replace_snapshot(state)?;
        folder.journal = Some(Journal::begin(file, header));
        Ok(folder)
    }

    /// Reads a save and leaves it as it is.
    pub fn read(path: &Path) -> Result<Opened, SaveError> {
        // A save that cannot be locked at all, as on a read-only disk, can still be read.
        let lock = Lock::shared(&path.join(LOCK));
        if lock.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::WouldBlock) {
            return Err(SaveError::new(path, SaveProblem::Locked));
        }
        Ok(Contents::read(path, Recovery::Strict)?.opened(path))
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
        if self.work > COMPACTION.0.max(state.ledger.resident_bytes() / COMPACTION.1) {
            self.work = 0;
            // If this fails the journal still has every record, and it is tried again after as many more.
            if self.replace_snapshot(state).is_ok() {
                self.replace_journal(state)?;
            }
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
        self.replace_snapshot(state)?;
        self.replace_journal(state)
    }

    fn replace_journal(&mut self, state: &State) -> Result<(), SaveError> {
        self.journal = None;
        let header = Header::after(state);
        let file = self.write_file(NEW_JOURNAL, &header.to_bytes())?;
        self.rename(NEW_JOURNAL, JOURNAL)?;
        (self.journal, self.work) = (Some(Journal::begin(file, header)), 0);
        Ok(())
    }

    /// The pages are on the disk before the snapshot that needs them, and the old ones go after it.
    fn replace_snapshot(&mut self, state: &State) -> Result<(), SaveError> {
        let chunks = Vec::from_iter(state.ledger.snapshot().stored_chunks());
        let write = |pack| self.write_new_snapshot(state, &pack, &chunks).map(|all| (pack, all));
        let write_new = || {
            let pack =
                Pack::create(&self.path, self.pack.as_deref()).map_err(failure(&self.path))?;
            write(Arc::clone(&pack)).inspect_err(|_| _ = fs::remove_file(&pack.path))
        };
        let (pack, extents) = match self.pack.clone() {
            None => write_new(),
            Some(old) if old.is_worth_keeping(&chunks) => write(old),
            // A bad sector, or too little room for a copy, need not stop the saving.
            Some(old) => write_new().or_else(|_| write(old)),
        }?;
        self.rename(NEW_SNAPSHOT, SNAPSHOT)?;
        pack.adopt(&chunks, &extents);
        self.pack.insert(pack).remove_others(&self.path);
        Ok(())
    }

    fn write_new_snapshot(
        &self,
        state: &State,
        pack: &Arc<Pack>,
        chunks: &[StoredChunk],
    ) -> Result<Vec<Extent>, SaveError> {
        let extents = pack.add(chunks).map_err(failure(&pack.path))?;
        // An upgrade replaces the only other copy.
        if self.pack.is_none() {
            verify_new_pages(pack, chunks, &extents).map_err(failure(&pack.path))?;
        }
        let index = encode_index(chunks, &extents);
        self.write_file(NEW_SNAPSHOT, &encode_with_index(state, &index, Home::Pack(pack.number)))?;
        self.sync().map(|()| extents)
    }

    /// Copies a file to a name that nothing else has.
    fn keep_damaged(&self, file: &Path) -> Result<(), SaveError> {
        let mut names = (1..).map(|number| file.with_extension(format!("damaged-{number}")));
        let copy = names.find(|name| !name.exists()).expect("the numbers never end");
        let copied = File::create(&copy).and_then(|mut copy| {
            io::copy(&mut File::open(file)?, &mut copy).and_then(|_| copy.sync_all())
        });
        copied.inspect_err(|_| _ = fs::remove_file(&copy)).map_err(failure(&copy))?;
        self.sync()
    }

    fn lock(path: &Path) -> Result<Self, SaveError> {
        let name = path.join(LOCK);
        let lock = Lock::exclusive(&name).map_err(|cause| match cause.kind() {
            ErrorKind::WouldBlock => SaveError::new(path, SaveProblem::Locked),
            _ => failure(&name)(cause),
        })?;
        // The process may change its working folder later.
        Ok(Self {
            path: std::path::absolute(path).map_err(failure(path))?,
            journal: None,
            pack: None,
            work: 0,
            _lock: lock,
        })
    }

    fn write_file(&self, name: &str, bytes: &[u8]) -> Result<File, SaveError> {
        let path = self.path.join(name);
        let written = File::create(&path).and_then(|mut file| {
            file.write_all(bytes).and_then(|()| file.sync_all()).map(|()| file)
        });
        // A full disk gets its space back. An unborn save needs its files' names, to be known as one.
        let discard = |_: &io::Error| match self.path.join(SNAPSHOT).exists() {
            true => _ = fs::remove_file(&path),
            false => _ = File::create(&path),
        };
        written.inspect_err(discard).map_err(failure(&path))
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

/// Reads back the pages of the chunks that have had none.
fn verify_new_pages(pack: &Pack, chunks: &[StoredChunk], extents: &[Extent]) -> io::Result<()> {
    let mut new = chunks.iter().zip(extents).filter(|(chunk, _)| StoredPage::of(chunk).is_none());
    new.try_for_each(|(chunk, &extent)| {
        let mismatch =
            |cause| io::Error::other(format!("edits do not read back as written: {cause}"));
        verify_page(chunk, &pack.read(extent)?).map_err(mismatch)
    })
}
