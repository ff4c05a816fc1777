//! Finds a view worth drawing.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use speleo::spec::Archetype;
use speleo::{Snapshot, Stratum};

/// Views are compared by what rays find within this many metres.
const RANGE: f64 = 90.0;
const HEADINGS: u32 = 12;
const PLACES: usize = 48;
/// An eye is sought with each of these many metres of air around it in turn.
const ROOM: [f64; 3] = [1.2, 0.6, 0.1];
/// It is sought between these distances from the spine, and then nearer, for a small bounded world.
const RINGS: [(f64, f64); 2] = [(70.0, 120.0), (0.0, 70.0)];
/// A point is looked at from these many metres away and up.
const STANDPOINTS: [(f64, f64); 8] = [
    (1.5, 0.5),
    (4.0, 1.0),
    (7.0, 1.2),
    (11.0, 1.2),
    (11.0, 4.0),
    (16.0, 2.5),
    (20.0, 6.0),
    (28.0, 8.0),
];
/// One that is in rock counts as seen if the view is clear to within this many metres of it.
const SOLID_RADIUS: f64 = 4.0;

pub struct Camera {
    pub eye: DVec3,
    /// A unit vector.
    pub forward: DVec3,
}

impl Camera {
    /// Unit vectors to the right and upward in the picture.
    pub fn axes(&self) -> [DVec3; 2] {
        let right = self.forward.cross(DVec3::Z).normalize_or(DVec3::X);
        [right, right.cross(self.forward)]
    }
}

pub fn choose(
    snapshot: &Snapshot,
    stratum: Stratum<'_>,
    from: Option<DVec3>,
    toward: Option<DVec3>,
) -> Camera {
    if let Some((eye, target)) = from.zip(toward) {
        return Camera { eye, forward: (target - eye).normalize_or(DVec3::X) };
    }
    let pitch = match stratum.def.archetype {
        Archetype::VerticalShafts(_) => -1.7,
        Archetype::SurfaceWorld(_) => -0.16,
        _ => -0.03,
    };
    let eyes = from.map_or_else(|| places(snapshot, stratum), |eye| vec![eye]);
    let cameras = eyes.par_iter().flat_map_iter(|&eye| {
        let headings = (0..HEADINGS)
            .map(|turn| DVec2::from_angle(TAU * (f64::from(turn) + 0.2) / f64::from(HEADINGS)));
        headings.map(move |heading| Camera { eye, forward: heading.extend(pitch).normalize() })
    });
    // In an open stratum, the passages near the spine would fill the view.
    let cameras = cameras
        .filter(|camera| from.is_some() || camera.forward.dot(camera.eye.with_z(0.0)) >= 0.0);
    let best = cameras
        .map(|camera| (interest(snapshot, &camera), camera))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    best.expect("every eye has a heading away from the spine").1
}

/// The best of the views that have a point in their middle. `None` if no air is near it.
pub fn looking_at(snapshot: &Snapshot, point: DVec3) -> Option<Camera> {
    // A feature's origin is on its floor, or inside it.
    let target = point + DVec3::Z * 0.5;
    let density =
        |at: DVec3| snapshot.sample(&[at.into()]).map_or(0.0, |samples| samples[0].density);
    let slack = if density(target) < 0.0 { SOLID_RADIUS } else { 0.0 };
    let ways = (0..HEADINGS * 2)
        .map(|turn| DVec2::from_angle(TAU * f64::from(turn) / f64::from(HEADINGS * 2)));
    let eyes = ways.flat_map(|way| STANDPOINTS.map(|(away, up)| target + (way * away).extend(up)));
    let cameras = eyes.filter(|&eye| density(eye) > 0.4).map(|eye| {
        let (camera, away) =
            (Camera { eye, forward: (target - eye).normalize() }, eye.distance(target));
        let hidden = (away - slack - distance(snapshot, eye, camera.forward)).max(0.0);
        ((-hidden, interest(snapshot, &camera) - 0.5 * away), camera)
    });
    cameras.max_by(|a, b| a.0.partial_cmp(&b.0).expect("both are finite")).map(|best| best.1)
}

