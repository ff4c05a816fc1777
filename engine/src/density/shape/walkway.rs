//! Tells whether building one corridor would spoil another, from their plans alone.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use super::Path;
use crate::lattice::extent::Extent;

/// A floor may be lowered by this many metres and still be walked.
const TOLERANCE: f32 = 0.25;
/// A walker's width and height, with room to spare, in metres.
const BODY: (f32, f32) = (0.45, 2.2);

/// The most metres between two feet, and how many of them are tested at a time.
const STRIDE: f32 = 0.75;
const RUN: usize = 8;
/// More metres than rounding can move a height in the tallest world.
const ROUNDING: f32 = 0.1;

/// Its parts are in metres from its origin.
pub(crate) struct Walkway {
    origin: DVec3,
    pieces: Vec<Piece>,
    /// The cut's greatest radius, its recess included.
    radius: f32,
    /// The coordinates of places along the floor where a walker must be able to stand.
    feet: Vec<[[f32; RUN]; 3]>,
    /// For each run of feet, the least Z up to its end and the greatest from its start on. Neither
    /// ever rises, so a search finds the runs at some height of a long descent.
    heights: Vec<(f32, f32)>,
    /// A box in the world around all that it cuts and fills. Two cannot clash unless theirs overlap.
    pub envelope: Extent,
}

/// A straight stretch of floor.
struct Piece {
    start: Vec3,
    heading: Vec2,
    /// The level length, and the rise per metre of it.
    run: f32,
    grade: f32,
    /// How the floor climbs before its start and after its end, as under a ramp's caps.
    caps: [f32; 2],
}

impl Walkway {
    pub fn new(path: &Path, recess: f64) -> Self {
        let origin = path.floors().next().unwrap_or_default();
        let floors: Vec<Vec3> = path.floors().map(|floor| (floor - origin).as_vec3()).collect();
        let radius = (path.points.iter().map(|point| point.1).fold(0.0, f64::max) + recess) as f32;
        let (min, max) = floors
            .iter()
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), &floor| (min.min(floor), max.max(floor)));
        let pad = Vec3::new(radius + BODY.0, radius + BODY.0, 2.0 * radius + BODY.1);
        let [min, max] = [min - pad, max + pad].map(|corner| origin + corner.as_dvec3());
        let (envelope, feet) = (Extent { min, max }, feet(&floors));
        Self { origin, pieces: pieces(&floors), radius, heights: heights(&feet), feet, envelope }
    }

    /// The memory that it points to.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.pieces) + size_of_val(&*self.feet) + size_of_val(&*self.heights)
    }

    /// Whether a walker on it stands anywhere within `radius` of the Z axis at a Z that `is_barred`.
    pub fn nears_the_axis(&self, radius: f64, is_barred: impl Fn(f64) -> bool) -> bool {
        let is_near = |place: DVec2| place.length_squared() < radius * radius;
        let mut feet = self.feet.iter().flat_map(|[x, y, z]| {
            (0..RUN).map(|lane| self.origin + Vec3::new(x[lane], y[lane], z[lane]).as_dvec3())
        });
        is_near(self.envelope.min.xy().max(self.envelope.max.xy().min(DVec2::ZERO)))
            && feet.any(|foot| is_near(foot.xy()) && is_barred(foot.z))
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        self.envelope.overlaps(other.envelope) && (self.undermines(other) || other.undermines(self))
    }

    /// Whether this one's cut takes the floor from under the other, or its bed fills the other's
    /// headroom. The other may be itself.
    pub fn undermines(&self, other: &Self) -> bool {
        let (reach, arch) = (self.radius + BODY.0, 1.7 * self.radius + 0.6);
        // A walkway's own cuts clear its own beds.
        let bed = if std::ptr::eq(self, other) { 0.0 } else { 1.1 * self.radius + BODY.1 };
        let shift = (self.origin - other.origin).as_vec3();
        let Extent { min, max } = other.envelope;
        let [min, max] = [min, max].map(|corner| (corner - other.origin).as_vec3().xy());
        self.pieces.iter().any(|&Piece { start, heading, run, grade, caps }| {
            let start = start + shift;
            let middle = start.xy() + heading * (run / 2.0);
            let near = run / 2.0 + reach + STRIDE * (RUN / 2) as f32;
            let is_near = |place: Vec2| place.distance_squared(middle) < near * near;
            let spoils = |[x, y, z]: &[[f32; RUN]; 3]| {
                let mut spoils = false;
                for lane in 0..RUN {
                    let offset = Vec2::new(x[lane], y[lane]) - start.xy();
                    let (ahead, across) = (offset.dot(heading), heading.perp_dot(offset));
                    let along = ahead.max(0.0).min(run);
                    let past = ahead - along;
                    let floor = start.z + along * grade + (-past * caps[0]).max(past * caps[1]);
                    let above = z[lane] - floor;
                    spoils |= (past * past + across * across < reach * reach)
                        & (above.abs() > TOLERANCE)
                        & (above > -bed)
                        & (above < arch);
                }
                spoils
            };
            let is_beside =
                |[x, y, _]: &&[[f32; RUN]; 3]| is_near(Vec2::new(x[RUN / 2], y[RUN / 2]));
            let level_with_it = || {
                let (end, cap) = (start.z + run * grade, reach * caps[0].max(caps[1]));
                other.feet_between(start.z.min(end) - bed, start.z.max(end) + cap + arch)
            };
            is_near(middle.max(min).min(max)) && level_with_it().filter(is_beside).any(spoils)
        })
    }

    /// At least the runs that have a foot from `low` to `high`.
    fn feet_between(&self, low: f32, high: f32) -> impl Iterator<Item = &[[f32; RUN]; 3]> {
        let first = self.heights.partition_point(|&(least, _)| least > high + ROUNDING);
        let end = self.heights.partition_point(|&(_, greatest)| greatest >= low - ROUNDING);
        self.feet[first..end.max(first)].iter()
    }
}

