//! A box of samples. Every sign is known, but values only beside the surface.

use glam::IVec3;

use crate::field::{Field, GROUP_EDGE, Region};
use crate::grid::{TILE_CELLS, VoxelBox};
use crate::snapshot::Snapshot;

/// The samples of a tile, or of one flat part of a seam.
///
/// Coordinates count steps from the first corner of the cells. Normals need one more sample on
/// each side, so they run from -1 to `cells + 1`.
#[derive(Default)]
pub(crate) struct Samples {
    /// Cells along each axis: a tile's, or none.
    pub cells: IVec3,
    blocks: IVec3,
    /// Voxels between samples.
    step: i32,
    field: Option<Box<Field>>,
    /// X varies fastest.
    values: Vec<i16>,
    /// For each Y and Z, a bit for each X that is rock. Bit 0 is at X = -1.
    rows: Vec<u64>,
    /// For each Z, a bit for each Y whose row starts a crossing edge.
    crossed: Vec<u64>,
    /// For each block, a bit for each lane that is rock, and whether its values are stored.
    signs: Vec<(u64, bool)>,
    /// The blocks to evaluate, the next one last.
    queue: Vec<IVec3>,
    /// Whether `rows` is complete, so that `queue` only has blocks that lend values.
    has_rows: bool,
}

impl Samples {
    /// Proves what it can, and returns false if there is no surface.
    ///
    /// With `between_samples`, the proofs also hold for the finer lattice between the samples.
    pub fn classify(
        &mut self,
        snapshot: &Snapshot,
        first: IVec3,
        step: i32,
        cells: IVec3,
        between_samples: bool,
    ) -> bool {
        let blocks = cells / 4 + 1;
        let pitch = 4 * step;
        let (extent, stride) = if between_samples { (pitch, step / 2) } else { (3 * step, step) };
        let (scale, simd) = (snapshot.scale(), snapshot.simd);
        let mut field = Box::new(Field::new(
            snapshot,
            Region { origin: first - step, blocks, pitch, extent, stride, scale, simd },
        ));
        (self.cells, self.blocks, self.step, self.has_rows) = (cells, blocks, step, false);

        self.queue.clear();
        self.signs.clear();
        let mut seen = [false; 2];
        // Z varies fastest here and in the queue, so that noise is set up once for each column.
        for column in (VoxelBox { min: IVec3::ZERO, max: (blocks - 1).with_z(0) }).points() {
            for first in (0..blocks.z).step_by(GROUP_EDGE as usize) {
                let proof = field.proof(column.with_z(first) / GROUP_EDGE);
                for z in 0..GROUP_EDGE.min(blocks.z - first) {
                    let rock = proof.is_rock((column % GROUP_EDGE).with_z(z));
                    match rock {
                        Some(rock) => seen[usize::from(rock)] = true,
                        None => self.queue.push(column.with_z(first + z)),
                    }
                    self.signs.push((u64::from(rock == Some(true)).wrapping_neg(), rock.is_none()));
                }
            }
        }
        let may_cross = !self.queue.is_empty() || seen == [true; 2];
        self.field = may_cross.then_some(field);
        may_cross
    }

    /// Whether [`classify`](Self::classify) proved one sign throughout a box of samples.
    pub fn is_uniform(&self, samples: VoxelBox) -> bool {
        let blocks = VoxelBox { min: samples.min + 1, max: samples.max + 1 }.in_cubes_of(4);
        let first = self.signs[self.block_index(blocks.min)];
        !first.1 && blocks.points().all(|block| self.signs[self.block_index(block)] == first)
    }

    /// Evaluates up to `budget` blocks and takes them off it. Returns true once all are done.
    pub fn evaluate(&mut self, budget: &mut usize) -> bool {
        let Some(mut field) = self.field.take() else { return true };
        let count = 64 * self.blocks.element_product() as usize;
        self.values.resize(self.values.len().max(count), 0);
        loop {
            while let Some(&block) = self.queue.last() {
                if *budget == 0 {
                    self.field = Some(field);
                    return false;
                }
                *budget -= 1;
                self.queue.pop();
                self.store(&mut field, block);
            }
            if self.has_rows {
                return true;
            }
            self.gather_rows();
            self.queue_lenders();
        }
    }

    /// A bit for each X, from 0, at which the sample is rock.
    pub fn row(&self, y: i32, z: i32) -> u64 {
        self.rows[self.row_index(y, z)] >> 1
    }

    /// A bit for each Y whose row has any [`crossings`](Self::crossings).
    pub fn crossed_rows(&self, z: i32) -> u64 {
        self.crossed[z as usize]
    }

