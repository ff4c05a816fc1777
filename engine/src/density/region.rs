//! Where the field is asked for: a region, its groups and blocks, and the points of one block.

use fearless_simd::prelude::*;
use glam::{DVec3, IVec3};

use crate::lattice::grid::{Scale, VoxelBox};
use crate::lattice::simd::{Block, Bounds, InstructionSet, PerBlock, Sheet};

/// Blocks along a group's edge. Their corners are 4³ points, which is one [`Block`] of lanes.
pub(crate) const GROUP_EDGE: i32 = 3;
/// The most blocks along a region's edge. Its groups then fit the lanes of one group.
pub(crate) const REGION_EDGE: i32 = GROUP_EDGE * GROUP_EDGE;

/// The lanes of a [`PerBlock`]. The first 27 are a group's blocks, or a region's groups.
pub(crate) const GROUP_LANES: usize = 32;
/// Stands for the lane of a region's [overview](Region::overview).
pub(crate) const OVERVIEW: usize = 30;

/// A bit for each lane of a group.
pub(crate) type LaneSet = u32;

/// The lane of one of a block's 4³ points.
#[inline(always)]
pub(crate) fn lane_of(index: IVec3) -> usize {
    (index.x + 4 * index.y + 16 * index.z) as usize
}

/// The lane of a block in its group, or of a group in its region.
#[inline(always)]
pub(crate) fn lane_in_group(index: IVec3) -> usize {
    (index.x + GROUP_EDGE * (index.y + GROUP_EDGE * index.z)) as usize
}

/// The inverse of [`lane_in_group`] along each axis. Spare lanes repeat the first few.
const INDICES: [[u32; GROUP_LANES]; 3] = {
    let (mut indices, mut lane) = ([[0; GROUP_LANES]; 3], 0);
    while lane < GROUP_LANES {
        indices[0][lane] = lane as u32 % 3;
        indices[1][lane] = lane as u32 / 3 % 3;
        indices[2][lane] = lane as u32 / 9 % 3;
        lane += 1;
    }
    indices
};

/// The lanes of a group that are within so many blocks of its first.
fn lanes_within(blocks: IVec3) -> LaneSet {
    let size = blocks.min(IVec3::splat(GROUP_EDGE));
    let row = (1 << size.x) - 1;
    let layer = (row | row << 3 | row << 6) & ((1 << (3 * size.y)) - 1);
    (layer | layer << 9 | layer << 18) & ((1 << (9 * size.z)) - 1)
}

/// Which block of a region holds some points.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Address {
    /// Its group's lane in the region, and its own lane in that group.
    pub group: usize,
    pub lane: usize,
    /// Its index along Z, which is less than [`Address::HEIGHTS`].
    pub height: usize,
}

impl Address {
    /// One for each layer of a region's blocks, and one for points in no block.
    pub const HEIGHTS: usize = REGION_EDGE as usize + 1;

    /// Of points that are not tied to a block. No group has it, so none narrows their work.
    const ANYWHERE: Self = Self { group: GROUP_LANES - 1, lane: 0, height: Self::HEIGHTS - 1 };

    #[inline(always)]
    fn of(block: IVec3) -> Self {
        let group = block.map(|index| (index as u32 / GROUP_EDGE as u32) as i32);
        let lane = lane_in_group(block - group * GROUP_EDGE);
        Self { group: lane_in_group(group), lane, height: block.z as usize }
    }
}

/// A box of the lattice, cut into equal cubic blocks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    pub origin: IVec3,
    /// Blocks along each axis, at most [`REGION_EDGE`].
    pub blocks: IVec3,
    /// Voxels from one block to the next.
    pub pitch: i32,
    /// Bounds hold for this many voxels from a block's first corner; at most `pitch`.
    pub extent: i32,
    /// Bounds need hold only at multiples of this many voxels from the origin. With 0 they hold
    /// everywhere, and few columns will be asked for, so none is evaluated just to bound it.
    pub stride: i32,
    pub scale: Scale,
    pub simd: InstructionSet,
}

impl Region {
    /// Blocks of 4³ samples that are `step` voxels apart.
    pub fn sampled(
        scale: Scale,
        simd: InstructionSet,
        origin: IVec3,
        blocks: IVec3,
        step: i32,
    ) -> Self {
        Self { origin, blocks, pitch: 4 * step, extent: 3 * step, stride: step, scale, simd }
    }

    /// Blocks that share their faces, and whose bounds hold at every lattice point.
    pub fn dense(
        scale: Scale,
        simd: InstructionSet,
        origin: IVec3,
        blocks: IVec3,
        pitch: i32,
    ) -> Self {
        Self { origin, blocks, pitch, extent: pitch, stride: 0, scale, simd }
    }

    pub fn voxels(&self) -> VoxelBox {
        let last_block = self.origin + (self.blocks - 1) * self.pitch;
        VoxelBox { min: self.origin, max: last_block + self.extent }
    }

