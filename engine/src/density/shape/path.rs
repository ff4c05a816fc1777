//! Lines of floor points, and the corridors along them.

use glam::DVec3;

use super::ramp::Ramp;
use super::{ShapeSet, Tube};

/// The cross-section of a corridor: a circle with a floor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    /// From the path to the circle's centre, in radii; at most 1.
    pub(super) lift: f32,
    /// From the path down to the flat floor, in metres. It is 0 unless `lift` is 1.
    pub(super) floor_depth: f32,
    /// 1 above the path, and -1 mirrored below it.
    pub(super) side: f32,
}

impl Section {
    /// An arch 1.7 radii high on a floor 1.4 radii wide.
    pub const ARCH: Self = Self { lift: 0.7, floor_depth: 0.0, side: 1.0 };
    /// A whole circle that rests on the path.
    pub const ROUND: Self = Self { lift: 1.0, floor_depth: 1000.0, side: 1.0 };
    /// A keel under the path, to carry an arch of the same radius across open space.
    pub const BED: Self = Self { lift: 0.1, floor_depth: 0.0, side: -1.0 };
}

/// Points on a corridor's floor in metres, each with the corridor's radius there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Path {
    pub points: Vec<(DVec3, f64)>,
}

impl Path {
    /// The steepest rise per metre of run that a path may have.
    pub const MAX_GRADE: f64 = 1.5;

    pub fn push(&mut self, floor: DVec3, radius: f64) {
        self.points.push((floor, radius));
    }

    /// A path of one radius.
    pub fn through(floors: impl IntoIterator<Item = DVec3>, radius: f64) -> Self {
        Self { points: floors.into_iter().map(|floor| (floor, radius)).collect() }
    }

    pub fn floors(&self) -> impl DoubleEndedIterator<Item = DVec3> {
        self.points.iter().map(|&(floor, _)| floor)
    }

    /// Adds the points, as centres, to a set as one solid of tapered capsules.
    pub fn add_tubes_to(&self, set: &mut ShapeSet) {
        let tube = |ends: &[(DVec3, f64)]| Tube::new(ends[1].0 - ends[0].0, [ends[0].1, ends[1].1]);
        set.add_solid(self.points.windows(2).map(|ends| (ends[0].0, tube(ends).into())));
    }

    /// Adds the corridor to a set as one solid.
    pub fn add_to(&self, set: &mut ShapeSet, section: Section) {
        let grade = |from: usize, to: usize| match (self.points.get(from), self.points.get(to)) {
            (Some(from), Some(to)) => Ramp::grade_of(to.0 - from.0),
            _ => 0.0,
        };
        set.add_solid(self.points.windows(2).enumerate().map(|(index, ends)| {
            let neighbors = [grade(index, index.wrapping_sub(1)), grade(index + 1, index + 2)];
            let ramp = Ramp::new(ends[1].0 - ends[0].0, [ends[0].1, ends[1].1], neighbors, section);
            (ends[0].0, ramp.into())
        }));
    }
}

/// A line with points added, so that none is more than `spacing` metres from the next.
pub(crate) fn subdivide(line: &[DVec3], spacing: f64) -> Vec<DVec3> {
    let between = line.windows(2).flat_map(|ends| {
        let pieces = (ends[0].distance(ends[1]) / spacing).ceil() as u32;
        (0..pieces).map(move |piece| ends[0].lerp(ends[1], f64::from(piece) / f64::from(pieces)))
    });
    between.chain(line.last().copied()).collect()
}
