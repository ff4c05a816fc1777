//! The components of tiles and cells. They are all of their state.
//!
//! Each entity has an [`Item`] and a [`Wanted`]. The others are independent: a tile can be shown,
//! edited and building at once.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use speleo_engine::{BuiltTile, CellCoord, Footprint, Mesh, Prop, Seams, TileBox, TileCoord};

use super::queue::Place;
use super::viewers::ViewerSet;
use crate::work::{CellWork, SampleSlot, Task, TileWork};

/// Something that the host can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Item {
    Tile(TileCoord),
    Cell(CellCoord),
}

// Barriers look items up all the time, and one word hashes several times as fast as the fields.
impl Hash for Item {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let words = match *self {
            Self::Tile(TileCoord { level, index: [x, y, z] }) => [x, y, z, level.into()],
            Self::Cell(CellCoord { slot, square: [x, y], .. }) => [x, y, slot as i32, -1],
        };
        hasher
            .write_u128(words.into_iter().fold(0, |all, word| all << 32 | u128::from(word as u32)));
    }
}

/// What the viewers want of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Wanted {
    pub by: ViewerSet,
    /// Whether it must have a mesh, at this level or finer, or its props.
    pub is_covered: bool,
    /// Whether a viewer that covers it may see it, or does not use sight.
    pub is_seen: bool,
    /// Whether all of its viewers use sight. A cell's props then come only with their ground.
    pub is_by_sight: bool,
    /// Whether it must give way to its children.
    pub is_split: bool,
    /// Whether bodies near a viewer may stand on it.
    pub is_ground: bool,
    /// The viewer that needs it soonest, and the metres to that.
    pub nearest: u8,
    pub distance: f32,
    /// Where it waits, if it is not yet as they want it.
    pub place: Option<Place>,
}

/// The tile has given way to its children, or will when its group is published.
pub(super) struct Split;

/// What publishing its group does to it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Show,
    Remove,
}

/// A tile's jobs in flight.
#[derive(Clone)]
pub(super) struct Building {
    pub task: Arc<Task<TileWork>>,
    pub seams: Seams,
    /// The change count of the snapshot that they read.
    pub sequence: u64,
}

/// Jobs that run in case this frame's records touch the tile. They then become its [`Building`].
pub(super) struct Anticipated(pub Arc<Task<TileWork>>, pub Seams);

/// A result that waits for the rest of its group.
pub(super) struct Built {
    pub tile: Content,
    pub sequence: u64,
}

/// What the host holds of a tile, with the samples that a change of its seams needs.
pub(super) struct Shown(pub Content);

#[derive(Clone)]
pub(super) enum Content {
    Built(Arc<BuiltTile>),
    /// No viewer could see it, so it was not built. It has its place in the tree like any other.
    Withheld,
}

impl Content {
    pub fn built(&self) -> Option<&Arc<BuiltTile>> {
        if let Self::Built(built) = self { Some(built) } else { None }
    }

    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        self.built()?.mesh()
    }

    /// Whether it is built if it is seen, and only then.
    pub fn suits(&self, wanted: &Wanted) -> bool {
        self.built().is_some() == wanted.is_seen
    }
}

/// The edits of a tile that the host's mesh does not show yet.
pub(super) struct Edited {
    /// The change counts of the latest, and of the last record that the mesh does show.
    pub sequence: u64,
    pub shown: u64,
    /// At level 0: where they moved the ground, each box with its change count, oldest first.
    pub moved_ground: Vec<(u64, Footprint)>,
}

/// The samples of a tile that is being dug.
pub(super) struct Samples {
    pub slot: Arc<SampleSlot>,
    /// The number of the last batch of edits that came near it.
    pub batch: u64,
}

/// A cell's job in flight.
pub(super) struct Growing(pub Arc<Task<CellWork>>);

/// What the host holds of a cell. Both lists are by id.
pub(super) struct Props {
    pub standing: Arc<[Prop]>,
    /// An undo can bring back any of these.
    pub grown: Arc<[Prop]>,
    /// The ground under them, unless there are none.
    pub ground: Option<Footprint>,
    /// The tiles of level 0 that they stand or shine on.
    pub tiles: Option<TileBox>,
}

/// Its job kept panicking, or read damaged edits. It stays absent until it is edited, or wanted anew.
pub(super) struct Failed;
