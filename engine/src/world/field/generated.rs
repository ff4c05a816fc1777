//! The generated field at single lattice points, for work that wanders.

use ahash::AHashMap;
use glam::IVec3;

use super::Field;
use crate::density::{Region, lane_of};
use crate::lattice::grid::VoxelBox;
use crate::world::edits::{BRICK_POINTS, Brick, ChunkCoord};
use crate::world::snapshot::Snapshot;

/// It starts afresh past this many chunks, and past this many blocks, which is about 2 MiB.
const MAX_KEPT: (usize, usize) = (32, 1 << 14);

/// Evaluates blocks of 4³ points as they are asked for, and keeps the recent ones.
pub(crate) struct Generated {
    snapshot: Snapshot,
    fields: AHashMap<ChunkCoord, Box<Field>>,
    /// Each block's place in `values`.
    blocks: AHashMap<IVec3, usize>,
    values: Vec<[i16; 64]>,
    last: Option<(IVec3, usize)>,
    /// The blocks evaluated so far. Callers cut their work into slices by it.
    pub evaluated: usize,
}

impl Generated {
    pub fn new(snapshot: &Snapshot) -> Self {
        let (fields, blocks, values) = Default::default();
        Self { snapshot: snapshot.clone(), fields, blocks, values, last: None, evaluated: 0 }
    }

    /// The density in steps, before any edit.
    #[inline]
    pub fn at(&mut self, voxel: IVec3) -> i16 {
        let place = match self.last {
            Some((block, place)) if block == voxel >> 2 => place,
            _ => self.find(voxel >> 2),
        };
        self.values[place][lane_of(voxel & 3)]
    }

    /// Faster than [`at`](Self::at) far from the surface.
    pub fn is_rock(&mut self, voxel: IVec3) -> bool {
        self.field(voxel).is_rock(voxel >> 2 & 7).unwrap_or_else(|| self.at(voxel) < 0)
    }

    /// The densities of the brick that starts at `first`. They are not kept.
    pub fn brick(&mut self, first: IVec3) -> [i16; BRICK_POINTS] {
        let (field, mut densities) = (self.field(first), [0; BRICK_POINTS]);
        for block in (VoxelBox { min: IVec3::ZERO, max: IVec3::ONE }).points() {
            let values = field.block_values((first >> 2 & 7) + block);
            for (row, values) in values.as_chunks::<4>().0.iter().enumerate() {
                let start = Brick::index(4 * block) + 8 * (row % 4) + 64 * (row / 4);
                densities[start..][..4].copy_from_slice(values);
            }
        }
        self.evaluated += 8;
        densities
    }

    fn find(&mut self, block: IVec3) -> usize {
        let place = self.blocks.get(&block).copied().unwrap_or_else(|| {
            if self.values.len() == MAX_KEPT.1 {
                self.blocks.clear();
                self.values.clear();
            }
            let values = self.field(block * 4).block_values(block & 7);
            self.evaluated += 1;
            self.blocks.insert(block, self.values.len());
            self.values.push(values);
            self.values.len() - 1
        });
        self.last.insert((block, place)).1
    }

    fn field(&mut self, voxel: IVec3) -> &mut Field {
        /// What preparing a field costs, in blocks.
        const FIELD_COST: usize = 32;
        let coord = ChunkCoord::of(voxel);
        if self.fields.len() == MAX_KEPT.0 && !self.fields.contains_key(&coord) {
            self.fields.clear();
        }
        self.fields.entry(coord).or_insert_with(|| {
            self.evaluated += FIELD_COST;
            let (origin, blocks) = (coord.voxels().min, IVec3::splat(8));
            let (scale, simd) = (self.snapshot.scale(), self.snapshot.simd);
            let region = Region { stride: 0, ..Region::sampled(scale, simd, origin, blocks, 1) };
            Box::new(Field::generated(&self.snapshot, region))
        })
    }
}
