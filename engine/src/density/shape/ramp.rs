use fearless_simd::Simd;
use glam::{DVec3, Vec2};

use super::{Hull, Offsets, Section, Slopes};
use crate::lattice::simd::Stack;

/// A straight stretch of corridor whose floor starts at its anchor and is level from side to side.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ramp {
    heading: Vec2,
    /// The level length.
    run: f32,
    /// The rise per metre of run.
    grade: f32,
    /// How the floor climbs under the round cap before the start, and after the end. A level cap
    /// would cut a step into a neighbour that climbs away. A bed's caps fall likewise.
    cap_grades: [f32; 2],
    radius: f32,
    /// The radius gained per metre of run.
    taper: f32,
    section: Section,
}

impl Ramp {
    /// `neighbor_grades` are the rises away from this ramp, before its start and after its end.
    pub fn new(span: DVec3, radii: [f64; 2], neighbor_grades: [f64; 2], section: Section) -> Self {
        let run = span.truncate().length();
        Self {
            heading: span.truncate().normalize_or(glam::DVec2::X).as_vec2(),
            run: run as f32,
            grade: Self::grade_of(span) as f32,
            cap_grades: neighbor_grades.map(|grade| (grade as f32 * section.side).max(0.0)),
            radius: radii[0] as f32,
            taper: ((radii[1] - radii[0]) / run.max(1.0)) as f32,
            section,
        }
    }

    pub fn grade_of(span: DVec3) -> f64 {
        span.z / span.truncate().length().max(0.01)
    }

    #[inline(always)]
    pub(super) fn depth<S: Simd, const N: usize>(&self, at: Offsets<S, N>) -> Stack<S, N> {
        let (heading, side) = (self.heading * at.voxel_size, self.section.side);
        let ahead = at.x * heading.x + at.y * heading.y;
        let across = at.y * heading.x - at.x * heading.y;
        let along = ahead.clamp(0.0, self.run);
        let past = ahead - along;
        let cap_rise = (past * -self.cap_grades[0]).max(past * self.cap_grades[1]);
        let height = at.z * (at.voxel_size * side) - along * (self.grade * side) - cap_rise;
        let radius = along * self.taper + self.radius;
        let up = height - radius * self.section.lift;
        let wall = radius - (past * past + across * across + up * up).sqrt();
        (wall + at.wall).min(height + self.section.floor_depth + at.floor)
    }

    pub(super) fn hull(&self) -> Hull {
        let end = (self.heading.extend(self.grade) * self.run).as_dvec3();
        let radius = f64::from(self.radius + (self.taper * self.run).max(0.0));
        let cap_grade = f64::from(self.cap_grades[0].max(self.cap_grades[1]));
        let steepest = cap_grade.max(self.grade.abs().into()) + f64::from(self.taper.abs());
        // It lies wholly on one side of its floor.
        let height = radius
            * (1.0 + f64::from(self.section.lift) + cap_grade)
            * f64::from(self.section.side);
        Hull {
            min: end.min(DVec3::ZERO) + DVec3::new(-radius, -radius, height.min(0.0)),
            max: end.max(DVec3::ZERO) + DVec3::new(radius, radius, height.max(0.0)),
            spread: DVec3::new(1.0, 1.0, 1.0 + cap_grade),
            // The largest stretch of a shear by `steepest`, plus the radius's own change.
            slopes: Slopes {
                wall: ((steepest + (steepest * steepest + 4.0).sqrt()) / 2.0) as f32
                    + self.taper.abs(),
                floor: self.grade.abs().max(cap_grade as f32),
            },
        }
    }
}