    /// The lowest and highest corner in metres.
    pub fn metres(&self) -> (DVec3, DVec3) {
        (self.scale.metres(self.voxels().min), self.scale.metres(self.voxels().max))
    }

    /// A bit for each lane of a group that has a block.
    pub fn live_lanes(&self, group: IVec3) -> LaneSet {
        lanes_within(self.blocks - group * GROUP_EDGE)
    }

    /// A block's 4³ points, `step` voxels apart.
    #[inline(always)]
    pub fn block_points(&self, block: IVec3, step: i32) -> Points {
        Points::cube(self, self.origin + block * self.pitch, step).in_block(block)
    }

    /// Moves the [points of a block](Self::block_points) to another block of the same column.
    #[inline(always)]
    pub fn move_upright(&self, points: &mut Points, block: IVec3) {
        let rise = self.origin.z + block.z * self.pitch - points.z[0];
        points.z = points.z.map(|z| z + rise);
        points.address = Address::of(block);
    }

    /// The whole region as one group, whose blocks are the region's groups.
    #[inline(always)]
    pub fn overview(&self) -> Group {
        let (pitch, extent) =
            (GROUP_EDGE * self.pitch, (GROUP_EDGE - 1) * self.pitch + self.extent);
        let live = lanes_within((self.blocks + (GROUP_EDGE - 1)) / GROUP_EDGE);
        Group { lane: OVERVIEW, live, ..Self { pitch, extent, ..*self }.group(IVec3::ZERO) }
    }

    #[inline(always)]
    pub fn group(&self, index: IVec3) -> Group {
        let first = index * GROUP_EDGE;
        let corner = self.origin + first * self.pitch;
        Group {
            lane: lane_in_group(index),
            live: self.live_lanes(index),
            corners: Points::cube(self, corner, self.pitch).in_block(first),
            extent: self.extent,
            share: self.extent as f32 / self.pitch as f32,
        }
    }
}

/// Up to 3³ blocks that are bounded together, one in each lane.
pub(crate) struct Group {
    /// Its lane in the region.
    pub lane: usize,
    /// A bit for each lane that has a block.
    pub live: LaneSet,
    /// The first corners of its blocks, and of the next ones along each axis.
    pub corners: Points,
    pub extent: i32,
    /// `extent` as a share of the distance between corners.
    share: f32,
}

impl Group {
    /// Voxels from one block to the next.
    pub fn pitch(&self) -> i32 {
        self.corners.x[1] - self.corners.x[0]
    }

    /// Gives each block one of three values, by its index along an axis.
    #[inline(always)]
    pub fn along(axis: usize, [first, middle, last]: [f32; 3]) -> PerBlock {
        Block::from_fn(
            #[inline(always)]
            |lane| {
                let index = INDICES[axis][lane];
                let further = if index == 1 { middle } else { last };
                if index == 0 { first } else { further }
            },
        )
    }

    /// Gives each block one of nine values, by its column. X varies fastest.
    #[inline(always)]
    pub fn by_column(values: [f32; 9]) -> PerBlock {
        let mut block = Block::ZERO;
        for layer in block.0.as_flattened_mut().chunks_mut(9) {
            layer.copy_from_slice(&values[..layer.len()]);
        }
        block
    }

    /// Bounds, over each block, the trilinear interpolation of values at the corners.
    #[inline(always)]
    pub fn hull<S: Simd>(&self, simd: S, at_corners: &Block) -> Bounds {
        let (mut lows, mut highs) = (Block::ZERO, Block::ZERO);
        let mut above = self.level_hull(at_corners.get(simd, 3));
        for sheet in (0..3).rev() {
            let here = self.level_hull(at_corners.get(simd, sheet));
            let (low, high) = self.reach(here, above);
            lows.set(sheet, low);
            highs.set(sheet, high);
            above = here;
        }
        Bounds { low: at_first_corners(&lows), high: at_first_corners(&highs) }
    }

    /// The same for values that do not vary with height.
    #[inline(always)]
    pub fn upright_hull<S: Simd>(&self, at_corners: Sheet<S>) -> Bounds {
        let (low, high) = self.level_hull(at_corners);
        let (lows, highs) = (Block([low.to_array(); 3]), Block([high.to_array(); 3]));
        Bounds { low: at_first_corners(&lows), high: at_first_corners(&highs) }
    }

    #[inline(always)]
    fn level_hull<S: Simd>(&self, values: Sheet<S>) -> (Sheet<S>, Sheet<S>) {
        let next = values.slide::<1>(values);
        let (low, high) = self.reach((values, values), (next, next));
        self.reach((low, high), (low.slide::<4>(low), high.slide::<4>(high)))
    }

