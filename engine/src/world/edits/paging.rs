//! What storage and schedulers see of a world's chunks: their pages, and which are loaded or damaged.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::cache::ChunkCache;
use super::chunk::{Chunk, ChunkBricks, ChunkCoord, ChunkSummary, Page};
use super::{Edits, Footprint};
use crate::lattice::error::Damage;
use crate::lattice::grid::{Scale, TILE_CELLS, VoxelBox};

/// One chunk of a world.
#[derive(Clone, Debug)]
pub struct StoredChunk {
    chunk: Arc<Chunk>,
    cache: Arc<ChunkCache>,
}

impl StoredChunk {
    /// What an index keeps of it.
    pub fn summary(&self) -> ChunkSummary {
        self.chunk.summary
    }

    /// `None` if its bricks are only in memory.
    pub fn page(&self) -> Option<Arc<dyn Page>> {
        self.chunk.page()
    }

    /// Loads them if it must. Those of a damaged chunk are all untouched.
    pub fn bricks(&self) -> Arc<ChunkBricks> {
        self.chunk.bricks()
    }

    /// Refuses bricks that are not its own, with the cause.
    pub fn verify(&self, bricks: ChunkBricks) -> Result<(), String> {
        self.chunk.verified(bricks).map(drop)
    }

    /// Gives it a page that holds its bricks, in every snapshot that has it. They may then be unloaded.
    pub fn move_to(&self, page: Arc<dyn Page>) {
        self.chunk.move_to(page, &self.cache);
    }
}

impl ChunkCoord {
    /// Names its place in an error.
    pub fn damage(self, cause: Arc<str>, scale: Scale) -> Damage {
        let VoxelBox { min, max } = self.voxels();
        Damage { min: scale.metres(min).into(), max: scale.metres(max + 1).into(), cause }
    }
}

impl Edits {
    /// In the order of their places.
    pub fn stored_chunks(&self) -> impl Iterator<Item = StoredChunk> {
        self.chunks.values().map(|chunk| self.stored(chunk))
    }

    pub fn has_absent_chunks(&self) -> bool {
        self.cache.has_absent_chunks()
    }

    /// Those in a box that would have to be loaded.
    pub fn absent_chunks(&self, Footprint(voxels): Footprint) -> impl Iterator<Item = StoredChunk> {
        let chunks = self.chunks_in(voxels.in_cubes_of(TILE_CELLS));
        chunks.filter(|(_, chunk)| chunk.is_absent()).map(|(_, chunk)| self.stored(chunk))
    }

    pub fn has_damage(&self) -> bool {
        self.cache.has_damage()
    }

    /// Fails if a chunk in a box has been found damaged.
    pub fn check(&self, voxels: VoxelBox, scale: Scale) -> Result<(), Damage> {
        if !self.has_damage() {
            return Ok(());
        }
        self.chunks_in(voxels.in_cubes_of(TILE_CELLS)).try_for_each(|(coord, chunk)| {
            chunk.damage.get().map_or(Ok(()), |cause| Err(coord.damage(Arc::clone(cause), scale)))
        })
    }

    pub fn has_untaken_damage(&self) -> bool {
        self.cache.has_news()
    }

    /// Each damaged chunk is given once.
    pub fn take_damage(&self, scale: Scale) -> Option<Damage> {
        self.cache.take_news().map(|(coord, cause)| coord.damage(cause, scale))
    }

    pub fn limit(&self) -> usize {
        self.cache.limit.load(Ordering::Relaxed)
    }

    pub fn set_limit(&self, bytes: usize) {
        self.cache.set_limit(bytes);
    }

    /// Adds a chunk that is on a page, in place of any that is there.
    pub fn add_page(&mut self, summary: ChunkSummary, page: Arc<dyn Page>) {
        self.remove_chunk(summary.coord);
        self.chunks.insert_mut(summary.coord, Arc::new(Chunk::on_page(summary, page, &self.cache)));
        self.hash ^= summary.hash;
        self.bytes += summary.bytes as usize;
    }

    fn stored(&self, chunk: &Arc<Chunk>) -> StoredChunk {
        StoredChunk { chunk: Arc::clone(chunk), cache: Arc::clone(&self.cache) }
    }
}
