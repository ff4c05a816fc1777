//! Planning in small pieces, ahead of the field that would otherwise do it all at once.

use std::sync::OnceLock;

use glam::IVec3;

use super::Plan;
use super::passage::MAX_OVERHANG;
use crate::density::Region;
use crate::lattice::extent::Extent;
use crate::lattice::grid::{REACH, VoxelBox};
use crate::lattice::simd::InstructionSet;

impl Plan {
    /// How often to [`prepare`](Self::prepare) one tile before giving up.
    pub(crate) const MAX_PIECES: u32 = 1 << 12;

    /// Works out one thing that the field in a box needs and lacks. Returns false if there was none.
    ///
    /// A crowded network can take tens of thousands of calls. A box that needs more than the plan can
    /// keep is never done, so a caller must give up at last.
    pub(crate) fn prepare(&self, voxels: VoxelBox) -> bool {
        let (scale, edge) = (self.spec.scale(), (voxels.max - voxels.min).max_element());
        let [low, high] = [voxels.min, voxels.max].map(|corner| scale.metres(corner).z);
        let margin = f64::from(REACH) + MAX_OVERHANG;
        if self
            .strata_between(low - margin, high + margin)
            .any(|stratum| self.prepare_slot(stratum.slot))
        {
            return true;
        }
        // One upright stack of cubes around the box.
        let width = (voxels.max - voxels.min).truncate().max_element().max(1);
        let blocks = IVec3::new(1, 1, (edge + width - 1) / width).max(IVec3::ONE);
        let region = Region::dense(scale, InstructionSet::baseline(), voxels.min, blocks, width);
        // A terrain fades into its neighbours' ends.
        let fade = |slot: usize| self.spec.slot(slot).band_reach().max(REACH.into());
        let mut near = self.strata_between(low - margin, high + margin).filter(|stratum| {
            low <= stratum.top + fade(stratum.slot.saturating_sub(1))
                && high >= stratum.bottom - fade(stratum.slot)
        });
        near.any(|stratum| self.terrain(stratum.slot).prepare(&region))
            || self.prepare_features(Extent::over(
                &[voxels.min, voxels.max].map(|at| scale.metres(at)),
            ))
    }

    /// Each part comes after those that it is made from.
    fn prepare_slot(&self, slot: usize) -> bool {
        let parts = &self.slots[slot].parts;
        if parts.legs.get().is_some() && parts.access.get().is_some() {
            return false;
        }
        let above = slot.saturating_sub(1);
        let mut ends = [(above, 1), (slot, 0)].into_iter();
        self.prepare_passages(above)
            || self.prepare_passages(slot)
            || make(&parts.crags, || self.crags(slot))
            || make(&parts.access, || self.access(slot))
            || ends.any(|(upper, end)| {
                let main = self.main_passage(upper).filter(|_| upper + end == slot);
                main.is_some_and(|passage| {
                    self.terrain(slot).prepare_way_home(passage.ends[end].wanted)
                })
            })
            || make(&parts.legs, || self.legs(slot))
    }

    fn prepare_passages(&self, slot: usize) -> bool {
        make(&self.slots[slot].parts.passages, || {
            let is_planned = self.passage_draft(slot).advance(self, slot);
            is_planned.then(|| self.passages_from(slot))
        })
    }
}

/// For a scheduler that plans each stratum in a job of its own.
impl Plan {
    /// The slots that the field from `low` to `high` metres along Z needs, and that are not yet laid out.
    #[doc(hidden)]
    pub fn slots_to_lay_out(&self, low: f64, high: f64) -> impl Iterator<Item = usize> {
        let margin = f64::from(REACH) + MAX_OVERHANG;
        let slots = self.strata_between(low - margin, high + margin).map(|stratum| stratum.slot);
        slots.filter(|&slot| self.slots[slot].parts.legs.get().is_none())
    }

    /// Does a slice of a slot's passages, corridors and route. Returns true once it has them all.
    #[doc(hidden)]
    pub fn lay_out(&self, slot: usize) -> bool {
        !self.prepare_slot(slot)
    }
}

/// Calls `fill` if a part is missing, and tells whether it was.
fn make<T, U>(part: &OnceLock<T>, fill: impl FnOnce() -> U) -> bool {
    part.get().is_none().then(fill).is_some()
}