fn pieces(floors: &[Vec3]) -> Vec<Piece> {
    let mut pieces: Vec<_> = (floors.windows(2))
        .map(|ends| {
            let span = ends[1] - ends[0];
            let run = span.xy().length().max(0.01);
            let heading = span.xy().normalize_or(Vec2::X);
            Piece { start: ends[0], heading, run, grade: span.z / run, caps: [0.0; 2] }
        })
        .collect();
    for next in 1..pieces.len() {
        pieces[next].caps[0] = (-pieces[next - 1].grade).max(0.0);
        pieces[next - 1].caps[1] = pieces[next].grade.max(0.0);
    }
    pieces
}

fn heights(feet: &[[[f32; RUN]; 3]]) -> Vec<(f32, f32)> {
    let mut heights = vec![(0.0, 0.0); feet.len()];
    let (mut least, mut greatest) = (f32::MAX, f32::MIN);
    for (height, [_, _, z]) in heights.iter_mut().zip(feet) {
        least = z.iter().copied().fold(least, f32::min);
        height.0 = least;
    }
    for (height, [_, _, z]) in heights.iter_mut().zip(feet).rev() {
        greatest = z.iter().copied().fold(greatest, f32::max);
        height.1 = greatest;
    }
    heights
}

/// Spare lanes repeat the last foot.
fn feet(floors: &[Vec3]) -> Vec<[[f32; RUN]; 3]> {
    let Some(last) = floors.last() else { return Vec::new() };
    let strides = |ends: &[Vec3]| (ends[0].distance(ends[1]) / STRIDE) as usize + 1;
    let count: usize = floors.windows(2).map(strides).sum();
    let (mut feet, mut index) = (vec![last.to_array().map(|at| [at; RUN]); count / RUN + 1], 0);
    for ends in floors.windows(2) {
        let stride = (ends[1] - ends[0]) / strides(ends) as f32;
        for taken in 0..strides(ends) {
            let ([x, y, z], lane) = (&mut feet[index / RUN], index % RUN);
            (x[lane], y[lane], z[lane]) = (ends[0] + stride * taken as f32).into();
            index += 1;
        }
    }
    feet
}
