//! The main route: in each stratum, from its arrival to its spine room and on to its departure.
//!
//! It is the last thing built, so only the route itself can spoil it. Each leg follows the
//! archetype's own floors if that spoils no other part. Otherwise it is a straight ramp, which
//! always fits: the landings are on opposite sides, and no further above the spine than it climbs.
//! Features with `route` are visited between the spine room and the departure.

mod leg;
mod tour;

use glam::{DVec3, Vec3Swizzles};

use super::fixture::Fixture;
use super::{LANDING_RADIUS, Passage, Plan};
use crate::density::shape::{Path, Walkway};
use crate::generate::spec::Spec;
use crate::lattice::grid::line_length;
use leg::Terminus;
use tour::Guide;

/// The route's walls recede by up to this many metres.
const RECESS: f32 = 0.5;
/// A new leg is dug to the departure if it is less than this share of the way back.
const SHORTCUT: f64 = 0.6;

/// What the walker needs.
#[derive(Clone, Copy)]
pub(super) struct Gait {
    /// Of the route's arch, in metres.
    pub radius: f64,
    /// The steepest rise per metre of run.
    pub grade: f64,
}

impl Gait {
    pub fn of(spec: &Spec) -> Self {
        let walker = &spec.def().walker;
        // A coarse lattice rounds off a narrow arch.
        let coarseness = 1.2 * (spec.scale().voxel_size() - 0.25).max(0.0);
        let radius =
            (0.82 * walker.height.metres()).max(2.5 * walker.radius.metres()).max(1.0) + coarseness;
        Self { radius, grade: libm::tan((0.64 * walker.slope.min(50.0)).to_radians()) }
    }

    /// How far past a landing's rim a leg keeps level, in metres.
    pub fn clearance(self) -> f64 {
        self.radius + f64::from(RECESS) + 0.5
    }

    fn walkway(self, line: &[DVec3]) -> Walkway {
        Walkway::new(&Path::through(line.iter().copied(), self.radius), RECESS.into())
    }
}

/// One stratum's part of the route.
pub(super) struct Legs {
    /// From the arrival to the spine, and from there by its features to the departure. They leave out
    /// a landing that is not there.
    inward: Vec<DVec3>,
    onward: Vec<DVec3>,
    pub fixture: Fixture,
}

impl Legs {
    pub fn new(plan: &Plan, slot: usize) -> Self {
        let gait = Gait::of(&plan.spec);
        let spine = (plan.spine_floor(slot), plan.spine_radius().unwrap_or(0.0));
        let above = slot.checked_sub(1).map_or(&[][..], |above| plan.passages_from(above));
        let ends = [
            plan.main_passage(slot.wrapping_sub(1)).map(|p| p.ends[1]),
            plan.main_passage(slot).map(|p| p.ends[0]),
        ];

        let passages = above.iter().chain(plan.passages_from(slot));
        let mut protected: Vec<Walkway> = passages.map(Passage::walkway).collect();
        let rooms = ends
            .iter()
            .flatten()
            .map(|end| (end.landing, end.radius.max(LANDING_RADIUS)))
            .chain([spine]);
        protected.extend(rooms.map(|(floor, radius)| {
            let rim = [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y, DVec3::X]
                .map(|way| floor + way * (radius - 0.5).max(0.0));
            Walkway::new(&Path::through(rim, 0.0), 0.0)
        }));

        let walkway = |line: &[DVec3]| gait.walkway(line);
        let terminus = |(floor, radius): (DVec3, f64)| (floor, radius + gait.clearance());
        let landings =
            ends.map(|end| end.map(|end| terminus((end.landing, end.radius.max(LANDING_RADIUS)))));
        let choices = ends.map(|end| {
            let Some(end) = end else { return vec![Vec::new()] };
            let termini = [(end.landing, end.radius.max(LANDING_RADIUS)), spine].map(terminus);
            let natural = leg::following(&plan.terrain(slot).way_home(end.wanted), termini, gait)
                .filter(|line| {
                    let (own, setting) = (walkway(line), plan.setting(slot));
                    let fits = |floor: &DVec3| {
                        floor.xy().length() < plan.open_radius()
                            && (setting.floor()..setting.roof() - 2.0 * gait.radius)
                                .contains(&floor.z)
                    };
                    line.iter().all(fits)
                        && !own.undermines(&own)
                        && !protected.iter().any(|other| own.undermines(other))
                });
            natural.into_iter().chain([leg::straight(termini)]).collect()
        });

        let pairs = choices[0]
            .iter()
            .flat_map(|arrival| choices[1].iter().map(move |departure| [arrival, departure]));
        let agree = |[a, b]: &[&Vec<DVec3>; 2]| !walkway(a).clashes_with(&walkway(b));
        let mut lines = pairs
            .clone()
            .find(agree)
            .or(pairs.last())
            .expect("each leg has a choice")
            .map(Vec::clone);

        let guide = Guide { plan, slot, gait, protected: &protected };
        for (own, landing) in landings.into_iter().enumerate() {
            let ends = landing.map(|landing| [landing, terminus(spine)]);
            let detour =
                ends.and_then(|ends| guide.around_obstacles(&lines[own], ends, &[&lines[1 - own]]));
            if let Some(detour) = detour {
                lines[own] = detour;
            }
        }
        Self::by_stops(&guide, lines, terminus(spine), landings[1])
    }

