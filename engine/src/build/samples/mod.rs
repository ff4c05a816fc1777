//! A box of samples. Every sign is known, but values only beside the surface.

mod lattice;
mod signs;

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, u64x4};
use glam::IVec3;

use crate::density::{GROUP_EDGE, REGION_EDGE, Region};
use crate::lattice::grid::{TILE_CELLS, VoxelBox};
use crate::lattice::simd::{InstructionSet, bits, kernel};
use crate::world::densities::Densities;
use crate::world::field::Field;
use crate::world::snapshot::Snapshot;
pub use lattice::Lattice;
pub(crate) use signs::Signs;

const BLOCKS: usize = REGION_EDGE as usize;
/// Samples along each axis.
const EDGE: usize = 4 * BLOCKS;
/// From a sample's index to that of the next along each axis.
pub(crate) const STRIDES: [u16; 3] = [1, EDGE as u16, (EDGE * EDGE) as u16];

/// From the sample under one to the sample over it.
const AROUND: usize = 2 * EDGE * EDGE + 1;
/// Enough for that from any `u16`, so that reading them needs no bounds check.
const VALUES: usize = (1 << 16) + AROUND;

/// For each Y and X of a block, a bit for each Z.
type BlockSet = [[u16; BLOCKS]; BLOCKS];

/// The samples of a tile, or of one flat part of a seam.
///
/// Coordinates count steps from the first corner of the cells. Normals need one more sample on
/// each side, so they run from -1 to `cells + 1`.
pub(crate) struct Samples {
    /// Cells along each axis: a tile's, or none.
    pub cells: IVec3,
    blocks: IVec3,
    /// Voxels between samples.
    step: i32,
    field: Option<Box<Field>>,
    values: Box<[i16; VALUES]>,
    /// For each Z and Y from -1, a bit for each X from -1 that is rock.
    rows: Box<[[u64; EDGE]; EDGE]>,
    /// For each Z, a bit for each Y whose row starts a crossing edge.
    crossed: [u64; EDGE],
    /// The blocks that are proved to be rock, those that no proof decides, and those to evaluate.
    solid: BlockSet,
    undecided: BlockSet,
    queue: BlockSet,
    phase: Phase,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Classified,
    Deciding,
    /// Every sign is known, and the queue has the proved blocks that lend values to vertices.
    Lending,
}

impl Default for Samples {
    fn default() -> Self {
        let (solid, undecided, queue) = Default::default();
        Self {
            cells: IVec3::ZERO,
            blocks: IVec3::ZERO,
            step: 1,
            field: None,
            values: vec![0; VALUES].try_into().expect("the length is right"),
            rows: Box::new([[0; EDGE]; EDGE]),
            crossed: [0; EDGE],
            solid,
            undecided,
            queue,
            phase: Phase::Classified,
        }
    }
}

impl Samples {
    /// Proves what it can. Returns false, and is done, if there is no surface and it is not needed even so.
    pub fn classify(
        &mut self,
        snapshot: &Snapshot,
        (first, step, cells): (IVec3, i32, IVec3),
        is_needed: bool,
    ) -> bool {
        let blocks = cells / 4 + 1;
        let region = Region::sampled(snapshot.scale(), snapshot.simd, first - step, blocks, step);
        let mut field = Box::new(Field::new(snapshot, region));
        (self.cells, self.blocks, self.step, self.phase) = (cells, blocks, step, Phase::Classified);

        (self.solid, self.undecided) = Default::default();
        let (mut has_rock, mut has_air) = (false, false);
        for group in (VoxelBox { min: IVec3::ZERO, max: (blocks - 1) / GROUP_EDGE }).points() {
            let (proof, live) = (field.proof(group), field.region.live_lanes(group));
            let (solid, undecided) = (proof.rock & live, !(proof.rock | proof.air) & live);
            has_rock |= solid | undecided != 0;
            has_air |= solid != live;
            add_group(&mut self.solid, group, solid);
            add_group(&mut self.undecided, group, undecided);
        }
        self.queue = self.undecided;
        let may_cross = has_rock && has_air || is_needed;
        self.field = may_cross.then_some(field);
        may_cross
    }