    /// For each axis, a bit for each X at which the edge from that sample crosses the surface.
    #[inline(always)]
    pub fn crossings(&self, y: i32, z: i32) -> [u64; 3] {
        let (here, edges) = (self.row(y, z), (1 << self.cells.x) - 1);
        let across =
            |inside: bool, other: u64| if inside { (here ^ other) & (edges << 1 | 1) } else { 0 };
        [
            (here ^ here >> 1) & edges,
            across(y < self.cells.y, self.row(y + 1, z)),
            across(z < self.cells.z, self.row(y, z + 1)),
        ]
    }

    /// The values, a sample's index in them, and the distance to the next along each axis.
    #[inline(always)]
    pub fn locate(&self, sample: IVec3) -> (&[i16], usize, [usize; 3]) {
        let strides = IVec3::new(1, 4 * self.blocks.x, 16 * self.blocks.x * self.blocks.y);
        (&self.values, (sample + 1).dot(strides) as usize, strides.to_array().map(|s| s as usize))
    }

    fn all_blocks(&self) -> impl Iterator<Item = IVec3> + use<> {
        VoxelBox { min: IVec3::ZERO, max: self.blocks - 1 }.points()
    }

    fn block_index(&self, block: IVec3) -> usize {
        (block.z + self.blocks.z * (block.y + self.blocks.y * block.x)) as usize
    }

    fn row_index(&self, y: i32, z: i32) -> usize {
        (y + 1 + 4 * self.blocks.y * (z + 1)) as usize
    }

    fn store(&mut self, field: &mut Field, block: IVec3) {
        let densities = field.fill(&field.region.block_points(block, self.step));
        let index = self.block_index(block);
        self.signs[index] = (densities.rock, true);
        let (_, first, [_, y_stride, z_stride]) = self.locate(block * 4 - 1);
        for (row, values) in densities.values.chunks_exact(4).enumerate() {
            let start = first + row % 4 * y_stride + row / 4 * z_stride;
            self.values[start..start + 4].copy_from_slice(values);
        }
    }

    fn gather_rows(&mut self) {
        self.rows.resize(16 * (self.blocks.y * self.blocks.z) as usize, 0);
        for first in (VoxelBox { min: IVec3::ZERO, max: (self.blocks - 1).with_x(0) }).points() {
            let mut rows = [0; 16];
            let mut solid = 0;
            for x in 0..self.blocks.x {
                match self.signs[self.block_index(first.with_x(x))].0 {
                    0 => {}
                    u64::MAX => solid |= 15 << (4 * x),
                    rock => {
                        (0..16).for_each(|row| rows[row] |= (rock >> (4 * row) & 15) << (4 * x))
                    }
                }
            }
            for (row, bits) in (0..16).zip(rows) {
                let index = self.row_index(4 * first.y + row % 4 - 1, 4 * first.z + row / 4 - 1);
                self.rows[index] = bits | solid;
            }
        }
        self.has_rows = true;

        let (width, edges) = (self.cells.y as usize + 1, (1u64 << self.cells.x) - 1);
        self.crossed.clear();
        for z in 0..=self.cells.z {
            let layer = |z: i32| &self.rows[self.row_index(0, z.min(self.cells.z))..][..width];
            let (here, above, mut crossed) = (layer(z), layer(z + 1), 0);
            for y in 0..width {
                let across = (here[y] ^ above[y]) | (here[y] ^ here[(y + 1).min(width - 1)]);
                crossed |= u64::from(
                    (here[y] ^ here[y] >> 1) >> 1 & edges | across >> 1 & (edges << 1 | 1) != 0,
                ) << y;
            }
            self.crossed.push(crossed);
        }
    }

    /// Queues the proved blocks that hold an end of a crossing edge, or a neighbour of one.
    fn queue_lenders(&mut self) {
        const EDGE: usize = TILE_CELLS as usize / 4 + 1;
        let mut needed = [[0u64; EDGE]; EDGE];
        let block = |sample: i32| (sample + 1) as usize / 4;
        for z in 0..=self.cells.z {
            for y in bits(self.crossed_rows(z)) {
                // Bit 0 is at X = -1 here, as in the blocks.
                let [along_x, along_y, along_z] = self.crossings(y, z).map(|xs| xs << 1);
                let ends = along_x | along_x << 1 | along_y | along_z;
                // All that an edge reads lies from one sample before its start to two after.
                for z in [z - 1, z + 1 + i32::from(along_z != 0)] {
                    for y in [y - 1, y + 1 + i32::from(along_y != 0)] {
                        needed[block(z)][block(y)] |= ends >> 1 | ends | ends << 1;
                    }
                }
            }
        }
        for (block, &(_, stored)) in self.all_blocks().zip(&self.signs) {
            if !stored && needed[block.z as usize][block.y as usize] >> (4 * block.x) & 15 != 0 {
                self.queue.push(block);
            }
        }
    }
}

/// The positions of a number's set bits.
#[inline(always)]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = i32> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as i32);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}
