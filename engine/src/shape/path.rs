//! Lines of floor points, and the corridors along them.

use glam::DVec3;

use super::ShapeSet;
use super::ramp::Ramp;

/// The cross-section of a corridor: a circle with a floor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Section {
    /// From the path to the circle's centre, in radii; at most 1.
    pub(super) lift: f32,
    /// From the path down to the flat floor, in metres.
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
