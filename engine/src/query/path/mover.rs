//! What moves along a path.

use crate::lattice::error::InputError;
use crate::lattice::grid::Scale;
use crate::query::clearance::Body;
use crate::schema::Length;
use crate::world::snapshot::Snapshot;

/// How a mover gets about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Gait {
    /// On floors, up a step and down a drop. It is an upright capsule, and its places are its feet.
    #[default]
    Walk,
    /// Along floors, walls and ceilings. Its places are the centres of a ball that touches them.
    Crawl,
    /// Through air. Its places are the centres of a ball.
    Fly,
}

/// A creature's way of moving and its size, in metres. A size that is left out is the world's `walker`'s.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mover {
    /// How it moves.
    pub gait: Gait,
    /// From 0.05 to 4.
    pub radius: Option<f64>,
    /// A walker's whole height, up to 16. It counts as at least twice the radius.
    pub height: Option<f64>,
    /// The highest step that a walker takes, up to 4.
    pub step: Option<f64>,
    /// The steepest ground that a walker stands on, in degrees.
    pub slope: Option<f64>,
    /// The furthest that a walker drops, up to 16. Left out, it is its `step`.
    pub drop: Option<f64>,
}

/// A mover with all its sizes, in millionths. Those that its gait does not use are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::query) struct Size {
    pub gait: Gait,
    millionths: [i64; 5],
}

impl Mover {
    /// The world's `walker`.
    pub fn walker() -> Self {
        Self::default()
    }

    /// A ball that keeps to the rock.
    pub fn crawler(radius: f64) -> Self {
        Self { gait: Gait::Crawl, radius: Some(radius), ..Self::default() }
    }

    /// A ball that keeps off it.
    pub fn flier(radius: f64) -> Self {
        Self { gait: Gait::Fly, ..Self::crawler(radius) }
    }

    pub(in crate::query) fn size(&self, snapshot: &Snapshot) -> Result<Size, InputError> {
        let walker = &snapshot.plan.spec().def().walker;
        let step = self.step.unwrap_or(walker.step.metres());
        let sizes = [
            ("a mover's `radius`", self.radius.unwrap_or(walker.radius.metres()), 0.05, 4.0),
            ("a mover's `height`", self.height.unwrap_or(walker.height.metres()), 0.0, 16.0),
            ("a mover's `step`", step, 0.0, 4.0),
            ("a mover's `drop`", self.drop.unwrap_or(step), 0.0, 16.0),
            ("a mover's `slope`", self.slope.unwrap_or(walker.slope), 0.0, 90.0),
        ];
        sizes
            .iter()
            .try_for_each(|&(what, size, min, max)| InputError::check(what, size, min, max))?;
        let mut millionths = sizes.map(|(_, size, ..)| Length::from_metres(size).micrometres());
        if self.gait != Gait::Walk {
            millionths[1..].fill(0);
        }
        Ok(Size { gait: self.gait, millionths })
    }
}

impl Size {
    pub fn radius(self) -> f64 {
        self.get(0)
    }

    /// Its greatest size, in metres.
    pub fn extent(self) -> f64 {
        self.get(1).max(2.0 * self.radius())
    }

    pub fn step(self) -> f64 {
        self.get(2)
    }

    pub fn drop(self) -> f64 {
        self.get(3)
    }

    /// In radians.
    pub fn slope(self) -> f64 {
        self.get(4).to_radians()
    }

    pub fn body(self, scale: Scale) -> Body {
        Body::new(self.radius(), self.get(1), scale)
    }

    fn get(self, index: usize) -> f64 {
        self.millionths[index] as f64 / 1e6
    }
}
