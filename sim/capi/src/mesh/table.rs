//! The meshes that the host may be reading, by id.

use std::sync::Arc;

use ahash::AHashMap;
use sim::{Mesh, TileCoord};

use super::{SpeleoMesh, SpeleoMeshId};
use crate::status::{Failure, SpeleoStatus};

#[derive(Default)]
pub(crate) struct MeshTable {
    entries: AHashMap<SpeleoMeshId, Entry>,
    resident: AHashMap<TileCoord, SpeleoMeshId>,
    /// Those that the last frame removed.
    leaving: Vec<SpeleoMeshId>,
    last_id: SpeleoMeshId,
}

struct Entry {
    mesh: Arc<Mesh>,
    retains: u64,
    has_left: bool,
}

impl MeshTable {
    pub fn add(&mut self, mesh: &Arc<Mesh>) -> SpeleoMesh {
        self.last_id += 1;
        let entry = Entry { mesh: Arc::clone(mesh), retains: 0, has_left: false };
        self.entries.insert(self.last_id, entry);
        self.resident.insert(mesh.tile(), self.last_id);
        SpeleoMesh::new(self.last_id, mesh)
    }

    /// The tile's mesh, if it had one, lives on until `free_removed`.
    pub fn remove(&mut self, tile: TileCoord) -> Option<SpeleoMeshId> {
        self.resident.remove(&tile).inspect(|&id| self.leaving.push(id))
    }

    pub fn free_removed(&mut self) {
        while let Some(id) = self.leaving.pop() {
            self.entries.entry(id).and_modify(|entry| entry.has_left = true);
            self.free_if_unused(id);
        }
    }

    /// By id.
    pub fn resident(&self) -> Vec<SpeleoMesh> {
        let mut meshes: Vec<_> = self.resident.values().flat_map(|&id| self.get(id)).collect();
        meshes.sort_unstable_by_key(|mesh| mesh.id);
        meshes
    }

    pub fn get(&self, id: SpeleoMeshId) -> Result<SpeleoMesh, Failure> {
        Ok(SpeleoMesh::new(id, &self.entries.get(&id).ok_or_else(|| gone(id))?.mesh))
    }

    pub fn shared(&self, id: SpeleoMeshId) -> Result<Arc<Mesh>, Failure> {
        Ok(Arc::clone(&self.entries.get(&id).ok_or_else(|| gone(id))?.mesh))
    }

    pub fn retain(&mut self, id: SpeleoMeshId) -> Result<(), Failure> {
        self.entries.get_mut(&id).ok_or_else(|| gone(id))?.retains += 1;
        Ok(())
    }

    pub fn release(&mut self, id: SpeleoMeshId) -> Result<(), Failure> {
        let entry = self.entries.get_mut(&id).filter(|entry| entry.retains > 0);
        let unheld = || SpeleoStatus::StaleId.because(format_args!("mesh {id} is not retained"));
        entry.ok_or_else(unheld)?.retains -= 1;
        self.free_if_unused(id);
        Ok(())
    }

    fn free_if_unused(&mut self, id: SpeleoMeshId) {
        if self.entries.get(&id).is_some_and(|entry| entry.has_left && entry.retains == 0) {
            self.entries.remove(&id);
        }
    }
}

fn gone(id: SpeleoMeshId) -> Failure {
    SpeleoStatus::StaleId.because(format_args!("mesh {id} is neither resident nor retained"))
}
