use std::fmt;
use std::path::{Path, PathBuf};

use speleo_engine::spec::Spec;
use speleo_engine::{InstructionSet, Ledger, Snapshot};
use speleo_formats::save::{
    Allowance, Author, FormatError, LockedSave, Opened, Recovery, SaveError, SaveFolder, State,
    decode_state,
};

/// What a [`World`](crate::World) starts from: a spec, a save folder or stored bytes.
///
/// ```
/// use speleo::{Brush, Config, Edit, Source, World};
///
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// let source = Source::open_or_create(folder, speleo::load_world("maze")?)?;
/// let world = World::new(source, Config::default())?;
/// world.handle().edit(Edit::carve(Brush::Sphere { center: [0.0, 0.0, -90.0], radius: 2.0 }))?;
/// world.close()?;
///
/// assert!(Source::read(folder)?.snapshot().sample(&[[0.0, 0.0, -90.0]])?[0].density > 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Source {
    state: State,
    notice: Option<String>,
    save: Save,
    /// The folder that it was read from or is saved to.
    folder: Option<PathBuf>,
}

enum Save {
    None,
    Old(Box<LockedSave>),
    New(SaveFolder),
}

impl From<Spec> for Source {
    fn from(spec: Spec) -> Self {
        Self::unsaved(Ledger::new(spec, InstructionSet::best()).into(), None)
    }
}

impl Source {
    /// The state that [`View::to_bytes`](crate::View::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        Ok(Self::unsaved(decode_state(bytes, &mut Allowance::for_storage())?, None))
    }

    /// The state in a save folder. The world will not write to it.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self, SaveError> {
        let Opened { state, notice, .. } = SaveFolder::read(folder.as_ref())?;
        Ok(Self { folder: Some(folder.as_ref().into()), ..Self::unsaved(state, notice) })
    }

    /// Locks a save folder, for the world to go on in. Nothing is written until the world is made.
    pub fn open(folder: impl AsRef<Path>, recovery: Recovery) -> Result<Self, SaveError> {
        let save = LockedSave::open(folder.as_ref(), recovery)?;
        let Opened { state, notice, .. } = save.opened();
        Ok(Self {
            state,
            notice,
            save: Save::Old(save.into()),
            folder: Some(folder.as_ref().into()),
        })
    }

    /// Makes a save of it in a folder that is absent or empty, for the world to go on in.
    pub fn saved_to(self, folder: impl AsRef<Path>) -> Result<Self, SaveError> {
        let save = Save::New(SaveFolder::create(folder.as_ref(), &self.state)?);
        Ok(Self { save, folder: Some(folder.as_ref().into()), ..self })
    }

    /// Opens a save folder, or makes one from `spec` if the folder is absent or empty.
    pub fn open_or_create(folder: impl AsRef<Path>, spec: Spec) -> Result<Self, SaveError> {
        if SaveFolder::is_vacant(folder.as_ref()) {
            Self::from(spec).saved_to(folder)
        } else {
            Self::open(folder, Recovery::Strict)
        }
    }

    /// Its spec and its edited field.
    pub fn snapshot(&self) -> &Snapshot {
        self.state.ledger.snapshot()
    }

    /// A message for the user, if the end of a save's journal or a damaged place was dropped.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    fn unsaved(mut state: State, notice: Option<String>) -> Self {
        // It may be the same world going on, or a peer that starts from a copy of its host.
        if state.provenance.author == Author::ThisWorld {
            state.provenance.author = Author::Unknown;
        }
        Self { state, notice, save: Save::None, folder: None }
    }

    pub(crate) fn name(&self) -> &Path {
        self.folder.as_deref().unwrap_or("the world's state".as_ref())
    }

    pub(crate) fn into_parts(self) -> Result<(State, Option<SaveFolder>), SaveError> {
        let folder = match self.save {
            Save::None => None,
            Save::Old(save) => Some(save.resume()?),
            Save::New(folder) => Some(folder),
        };
        Ok((self.state, folder))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Source").field("notice", &self.notice()).finish_non_exhaustive()
    }
}
