//! All of a world's bricks, in chunks that are shared until they are written.

use std::sync::Arc;

use glam::IVec3;
use rpds::RedBlackTreeMapSync;

use super::cache::ChunkCache;
use super::chunk::{Chunk, ChunkCoord, slot_of};
use super::{BRICK_EDGE, Brick, Mask, Sense};
use crate::lattice::grid::{TILE_CELLS, VoxelBox};

/// About the memory of a chunk without its bricks: itself, its page and its place in the map.
pub const INDEX_BYTES_PER_CHUNK: usize = 320;

/// A persistent map: a clone costs nothing, and a write copies one path of its tree.
#[derive(Clone, Debug, Default)]
pub(crate) struct Edits {
    pub(super) chunks: RedBlackTreeMapSync<ChunkCoord, Arc<Chunk>>,
    /// The XOR of the bricks' hashes, so it depends on what is stored and not on how that came about.
    pub(super) hash: u64,
    /// The memory that the bricks would take if all were loaded.
    pub(super) bytes: usize,
    pub(super) cache: Arc<ChunkCache>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    pub fn hash(&self) -> u64 {
        self.hash
    }

    /// The same of the bricks that a box touches. It is 0 if there are none.
    pub fn hash_in(&self, voxels: VoxelBox) -> u64 {
        if self.is_empty() {
            return 0;
        }
        let mut hash = 0;
        for (coord, chunk) in self.chunks_in(voxels.in_cubes_of(TILE_CELLS)) {
            let (indices, bricks) =
                (coord.voxels().intersection(voxels).in_cubes_of(BRICK_EDGE), chunk.bricks());
            for first in indices.points().map(|index| index * BRICK_EDGE) {
                let brick = bricks[slot_of(first)].as_ref();
                hash ^= brick.map_or(0, |brick| brick.dice.at(first).bits());
            }
        }
        hash
    }

    /// The memory that they take now.
    pub fn bytes(&self) -> usize {
        self.bytes.saturating_add_signed(-self.cache.spared_bytes()) + self.index_bytes()
    }

    pub fn index_bytes(&self) -> usize {
        self.chunks.size() * INDEX_BYTES_PER_CHUNK
    }

    pub fn brick(&self, voxel: IVec3) -> Option<Arc<Brick>> {
        self.with_brick(voxel, Arc::clone)
    }

    /// Replaces the brick that starts at `first`.
    pub fn replace(&mut self, first: IVec3, brick: Option<Arc<Brick>>) {
        let coord = ChunkCoord::of(first);
        if !self.chunks.contains_key(&coord) {
            let chunk = Chunk::empty(coord);
            self.bytes += chunk.summary.bytes as usize;
            self.chunks.insert_mut(coord, Arc::new(chunk));
        }
        let chunk = self.chunks.get_mut(&coord).expect("it was just added");
        let (old, has_bricks) = (chunk.summary, chunk.replace(first, brick));
        self.hash ^= old.hash ^ chunk.summary.hash;
        self.bytes = self.bytes + chunk.summary.bytes as usize - old.bytes as usize;
        if !has_bricks {
            self.remove_chunk(coord);
        }
    }

    pub fn remove_chunk(&mut self, coord: ChunkCoord) {
        if let Some(chunk) = self.chunks.get(&coord) {
            self.hash ^= chunk.summary.hash;
            self.bytes -= chunk.summary.bytes as usize;
            self.chunks.remove_mut(&coord);
        }
    }

    /// The edited density at a lattice point, from the generated one.
    pub fn clamp(&self, voxel: IVec3, generated: i16) -> i16 {
        let clamped = self.with_brick(voxel, |brick| brick.clamp(Brick::index(voxel), generated));
        clamped.unwrap_or(generated)
    }

    /// Whether an edit that did this has ever taken a lattice point from the props, or may have.
    pub fn has_covered(&self, voxel: IVec3, sense: Sense) -> bool {
        self.chunks.get(&ChunkCoord::of(voxel)).is_some_and(|chunk| {
            let mark = chunk.with_brick(voxel, |brick| brick.marks(sense).get(Brick::index(voxel)));
            mark.unwrap_or_else(|| chunk.damage.get().is_some())
        })
    }

    /// Reads the name of the rock type that a fill gave a lattice point.
    pub fn material<T>(&self, voxel: IVec3, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        self.with_brick(voxel, |brick| read(brick.rocks()?.material(Brick::index(voxel))?))?
    }