    #[inline(always)]
    fn reach<S: Simd>(
        &self,
        (low, high): (Sheet<S>, Sheet<S>),
        (next_low, next_high): (Sheet<S>, Sheet<S>),
    ) -> (Sheet<S>, Sheet<S>) {
        let far_low = low + (next_low - low) * self.share;
        let far_high = high + (next_high - high) * self.share;
        (low.min(far_low), high.max(far_high))
    }

    /// The lowest and highest Z of a layer of its blocks, in metres above `datum`.
    #[inline(always)]
    pub fn heights(&self, layer: usize, datum: f64) -> (f32, f32) {
        let (z, size) = (self.corners.z[layer], self.corners.scale.voxel_size());
        ((f64::from(z) * size - datum) as f32, (f64::from(z + self.extent) * size - datum) as f32)
    }
}

/// From values at a group's corners, the one at each block's first.
#[inline(always)]
fn at_first_corners(corners: &Block<3>) -> PerBlock {
    let mut blocks = Block::ZERO;
    for row in 0..9 {
        // Four take one move, and the next row overwrites the last of them.
        let values = &corners.0[row / 3][4 * (row % 3)..][..4];
        blocks.0.as_flattened_mut()[3 * row..][..4].copy_from_slice(values);
    }
    blocks
}

/// 16 lattice columns at 4 heights, the lowest first, all within one region.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Points {
    pub x: [i32; 16],
    pub y: [i32; 16],
    pub z: [i32; 4],
    /// Their region's origin.
    pub origin: IVec3,
    pub address: Address,
    pub scale: Scale,
    pub simd: InstructionSet,
}

impl Points {
    /// 4³ points, `step` voxels apart.
    #[inline(always)]
    pub fn cube(region: &Region, first: IVec3, step: i32) -> Self {
        let (mut x, mut y) = ([0; 16], [0; 16]);
        for lane in 0..16 {
            (x[lane], y[lane]) =
                (first.x + lane as i32 % 4 * step, first.y + lane as i32 / 4 * step);
        }
        Self {
            x,
            y,
            z: [first.z, first.z + step, first.z + 2 * step, first.z + 3 * step],
            origin: region.origin,
            address: Address::ANYWHERE,
            scale: region.scale,
            simd: region.simd,
        }
    }

    /// One point in every lane, for planning.
    pub fn single(scale: Scale, voxel: IVec3) -> Self {
        let (x, y, z) = ([voxel.x; 16], [voxel.y; 16], [voxel.z; 4]);
        Self {
            x,
            y,
            z,
            origin: voxel,
            address: Address::ANYWHERE,
            scale,
            simd: InstructionSet::baseline(),
        }
    }

    /// Says which block of the region holds the points.
    #[inline(always)]
    pub fn in_block(mut self, block: IVec3) -> Self {
        self.address = Address::of(block);
        self
    }

    /// Their address, if they are in a block.
    pub fn block(&self) -> Option<Address> {
        (self.address != Address::ANYWHERE).then_some(self.address)
    }

    /// Whether these are their columns.
    #[inline(always)]
    pub fn has_columns(&self, [x, y]: &[[i32; 16]; 2]) -> bool {
        let mut differences = 0;
        for lane in 0..16 {
            differences |= (x[lane] ^ self.x[lane]) | (y[lane] ^ self.y[lane]);
        }
        differences == 0
    }

    /// The columns of up to 16 lattice points, and their heights. Spare lanes repeat them.
    pub fn scattered(scale: Scale, simd: InstructionSet, voxels: &[IVec3]) -> (Self, [i32; 16]) {
        let [x, y, z] = [0, 1, 2]
            .map(|axis| std::array::from_fn(|lane| voxels[lane.min(voxels.len() - 1)][axis]));
        (Self { x, y, simd, ..Self::single(scale, voxels[0]) }, z)
    }

    /// A function of how far each sheet is through a cycle of `period` metres along Z, from 0 to 1.
    #[inline(always)]
    pub fn cycle(&self, period: f64, profile: impl Fn(f32) -> f32) -> Block {
        let mut block = Block::ZERO;
        for (sheet, z) in block.0.iter_mut().zip(self.z) {
            let cycles = f64::from(z) * self.scale.voxel_size() / period;
            *sheet = [profile((cycles - cycles.floor()) as f32); 16];
        }
        block
    }

    /// The box around the points.
    pub fn hull(&self) -> VoxelBox {
        let ends = |values: &[i32]| {
            values.iter().fold((i32::MAX, i32::MIN), |(min, max), &v| (min.min(v), max.max(v)))
        };
        let (x, y, z) = (ends(&self.x), ends(&self.y), ends(&self.z));
        VoxelBox { min: IVec3::new(x.0, y.0, z.0), max: IVec3::new(x.1, y.1, z.1) }
    }

    /// A sheet's Z in metres above `datum`.
    #[inline(always)]
    pub fn sheet_height(&self, sheet: usize, datum: f64) -> f32 {
        (f64::from(self.z[sheet]) * self.scale.voxel_size() - datum) as f32
    }
}
