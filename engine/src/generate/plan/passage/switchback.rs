//! A walkable descent: ramps out along one lane and back along another, with level turns.

use std::f64::consts::PI;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::PassageDef;
use crate::density::shape::Path;
use crate::generate::plan::LANDING_RADIUS;
use crate::generate::plan::crag::Axis;
use crate::generate::plan::fixture::RECESS;
use crate::lattice::dice::Dice;

/// 14 degrees, which leaves one to spare.
const GRADE: f64 = 0.25;
/// The straight pieces in a turn.
const TURN_PIECES: u32 = 4;
/// A winding ramp bends about this often, in lane offsets, and swings out by up to this many of them.
/// It never swings in, so the wall between the lanes stays.
const BEND_SPACING: f64 = 2.0;
const SWING: f64 = 0.7;

pub(super) fn widest(def: &PassageDef) -> f64 {
    def.mouth_radius.max(def.mid_radius).metres().max(LANDING_RADIUS)
}

/// From the middle of the switchback to each lane, in metres. A wall stays between them.
pub(super) fn lane_offset(def: &PassageDef) -> f64 {
    widest(def) + f64::from(RECESS) + 0.75
}

/// `landings` are the upper and the lower one, on opposite lanes.
pub(super) fn path(def: &PassageDef, dice: Dice, landings: [DVec3; 2], outward: DVec2) -> Path {
    let [upper, lower] = landings;
    let drop = upper.z - lower.z;
    // One leg passes over another two legs later, so each must drop over half a corridor's height.
    let legs = 2 * (drop / (8.0 * widest(def)).max(20.0)).ceil().max(1.0) as u32;
    let (leg_drop, run_out) = (drop / f64::from(legs), widest(def) + 0.75);
    let length = leg_drop.abs() / GRADE + 2.0 * run_out;
    let (center, aside) = ((upper + lower).xy() / 2.0, (upper - lower).xy() / 2.0);

    let mut path = Path::default();
    let mut push = |place: DVec2, legs_done: f64| {
        let share = legs_done / f64::from(legs);
        path.push(place.extend(upper.z - drop * share), def.radius_at(share));
    };
    push(upper.xy(), 0.0);
    let slope = length - 2.0 * run_out;
    let pieces = if def.crag { (slope / (BEND_SPACING * aside.length())) as u32 } else { 1 };
    for leg in 0..legs {
        let (start, ahead, lane) = match leg % 2 {
            0 => (center, outward, aside),
            _ => (center + outward * length, -outward, -aside),
        };
        push(start + lane + ahead * run_out, leg.into());
        for bend in 1..pieces {
            let share = f64::from(bend) / f64::from(pieces);
            let swing = SWING * dice.with(leg.into()).with(bend.into()).unit();
            let place = start + lane * (1.0 + swing) + ahead * (run_out + slope * share);
            push(place, f64::from(leg) + share);
        }
        push(start + lane + ahead * (length - run_out), (leg + 1).into());
        for piece in 0..=if leg + 1 < legs { TURN_PIECES } else { 0 } {
            let turn = DVec2::from_angle(PI * f64::from(piece) / f64::from(TURN_PIECES));
            push(
                start + ahead * (length + turn.y * aside.length()) + lane * turn.x,
                (leg + 1).into(),
            );
        }
    }
    path
}

/// The line between the lanes of a [`path`].
pub(super) fn axis(def: &PassageDef, floor: &Path, outward: DVec2) -> Axis {
    let (upper, lower) = (floor.points[0].0, floor.points[floor.points.len() - 1].0);
    let (center, lane) = (upper.midpoint(lower).xy(), lane_offset(def));
    let length =
        floor.floors().map(|point| (point.xy() - center).dot(outward)).fold(0.0, f64::max) - lane;
    Axis { center, outward, length, lane }
}

/// Two pillars between the lanes, which carry the turns where they cross open space. `foot` is the
/// Z that they stand on.
pub(super) fn piers(
    def: &PassageDef,
    dice: Dice,
    floor: &Path,
    outward: DVec2,
    foot: f64,
) -> [Path; 2] {
    let (upper, Axis { center, length, lane, .. }) = (floor.points[0].0, axis(def, floor, outward));
    let knots = ((upper.z - foot) / 5.0).ceil().max(1.0) as usize;
    [1.5 * lane, length].map(|along| {
        let knot = |index: usize| {
            let (dice, share) =
                (dice.with(along.to_bits()).nth(index), index as f64 / knots as f64);
            let place = center + outward * along + dice.heading() * 0.35 * lane;
            (
                place.extend(upper.z - lane + (foot - upper.z + lane) * share),
                lane * dice.of("girth").between(0.55, 1.15),
            )
        };
        Path { points: (0..=knots).map(knot).collect() }
    })
}