    /// Takes all of a tile's samples, block by block with Z varying fastest, and finds their signs.
    pub fn load(&mut self, simd: InstructionSet, blocks: &[[i16; 64]]) {
        (self.cells, self.field) = (IVec3::splat(TILE_CELLS), None);
        kernel!(simd, simd => {
            self.rows.as_flattened_mut().fill(0);
            for (index, &values) in blocks.iter().enumerate() {
                let rock = i16x32::from_slice(simd, &values[..32]).simd_lt(0).to_bitmask()
                    | i16x32::from_slice(simd, &values[32..]).simd_lt(0).to_bitmask() << 32;
                let block = [index / (BLOCKS * BLOCKS), index / BLOCKS % BLOCKS, index % BLOCKS];
                self.store(simd, block, &Densities { values, rock });
            }
            self.find_crossed_rows();
        });
    }

    /// Evaluates up to `budget` blocks and takes them off it. Returns true once all are done.
    pub fn evaluate(&mut self, budget: &mut usize) -> bool {
        let Some(mut field) = self.field.take() else { return true };
        let is_done = kernel!(field.region.simd, simd => loop {
            if self.phase == Phase::Classified {
                self.begin_rows();
            }
            if !self.work_off_queue(simd, &mut field, budget) {
                break false;
            }
            if self.phase == Phase::Lending {
                break true;
            }
            self.find_crossed_rows();
            self.queue_lenders();
        });
        self.field = (!is_done).then_some(field);
        is_done
    }

    /// A bit for each X, from 0, at which the sample is rock.
    #[inline(always)]
    pub fn row(&self, y: i32, z: i32) -> u64 {
        self.rows[z as usize + 1][y as usize + 1] >> 1
    }

    /// A bit for each Y whose row has any [`crossings`](Self::crossings).
    #[inline(always)]
    pub fn crossed_rows(&self, z: i32) -> u64 {
        self.crossed[z as usize]
    }

    /// For each axis, a bit for each X at which the edge from that sample crosses the surface.
    #[inline(always)]
    pub fn crossings(&self, y: i32, z: i32) -> [u64; 3] {
        let (here, edges) = (self.row(y, z), (1 << self.cells.x) - 1);
        let ends = edges << 1 | 1;
        [
            (here ^ here >> 1) & edges,
            (here ^ self.row((y + 1).min(self.cells.y), z)) & ends,
            (here ^ self.row(y, (z + 1).min(self.cells.z))) & ends,
        ]
    }

    /// The values from the sample under an [`index`](Self::index) to the one over it.
    #[inline(always)]
    pub fn around(&self, index: u16) -> &[i16] {
        &self.values[usize::from(index.wrapping_sub(STRIDES[2]))..][..AROUND]
    }

    /// A sample's place among the values.
    #[inline(always)]
    pub fn index(sample: IVec3) -> u16 {
        (sample + 1).dot(STRIDES.map(i32::from).into()) as u16
    }

    /// The inverse of [`index`](Self::index).
    pub fn sample(index: u16) -> IVec3 {
        IVec3::from(STRIDES.map(|stride| i32::from(index / stride % EDGE as u16))) - 1
    }

    #[inline(always)]
    fn begin_rows(&mut self) {
        for y in 0..self.blocks.y as usize {
            for z in 0..self.blocks.z as usize {
                let mut row = 0;
                for x in 0..BLOCKS {
                    row |= u64::from(self.solid[y][x] >> z & 1) << (4 * x);
                }
                for layer in &mut self.rows[4 * z..][..4] {
                    layer[4 * y..][..4].fill(row * 15);
                }
            }
        }
        self.phase = Phase::Deciding;
    }

