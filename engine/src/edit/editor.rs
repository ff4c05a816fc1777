//! Applies edits to a private copy of one chunk.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::IVec3;

use super::chunk::{BRICK_EDGE, Brick, Chunk};
use super::{Action, ChunkCoord, Edit};
use crate::field::{Field, REACH, Region, STEPS_PER_METRE, lane_of};
use crate::grid::{TILE_CELLS, TileBox, VoxelBox};
use crate::snapshot::Snapshot;

/// The lattice points that edits changed.
#[derive(Clone, Copy, Debug)]
pub struct Footprint(pub(crate) VoxelBox);

impl Footprint {
    /// The tiles of a level whose meshes may have changed.
    pub fn tiles(self, level: u8) -> TileBox {
        // A tile reads from one step before its first corner to one step past its last.
        let step = 1 << level;
        let read = VoxelBox { min: self.0.min - step - 1, max: self.0.max + step };
        let indices = read.in_cubes_of(TILE_CELLS * step);
        TileBox { level, min: indices.min.into(), max: indices.max.into() }
    }

    /// A footprint that holds both.
    pub fn union(self, other: Self) -> Self {
        Self(self.0.union(other.0))
    }
}

/// A chunk's new content, for [`Snapshot::with_chunks`].
#[derive(Clone, Debug)]
pub struct ChunkUpdate {
    coord: ChunkCoord,
    footprint: Footprint,
    pub(super) chunk: Arc<Chunk>,
}

impl ChunkUpdate {
    /// The chunk.
    pub fn coord(&self) -> ChunkCoord {
        self.coord
    }

    /// What changed.
    pub fn footprint(&self) -> Footprint {
        self.footprint
    }

    /// The memory that the chunk's bricks take.
    pub fn bytes(&self) -> usize {
        size_of::<Chunk>() + self.chunk.bricks.iter().flatten().count() * size_of::<Brick>()
    }
}

/// Edits one chunk. The snapshot that it starts from is not changed.
pub struct ChunkEditor {
    snapshot: Snapshot,
    coord: ChunkCoord,
    chunk: Chunk,
    changed: VoxelBox,
    generated: GeneratedRock,
}

impl ChunkEditor {
    /// Starts from the chunk's content in a snapshot.
    pub fn new(snapshot: &Snapshot, coord: ChunkCoord) -> Self {
        let (origin, scale, simd) = (coord.voxels().min, snapshot.scale(), snapshot.simd);
        let region =
            Region { origin, blocks: IVec3::splat(8), pitch: 4, extent: 3, stride: 1, scale, simd };
        let field = Field::generated(snapshot, region);
        Self {
            snapshot: snapshot.clone(),
            coord,
            chunk: snapshot.edits.chunk(coord).cloned().unwrap_or(Chunk::EMPTY),
            changed: VoxelBox::EMPTY,
            generated: GeneratedRock { field, blocks: vec![None; 512] },
        }
    }

    /// Returns the cubic metres of this chunk that changed between rock and air, by the number of
    /// their rock type.
    pub fn apply(&mut self, edit: &Edit) -> BTreeMap<u8, f64> {
        let (scale, mut flipped) = (self.snapshot.scale(), Vec::new());
        for position in edit.brush.cubes(scale, BRICK_EDGE, Some(self.coord.voxels())) {
            self.apply_to_brick(edit, position, &mut flipped);
        }
        let mut counts = [0u32; 256];
        for voxels in flipped.chunks(16) {
            self.snapshot.rocks(voxels)[..voxels.len()]
                .iter()
                .for_each(|&rock| counts[usize::from(rock)] += 1);
        }
        let voxel_volume = scale.voxel_size() * scale.voxel_size() * scale.voxel_size();
        (0..=u8::MAX)
            .zip(counts)
            .filter(|&(_, count)| count > 0)
            .map(|(rock, count)| (rock, f64::from(count) * voxel_volume))
            .collect()
    }

    /// `None` if the edits changed nothing.
    pub fn finish(self) -> Option<ChunkUpdate> {
        let (coord, footprint) = (self.coord, Footprint(self.changed));
        (self.changed != VoxelBox::EMPTY).then(|| ChunkUpdate {
            coord,
            footprint,
            chunk: self.chunk.into(),
        })
    }

    fn apply_to_brick(&mut self, edit: &Edit, position: IVec3, flipped: &mut Vec<IVec3>) {
        let (scale, min) = (self.generated.field.region.scale, position * BRICK_EDGE);
        let old = self.chunk.brick(min);
        let mut brick = old.cloned().unwrap_or(Brick::UNTOUCHED);
        for voxel in (VoxelBox { min, max: min + (BRICK_EDGE - 1) }).points() {
            let Some(depth) = edit.brush.depth(scale, scale.metres(voxel)) else { continue };
            // The offset makes the cast round down, so only the inside has a depth of 0 or more.
            let steps = (depth.min(REACH.into()) * f64::from(STEPS_PER_METRE) + 65_536.0) as i32;
            let (depth, index) = ((steps - 65_536) as i16, Brick::index(voxel));
            let before = (brick.clamps[index], brick.marks[edit.action as usize][index / 8]);
            if depth >= 0 {
                let was_rock = brick.clamp(index, -i16::from(self.generated.is_rock(voxel))) < 0;
                flipped.extend((was_rock == (edit.action == Action::Carve)).then_some(voxel));
                brick.marks[edit.action as usize][index / 8] |= 1 << (index % 8);
            }
            brick.clamps[index] = before.0.map(|limit| match edit.action {
                Action::Carve => limit.max(depth),
                Action::Fill => limit.min(-1 - depth),
            });
            if before != (brick.clamps[index], brick.marks[edit.action as usize][index / 8]) {
                self.changed = self.changed.union(VoxelBox::around(voxel, 0));
            }
        }
        if brick != *old.unwrap_or(&Brick::UNTOUCHED) {
            self.chunk.hash ^= old.map_or(0, |old| old.hash(position)) ^ brick.hash(position);
            self.chunk.bricks[Chunk::slot(min)] = Some(Arc::new(brick));
        }
    }
}

/// The signs of the generated field in a chunk, found a block at a time as they are asked for.
struct GeneratedRock {
    field: Field,
    blocks: Vec<Option<u64>>,
}

impl GeneratedRock {
    fn is_rock(&mut self, voxel: IVec3) -> bool {
        let block = (voxel - self.field.region.origin) >> 2_i32;
        let slot = &mut self.blocks[(block.x + 8 * block.y + 64 * block.z) as usize];
        let rock = *slot.get_or_insert_with(|| match self.field.is_rock(block) {
            Some(rock) => u64::from(rock).wrapping_neg(),
            None => self.field.fill(&self.field.region.block_points(block, 1)).rock,
        });
        rock >> lane_of(voxel & 3) & 1 != 0
    }
}
