//! Tells whether building one corridor would spoil another, from their plans alone.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{Path, subdivide};

/// A floor may be lowered by this many metres and still be walked.
const TOLERANCE: f64 = 0.25;
/// A walker's width and height, with room to spare, in metres.
const BODY: (f64, f64) = (0.45, 2.2);

/// The most metres between two feet, and how many of them are passed over at a time.
const STRIDE: f64 = 0.75;
const RUN: usize = 9;

pub(crate) struct Walkway {
    floors: Vec<DVec3>,
    /// The cut's greatest radius, its recess included.
    radius: f64,
    /// Places along the floors where a walker must be able to stand.
    feet: Vec<DVec3>,
    /// The corners of a box around all that it cuts and fills.
    bounds: [DVec3; 2],
}

impl Walkway {
    pub fn new(path: &Path, recess: f64) -> Self {
        let floors: Vec<DVec3> = path.floors().collect();
        let radius = path.points.iter().map(|point| point.1).fold(0.0, f64::max) + recess;
        let (min, max) = floors
            .iter()
            .fold((DVec3::MAX, DVec3::MIN), |(min, max), &floor| (min.min(floor), max.max(floor)));
        let pad = DVec3::new(radius + BODY.0, radius + BODY.0, 2.0 * radius + BODY.1);
        Self { feet: subdivide(&floors, STRIDE), floors, radius, bounds: [min - pad, max + pad] }
    }

    pub fn feet(&self) -> &[DVec3] {
        &self.feet
    }

    /// False only if the two cannot clash.
    pub fn is_near(&self, other: &Self) -> bool {
        (self.bounds[0].cmple(other.bounds[1]) & other.bounds[0].cmple(self.bounds[1])).all()
    }

    pub fn clashes_with(&self, other: &Self) -> bool {
        self.is_near(other) && (self.undermines(other) || other.undermines(self))
    }

    /// Whether this one's cut takes the floor from under the other, or its bed fills the other's
    /// headroom. The other may be itself.
    pub fn undermines(&self, other: &Self) -> bool {
        let (reach, arch, bed) =
            (self.radius + BODY.0, 1.7 * self.radius + 0.6, 1.1 * self.radius + BODY.1);
        self.floors.windows(2).enumerate().any(|(index, ends)| {
            let (span, middle) = (ends[1] - ends[0], ends[0].midpoint(ends[1]).xy());
            let run = span.xy().length().max(1e-3);
            let (near, slack) = (run / 2.0 + reach, STRIDE * (RUN / 2) as f64 + 0.01);
            let is_within =
                |foot: &DVec3, radius: f64| foot.xy().distance_squared(middle) < radius * radius;
            let mut runs = other
                .feet
                .chunks(RUN)
                .filter(|feet| is_within(&feet[feet.len() / 2], near + slack))
                .peekable();
            if runs.peek().is_none() {
                return false;
            }
            let heading = span.xy().normalize_or(DVec2::X);
            let cap = |joint: DVec3, beyond: Option<&DVec3>| {
                beyond.map_or(0.0, |beyond| {
                    ((beyond.z - joint.z) / beyond.xy().distance(joint.xy()).max(0.01)).max(0.0)
                })
            };
            let caps = [
                cap(ends[0], self.floors.get(index.wrapping_sub(1))),
                cap(ends[1], self.floors.get(index + 2)),
            ];
            runs.flatten().filter(|foot| is_within(foot, near)).any(|foot| {
                let ahead = (foot.xy() - ends[0].xy()).dot(heading);
                let (along, past) = (ahead.clamp(0.0, run), ahead - ahead.clamp(0.0, run));
                let above = foot.z
                    - (ends[0].z + span.z * along / run + (-past * caps[0]).max(past * caps[1]));
                // A walkway's own cuts clear its own beds.
                let is_blocked = (-bed..-TOLERANCE).contains(&above) && !std::ptr::eq(self, other);
                (is_blocked || (TOLERANCE..arch).contains(&above))
                    && foot.xy().distance(ends[0].xy() + heading * along) < reach
            })
        })
    }
}