    /// Goes up each column in turn, so that noise is set up once for each.
    #[inline(always)]
    fn work_off_queue<S: Simd>(&mut self, simd: S, field: &mut Field, budget: &mut usize) -> bool {
        for y in 0..self.blocks.y as usize {
            for x in 0..self.blocks.x as usize {
                for z in bits(self.queue[y][x].into()) {
                    if *budget == 0 {
                        return false;
                    }
                    *budget -= 1;
                    self.queue[y][x] ^= 1 << z;
                    let block = IVec3::new(x as i32, y as i32, z);
                    let points = field.region.block_points(block, self.step);
                    self.store(simd, [x, y, z as usize], &field.fill(&points));
                }
            }
        }
        true
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, simd: S, [x, y, z]: [usize; 3], densities: &Densities) {
        let values =
            &mut self.values[4 * (x + EDGE * (y + EDGE * z))..][..3 * EDGE * (EDGE + 1) + 4];
        for (row, densities) in densities.values.as_chunks::<4>().0.iter().enumerate() {
            values[EDGE * (row % 4 + EDGE * (row / 4))..][..4].copy_from_slice(densities);
        }
        let mut rock = u64x4::splat(simd, densities.rock) >> u64x4::load_array(simd, [0, 4, 8, 12]);
        for layer in &mut self.rows[4 * z..][..4] {
            let rows = &mut layer[4 * y..][..4];
            (u64x4::from_slice(simd, rows) | (rock & 15) << (4 * x as u32)).store_slice(rows);
            rock >>= 16;
        }
    }

    #[inline(always)]
    fn find_crossed_rows(&mut self) {
        let (cells, edges) = (self.cells, ((1u64 << self.cells.x) - 1) << 1);
        let (ends, last) = (edges << 1 | 2, cells.y as usize + 1);
        for z in 0..=cells.z as usize {
            let (here, above) = (&self.rows[z + 1], &self.rows[(z + 1).min(cells.z as usize) + 1]);
            let starts_edge = |y: usize, next: u64| {
                (here[y] ^ here[y] >> 1) & edges | ((here[y] ^ above[y]) | (here[y] ^ next)) & ends
                    != 0
            };
            let mut crossed = 0;
            for y in 0..EDGE - 4 {
                crossed |= u64::from(starts_edge(y + 1, here[y + 2])) << y;
            }
            crossed &= (1 << cells.y) - 1;
            self.crossed[z] = crossed | u64::from(starts_edge(last, here[last])) << cells.y;
        }
    }

    /// Queues the proved blocks that hold an end of a crossing edge, or a neighbour of one.
    #[inline(always)]
    fn queue_lenders(&mut self) {
        let mut needed = [[0u64; BLOCKS]; BLOCKS];
        let block = |sample: i32| (sample + 1) as usize / 4;
        for z in 0..=self.cells.z {
            for y in bits(self.crossed_rows(z)) {
                let [along_x, along_y, along_z] = self.crossings(y, z);
                // Bit 0 is at X = -1 here, as in the blocks.
                let ends = (along_x | along_x << 1 | along_y | along_z) << 1;
                // All that an edge reads lies from one sample before its start to two after.
                for z in [z - 1, z + 1 + i32::from(along_z != 0)] {
                    for y in [y - 1, y + 1 + i32::from(along_y != 0)] {
                        needed[block(y)][block(z)] |= ends >> 1 | ends | ends << 1;
                    }
                }
            }
        }
        for (y, needed) in needed.iter().enumerate().take(self.blocks.y as usize) {
            for x in 0..self.blocks.x as usize {
                let mut column = 0;
                for (z, samples) in needed.iter().enumerate() {
                    column |= u16::from(samples >> (4 * x) & 15 != 0) << z;
                }
                self.queue[y][x] = column & !self.undecided[y][x];
            }
        }
        self.phase = Phase::Lending;
    }
}

/// Adds the blocks of a group that have a bit in `lanes`.
fn add_group(set: &mut BlockSet, group: IVec3, lanes: u64) {
    if lanes == 0 {
        return;
    }
    let first = group * GROUP_EDGE;
    for (y, row) in set[first.y as usize..][..3].iter_mut().enumerate() {
        for (x, column) in row[first.x as usize..][..3].iter_mut().enumerate() {
            let own = lanes >> (x + 4 * y);
            *column |= ((own & 1 | own >> 15 & 2 | own >> 30 & 4) as u16) << first.z;
        }
    }
}