/// Points in the stratum: the roomiest kind that it has, or its middle if it has no air.
fn places(snapshot: &Snapshot, stratum: Stratum<'_>) -> Vec<DVec3> {
    let level = |share: f64| stratum.bottom + (stratum.top - stratum.bottom) * share;
    let spread = |(inner, outer): (f64, f64)| {
        let points = (0..8000).map(f64::from).map(move |index| {
            // Successive multiples of these irrational numbers fill a box evenly.
            let unit = (DVec3::new(0.819_172_5, 0.671_043_6, 0.549_700_5) * index + 0.5).fract();
            (unit.truncate() * (2.0 * outer) - outer).extend(level(unit.z))
        });
        points.filter(move |point| point.truncate().length() > inner)
    };
    let spread = RINGS
        .into_iter()
        .flat_map(|ring| ROOM.map(|room| (ring, room)))
        .map(|(ring, room)| eyes_among(snapshot, stratum, spread(ring), room));
    let metres = (stratum.top - stratum.bottom) as u32;
    let spine = ROOM.into_iter().map(|room| {
        let points = (0..metres).map(|up| DVec3::Z * (stratum.bottom + f64::from(up)));
        eyes_among(snapshot, stratum, points, room)
    });
    let found = spread.chain(spine).find(|eyes| !eyes.is_empty());
    found.unwrap_or_else(|| vec![DVec3::Z * level(0.5)])
}

/// The first points that have `room` metres of air around them, each lowered toward its floor.
fn eyes_among(
    snapshot: &Snapshot,
    stratum: Stratum<'_>,
    points: impl Iterator<Item = DVec3>,
    room: f64,
) -> Vec<DVec3> {
    let is_roomy = |point: &DVec3| {
        snapshot.sample(&[point.to_array()]).is_ok_and(|samples| samples[0].density > room)
    };
    let most = if matches!(
        stratum.def.archetype,
        Archetype::SurfaceWorld(_) | Archetype::FloatingIslands(_) | Archetype::VerticalShafts(_)
    ) {
        22.0
    } else {
        3.0
    };
    let lowered =
        |point: DVec3| point - DVec3::Z * (distance(snapshot, point, DVec3::NEG_Z) - most).max(0.0);
    let eyes = points
        .filter(is_roomy)
        .map(lowered)
        .filter(|eye| eye.z < stratum.top - 1.0 && eye.z > stratum.bottom);
    eyes.filter(is_roomy).take(PLACES).collect()
}

fn distance(snapshot: &Snapshot, from: DVec3, direction: DVec3) -> f64 {
    snapshot
        .raycast(from.into(), (from + direction * RANGE).into())
        .ok()
        .flatten()
        .map_or(RANGE, |hit| hit.distance)
}

/// High for a deep view with things at many distances and nothing in the way.
fn interest(snapshot: &Snapshot, camera: &Camera) -> f64 {
    let [right, up] = camera.axes();
    let rays = [-0.22, 0.0, 0.22]
        .into_iter()
        .flat_map(|y| [-0.6, -0.3, 0.0, 0.3, 0.6].map(|x| camera.forward + right * x + up * y));
    let depths: Vec<f64> =
        rays.map(|ray| distance(snapshot, camera.eye, ray.normalize()).max(0.1).ln()).collect();
    let changes: f64 = depths
        .chunks(5)
        .flat_map(|row| row.windows(2))
        .map(|pair| (pair[0] - pair[1]).abs().min(0.8))
        .sum();
    let nearest = depths.iter().copied().fold(f64::MAX, f64::min);
    depths.iter().map(|depth| depth.min(3.6)).sum::<f64>()
        + 2.0 * depths[7].min(3.8)
        + 1.5 * changes
        + 4.0 * nearest.min(2.3)
}
