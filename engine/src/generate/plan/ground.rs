//! The generated field: each stratum between its seals, the passages and the main route
//! through them, the rim, and the open air.

use super::Plan;
use super::features::Cuts;
use super::fixture::FixturePatch;
use super::overlay::overlaid;
use crate::density::{Density, Domain, Gate, Patch, Region, Value};
use crate::generate::spec::PassageStyle;
use crate::lattice::grid::REACH;

/// The ramp on the inner side of a seal, in metres.
const SEAL_BLEND: f32 = 1.0;

pub(crate) struct Ground {
    layers: Vec<Layer>,
    /// Each wins over those before it.
    #[expect(clippy::vec_box, reason = "most regions have none, and each is large to move")]
    fixtures: Vec<Box<FixturePatch>>,
    /// Its radius and thickness, if it can change the region.
    rim: Option<(f64, f32)>,
}

/// One stratum.
struct Layer {
    terrain: Box<dyn Patch>,
    /// Its crags, and then its spine room and corridors.
    fixtures: [Option<Box<FixturePatch>>; 2],
    floor: Side,
    roof: Side,
    /// Closed where another layer is sure to be more open.
    gate: Gate,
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
        let mut ground = Self::before_route(plan, region);
        let (min, max) = region.metres();
        let margin = f64::from(REACH) + super::passage::MAX_OVERHANG;
        let strata = plan.strata_between(min.z - margin, max.z + margin);
        let route = strata.filter_map(|stratum| plan.legs(stratum.slot).fixture.patch(region));
        ground.fixtures.extend(route);
        ground
    }

    /// The same without the main route's legs, which join up any stratum.
    pub fn before_route(plan: &Plan, region: &Region) -> Self {
        let (min, max) = region.metres();
        let (low, high) = (min.z - f64::from(REACH), max.z + f64::from(REACH));
        let layers =
            plan.strata_between(low, high).map(|stratum| Layer::new(plan, stratum.slot, region));

        // A passage lies in the two slots that it joins, but for its radius.
        let (low, high) = (low - super::passage::MAX_OVERHANG, high + super::passage::MAX_OVERHANG);
        let first = plan.slots.partition_point(|slot| slot.setting.bottom > high).saturating_sub(1);
        let slots =
            (first..plan.slots.len()).take_while(|&slot| plan.slots[slot].setting.top >= low);
        let mut passages: Vec<_> =
            slots.flat_map(|slot| plan.passages_from(slot).iter().rev()).collect();
        passages
            .sort_by_key(|passage| (passage.is_main, passage.style == PassageStyle::Switchback));
        let fixtures =
            plan.entry().into_iter().chain(passages.iter().map(|passage| &passage.fixture));

        let edge = &plan.spec.def().edge;
        let furthest = min.abs().max(max.abs()).truncate().length() + f64::from(REACH) + 0.1;
        let rim = (furthest >= plan.open_radius())
            .then(|| (edge.radius.metres(), edge.thickness.metres() as f32));
        Self {
            layers: layers.collect(),
            fixtures: fixtures.filter_map(|fixture| fixture.patch(region)).collect(),
            rim,
        }
    }
}

impl Density for Ground {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        let has_sky = at.spans(-f64::from(REACH), f64::MAX);
        let mut density =
            if has_sky { at.height(0.0).clamp(-REACH, REACH) } else { D::Value::constant(-REACH) };
        for layer in &mut self.layers {
            if layer.reaches(at) {
                density = density.max(layer.sealed(at));
            }
        }
        if self.layers.len() > 1 {
            for layer in &mut self.layers {
                let most = layer.between_seals(at);
                at.close_below_zero(&mut layer.gate, most - density);
            }
        }
        for fixture in &mut self.fixtures {
            density = fixture.build(at, density);
        }
        if let Some((radius, thickness)) = self.rim {
            let inside = at.inside(radius);
            let ramp = (-inside + thickness).rising(|past| {
                past.max(0.0) * past.max(0.0) * (REACH / (thickness * thickness).max(1e-6))
            });
            // The millimetre makes rock of the radius itself, where zero would be air.
            density = (density - ramp.clamp(0.0, 2.0 * REACH))
                .min(inside - 0.001)
                .max(at.height(0.0))
                .clamp(-REACH, REACH);
        }
        density
    }
}

impl Layer {
    fn new(plan: &Plan, slot: usize, region: &Region) -> Self {
        let setting = plan.setting(slot);
        let meets = |other: Option<&super::Slot>| {
            let no_gap = plan.spec.def().layout.gap.micrometres() == 0;
            no_gap && other.is_some_and(|other| other.setting.floor() == other.setting.bottom)
        };
        let unsealed = setting.floor() == setting.bottom;
        let open_above = slot == 0 || meets(plan.slots.get(slot - 1));
        Self {
            terrain: Cuts::over(overlaid(plan, slot, region), plan, region),
            fixtures: [plan.crags(slot), plan.access(slot)].map(|fixture| fixture.patch(region)),
            floor: Side {
                z: setting.floor(),
                is_open: unsealed && meets(plan.slots.get(slot + 1)),
            },
            roof: Side { z: setting.roof(), is_open: unsealed && open_above },
            gate: Gate::default(),
        }
    }

    /// It is at most [`REACH`].
    #[inline(always)]
    fn sealed<D: Domain>(&mut self, at: &D) -> D::Value {
        let mut caves = at.patch(&mut *self.terrain).clamp(-REACH, REACH);
        for fixture in self.fixtures.iter_mut().flatten() {
            caves = fixture.build(at, caves);
        }
        let clear = f64::from(REACH + SEAL_BLEND) + 0.1;
        if !at.spans(f64::MIN, self.floor.z + clear) && !at.spans(self.roof.z - clear, f64::MAX) {
            return caves;
        }
        caves.smooth_min(self.between_seals(at), SEAL_BLEND)
    }

    #[inline(always)]
    fn between_seals<D: Domain>(&self, at: &D) -> D::Value {
        self.floor.above(at).min(-self.roof.above(at))
    }

    #[inline(always)]
    fn reaches<D: Domain>(&self, at: &D) -> bool {
        at.spans(self.floor.z - f64::from(REACH), self.roof.z + f64::from(REACH))
            && at.is_open(&self.gate)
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
