//! What the cells of one brick hold.
//!
//! A cell's rock follows from its corners' densities, and is shared evenly among the types of the
//! corners that are rock. Where an edit leaves it holding anything else, the brick stores its mixture.

use std::array::from_fn;
use std::sync::Arc;

use glam::IVec3;
use smallvec::SmallVec;

use super::{Amounts, FULL_CELL, Mixture};
use crate::lattice::grid::VoxelBox;
use crate::world::edits::Mask;
use crate::world::open::{BrickGrid, OpenBrick};
use crate::world::snapshot::Snapshot;

/// The cells that start at a brick's points.
pub(crate) struct Cells<'a> {
    snapshot: &'a Snapshot,
    /// Those that hold their corners, X fastest. One that is not open counts as air.
    bricks: [Option<&'a OpenBrick>; 8],
    /// The cells with a corner that is rock, and those with no other.
    pub with_rock: Mask,
    pub solid: Mask,
    /// The cells whose mixture the brick stores.
    pub stored: Mask,
    /// The cells whose corners have more than one rock type.
    pub mingled: Mask,
    types: SmallVec<[RockCorners; 2]>,
}

/// The corners that are of one rock type.
struct RockCorners {
    rock: u8,
    /// For each corner of a cell, the cells at which it is. And the cells at which any is.
    each: [Mask; 8],
    any: Mask,
}

impl RockCorners {
    fn count(&self, cell: usize) -> u16 {
        self.each.iter().map(|corner| u16::from(corner.get(cell))).sum()
    }
}

impl<'a> Cells<'a> {
    /// It knows no rock types until they are [found](Self::find_types).
    pub fn new(snapshot: &'a Snapshot, grid: &'a BrickGrid<Arc<OpenBrick>>, first: IVec3) -> Self {
        let bricks = grid.corner_bricks(first).map(|brick| brick.map(Arc::as_ref));
        let rock = Mask::at_corners(&bricks.map(|brick| brick.map_or(Mask::EMPTY, |own| own.rock)));
        Self {
            snapshot,
            bricks,
            with_rock: Mask::any(&rock),
            solid: Mask::all(&rock),
            stored: bricks[0].map_or(Mask::EMPTY, |own| own.rocks.mixed_cells()),
            mingled: Mask::EMPTY,
            types: SmallVec::new(),
        }
    }

    /// The cells that the surface passes through.
    pub fn crossed(&self) -> Mask {
        self.with_rock & !self.solid
    }

    /// The cells with a corner of a rock type that passes a test.
    pub fn with_types(&self, passes: impl Fn(u8) -> bool) -> Mask {
        let passing = self.types.iter().filter(|own| passes(own.rock));
        passing.fold(Mask::EMPTY, |all, own| all | own.any)
    }

    /// How many of a cell's corners are of a rock type.
    pub fn corners_of(&self, rock: u8, cell: usize) -> u16 {
        self.types.iter().find(|own| own.rock == rock).map_or(0, |own| own.count(cell))
    }

    /// Adds `sign` times what some cells hold.
    pub fn add_to(&self, amounts: &mut Amounts, cells: Mask, sign: i64) {
        let (whole, crossed) = (cells & self.solid & !self.stored, cells & self.crossed());
        let odd = cells & self.with_rock & self.stored | crossed & self.mingled;
        for own in &self.types {
            let corners: u32 = own.each.iter().map(|&corner| (corner & whole).count()).sum();
            let partial = (crossed & own.any & !odd).indices().map(|cell| self.filled(cell));
            let sum = corners * u32::from(FULL_CELL / 8) + partial.map(u32::from).sum::<u32>();
            amounts.add(own.rock, sign * i64::from(sum));
        }
        for (rock, amount) in odd.indices().flat_map(|cell| self.mixture(cell)) {
            amounts.add(rock, sign * i64::from(amount));
        }
    }

    pub fn mixture(&self, cell: usize) -> Mixture {
        let stored =
            (self.stored.get(cell) && self.with_rock.get(cell)).then(|| self.stored_mixture(cell));
        stored.flatten().unwrap_or_else(|| self.mixture_by_corners(cell))
    }

