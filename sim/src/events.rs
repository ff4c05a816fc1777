use std::sync::Arc;

use speleo_engine::{Mesh, Prop, PropId, TileCoord};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{DirtyBox, Outcome, SaveError};

/// What changed in a frame. The host applies all of it before it draws or simulates again.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Events {
    /// At most one for each tile, in the order of the tiles.
    pub meshes: Vec<MeshEvent>,
    /// Apply these before `props_added`: a reconfigure can give an id to a changed prop.
    pub props_removed: Vec<PropId>,
    /// New props.
    pub props_added: Vec<Prop>,
    /// The commands that ended.
    pub outcomes: Vec<Outcome>,
    /// The parts of the [density volume](crate::World::density_volume) to upload again.
    pub volume_boxes: Vec<DirtyBox>,
    /// The save has begun to fail. The world goes on in memory, and writing is tried again every
    /// second. Or else a [damaged place](crate::SaveProblem::Place) has been found; each is reported once.
    pub save_error: Option<SaveError>,
}

/// A change to one tile's mesh. Tiles with no surface have no mesh and no events.
#[derive(Clone, Debug, PartialEq)]
pub enum MeshEvent {
    /// The tile had no mesh.
    Add(Arc<Mesh>),
    /// The tile had another.
    Replace(Arc<Mesh>),
    /// The tile has none now.
    Remove(TileCoord),
}

impl MeshEvent {
    /// The tile that changed.
    pub fn tile(&self) -> TileCoord {
        match self {
            Self::Add(mesh) | Self::Replace(mesh) => mesh.tile(),
            Self::Remove(tile) => *tile,
        }
    }

    /// Its new mesh.
    pub fn mesh(&self) -> Option<&Arc<Mesh>> {
        match self {
            Self::Add(mesh) | Self::Replace(mesh) => Some(mesh),
            Self::Remove(_) => None,
        }
    }
}

impl Events {
    /// Folds the mesh and prop events, in order, into a running hash.
    pub fn hash_into(&self, hash: u64) -> u64 {
        let meshes = self.meshes.iter().flat_map(|event| {
            let TileCoord { level, index: [x, y, z] } = event.tile();
            [level.into(), x as u64, y as u64, z as u64, event.mesh().map_or(0, |mesh| mesh.hash())]
        });
        let props =
            self.props_removed.iter().map(|id| id.0).chain(self.props_added.iter().map(Prop::hash));
        meshes.chain(props).fold(hash, mix)
    }

    pub(crate) fn clear(&mut self) {
        self.meshes.clear();
        self.props_removed.clear();
        self.props_added.clear();
        self.outcomes.clear();
        self.volume_boxes.clear();
        self.save_error = None;
    }
}

pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    xxh3_64_with_seed(&word.to_le_bytes(), hash)
}