    /// All that fills gave the brick that holds a lattice point.
    pub fn materials(&self, voxel: IVec3) -> Vec<(Arc<str>, Mask)> {
        let materials = self.with_brick(voxel, |brick| Some(brick.rocks()?.materials.clone()));
        materials.flatten().unwrap_or_default()
    }

    /// Whether a fill may have given a rock type to any point in a box.
    pub fn has_materials(&self, voxels: VoxelBox) -> bool {
        let has_any = |brick: &Arc<Brick>| brick.rocks().is_some_and(|r| !r.materials.is_empty());
        let mut chunks = self.chunks_in(voxels.in_cubes_of(TILE_CELLS));
        chunks.any(|(_, chunk)| chunk.bricks().iter().flatten().any(has_any))
    }

    /// The bricks in which a point is air whatever is generated, in the chunks that a box touches.
    /// It loads none.
    pub fn dug_bricks(&self, voxels: VoxelBox) -> impl Iterator<Item = VoxelBox> {
        let dug = self.chunks_in(voxels.in_cubes_of(TILE_CELLS)).flat_map(|(coord, chunk)| {
            coord.brick_starts().filter(|&first| chunk.summary.dug >> slot_of(first) & 1 != 0)
        });
        dug.map(|first| VoxelBox { min: first, max: first + (BRICK_EDGE - 1) })
    }

    /// The first point of each brick there, with its points that are rock whatever is generated, if any are.
    pub fn filled_bricks(&self, voxels: VoxelBox) -> impl Iterator<Item = (IVec3, Mask)> {
        self.chunks_in(voxels.in_cubes_of(TILE_CELLS)).flat_map(|(coord, chunk)| {
            let bricks = chunk.bricks();
            coord.brick_starts().filter_map(move |first| {
                let rock = bricks[slot_of(first)].as_ref()?.forced()[1];
                (!rock.is_empty()).then_some((first, rock))
            })
        })
    }

    /// The first points of the bricks that are not those of `old`, in the chunks that a box touches.
    pub fn changes_since(&self, old: &Self, voxels: VoxelBox) -> Vec<IVec3> {
        let (indices, mut changed) = (voxels.in_cubes_of(TILE_CELLS), Vec::new());
        let gone = old.chunks_in(indices).filter(|(coord, _)| !self.chunks.contains_key(coord));
        for (coord, _) in gone.chain(self.chunks_in(indices)) {
            let pair = [old, self].map(|edits| edits.chunks.get(&coord));
            if matches!(pair, [Some(before), Some(after)] if Arc::ptr_eq(before, after)) {
                continue;
            }
            let pair = pair.map(|chunk| chunk.map(Chunk::bricks));
            changed.extend(coord.brick_starts().filter(|&first| {
                let [before, after] = pair
                    .each_ref()
                    .map(|bricks| Some(bricks.as_ref()?[slot_of(first)].as_ref()?.dice.bits()));
                before != after
            }));
        }
        changed
    }

    #[inline]
    fn with_brick<T>(&self, voxel: IVec3, read: impl Fn(&Arc<Brick>) -> T) -> Option<T> {
        self.chunks.get(&ChunkCoord::of(voxel))?.with_brick(voxel, read)
    }

    /// Seeks past the chunks that lie outside the box, so edits elsewhere cost almost nothing.
    pub(super) fn chunks_in(
        &self,
        indices: VoxelBox,
    ) -> impl Iterator<Item = (ChunkCoord, &Arc<Chunk>)> {
        let VoxelBox { min, max } = indices;
        let mut from = min;
        std::iter::from_fn(move || {
            loop {
                let (&coord, chunk) = self.chunks.range(ChunkCoord(from.into())..).next()?;
                let at = IVec3::from(coord.0);
                from = match at {
                    _ if at.x > max.x => return None,
                    _ if at.y < min.y => min.with_x(at.x),
                    _ if at.y > max.y => min.with_x(at.x + 1),
                    _ if at.z < min.z => at.with_z(min.z),
                    _ if at.z > max.z => IVec3::new(at.x, at.y + 1, min.z),
                    _ => at + IVec3::Z,
                };
                if indices.contains(at) {
                    return Some((coord, chunk));
                }
            }
        })
    }
}
