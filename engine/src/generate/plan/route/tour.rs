//! Takes the route to the features that ask for it, and around those that are in its way.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::Gait;
use super::leg::{self, Terminus};
use crate::density::shape::{Walkway, subdivide};
use crate::generate::plan::obstacles::Way;
use crate::generate::plan::{LANDING_RADIUS, Plan};
use crate::generate::spec::FeatureAction;

/// How far a detour swings out, in metres, and the headings that it may swing to.
const SWINGS: [f64; 7] = [6.0, 12.0, 20.0, 32.0, 56.0, 96.0, 192.0];
const HEADINGS: u32 = 8;
/// The route keeps level across a feature for at most this many metres from its origin.
const MAX_LEVEL_RUN: f64 = 12.0;
/// A leg takes a floor that is within so many metres over or under its last step.
const FLOOR_REACH: (f64, f64) = (2.0, 4.0);
/// What spoiling another part of the route costs, and leaving the stratum, in metres of obstacle.
const CLASH: f64 = 1e6;
const STRAY: f64 = 1e3;

/// Lays out legs in one slot.
pub(super) struct Guide<'a> {
    pub plan: &'a Plan,
    pub slot: usize,
    pub gait: Gait,
    /// The passages and landings, which a leg may not undermine.
    pub protected: &'a [Walkway],
}

impl Guide<'_> {
    /// The origins of the features with `route`, in the order written.
    pub fn stops(&self) -> Vec<Terminus> {
        let defs = self.plan.spec.slot(self.slot).features.iter().enumerate();
        let stops = defs.filter(|(_, def)| def.route).filter_map(|(entry, def)| {
            let instance = self.plan.placed(self.slot, entry)?;
            let origin = match def.action {
                FeatureAction::Prop => self.plan.anchored_origin(instance)?,
                _ => instance.placement.origin,
            };
            let half = (instance.bounds.max - origin).max(origin - instance.bounds.min).xy();
            Some((
                origin,
                half.max_element().clamp(LANDING_RADIUS, MAX_LEVEL_RUN) + self.gait.clearance(),
            ))
        });
        stops.collect()
    }

    /// A leg that goes around obstacles, if `line` meets some and there is a better one.
    pub fn around_obstacles(
        &self,
        line: &[DVec3],
        ends: [Terminus; 2],
        others: &[&[DVec3]],
    ) -> Option<Vec<DVec3>> {
        let met = self.obstructed_length(line);
        let (cost, detour) = (met > 0.0).then(|| self.best_leg(ends, others))?;
        (cost < met).then_some(detour)
    }

    /// A leg that spoils nothing, if there is one.
    pub fn clear_leg(&self, ends: [Terminus; 2], others: &[&[DVec3]]) -> Option<Vec<DVec3>> {
        let (cost, line) = self.best_leg(ends, others);
        (cost == 0.0).then_some(line)
    }

    /// The shortest leg that costs nothing, or else the one that costs least. `others` are the other legs.
    pub fn best_leg(&self, ends: [Terminus; 2], others: &[&[DVec3]]) -> (f64, Vec<DVec3>) {
        let others: Vec<_> = others.iter().map(|line| self.gait.walkway(line)).collect();
        let mut best = (f64::MAX, leg::straight(ends));
        for course in courses(ends[0].0, ends[1].0) {
            let Some(ramp) = leg::following(&course, ends, self.gait) else { continue };
            let cost = self.cost(&ramp, &others);
            if cost == 0.0 {
                let natural = leg::following(&self.on_floors(&ramp, ends[1].0), ends, self.gait);
                return (
                    0.0,
                    natural.filter(|line| self.cost(line, &others) == 0.0).unwrap_or(ramp),
                );
            }
            if cost < best.0 {
                best = (cost, ramp);
            }
        }
        best
    }

    fn cost(&self, line: &[DVec3], others: &[Walkway]) -> f64 {
        let own = self.gait.walkway(line);
        let clashes = usize::from(own.undermines(&own))
            + self.protected.iter().filter(|other| own.undermines(other)).count()
            + others.iter().filter(|other| own.clashes_with(other)).count();
        let strays = line.iter().any(|floor| floor.xy().length() >= self.plan.open_radius());
        CLASH * clashes as f64 + STRAY * f64::from(u8::from(strays)) + self.obstructed_length(line)
    }

    fn obstructed_length(&self, line: &[DVec3]) -> f64 {
        self.plan.obstructed_length(self.slot, Way::Route, line, self.gait.radius + 0.5)
    }

    /// The same course on the floors that are there. Where there is none, it heads for the goal's height.
    fn on_floors(&self, line: &[DVec3], goal: DVec3) -> Vec<DVec3> {
        let (mut points, mut z) = (subdivide(line, 2.0), line[0].z);
        let count = points.len();
        for (index, point) in points.iter_mut().enumerate() {
            let (start, end) = (point.with_z(z + FLOOR_REACH.0), z - FLOOR_REACH.1);
            let floor = self.plan.first_surface((self.slot, usize::MAX), start, end);
            z = floor.unwrap_or(z + (goal.z - z) / (count - index) as f64);
            point.z = z;
        }
        points
    }
}

/// Ways between two points that climb evenly, the shortest first: straight, and then by two corners.
fn courses(from: DVec3, to: DVec3) -> Vec<Vec<DVec3>> {
    let (middle, span) = (from.xy().midpoint(to.xy()), (to - from).xy());
    let detours = SWINGS.into_iter().flat_map(|swing| {
        (0..HEADINGS).map(move |heading| {
            let turn = DVec2::from_angle(TAU * f64::from(heading) / f64::from(HEADINGS));
            let outward = span.normalize_or(DVec2::X).rotate(turn);
            let side =
                if outward.perp().dot(span) < 0.0 { -outward.perp() } else { outward.perp() };
            let half = side * (0.3 * side.dot(span)).max(0.4 * swing);
            let corner = middle + outward * (swing + 0.5 * outward.dot(span).abs());
            vec![from.xy(), corner - half, corner + half, to.xy()]
        })
    });
    let length =
        |line: &[DVec2]| line.windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f64>();
    let mut lines: Vec<_> = [vec![from.xy(), to.xy()]].into_iter().chain(detours).collect();
    lines.sort_by(|a, b| length(a).total_cmp(&length(b)));
    let raised = |line: Vec<DVec2>| {
        let share = |index: usize| length(&line[..=index]) / length(&line).max(1e-9);
        let point = |index: usize| line[index].extend(from.z + (to.z - from.z) * share(index));
        (0..line.len()).map(point).collect()
    };
    lines.into_iter().map(raised).collect()
}
