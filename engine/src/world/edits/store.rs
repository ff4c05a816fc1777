//! All of a world's bricks, in chunks that are shared until they are written.

use std::sync::Arc;

use glam::IVec3;
use rpds::RedBlackTreeMapSync;

use super::{BRICK_EDGE, Brick, Mask, Sense};
use crate::density::lane_of;
use crate::lattice::grid::{TILE_CELLS, VoxelBox};

/// Names the edits in the space of the level-0 tile with the same index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ChunkCoord(pub [i32; 3]);

impl ChunkCoord {
    pub(crate) fn of(voxel: IVec3) -> Self {
        Self((voxel >> TILE_CELLS.ilog2()).into())
    }

    pub(crate) fn voxels(self) -> VoxelBox {
        let min = IVec3::from(self.0) * TILE_CELLS;
        VoxelBox { min, max: min + (TILE_CELLS - 1) }
    }

    /// The first point of each of its bricks.
    fn brick_starts(self) -> impl Iterator<Item = IVec3> {
        self.voxels().in_cubes_of(BRICK_EDGE).points().map(|index| index * BRICK_EDGE)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Chunk([Option<Arc<Brick>>; 64]);

impl Chunk {
    pub fn brick(&self, voxel: IVec3) -> Option<&Arc<Brick>> {
        self.0[Self::slot(voxel)].as_ref()
    }

    /// Each with its first point.
    pub fn bricks(&self, coord: ChunkCoord) -> impl Iterator<Item = (IVec3, &Arc<Brick>)> {
        coord.brick_starts().filter_map(|first| Some((first, self.brick(first)?)))
    }

    fn slot(voxel: IVec3) -> usize {
        lane_of(voxel >> BRICK_EDGE.ilog2() & 3)
    }
}

/// A persistent map: a clone costs nothing, and a write copies one path of its tree.
#[derive(Clone, Debug, Default)]
pub(crate) struct Edits {
    chunks: RedBlackTreeMapSync<ChunkCoord, Arc<Chunk>>,
    /// The XOR of the bricks' hashes, so it depends on what is stored and not on how that came about.
    hash: u64,
    bytes: usize,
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
            let bricks = coord.voxels().intersection(voxels).in_cubes_of(BRICK_EDGE);
            for first in bricks.points().map(|index| index * BRICK_EDGE) {
                hash ^= chunk.brick(first).map_or(0, |brick| brick.dice.at(first).bits());
            }
        }
        hash
    }

    pub fn bytes(&self) -> usize {
        self.bytes + self.chunks.size() * size_of::<Chunk>()
    }

    /// Each with its first point, chunk by chunk.
    pub fn bricks(&self) -> impl Iterator<Item = (IVec3, &Arc<Brick>)> {
        self.chunks.iter().flat_map(|(&coord, chunk)| chunk.bricks(coord))
    }

    pub fn brick(&self, voxel: IVec3) -> Option<&Arc<Brick>> {
        self.chunks.get(&ChunkCoord::of(voxel))?.brick(voxel)
    }

    /// Replaces the brick that starts at `first`, and returns the old one.
    pub fn replace(&mut self, first: IVec3, brick: Option<Arc<Brick>>) -> Option<Arc<Brick>> {
        let coord = ChunkCoord::of(first);
        if !self.chunks.contains_key(&coord) {
            self.chunks.insert_mut(coord, Arc::new(Chunk([const { None }; 64])));
        }
        let chunk = Arc::make_mut(self.chunks.get_mut(&coord)?);
        let totals = |brick: &Option<Arc<Brick>>| {
            brick.as_ref().map_or((0, 0), |brick| (brick.dice.at(first).bits(), brick.bytes()))
        };
        let (added, old) =
            (totals(&brick), std::mem::replace(&mut chunk.0[Chunk::slot(first)], brick));
        if chunk.0.iter().all(Option::is_none) {
            self.chunks.remove_mut(&coord);
        }
        self.hash ^= added.0 ^ totals(&old).0;
        self.bytes = self.bytes + added.1 - totals(&old).1;
        old
    }

    /// The edited density at a lattice point, from the generated one.
    pub fn clamp(&self, voxel: IVec3, generated: i16) -> i16 {
        self.brick(voxel).map_or(generated, |brick| brick.clamp(Brick::index(voxel), generated))
    }

    /// Whether an edit that did this has ever taken a lattice point from the props.
    pub fn has_covered(&self, voxel: IVec3, sense: Sense) -> bool {
        self.brick(voxel).is_some_and(|brick| brick.marks(sense).get(Brick::index(voxel)))
    }

    /// The rock type that a fill gave a lattice point.
    pub fn material(&self, voxel: IVec3) -> Option<&Arc<str>> {
        self.brick(voxel)?.rocks()?.material(Brick::index(voxel))
    }

    /// All that fills gave the brick that holds a lattice point.
    pub fn materials(&self, voxel: IVec3) -> &[(Arc<str>, Mask)] {
        self.brick(voxel).and_then(|brick| brick.rocks()).map_or(&[], |rocks| &rocks.materials)
    }

    /// Whether a fill may have given a rock type to any point in a box.
    pub fn has_materials(&self, voxels: VoxelBox) -> bool {
        let chunks = self.chunks_in(voxels.in_cubes_of(TILE_CELLS));
        chunks
            .flat_map(|(_, chunk)| chunk.0.iter().flatten())
            .any(|brick| brick.rocks().is_some_and(|rocks| !rocks.materials.is_empty()))
    }

    /// The bricks in which a point is air whatever is generated, in the chunks that a box touches.
    pub fn dug_bricks(&self, voxels: VoxelBox) -> impl Iterator<Item = VoxelBox> {
        let chunks = self.chunks_in(voxels.in_cubes_of(TILE_CELLS));
        let bricks = chunks.flat_map(|(coord, chunk)| chunk.bricks(coord));
        let dug = bricks.filter(|(_, brick)| !brick.forced()[0].is_empty());
        dug.map(|(first, _)| VoxelBox { min: first, max: first + (BRICK_EDGE - 1) })
    }

    /// The first point of each brick there, with its points that are rock whatever is generated, if any are.
    pub fn filled_bricks(&self, voxels: VoxelBox) -> impl Iterator<Item = (IVec3, Mask)> {
        let chunks = self.chunks_in(voxels.in_cubes_of(TILE_CELLS));
        let bricks = chunks.flat_map(|(coord, chunk)| chunk.bricks(coord));
        bricks.map(|(first, brick)| (first, brick.forced()[1])).filter(|(_, rock)| !rock.is_empty())
    }

    /// The first points of the bricks that are not those of `old`, in the chunks that a box touches.
    pub fn changes_since(&self, old: &Self, voxels: VoxelBox) -> Vec<IVec3> {
        let (indices, mut changed) = (voxels.in_cubes_of(TILE_CELLS), Vec::new());
        let gone = old.chunks_in(indices).filter(|(coord, _)| !self.chunks.contains_key(coord));
        changed.extend(gone.flat_map(|(coord, chunk)| chunk.bricks(coord)).map(|(first, _)| first));
        for (coord, chunk) in self.chunks_in(indices) {
            let before = old.chunks.get(&coord);
            if before.is_some_and(|before| Arc::ptr_eq(before, chunk)) {
                continue;
            }
            changed.extend(coord.brick_starts().filter(|&first| {
                let before = before.and_then(|before| before.brick(first));
                before.map(Arc::as_ptr) != chunk.brick(first).map(Arc::as_ptr)
            }));
        }
        changed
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
