//! Chooses where each passage leaves one stratum and enters the next.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::fixture::Fixture;
use super::{Plan, switchback};
use crate::dice::Dice;
use crate::spec::{PassageDef, PassageStyle};

/// No passage changes the field further above or below the slots that it joins, in metres.
pub(super) const MAX_OVERHANG: f64 = 40.0;
/// The hashed sites that a passage chooses from.
const SITES: usize = 12;
/// Turns each further passage of a stratum to where the fewest others are.
const GOLDEN_ANGLE: f64 = TAU * 0.381_966;

/// A way down from one stratum to the next.
#[derive(Clone, Debug)]
pub struct Passage {
    /// The slot that it leaves.
    pub slot: usize,
    /// Its shape.
    pub style: PassageStyle,
    pub(super) ends: [End; 2],
    pub(super) fixture: Fixture,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub landing: DVec3,
    /// The nearest floor of the stratum's own open space.
    pub footing: DVec3,
}

impl Passage {
    /// The middle of the upper landing's floor, in metres.
    pub fn departure(&self) -> [f64; 3] {
        self.ends[0].landing.into()
    }

    /// The middle of the lower landing's floor, in metres.
    pub fn arrival(&self) -> [f64; 3] {
        self.ends[1].landing.into()
    }
}

/// The passages that lead down from a slot.
pub(super) fn plan(plan: &Plan, slot: usize) -> Vec<Passage> {
    let defs = plan.spec.slot(slot).passages.iter();
    let each = defs.flat_map(|def| std::iter::repeat_n(def, def.count as usize));
    each.enumerate().map(|(number, def)| plan_one(plan, slot, number, def)).collect()
}

fn plan_one(plan: &Plan, slot: usize, number: usize, def: &PassageDef) -> Passage {
    let setting = &plan.slots[slot].setting;
    // Successive slots use opposite sides, so a stratum's way in never meets its way out.
    let side = Dice::new(plan.spec.def().seed).of("passages").unit() * TAU;
    let bearing = side + slot as f64 * PI + number as f64 * GOLDEN_ANGLE;
    let sites = (0..SITES).map(|site| {
        let dice = setting.dice.of("passage").nth(number).nth(site);
        let outward = DVec2::from_angle(bearing + dice.of("turn").signed() * 0.7);
        let center = outward * dice.of("distance").metres(def.distance);
        let aside = outward.perp() * switchback::lane_offset(def);
        let depth = |end: usize| dice.of("reach").nth(end).metres(def.reach);
        let upper = (center + aside).extend(setting.bottom + depth(0));
        let lower = (center - aside).extend(plan.slots[slot + 1].setting.top - depth(1));
        let ends = [end(plan, slot, upper), end(plan, slot + 1, lower)];
        (ends.iter().map(|end| awkwardness(end, outward)).sum::<f64>(), outward, ends)
    });
    let (_, outward, ends) = sites.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are sites");

    let mut fixture = Fixture::new(setting);
    let landings = ends.map(|end| end.landing);
    landings.iter().for_each(|&landing| fixture.add_landing(landing, def.mouth_radius.metres()));
    fixture.add_path(&switchback::path(def, landings, outward));
    Passage { slot, style: def.style, ends, fixture }
}

fn end(plan: &Plan, slot: usize, wanted: DVec3) -> End {
    let footing = plan.terrain(slot).footing(wanted);
    End { landing: wanted.with_z(plan.landing_level(slot, footing.z)), footing }
}

/// The length of the corridor to the footing. The passage runs outward, so one that does too
/// counts far more.
fn awkwardness(end: &End, outward: DVec2) -> f64 {
    let way = (end.footing - end.landing).xy();
    way.length() + 8.0 * way.dot(outward).max(0.0)
}
