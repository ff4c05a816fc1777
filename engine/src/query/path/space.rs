//! A flier's or a crawler's course through one tile: the lattice points at which its ball can be.

use glam::{IVec2, IVec3, Vec3Swizzles};

use super::Gait;
use crate::lattice::grid::{TILE_CELLS, VoxelBox};
use crate::query::clearance::{Barred, Body, gaps};
use crate::query::surface::{STEPS, Sliced, Surfaces, TILE_BRICKS};
use crate::world::edits::{BRICK_EDGE, Brick, Mask};

/// The columns along each side of a tile with one more all round.
const WIDTH: i32 = TILE_CELLS + 2;

/// Points count from the tile's corner.
#[derive(Default)]
pub(super) struct Space {
    /// For each column, X fastest, a bit for each Z at which the mover can be. Empty if there is none.
    open: Vec<u32>,
    /// Brick by brick, and where each brick's begin.
    patches: Vec<Patch>,
    starts: Vec<u32>,
}

/// Open points of one brick that are joined along the axes.
pub(super) struct Patch {
    /// Its X and Z change places with the world's, since a row of a mask is part of a column here.
    points: Mask,
    pub middle: IVec3,
}

impl Space {
    /// The places whose clearance it needs, from the tile's corner.
    pub fn places() -> VoxelBox {
        VoxelBox { min: IVec3::NEG_ONE, max: IVec3::splat(TILE_CELLS) }
    }

    pub fn new(surfaces: &mut Surfaces, first: IVec3, body: Body, gait: Gait) -> Sliced<Self> {
        let places = VoxelBox { min: first + Self::places().min, max: first + Self::places().max };
        let columns = body.columns(surfaces, places)?;
        let barred: Vec<u64> = columns.iter().map(barred_points).collect();
        let is_rock = surfaces.rock_in(first / TILE_CELLS);
        let open_in = |index: i32| {
            let column = IVec2::new(index % TILE_CELLS, index / TILE_CELLS);
            let at = |offset: IVec2| ((column + offset + 1).dot(IVec2::new(1, WIDTH))) as usize;
            let mut open = 0;
            for run in gaps(&columns[at(IVec2::ZERO)]).map(|gap| (points_in(gap) >> 1) as u32) {
                let is_air = run != 0 && !is_rock(column.extend(run.trailing_zeros() as i32));
                open |= if is_air { run } else { 0 };
            }
            if gait == Gait::Crawl && open != 0 {
                let near = (0..9)
                    .fold(0, |near, place| near | barred[at(IVec2::new(place % 3, place / 3) - 1)]);
                open &= (near | near >> 1 | near >> 2) as u32;
            }
            open
        };
        let open: Vec<u32> = (0..TILE_CELLS * TILE_CELLS).map(open_in).collect();
        if open.iter().all(|&column| column == 0) {
            return Ok(Self::default());
        }
        let mut space = Self { open, patches: Vec::new(), starts: vec![0] };
        for brick in (VoxelBox { min: IVec3::ZERO, max: IVec3::splat(TILE_BRICKS - 1) }).points() {
            space.add_patches(brick * BRICK_EDGE);
            space.starts.push(space.patches.len() as u32);
        }
        space.patches.shrink_to_fit();
        Ok(space)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.open) + size_of_val(&*self.patches) + size_of_val(&*self.starts)
    }

    /// A bit for each Z of a column at which the mover can be.
    #[inline]
    pub fn column(&self, column: IVec2) -> u32 {
        self.open.get((column.x + TILE_CELLS * column.y) as usize).copied().unwrap_or(0)
    }

    /// Those of the brick that holds a point.
    pub fn patches_at(&self, point: IVec3) -> &[Patch] {
        let brick = (point / BRICK_EDGE).dot(IVec3::new(TILE_BRICKS * TILE_BRICKS, TILE_BRICKS, 1))
            as usize;
        self.starts
            .get(brick..brick + 2)
            .map_or(&[], |ends| &self.patches[ends[0] as usize..ends[1] as usize])
    }

    pub fn patch_of(&self, point: IVec3) -> Option<&Patch> {
        let index = (point % BRICK_EDGE).dot(IVec3::new(64, 8, 1)) as usize;
        self.patches_at(point).iter().find(|patch| patch.points.get(index))
    }

    fn add_patches(&mut self, first: IVec3) {
        let row = |x: usize, y: usize| {
            (self.column(first.xy() + IVec2::new(x as i32, y as i32)) >> first.z) as u8
        };
        let mut rest =
            Mask(std::array::from_fn(|x| u64::from_le_bytes(std::array::from_fn(|y| row(x, y)))));
        while let Some(seed) = rest.indices().next() {
            let points = if rest == Mask::FULL { rest } else { flood(seed, rest) };
            self.patches.push(Patch { points, middle: first + middle(points).zyx() });
            rest = rest & !points;
        }
    }
}

impl Patch {
    /// The points of the next brick in a direction that are beside its own.
    pub fn beside(&self, direction: IVec3) -> Mask {
        let axis = direction.zyx().abs().max_position();
        match direction.element_sum() {
            1 => Mask::EMPTY.after(self.points, axis),
            _ => Mask::EMPTY.before(self.points, axis),
        }
    }

    pub fn meets(&self, points: Mask) -> bool {
        !(self.points & points).is_empty()
    }
}

/// A bit for each lattice point of a column, from the one under the tile, that is in a range of heights.
fn points_in([low, high]: [i32; 2]) -> u64 {
    let from = |level: i32| u64::MAX << level.clamp(0, WIDTH);
    from((low + STEPS - 1) >> STEPS.ilog2()) & !from((high >> STEPS.ilog2()) + 1)
}

fn barred_points(barred: &Barred) -> u64 {
    barred.iter().fold(0, |points, &[low, high]| points | points_in([low + 1, high - 1]))
}

/// The points of a mask that are joined to one of them.
fn flood(seed: usize, within: Mask) -> Mask {
    let mut points = Mask::EMPTY;
    points.set(seed, true);
    loop {
        let before = points;
        for axis in 0..3 {
            points = within & Mask::widened([Mask::EMPTY, points, Mask::EMPTY], axis);
        }
        if points == before {
            return points;
        }
    }
}

/// The point of a mask that is nearest to the middle of the box around them.
fn middle(points: Mask) -> IVec3 {
    let hull = points.hull(IVec3::ZERO).expect("a patch has points");
    let center = (hull.min + hull.max) / 2;
    if points.get(Brick::index(center)) {
        return center;
    }
    let all = points.indices().map(|index| Brick::voxel(IVec3::ZERO, index));
    all.min_by_key(|&point| (2 * point - hull.min - hull.max).length_squared()).unwrap_or(center)
}
