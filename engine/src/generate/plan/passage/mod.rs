//! Chooses where each passage leaves one stratum and enters the next.

mod switchback;
mod tube;

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Plan;
use super::crag::Axis;
use super::fixture::{Fixture, RECESS};
use super::obstacles::Way;
use super::route::Gait;
use crate::density::shape::{Path, Section, Walkway};
use crate::generate::spec::{PassageDef, PassageStyle};
use crate::lattice::dice::Dice;
use crate::schema::m;

/// No passage changes the field further above or below the slots that it joins, in metres.
pub(super) const MAX_OVERHANG: f64 = 64.0;
/// The hashed sites that a passage chooses from.
const SITES: usize = 16;
/// A slice of planning ends once it has compared this many points of floor with an obstacle each.
const SLICE_POINTS: usize = 2000;
/// What a metre through a placed feature costs a site, in metres of corridor.
const FEATURE_COST: f64 = 100.0;
/// How far from its slot's side the main route's passage may turn, and any other, in radians.
const TURN: (f64, f64) = (0.7, 1.3);

/// A way down from one stratum to the next.
#[derive(Clone, Debug)]
pub struct Passage {
    /// The slot that it leaves.
    pub slot: usize,
    /// Its shape.
    pub style: PassageStyle,
    /// Whether it carries the main route.
    pub is_main: bool,
    pub(super) ends: [End; 2],
    pub(super) floor: Path,
    pub(super) fixture: Fixture,
    /// What its crag is built along, if it has one.
    pub(super) crag: Option<Axis>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub landing: DVec3,
    pub radius: f64,
    /// The nearest floor of the stratum's own open space.
    pub footing: DVec3,
    /// What that is nearest to.
    pub wanted: DVec3,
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

    /// A line along its floor from the one to the other, in metres.
    pub fn floor(&self) -> Vec<[f64; 3]> {
        self.floor.floors().map(Into::into).collect()
    }

    pub(super) fn walkway(&self) -> Walkway {
        Walkway::new(&self.floor, RECESS.into())
    }
}

/// The passages that lead down from a slot, as far as they are planned. Each depends only on those
/// before it, so adding one moves no other.
#[derive(Default)]
pub(super) struct Draft {
    pub passages: Vec<Passage>,
    /// How many there have been, since the finished ones are taken away.
    placed: usize,
    /// What the next must keep clear of.
    obstacles: Vec<Walkway>,
    /// Of the next: the sites tried, and the best.
    tried: usize,
    best: Option<Site>,
}

/// Where a passage might go.
struct Site {
    cost: f64,
    ends: [End; 2],
    floor: Path,
    outward: DVec2,
}

impl Draft {
    /// Does a slice. Returns true once every passage is planned.
    pub fn advance(&mut self, plan: &Plan, slot: usize) -> bool {
        let is_last = slot + 1 == plan.slots.len();
        let defs = plan.spec.slot(slot).passages.iter().filter(|_| !is_last);
        let mut defs = defs.flat_map(|def| std::iter::repeat_n(def, def.count as usize));
        let Some(mut def) = defs.nth(self.placed).cloned() else {
            self.obstacles = Vec::new();
            return true;
        };
        let is_main = def.style == PassageStyle::Switchback
            && !self.passages.iter().any(|passage| passage.is_main);
        if is_main {
            let least = m(Gait::of(&plan.spec).radius);
            (def.mouth_radius, def.mid_radius) =
                (def.mouth_radius.max(least), def.mid_radius.max(least));
        }
        let dice = plan.setting(slot).dice.of("passage").nth(self.placed);

        let mut spent = 0;
        while self.tried < SITES {
            let (outward, ends) = choose_ends(plan, slot, &def, dice.nth(self.tried), is_main);
            let floor = floor_of(&def, dice, ends, outward);
            let cost = ends.iter().map(|end| awkwardness(end, outward)).sum::<f64>()
                + 1e4 * self.trouble(plan, &floor)
                + FEATURE_COST * through_features(plan, slot, &def, &floor);
            spent += floor.points.len() * (1 + self.obstacles.len());
            if self.best.as_ref().is_none_or(|best| cost.total_cmp(&best.cost).is_lt()) {
                self.best = Some(Site { cost, ends, floor, outward });
            }
            self.tried += 1;
            if spent >= SLICE_POINTS {
                return false;
            }
        }
        let site = self.best.take().expect("there are sites");
        self.add(plan, build(plan, slot, &def, dice, site, is_main));
        false
    }

    /// The obstacles that a floor clashes with, and the metres that it reaches into the rim.
    fn trouble(&self, plan: &Plan, floor: &Path) -> f64 {
        let own = Walkway::new(floor, RECESS.into());
        let clashes = self.obstacles.iter().filter(|other| own.clashes_with(other)).count();
        let outside = floor.floors().map(|floor| floor.xy().length() - plan.open_radius());
        clashes as f64 + outside.fold(0.0, f64::max)
    }

