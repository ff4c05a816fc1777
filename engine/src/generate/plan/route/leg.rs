//! Makes a walkable line from a rough one.

use glam::{DVec3, Vec3Swizzles};

use super::Gait;
use crate::density::shape::subdivide;

/// Metres between the points of a leg while it is smoothed.
const SPACING: f64 = 1.5;
/// A detour that returns to within this many metres of itself is cut out.
const SHORTCUT: f64 = 7.0;
/// Smoothing spreads a corner over about this many points.
const SMOOTHING: usize = 6;

/// One end of a leg: a level floor, and the distance from it that the leg keeps level for.
pub(super) type Terminus = (DVec3, f64);

/// A straight ramp between two level runs.
pub(super) fn straight([(from, first), (to, last)]: [Terminus; 2]) -> Vec<DVec3> {
    let length = from.xy().distance(to.xy()).max(first + last + 1.0);
    vec![
        from,
        from.lerp(to, first / length).with_z(from.z),
        to.lerp(from, last / length).with_z(to.z),
        to,
    ]
}

/// A leg that stays as near to `way` as its gait allows. `None` if that is too steep.
pub(super) fn following(way: &[DVec3], ends: [Terminus; 2], gait: Gait) -> Option<Vec<DVec3>> {
    let line: Vec<_> =
        [ends[0].0].into_iter().chain(way.iter().copied()).chain([ends[1].0]).collect();
    let mut line = subdivide(&shortened(&subdivide(&line, SPACING), gait), SPACING);
    smooth(&mut line, SMOOTHING);
    grade(&mut line, ends, gait.grade)?;
    Some(thinned(&line))
}

/// Neighbours in `line` are at most [`SPACING`] apart.
fn shortened(line: &[DVec3], gait: Gait) -> Vec<DVec3> {
    let (mut kept, mut index) = (Vec::new(), 0);
    while let Some(&here) = line.get(index) {
        kept.push(here);
        let mut later = line.len() - 1;
        while later > index + 1 {
            let run = here.xy().distance(line[later].xy());
            if run < SHORTCUT.min(0.6 * SPACING * (later - index) as f64)
                && (line[later].z - here.z).abs() <= 0.6 * gait.grade * run
            {
                break;
            }
            // The points just before a far one are far too.
            later = later.saturating_sub((((run - SHORTCUT) / SPACING) as usize).max(1));
        }
        index = later.max(index + 1);
    }
    kept
}

fn smooth(line: &mut [DVec3], passes: usize) {
    for _ in 0..passes {
        let before = line.to_vec();
        for (point, around) in line.iter_mut().skip(1).zip(before.windows(3)) {
            *point = (around[0] + around[1] * 2.0 + around[2]) / 4.0;
        }
    }
}

/// Levels the ends, and eases every slope that is steeper than `limit` by cutting and filling.
fn grade(line: &mut [DVec3], [(from, first), (to, last)]: [Terminus; 2], limit: f64) -> Option<()> {
    let is_level = |point: DVec3| {
        point.xy().distance(from.xy()) <= first || point.xy().distance(to.xy()) <= last
    };
    let room = |ends: &[DVec3]| {
        if is_level(ends[0]) || is_level(ends[1]) {
            0.0
        } else {
            limit * ends[0].xy().distance(ends[1].xy())
        }
    };
    // How much may be climbed from the start to each point.
    let mut climbs = vec![0.0];
    line.windows(2).for_each(|ends| climbs.push(climbs[climbs.len() - 1] + room(ends)));
    let total = climbs[climbs.len() - 1];
    if (to.z - from.z).abs() > total {
        return None;
    }
    // The highest gentle profile under the line, and the lowest over it, are both within the limit.
    let heights: Vec<f64> = line.iter().map(|point| point.z).collect();
    let extreme = |pick: fn(f64, f64) -> f64| heights.iter().copied().fold(from.z, pick);
    // A cone from more climbing away than this passes the whole line by.
    let reach = extreme(f64::max) - extreme(f64::min) + 1.0;
    for (point, &climb) in line.iter_mut().zip(&climbs) {
        let [first, end] = [climb - reach, climb + reach]
            .map(|bound| climbs.partition_point(|&other| other < bound));
        let cones = heights[first..end]
            .iter()
            .zip(&climbs[first..end])
            .map(|(z, other)| (z + (other - climb).abs(), z - (other - climb).abs()));
        let (under, over) =
            cones.fold((f64::MAX, f64::MIN), |best, cone| (best.0.min(cone.0), best.1.max(cone.1)));
        let (low, high) = (
            (from.z - climb).max(to.z - (total - climb)),
            (from.z + climb).min(to.z + (total - climb)),
        );
        point.z = ((under + over) / 2.0).min(high).max(low);
    }
    Some(())
}

/// Drops the points that lie almost on the line between their neighbours.
fn thinned(line: &[DVec3]) -> Vec<DVec3> {
    let (mut kept, mut start) = (vec![line[0]], 0);
    for end in 2..line.len() {
        let (from, span) = (line[start], line[end] - line[start]);
        let strays = |point: &DVec3| {
            let off = *point
                - from
                - span
                    * ((*point - from).xy().dot(span.xy()) / span.xy().length_squared().max(1e-9));
            off.xy().length() > 0.2 || off.z.abs() > 0.05
        };
        if line[start + 1..end].iter().any(strays) {
            start = end - 1;
            kept.push(line[start]);
        }
    }
    kept.extend(line.last());
    kept
}
