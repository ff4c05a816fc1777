//! A box of samples. Every sign is known, but values only beside the surface.

mod crossings;
mod lattice;
mod renewal;
mod sharing;
mod signs;

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, u64x4};
use glam::IVec3;

use crate::density::faces::FaceBlock;
use crate::density::{Densities, GROUP_EDGE, LaneSet, REGION_EDGE, Region};
use crate::lattice::grid::{TILE_CELLS, VoxelBox};
use crate::lattice::simd::{InstructionSet, bits, kernel};
use crate::world::field::Field;
use crate::world::snapshot::Snapshot;
use crossings::{Crossings, Layer, Needed, Starts};
pub use lattice::Lattice;
pub(crate) use renewal::Renewal;
use sharing::Sharing;
pub(crate) use signs::{SignLayer, Signs};

const BLOCKS: usize = REGION_EDGE as usize;
/// Samples along each axis.
const EDGE: usize = 4 * BLOCKS;
/// From a sample's index to that of the next along each axis.
pub(crate) const STRIDES: [u16; 3] = [1, EDGE as u16, (EDGE * EDGE) as u16];

/// From the sample under one to the sample over it.
pub(crate) const AROUND: usize = 2 * EDGE * EDGE + 1;
/// Enough for that from any `u16`, so that reading them needs no bounds check.
const VALUES: usize = (1 << 16) + AROUND;
pub(crate) type Values = [i16; VALUES];

/// For each Y and X of a block, a bit for each Z.
type BlockSet = [[u16; BLOCKS]; BLOCKS];

/// The samples of a tile, or of one flat part of a seam.
///
/// Coordinates count steps from the first corner of the cells. Normals need one more sample on
/// each side, so they run from -1 to `cells + 1`.
pub(crate) struct Samples {
    /// Cells along each axis: a tile's, or none.
    pub cells: IVec3,
    /// The sign that they share, if [`classify`](Self::classify) found no surface.
    pub is_all_rock: bool,
    blocks: IVec3,
    /// Voxels between samples.
    step: i32,
    field: Option<Box<Field>>,
    values: Box<Values>,
    /// For each Z and Y from -1, a bit for each X from -1 that is rock.
    rows: Box<[Layer; EDGE]>,
    /// For each Z, a bit for each Y whose row starts a crossing edge.
    crossed: [u64; EDGE],
    /// The blocks that are proved to be rock, those that have values or are to get them, and those
    /// that are still to be evaluated.
    solid: BlockSet,
    valued: BlockSet,
    queue: BlockSet,
    /// Those whose values a neighbour gave.
    given: BlockSet,
    sharing: Sharing,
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
        let (solid, valued, queue, given) = Default::default();
        Self {
            is_all_rock: false,
            cells: IVec3::ZERO,
            blocks: IVec3::ZERO,
            step: 1,
            field: None,
            values: vec![0; VALUES].try_into().expect("the length is right"),
            rows: Box::new([[0; EDGE]; EDGE]),
            crossed: [0; EDGE],
            solid,
            valued,
            queue,
            given,
            sharing: Sharing::default(),
            phase: Phase::Classified,
        }
    }
}

