//! Reads a save folder's files, and changes none.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use speleo_engine::{ChunkCoord, Damage};

use super::error::failure;
use super::journal::{Ending, Replay, replay};
use super::pack::Pack;
use super::page::{StoredPage, verify_page};
use super::state::Outline;
use super::{Allowance, FormatError, SaveError, SaveProblem, State};

pub(super) const SNAPSHOT: &str = "snapshot";
pub(super) const JOURNAL: &str = "journal";
/// A notice names at most this many lost places.
const MAX_NAMED: usize = 8;

/// What to do about a save that has lost flushed edits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recovery {
    /// Refuses a damaged journal, and leaves the files alone. A damaged place is refused when it is read.
    #[default]
    Strict,
    /// Opens what is sound, with a notice, and keeps a copy of each damaged file. It reads every page,
    /// and a damaged place goes back to generated rock.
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

pub(super) struct Contents {
    pub replay: Replay,
    /// `None` if the snapshot holds the edits itself, as in version 1.
    pub pack: Option<Arc<Pack>>,
    /// The places that a salvage gave up.
    pub lost: Vec<Damage>,
}

impl Contents {
    pub fn read(path: &Path, recovery: Recovery) -> Result<Self, SaveError> {
        require_snapshot(path)?;
        let (mut state, pack) = read_snapshot(path)?;
        let journal = path.join(JOURNAL);
        let records = match fs::read(&journal) {
            Err(cause) if cause.kind() == ErrorKind::NotFound && recovery == Recovery::Salvage => {
                Vec::new()
            }
            records => records.map_err(failure(&journal))?,
        };
        let lost =
            if recovery == Recovery::Salvage { damaged_chunks(&state, path)? } else { Vec::new() };
        let give_up =
            |state: &mut State| lost.iter().for_each(|(at, _)| state.ledger.drop_chunk(*at));
        give_up(&mut state);
        let mut replay = replay(&records, state, lost.is_empty());
        // Or the latest edits there would be all that is left of it.
        give_up(&mut replay.state);
        let lost = lost.into_iter().map(|(_, damage)| damage).collect();
        let contents = Self { replay, pack, lost };
        if let Some(damage) = contents.replay.state.ledger.snapshot().take_damage() {
            return Err(SaveError::new(path, SaveProblem::Place(damage)));
        }
        match (&contents.replay.ending, recovery) {
            (Ending::Broken(FormatError::Damaged(_)), Recovery::Salvage) => {}
            (Ending::Broken(problem), _) => {
                return Err(SaveError::new(&journal, problem.clone().into()));
            }
            _ => {}
        }
        Ok(contents)
    }

    pub fn opened(&self, path: &Path) -> Opened {
        let Replay { state, ending, .. } = &self.replay;
        let problem = match ending {
            Ending::Clean => None,
            Ending::Torn(bytes) => {
                Some(format!("has a torn tail of {bytes} bytes that were never flushed"))
            }
            Ending::Broken(problem) => Some(problem.to_string()),
        };
        let (journal, last) = (path.join(JOURNAL), state.ledger.sequence());
        let mut notices = Vec::from_iter(problem.map(|problem| {
            format!("{} {problem}; all after record {last} is dropped", journal.display())
        }));
        notices.extend(self.lost.iter().take(MAX_NAMED).map(ToString::to_string));
        if !self.lost.is_empty() {
            notices
                .push(format!("damaged places that are generated rock again: {}", self.lost.len()));
        }
        Opened { state: state.clone(), notice: (!notices.is_empty()).then(|| notices.join("; ")) }
    }
}

/// It reads every page.
fn damaged_chunks(state: &State, path: &Path) -> Result<Vec<(ChunkCoord, Damage)>, SaveError> {
    let (snapshot, mut damaged) = (state.ledger.snapshot(), Vec::new());
    for chunk in snapshot.stored_chunks() {
        let Some(page) = StoredPage::of(&chunk) else { continue };
        // A disk that fails to answer may yet do so, and that must lose nothing.
        if let Err(cause) = verify_page(&chunk, &page.read().map_err(failure(path))?) {
            let coord = chunk.summary().coord;
            damaged.push((coord, coord.damage(cause.into(), snapshot.scale())));
        }
    }
    Ok(damaged)
}

fn read_snapshot(folder: &Path) -> Result<(State, Option<Arc<Pack>>), SaveError> {
    let (path, mut allowance) = (folder.join(SNAPSHOT), Allowance::for_storage());
    let bytes = fs::read(&path).map_err(failure(&path))?;
    let unreadable = |problem: FormatError| SaveError::new(&path, problem.into());
    allowance.earn(&bytes);
    let outline = Outline::read(&bytes).map_err(unreadable)?;
    let open = |number| Pack::open(folder, number).map_err(failure(&Pack::path_in(folder, number)));
    let pack = outline.pack_number().map(open).transpose()?;
    Ok((outline.unpack(pack.as_ref(), &mut allowance).map_err(unreadable)?, pack))
}

pub(super) fn require_snapshot(path: &Path) -> Result<(), SaveError> {
    fs::read_dir(path).map_err(failure(path))?;
    path.join(SNAPSHOT)
        .exists()
        .then_some(())
        .ok_or_else(|| SaveError::new(path, SaveProblem::NotASave))
}
