//! When a moving capsule first touches one triangle.

use glam::DVec3;

/// How nearly a contact is found, in metres.
const PRECISION: f64 = 1e-7;
/// A triangle that would get no deeper than this into the capsule is only grazed. So a capsule can
/// go on from where a sweep left it, and slides over the edges in a flat floor.
const SKIN: f64 = 1e-4;
/// Newton's method needs two or three, and about twenty for a graze.
const MAX_STEPS: usize = 48;

#[derive(Clone, Copy)]
pub(super) struct Contact {
    /// How far the capsule has moved, in metres.
    pub travel: f64,
    /// From the capsule's surface to the triangle; negative if they overlap.
    pub gap: f64,
    pub at: DVec3,
    pub normal: DVec3,
}

/// `heading` is a unit vector or zero, and `reach` is the furthest travel of interest.
pub(super) fn first_contact(
    (axis, radius): ([DVec3; 2], f64),
    (heading, reach): (DVec3, f64),
    triangle: [DVec3; 3],
) -> Option<Contact> {
    let ([a, b, c], motion) = (triangle, heading * reach);
    let keeps_off = |direction| keeps_off((axis, radius), motion, triangle, direction);
    let middle = (a + b + c) * (1.0 / 3.0) - motion * 0.5;
    if keeps_off((b - a).cross(c - a)) || keeps_off(nearest_on_segment(axis, middle) - middle) {
        return None;
    }
    let measure = |travel: f64| {
        let [on_axis, at] = nearest_pair(axis.map(|end| end + heading * travel), triangle);
        let (gap, normal) = (on_axis.distance(at) - radius, (on_axis - at).normalize_or(DVec3::Z));
        Contact { travel, gap, at, normal }
    };
    // The gap between two convex shapes is convex in the travel, so Newton's steps never pass the
    // gap that they aim at, and one that has stopped closing never closes again.
    let close_to = |gap: f64, mut contact: Contact, reach: f64| {
        for _ in 0..MAX_STEPS {
            if contact.gap <= gap + PRECISION {
                break;
            }
            let closing = -contact.normal.dot(heading);
            let travel = contact.travel + (contact.gap - gap) / closing;
            contact = (closing > 1e-9 && travel <= reach).then(|| measure(travel))?;
        }
        Some(contact)
    };
    let touch = close_to(0.0, measure(0.0), reach)?;
    close_to(-SKIN, touch, f64::INFINITY).map(|_| touch)
}

/// Whether the capsule stays beyond the triangle in a direction, all the way. Most do, and it is quick to
/// tell.
fn keeps_off(
    (axis, radius): ([DVec3; 2], f64),
    motion: DVec3,
    [a, b, c]: [DVec3; 3],
    up: DVec3,
) -> bool {
    let lowest = (axis[0] - a).dot(up).min((axis[1] - a).dot(up)) + motion.dot(up).min(0.0);
    let height = lowest - (b - a).dot(up).max((c - a).dot(up)).max(0.0);
    height > 0.0 && height * height > (radius + SKIN) * (radius + SKIN) * up.length_squared()
}

pub(super) fn nearest_on_segment([from, to]: [DVec3; 2], point: DVec3) -> DVec3 {
    let span = to - from;
    let share = (point - from).dot(span) / span.length_squared().max(f64::MIN_POSITIVE);
    from + span * share.clamp(0.0, 1.0)
}

/// The nearest points of a segment and a triangle, in that order.
pub(in crate::query) fn nearest_pair(axis: [DVec3; 2], [a, b, c]: [DVec3; 3]) -> [DVec3; 2] {
    let (edges, up) = ([[a, b], [b, c], [c, a]], (b - a).cross(c - a).normalize_or(DVec3::Z));
    let height = |point: DVec3| (point - a).dot(up);
    let is_over_face =
        |point: &DVec3| edges.iter().all(|&[p, q]| (q - p).cross(*point - p).dot(up) >= 0.0);
    let [first, second] = axis.map(height);
    let crossing = (first * second < 0.0).then(|| axis[0].lerp(axis[1], first / (first - second)));
    let on_face = axis.into_iter().chain(crossing).filter(is_over_face);
    let pairs = on_face.map(|point| [point, point - up * height(point)]);
    let pairs = pairs.chain(edges.map(|edge| nearest_of_segments(axis, edge)));
    pairs.min_by_key(|[p, q]| p.distance_squared(*q).to_bits()).expect("a triangle has edges")
}

fn nearest_of_segments(axis: [DVec3; 2], edge: [DVec3; 2]) -> [DVec3; 2] {
    let (along, across) = (axis[1] - axis[0], edge[1] - edge[0]);
    let square = along.cross(across);
    // Where the two lines are nearest. Clamping it and projecting there and back settles the ends.
    let share = (edge[0] - axis[0]).cross(across).dot(square)
        / square.length_squared().max(f64::MIN_POSITIVE);
    let on_edge = nearest_on_segment(edge, axis[0] + along * share.clamp(0.0, 1.0));
    [nearest_on_segment(axis, on_edge), on_edge]
}
