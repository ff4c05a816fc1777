//! Brings a tile's samples up to date with the bricks that edits have changed.

use std::sync::Arc;

use fearless_simd::Simd;
use glam::IVec3;

use super::{BlockSet, EDGE, Samples};
use crate::density::Region;
use crate::lattice::grid::VoxelBox;
use crate::lattice::simd::kernel;
use crate::world::edits::{BRICK_EDGE, BRICK_POINTS, Brick, Mask};
use crate::world::field::{Field, Generated};
use crate::world::snapshot::Snapshot;

/// Past this many changed bricks, it is quicker to begin again.
const MAX_BRICKS: usize = 64;

impl Samples {
    /// They must be all of the tile that starts at `first`, in the world `old`. Returns false if they
    /// are of no use for `new`. Otherwise [`evaluate`](Self::evaluate) adds what is still missing.
    pub fn renew(&mut self, old: &Snapshot, new: &Snapshot, first: IVec3) -> bool {
        let region =
            Region::sampled(new.scale(), new.simd, first - self.step, self.blocks, self.step);
        let mut changed = new.edits.changes_since(&old.edits, region.voxels());
        changed.retain(|&brick| sampled_in(brick, &region).points().next().is_some());
        if !Arc::ptr_eq(&old.plan, &new.plan) || changed.len() > MAX_BRICKS {
            return false;
        }
        let mut generated = Generated::new(new);
        kernel!(new.simd, simd => {
            for brick in changed {
                self.take_brick(simd, brick, &new.brick_densities(brick, &mut generated), &region);
            }
            let needed = self.find_crossings(simd);
            self.queue_lenders(&needed);
        });
        self.given = BlockSet::default();
        self.sharing.begin(None);
        self.field = (self.queue != BlockSet::default()).then(|| Field::new(new, region).into());
        true
    }

    #[inline(always)]
    fn take_brick<S: Simd>(&mut self, simd: S, brick: IVec3, densities: &[i16; BRICK_POINTS], region: &Region) {
        let VoxelBox { min, max } = sampled_in(brick, region);
        let signs: [u8; 64] = bytemuck::cast(Mask::below_zero(simd, densities).0);
        let (width, step) = ((max.x - min.x + 1) as usize, self.step as usize);
        let own = ((1 << width) - 1) << min.x;
        for z in min.z..=max.z {
            for y in min.y..=max.y {
                let from = Brick::index(region.origin + IVec3::new(min.x, y, z) * self.step);
                let (y, z, mut rock) = (y as usize, z as usize, 0);
                let values = &mut self.values[min.x as usize + EDGE * (y + EDGE * z)..][..width];
                if let Ok(row) = <&mut [i16; 8]>::try_from(&mut *values) {
                    (*row, rock) = (densities.as_chunks().0[from / 8], signs[from / 8].into());
                } else {
                    for (x, value) in values.iter_mut().enumerate() {
                        *value = densities[from + x * step];
                        rock |= u64::from(*value < 0) << x;
                    }
                }
                self.rows[z][y] = self.rows[z][y] & !own | rock << min.x;
            }
        }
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
    inside.intersection(VoxelBox { min: IVec3::ZERO, max: 4 * region.blocks - 1 })
}
