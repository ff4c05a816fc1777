//! Brings a tile's samples up to date with the bricks that edits have changed.

use std::sync::Arc;

use fearless_simd::i16x8;
use fearless_simd::prelude::*;
use glam::IVec3;

use super::{BlockSet, EDGE, Samples};
use crate::density::Region;
use crate::lattice::grid::{TILE_CELLS, VoxelBox};
use crate::lattice::simd::kernel;
use crate::world::edits::{BRICK_EDGE, BRICK_POINTS, Brick};
use crate::world::field::{Field, Generated};
use crate::world::snapshot::Snapshot;

/// Past this many changed bricks, it is quicker to begin again.
const MAX_BRICKS: usize = 64;

/// What edits have done to a tile's samples.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Renewal {
    /// Nothing that a vertex reads has changed.
    Unchanged,
    /// [`Samples::evaluate`] adds what is still missing.
    Changed,
    /// They are of no use.
    Spoiled,
}

impl Samples {
    /// They must be all of the tile that starts at `first`, in the world `old`.
    pub fn renew(&mut self, old: &Snapshot, new: &Snapshot, first: IVec3) -> Renewal {
        let region =
            Region::sampled(new.scale(), new.simd, first - self.step, self.blocks, self.step);
        let mut bricks = new.edits.changes_since(&old.edits, region.voxels());
        bricks.retain(|&brick| sampled_in(brick, &region).points().next().is_some());
        if !Arc::ptr_eq(&old.plan, &new.plan) || bricks.len() > MAX_BRICKS {
            return Renewal::Spoiled;
        }
        let mut has_changed =
            bricks.iter().any(|&brick| old.edits.materials(brick) != new.edits.materials(brick));
        let mut generated = Generated::new(new);
        kernel!(new.simd, simd => {
            for brick in bricks {
                let densities = new.brick_densities(brick, &mut generated);
                self.take_brick(simd, brick, &densities, &region, &mut has_changed);
            }
            if has_changed {
                let needed = self.find_crossings(simd);
                self.queue_lenders(&needed);
            }
        });
        self.given = BlockSet::default();
        self.sharing.begin(None);
        self.field = (self.queue != BlockSet::default()).then(|| Field::new(new, region).into());
        if has_changed { Renewal::Changed } else { Renewal::Unchanged }
    }

    /// Sets `has_changed` if that changes a sign, or a value that a vertex reads.
    #[inline(always)]
    fn take_brick<S: Simd>(
        &mut self,
        simd: S,
        brick: IVec3,
        densities: &[i16; BRICK_POINTS],
        region: &Region,
        has_changed: &mut bool,
    ) {
        let VoxelBox { min, max } = sampled_in(brick, region);
        let (width, step) = ((max.x - min.x + 1) as usize, self.step as usize);
        let own = ((1 << width) - 1) << min.x;
        for z in min.z..=max.z {
            for y in min.y..=max.y {
                let from = Brick::index(region.origin + IVec3::new(min.x, y, z) * self.step);
                let (y, z) = (y as usize, z as usize);
                let values = &mut self.values[min.x as usize + EDGE * (y + EDGE * z)..][..width];
                let (mut rock, mut moved) = (0, 0);
                if width == BRICK_EDGE as usize {
                    let row = i16x8::from_slice(simd, &densities[from..][..width]);
                    moved = !row.simd_eq(i16x8::from_slice(simd, values)).to_bitmask() & 0xFF;
                    rock = row.simd_lt(0).to_bitmask();
                    row.store_slice(values);
                } else {
                    for (x, value) in values.iter_mut().enumerate() {
                        let new = densities[from + x * step];
                        moved |= u64::from(std::mem::replace(value, new) != new) << x;
                        rock |= u64::from(new < 0) << x;
                    }
                }
                let signs = self.rows[z][y] & !own | rock << min.x;
                *has_changed = *has_changed
                    || signs != self.rows[z][y]
                    || moved != 0 && moved << min.x & self.read_in_row(y, z) != 0;
                self.rows[z][y] = signs;
            }
        }
    }

    /// A bit for each sample of a row that is at the end of a crossing edge, or beside one that is.
    /// Rows count from the first sample, as in `rows`.
    #[inline(always)]
    fn read_in_row(&self, y: usize, z: usize) -> u64 {
        let own = self.ends_in_row(y, z);
        let mut read = own | own << 1 | own >> 1;
        for (y, z) in [(y + 1, z), (y.wrapping_sub(1), z), (y, z + 1), (y, z.wrapping_sub(1))] {
            read |= self.ends_in_row(y, z);
        }
        read
    }

    /// A bit for each sample of a row that is in the tile and has a neighbour on the surface's other side.
    #[inline(always)]
    fn ends_in_row(&self, y: usize, z: usize) -> u64 {
        const LAST: usize = TILE_CELLS as usize + 1;
        if !(1..=LAST).contains(&y) || !(1..=LAST).contains(&z) {
            return 0;
        }
        let (rows, own) = (&self.rows, self.rows[z][y]);
        let mut ends = (own ^ own << 1) | (own ^ own >> 1);
        for other in [rows[z][y - 1], rows[z][y + 1], rows[z - 1][y], rows[z + 1][y]] {
            ends |= own ^ other;
        }
        ends & ((2 << LAST) - 2)
    }
}

/// The samples of a region that lie in a brick, counted from the region's first.
#[inline(always)]
fn sampled_in(brick: IVec3, region: &Region) -> VoxelBox {
    let (from, level) = (brick - region.origin, region.stride.ilog2());
    let inside = VoxelBox {
        min: (from + (region.stride - 1)) >> level,
        max: (from + (BRICK_EDGE - 1)) >> level,
    };
    // The last sample on each axis only fills out a block.
    inside.intersection(VoxelBox { min: IVec3::ZERO, max: IVec3::splat(EDGE as i32 - 2) })
}