impl Samples {
    /// Proves what it can. Returns false, and is done, if there is no surface.
    pub fn classify(
        &mut self,
        snapshot: &Snapshot,
        (first, step, cells): (IVec3, i32, IVec3),
    ) -> bool {
        let blocks = cells / 4 + 1;
        let region = Region::sampled(snapshot.scale(), snapshot.simd, first - step, blocks, step);
        let mut field = Box::new(Field::new(snapshot, region));
        (self.cells, self.blocks, self.step, self.phase) = (cells, blocks, step, Phase::Classified);

        let groups = VoxelBox { min: IVec3::ZERO, max: (blocks - 1) / GROUP_EDGE };
        let (mut may_have_rock, mut may_have_air) = (false, false);
        for group in groups.points() {
            let (proof, live) = (field.proof(group), region.live_lanes(group));
            may_have_rock |= live & !proof.air != 0;
            may_have_air |= live & !proof.rock != 0;
        }
        if !(may_have_rock && may_have_air) {
            (self.field, self.is_all_rock) = (None, may_have_rock);
            self.sharing.begin(None);
            return false;
        }

        (self.solid, self.valued, self.given) = Default::default();
        for group in groups.points() {
            let (proof, live) = (field.proof(group), region.live_lanes(group));
            add_group(&mut self.solid, group, live & proof.rock);
            add_group(&mut self.valued, group, live & !(proof.rock | proof.air));
        }
        self.queue = self.valued;
        self.sharing.begin((!field.is_edited()).then(|| snapshot.shared_plan()));
        self.field = Some(field);
        true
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
            self.find_crossings(simd);
        });
    }

    /// Evaluates about `budget` blocks and takes them off it. Returns true once all are done.
    pub fn evaluate(&mut self, budget: &mut usize) -> bool {
        let Some(mut field) = self.field.take() else { return true };
        let is_done = kernel!(field.region.simd, simd => loop {
            if self.phase == Phase::Classified {
                self.begin_rows();
                self.take_faces(simd, &field.region);
            }
            if !self.work_off_queue(simd, &mut field, budget) {
                break false;
            }
            if self.phase == Phase::Lending {
                self.sharing.finish(&field.region);
                break true;
            }
            let needed = self.find_crossings(simd);
            self.queue_lenders(&needed);
        });
        self.field = (!is_done).then_some(field);
        is_done
    }

    /// A bit for each X, from 0, at which the sample is rock.
    #[inline(always)]
    pub fn row(&self, y: i32, z: i32) -> u64 {
        self.rows[z as usize + 1][y as usize + 1] >> 1
    }

    /// A bit for each Y whose row has any [`crossings`](SignLayer::crossings).
    #[inline(always)]
    pub fn crossed_rows(&self, z: i32) -> u64 {
        self.crossed[z as usize]
    }

    /// The signs at one Z.
    #[inline(always)]
    pub fn layer(&self, z: i32) -> SignLayer<'_> {
        let (here, above) = (z as usize + 1, (z + 1).min(self.cells.z) as usize + 1);
        SignLayer::new(&self.rows[here], &self.rows[above], self.cells)
    }

    /// The values, by [`index`](Self::index). Only those that the vertices read are sure to be right.
    #[inline(always)]
    pub fn values(&self) -> &Values {
        &self.values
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

    #[inline(always)]
    fn take_faces<S: Simd>(&mut self, simd: S, region: &Region) {
        for (first, blocks) in self.sharing.take(region).into_iter().flatten() {
            for FaceBlock { index, densities } in &blocks {
                let block = first + IVec3::from(index.map(i32::from));
                let column = &mut self.given[block.y as usize][block.x as usize];
                // Two faces meet at an edge.
                if *column >> block.z & 1 == 0 {
                    *column |= 1 << block.z;
                    self.accept(simd, block, densities);
                }
            }
        }
    }

    /// Goes up each column in turn, so that noise is set up once for each. A block that was given is
    /// paid for too, so that slices never depend on the order of tiles.
    #[inline(always)]
    fn work_off_queue<S: Simd>(&mut self, simd: S, field: &mut Field, budget: &mut usize) -> bool {
        for y in 0..self.blocks.y as usize {
            for x in 0..self.blocks.x as usize {
                if self.queue[y][x] == 0 {
                    continue;
                }
                if *budget == 0 {
                    return false;
                }
                let (queued, foot) =
                    (std::mem::take(&mut self.queue[y][x]), IVec3::new(x as i32, y as i32, 0));
                *budget = budget.saturating_sub(queued.count_ones() as usize);
                let mut points = field.region.block_points(foot, self.step);
                for z in bits((queued & !self.given[y][x]).into()) {
                    field.region.move_upright(&mut points, foot.with_z(z));
                    self.accept(simd, foot.with_z(z), &field.fill(&points));
                }
            }
        }
        true
    }

    #[inline(always)]
    fn accept<S: Simd>(&mut self, simd: S, block: IVec3, densities: &Densities) {
        self.store(simd, [block.x as usize, block.y as usize, block.z as usize], densities);
        self.sharing.keep(block, densities);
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

    /// Notes the rows that are crossed, and returns the blocks whose values their vertices read.
    #[inline(always)]
    fn find_crossings<S: Simd>(&mut self, simd: S) -> BlockSet {
        let (starts, top) = (Starts::new(self.cells), self.cells.z as usize + 1);
        let (mut crossings, mut needed) = (Crossings::NONE, Needed::NONE);
        for z in 1..=top {
            self.crossed[z - 1] =
                crossings.find(simd, &starts, &self.rows[z], &self.rows[top.min(z + 1)]);
            if self.crossed[z - 1] != 0 {
                needed.add(z, &crossings);
            }
        }
        needed.blocks()
    }

    #[inline(always)]
    fn queue_lenders(&mut self, needed: &BlockSet) {
        let valued = self.valued.as_flattened_mut();
        for (column, queue) in self.queue.as_flattened_mut().iter_mut().enumerate() {
            *queue = needed.as_flattened()[column] & !valued[column];
            valued[column] |= *queue;
        }
        self.phase = Phase::Lending;
    }
}

/// Adds the blocks of a group that have a bit in `lanes`.
fn add_group(set: &mut BlockSet, group: IVec3, lanes: LaneSet) {
    if lanes == 0 {
        return;
    }
    let first = group * GROUP_EDGE;
    for (y, row) in set[first.y as usize..][..3].iter_mut().enumerate() {
        for (x, column) in row[first.x as usize..][..3].iter_mut().enumerate() {
            let own = lanes >> (x + 3 * y);
            *column |= ((own & 1 | own >> 8 & 2 | own >> 16 & 4) as u16) << first.z;
        }
    }
}
