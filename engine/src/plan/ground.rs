//! The generated field: each stratum between its seals, the sky, and the passages through them.

use super::Plan;
use super::fixture::FixturePatch;
use crate::field::{Density, Domain, Patch, REACH, Region, Value};

/// The ramp on the inner side of a seal, in metres.
const SEAL_BLEND: f32 = 1.0;

pub(crate) struct Ground {
    layers: Vec<Layer>,
    /// Each wins over those before it.
    fixtures: Vec<FixturePatch>,
}

/// One stratum.
struct Layer {
    terrain: Box<dyn Patch>,
    access: Option<FixturePatch>,
    floor: Side,
    roof: Side,
}

/// Where a stratum's open space ends.
#[derive(Clone, Copy)]
struct Side {
    z: f64,
    /// No seal and no gap lies here, so the next stratum or the sky takes over at once.
    is_open: bool,
}

impl Ground {
    pub fn new(plan: &Plan, region: &Region) -> Self {
        let (min, max) = region.metres();
        let (low, high) = (min.z - f64::from(REACH), max.z + f64::from(REACH));
        let layers =
            plan.strata_between(low, high).map(|stratum| Layer::new(plan, stratum.slot, region));

        // A passage lies in the two slots that it joins, but for its radius.
        let (low, high) = (low - super::passage::MAX_OVERHANG, high + super::passage::MAX_OVERHANG);
        let first = plan.slots.partition_point(|slot| slot.setting.bottom > high).saturating_sub(1);
        let slots =
            (first..plan.slots.len()).take_while(|&slot| plan.slots[slot].setting.top >= low);
        let passages = slots.flat_map(|slot| plan.passages_from(slot).iter().rev());
        let entry = plan.entry().into_iter();
        let fixtures = entry.chain(passages.map(|passage| &passage.fixture));
        Self {
            layers: layers.collect(),
            fixtures: fixtures.filter_map(|f| f.patch(region)).collect(),
        }
    }
}

impl Density for Ground {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        let mut density = at.height(0.0).clamp(-REACH, REACH);
        for layer in &mut self.layers {
            if at.spans(layer.floor.z - f64::from(REACH), layer.roof.z + f64::from(REACH)) {
                density = density.max(layer.sealed(at));
            }
        }
        for fixture in &mut self.fixtures {
            density = fixture.build(at, density);
        }
        density
    }
}

impl Layer {
    fn new(plan: &Plan, slot: usize, region: &Region) -> Self {
        let setting = &plan.slots[slot].setting;
        let meets = |other: Option<&super::Slot>| {
            let no_gap = plan.spec.def().layout.gap.micrometres() == 0;
            no_gap && other.is_some_and(|other| other.setting.seal == 0.0)
        };
        let unsealed = setting.seal == 0.0;
        let open_above = slot == 0 || meets(plan.slots.get(slot - 1));
        Self {
            terrain: plan.terrain(slot).patch(region),
            access: plan.access(slot).patch(region),
            floor: Side {
                z: setting.floor(),
                is_open: unsealed && meets(plan.slots.get(slot + 1)),
            },
            roof: Side { z: setting.roof(), is_open: unsealed && open_above },
        }
    }

    #[inline(always)]
    fn sealed<D: Domain>(&mut self, at: &D) -> D::Value {
        let mut caves = at.patch(&mut *self.terrain).clamp(-REACH, REACH);
        if let Some(access) = &mut self.access {
            caves = access.build(at, caves);
        }
        let clear = f64::from(REACH + SEAL_BLEND) + 0.1;
        if !at.spans(f64::MIN, self.floor.z + clear) && !at.spans(self.roof.z - clear, f64::MAX) {
            return caves;
        }
        caves.smooth_min(self.floor.above(at).min(-self.roof.above(at)), SEAL_BLEND)
    }
}

impl Side {
    #[inline(always)]
    fn above<D: Domain>(self, at: &D) -> D::Value {
        let height = at.height(self.z);
        let step = |height: f32| if height < 0.0 { -2.0 * REACH } else { 2.0 * REACH };
        if self.is_open { height.rising(step) } else { height }
    }
}
