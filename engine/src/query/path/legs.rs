//! What a walker can do between one foothold and the next. Heights are in [`STEPS`].

use super::Size;
use crate::lattice::grid::Scale;
use crate::query::clearance::Body;
use crate::query::surface::STEPS;

/// Steeper slopes are taken as this, in radians, where their tangent counts.
const STEEPEST: f64 = 1.35;
/// What rounding and a vertex's margin from its edge's ends can add to a height.
const ROUNDING: i32 = 10;

#[derive(Clone, Copy)]
pub(super) struct Legs {
    pub body: Body,
    /// From its feet to its place.
    pub radius: i32,
    step: i32,
    drop: i32,
    /// What the steepest slope rises over a voxel, and the least Z of its normal.
    grade: f32,
    pub least_up: f32,
    /// The most that its feet can be above the ground under them, as on a slope or beside a step.
    pub lift: i32,
    /// The most columns from one foothold to the next.
    pub stride: i32,
    /// No place on a stride is higher or lower than its ends by more.
    pub range: i32,
}

/// A capsule at rest in one column.
#[derive(Clone, Copy)]
pub(super) struct Stand {
    /// The lowest and the highest place at which it is clear there.
    pub rest: i32,
    pub top: i32,
    /// The ground under it, if that is a foothold. On the brink of a ledge or a steep slope it is not.
    pub ground: Option<i32>,
}

/// The way from a foothold over stands that are none.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    start: i32,
    /// The lowest and the highest that its feet have been.
    lowest: i32,
    highest: i32,
    /// In voxels, along the level.
    pub length: f32,
    is_direct: bool,
}

/// The directions in which a stride can be taken.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ways {
    pub forth: bool,
    pub back: bool,
}

impl Legs {
    pub fn new(size: Size, scale: Scale) -> Self {
        let steps = |metres: f64| (metres / scale.voxel_size() * f64::from(STEPS)) as i32;
        let (body, (sin, cos)) = (size.body(scale), libm::sincos(size.slope().min(STEEPEST)));
        let (radius, step, drop) = (steps(size.radius()), steps(size.step()), steps(size.drop()));
        let grade = (sin / cos) as f32 * STEPS as f32;
        let on_slope = (f64::from(body.radius) / cos * f64::from(STEPS)) as i32 - radius;
        let lift = step.max(on_slope + STEPS / 4);
        Self {
            body,
            radius,
            step: step + ROUNDING,
            drop: drop + ROUNDING,
            grade,
            // Normals are rounded to 127ths.
            least_up: libm::cos(size.slope()) as f32 - 0.005,
            lift,
            stride: body.reach as i32 + 3,
            range: step.max(drop).max((1.5 * grade) as i32) + lift + 2 * ROUNDING,
        }
    }
}

impl Stand {
    /// Whether a capsule can slide from one to the other, in the next column.
    #[inline]
    pub fn adjoins(self, other: Self) -> bool {
        self.rest.max(other.rest) <= self.top.min(other.top)
    }
}

impl Stride {
    /// From the ground of a foothold.
    pub fn new(start: i32) -> Self {
        Self { start, lowest: start, highest: start, length: 0.0, is_direct: true }
    }

    /// So many voxels further, on a stand that is no foothold.
    #[inline]
    pub fn over(self, stand: Stand, voxels: f32, legs: &Legs) -> Self {
        let feet = stand.rest - legs.radius;
        let (lowest, highest) = (self.lowest.min(feet), self.highest.max(feet));
        Self { lowest, highest, length: self.length + voxels, is_direct: false, ..self }
    }

    /// If it ends so many voxels further, on the ground of a foothold.
    #[inline]
    pub fn end(self, ground: i32, voxels: f32, legs: &Legs) -> Ways {
        let (lowest, highest) = (self.lowest.min(ground), self.highest.max(ground));
        let slope = if self.is_direct { (legs.grade * voxels) as i32 + ROUNDING } else { 0 };
        let allows = |from: i32, to: i32| {
            let (climb, fall) =
                ((highest - from).max(to - lowest), (from - lowest).max(highest - to));
            climb <= legs.step.max(slope) && fall <= legs.drop.max(slope)
        };
        Ways { forth: allows(self.start, ground), back: allows(ground, self.start) }
    }
}