    fn add(&mut self, plan: &Plan, passage: Passage) {
        self.obstacles.push(passage.walkway());
        if passage.is_main {
            // The main route may run straight from its landings to the spine.
            for (end, slot) in passage.ends.iter().zip(passage.slot..) {
                let ramp = Path::through([end.landing, plan.spine_floor(slot)], end.radius);
                self.obstacles.push(Walkway::new(&ramp, RECESS.into()));
            }
        }
        self.passages.push(passage);
        (self.placed, self.tried) = (self.placed + 1, 0);
    }
}

/// The metres of a floor that meet the placed features of the two slots that it joins.
fn through_features(plan: &Plan, slot: usize, def: &PassageDef, floor: &Path) -> f64 {
    let crag = if def.has_crag() { switchback::lane_offset(def) } else { 0.0 };
    let (line, radius) = (floor.floors().collect::<Vec<_>>(), switchback::widest(def) + 1.0 + crag);
    (slot..=slot + 1).map(|slot| plan.obstructed_length(slot, Way::Passage, &line, radius)).sum()
}

fn build(
    plan: &Plan,
    slot: usize,
    def: &PassageDef,
    dice: Dice,
    Site { ends, floor, outward, .. }: Site,
    is_main: bool,
) -> Passage {
    let mut fixture = Fixture::new(plan.setting(slot), RECESS);
    ends.iter().for_each(|end| fixture.add_landing(end.landing, end.radius));
    if def.style == PassageStyle::Switchback {
        fixture.add_path(&floor);
        let below = plan.setting(slot + 1);
        if !def.crag && !below.def().archetype.is_tunnelled() {
            let piers = switchback::piers(def, dice.of("piers"), &floor, outward, below.floor());
            piers.iter().for_each(|pier| pier.add_tubes_to(&mut fixture.beds));
        }
    } else {
        let (points, last) = (&floor.points, floor.points.len() - 1);
        for level in [&points[..2], &points[last - 1..]] {
            Path { points: level.to_vec() }.add_to(&mut fixture.cuts, Section::ARCH);
        }
        let centers =
            points[1..last].iter().map(|&(floor, radius)| (floor + DVec3::Z * radius, radius));
        Path { points: centers.collect() }.add_tubes_to(&mut fixture.cuts);
    }
    let crag = def.has_crag().then(|| switchback::axis(def, &floor, outward));
    Passage { slot, style: def.style, is_main, ends, floor, fixture, crag }
}

fn choose_ends(
    plan: &Plan,
    slot: usize,
    def: &PassageDef,
    dice: Dice,
    is_main: bool,
) -> (DVec2, [End; 2]) {
    // Successive slots use opposite sides, so a stratum's ways in never meet its ways out.
    let side = Dice::new(plan.spec.def().seed).of("passages").unit() * TAU + slot as f64 * PI;
    let outward =
        DVec2::from_angle(side + dice.of("turn").signed() * if is_main { TURN.0 } else { TURN.1 });
    let (radius, lane) = (switchback::widest(def), switchback::lane_offset(def));
    let gait = Gait::of(&plan.spec);
    let level_runs = plan.spine_radius().unwrap_or(0.0) + radius + 2.0 * gait.clearance();
    let distance = dice.of("distance").metres(def.distance).max(if is_main {
        level_runs.max(3.0 * lane) + 2.0
    } else {
        0.0
    });

    let end = |slot: usize, place: DVec2, z: f64| {
        // A straight ramp must be able to join the main route's landing to the spine.
        let spine = plan.spine_floor(slot);
        let climb = if is_main {
            (place.distance(spine.xy()) - level_runs).max(0.0) * gait.grade * 0.9
        } else {
            f64::INFINITY
        };
        let within = |z: f64| plan.landing_level(slot, z).clamp(spine.z - climb, spine.z + climb);
        let wanted = place.extend(within(z));
        let footing = plan.terrain(slot).footing(wanted);
        End {
            landing: place.extend(within(footing.z)),
            radius: def.mouth_radius.metres(),
            footing,
            wanted,
        }
    };
    let (center, aside, depth) = (outward * distance, outward.perp() * lane, |end| {
        dice.of("reach").nth(end).metres(def.reach)
    });
    let upper = end(slot, center + aside, plan.setting(slot).bottom + depth(0));
    (outward, [upper, end(slot + 1, center - aside, plan.setting(slot + 1).top - depth(1))])
}

fn floor_of(def: &PassageDef, dice: Dice, ends: [End; 2], outward: DVec2) -> Path {
    let [upper, lower] = ends.map(|end| end.landing);
    if def.style == PassageStyle::Switchback {
        return switchback::path(def, dice.of("course"), [upper, lower], outward);
    }
    let brink = upper + outward.extend(0.0) * (2.0 * switchback::widest(def) + 2.0);
    let mut floor = tube::path(def, dice.of("course"), brink, lower.z, outward);
    floor.points.insert(0, (upper, def.mouth_radius.metres()));
    floor.push(lower, def.mouth_radius.metres());
    floor
}

/// The length of the corridor to the footing. One that runs outward, as the passage does, or that
/// must climb, counts far more.
fn awkwardness(end: &End, outward: DVec2) -> f64 {
    let way = end.footing - end.landing;
    way.xy().length() + 8.0 * (way.xy().dot(outward).max(0.0) + way.z.abs())
}