    pub fn mixture_by_corners(&self, cell: usize) -> Mixture {
        let mut mixture: Mixture =
            self.types.iter().map(|own| (own.rock, own.count(cell))).collect();
        mixture.retain(|&mut (_, corners)| corners > 0);
        let (mut left, mut corners_left) =
            (self.filled(cell), mixture.iter().map(|own| own.1).sum::<u16>());
        for (_, amount) in &mut mixture {
            let corners = *amount;
            *amount = left * corners / corners_left;
            (left, corners_left) = (left - *amount, corners_left - corners);
        }
        mixture
    }

    /// How much rock a cell's densities give it. It is exact for a plane along the lattice, and never
    /// falls when a corner's density does.
    #[inline]
    pub fn filled(&self, cell: usize) -> u16 {
        let (corners, mut rock, mut all) = (self.corners(cell), 0, 0);
        for density in corners {
            // Rock is measured from -1 as air is from 0, so that a fill mirrors a carve.
            let depth = (density ^ density >> 15) as u32;
            (rock, all) = (rock + if density < 0 { depth } else { 0 }, all + depth);
        }
        if all == 0 {
            (rock, all) = (corners.iter().filter(|&&density| density < 0).count() as u32, 8);
        }
        ((rock * u32::from(FULL_CELL) + all / 2) / all) as u16
    }

    #[inline(always)]
    fn corners(&self, cell: usize) -> [i16; 8] {
        let [x, y, z] = [cell & 7, cell >> 3 & 7, cell >> 6 & 7];
        match self.bricks[0] {
            Some(own) if x < 7 && y < 7 && z < 7 => {
                [0, 1, 8, 9, 64, 65, 72, 73].map(|step| own.densities[(cell + step) % 512])
            }
            _ => from_fn(|corner| {
                let [x, y, z] = [x + (corner & 1), y + (corner >> 1 & 1), z + (corner >> 2)];
                let brick = self.bricks[(x / 8 + 2 * (y / 8) + 4 * (z / 8)) % 8];
                brick.map_or(0, |own| own.densities[x % 8 + 8 * (y % 8) + 64 * (z % 8)])
            }),
        }
    }

    /// `None` if it is from a spec that had other rock types, or a surface where there is none now.
    fn stored_mixture(&self, cell: usize) -> Option<Mixture> {
        let mut mixture = Mixture::new();
        for (name, cells) in &self.bricks[0]?.rocks.mixtures {
            if let Ok(place) = cells.binary_search_by_key(&(cell as u16), |&(cell, _)| cell) {
                mixture.push((self.snapshot.rock_number(name)?, cells[place].1));
            }
        }
        mixture.sort_unstable();
        let total: u32 = mixture.iter().map(|&(_, amount)| u32::from(amount)).sum();
        let least = if self.solid.get(cell) { FULL_CELL } else { 0 };
        (u32::from(least)..=FULL_CELL.into()).contains(&total).then_some(mixture)
    }

    /// Only the `wanted` cells may then be asked what they hold.
    pub fn find_types(&mut self, wanted: Mask) {
        let wanted = wanted & self.with_rock;
        // A cell has corners in the next brick along an axis only if it is the last that way.
        let is_read = |place: usize| {
            let min = IVec3::from(from_fn(|axis| 7 * (place >> axis & 1) as i32));
            wanted.count_in(VoxelBox { min, max: IVec3::splat(7) }) > 0
        };
        let mut by_brick = SmallVec::<[(u8, [Mask; 8]); 2]>::new();
        for (place, brick) in self.bricks.iter().enumerate().filter(|&(place, _)| is_read(place)) {
            for (own, points) in brick.iter().flat_map(|brick| brick.rock_types(self.snapshot).0) {
                let known = by_brick.iter().position(|&(known, _)| known == own);
                let known = known.unwrap_or_else(|| {
                    by_brick.push((own, [Mask::EMPTY; 8]));
                    by_brick.len() - 1
                });
                by_brick[known].1[place] = points;
            }
        }
        by_brick.sort_unstable_by_key(|&(own, _)| own);
        let mut seen = Mask::EMPTY;
        for (own, masks) in &by_brick {
            let each = Mask::at_corners(masks);
            let any = Mask::any(&each);
            self.mingled |= seen & any;
            seen |= any;
            self.types.push(RockCorners { rock: *own, each, any });
        }
    }
}