    /// `lines` lead from the two landings to the spine. From its last stop the route goes straight on to
    /// the departure if that is much shorter, and otherwise back the way that it came, which spares
    /// the feature a second doorway.
    fn by_stops(
        guide: &Guide<'_>,
        lines: [Vec<DVec3>; 2],
        spine: Terminus,
        departure: Option<Terminus>,
    ) -> Self {
        let ([inward, mut leaving], mut here) = (lines, spine);
        let mut tour: Vec<Vec<DVec3>> = Vec::new();
        for stop in guide.stops() {
            let others: Vec<&[DVec3]> =
                [&inward, &leaving].into_iter().chain(&tour).map(|line| &line[..]).collect();
            tour.push(guide.best_leg([here, stop], &others).1);
            here = stop;
        }
        let mut onward = tour.concat();
        if let Some(departure) = departure.filter(|_| !tour.is_empty()) {
            let others: Vec<&[DVec3]> =
                [&inward].into_iter().chain(&tour).map(|line| &line[..]).collect();
            let back = line_length(&onward) + line_length(&leaving);
            let direct = guide.clear_leg([departure, here], &others);
            match direct.filter(|direct| line_length(direct) < SHORTCUT * back) {
                Some(direct) => leaving = direct,
                None => onward.extend(tour.concat().into_iter().rev()),
            }
        }
        onward.extend(leaving.iter().rev());

        let mut fixture = Fixture::new(guide.plan.setting(guide.slot), RECESS);
        for line in [&inward, &leaving].into_iter().chain(&tour) {
            fixture.add_path(&Path::through(line.iter().copied(), guide.gait.radius));
        }
        Self { inward, onward, fixture }
    }
}

impl Plan {
    pub(super) fn main_passage(&self, slot: usize) -> Option<&Passage> {
        (slot < self.slots.len())
            .then(|| self.passages_from(slot).iter().find(|passage| passage.is_main))?
    }

    /// The route as planned, and the slot in which it ends.
    pub(crate) fn route_line(&self) -> (Vec<DVec3>, usize) {
        let (mut line, mut slot) = (vec![self.spine_floor(0)], 0);
        while let Some(passage) = self.main_passage(slot) {
            line.extend(&self.legs(slot).onward);
            line.extend(passage.floor.floors());
            slot += 1;
            line.extend(&self.legs(slot).inward);
        }
        line.extend(&self.legs(slot).onward);
        (line, slot)
    }
}
