//! A stratum's terrain, with the fades into its neighbours' and its disturbances.

use super::Plan;
use crate::density::{Patch, Region};
use crate::generate::terrain::{Fade, Neighbor, Overlay};

pub(super) fn overlaid(plan: &Plan, slot: usize, region: &Region) -> Box<dyn Patch> {
    let is_gapless = plan.spec.def().layout.gap.micrometres() == 0;
    let patch = |other: usize| {
        (is_gapless && other < plan.slots.len()).then(|| plan.terrain(other).patch(region))
    };
    let above = slot
        .checked_sub(1)
        .and_then(|above| Fade::new(plan.setting(above), Neighbor::Above, region, || patch(above)));
    let below = Fade::new(plan.setting(slot), Neighbor::Below, region, || patch(slot + 1));
    let (fades, terrain) = (above.into_iter().chain(below), plan.terrain(slot));
    terrain.overlaid(region, Overlay::new(fades, plan.setting(slot), terrain, region))
}
