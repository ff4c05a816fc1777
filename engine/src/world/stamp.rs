//! One of a world's shapes as a brush.

use glam::{DQuat, DVec3, Quat};

use crate::density::formula::{FormulaCursor, Placement};
use crate::generate::spec::Spec;
use crate::lattice::dice::Dice;
use crate::lattice::error::InputError;
use crate::lattice::extent::Extent;
use crate::lattice::grid::{MAX_COORDINATE, check_position, check_rotation};
use crate::schema::{round_metres, suggestion};

const SCALES: (f64, f64) = (0.01, 100.0);

/// One of a world's `shapes`, placed. It does not reach outside the box that the shape had when the
/// stamp was made, and limits and budgets count all of that box.
///
/// ```
/// # use speleo_engine::spec::{Spec, StratumDef, WorldDef};
/// # use speleo_engine::{Brush, Edit, Stamp};
/// # let mut world = WorldDef::default();
/// # world.strata.push(StratumDef::default());
/// # world.strata[0].name = "caves".into();
/// world.shapes.entry("pit".into()).or_default().formula = Some("cone(x, y, z, 0, 2, 2)".into());
/// let mut stamp = Stamp::new(&Spec::new(world)?, "pit", [4.0, 0.0, -30.0])?;
/// stamp.scale = 1.5;
/// assert!(Edit::carve(Brush::Stamp(stamp)).check().is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    /// The shape's origin, in world metres.
    pub at: [f64; 3],
    /// A quaternion, X, Y, Z and W, which need not be of unit length.
    pub rotation: [f32; 4],
    /// From 0.01 to 100.
    pub scale: f64,
    /// A hash of the shape's name.
    #[doc(hidden)]
    pub shape: u64,
    /// The corners of its box, in its own units.
    #[doc(hidden)]
    pub corners: [[f64; 3]; 2],
}

/// Why a name gives no [`Stamp`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct StampError(String);

impl Stamp {
    /// A shape at its own size, and not turned.
    pub fn new(spec: &Spec, shape: &str, at: [f64; 3]) -> Result<Self, StampError> {
        let solid = spec.solid(shape).ok_or_else(|| {
            let hint = suggestion(shape, spec.def().shapes.keys().map(String::as_str));
            StampError(format!("there is no shape {shape:?}{hint}"))
        })?;
        let refusal =
            |cause| StampError(format!("the shape {shape:?} {cause}, so it cannot be a stamp"));
        let Extent { min, max } = match solid.extent {
            None => return Err(refusal("has no inside")),
            Some(extent) if extent.is_endless() => return Err(refusal("has no end")),
            Some(extent) => extent,
        };
        let (shape, corners) = (number_of(shape), [min.into(), max.into()]);
        Ok(Self { at, rotation: [0.0, 0.0, 0.0, 1.0], scale: 1.0, shape, corners })
    }

    /// The middle and the half extents of its box, which is turned as it is.
    pub(crate) fn outer_box(&self) -> ([f64; 3], [f64; 3]) {
        let [min, max] = self.corners.map(|corner| DVec3::from(corner) * self.scale);
        (
            (DVec3::from(self.at) + self.turn() * min.midpoint(max)).into(),
            ((max - min) / 2.0).into(),
        )
    }

    /// The depth inside its shape. `None` if the spec has no shape of its name.
    pub(crate) fn depth_in(&self, spec: &Spec) -> Option<FormulaCursor> {
        let name = spec.def().shapes.keys().find(|name| number_of(name) == self.shape)?;
        let placement = Placement::new(self.at.into(), self.turn(), self.scale);
        Some(FormulaCursor::depth(&spec.solid(name)?.formula, placement))
    }

    /// Checks it, and rounds its numbers to millionths.
    pub(crate) fn rounded(&self) -> Result<Self, InputError> {
        check_position("a coordinate of `at`", self.at)?;
        InputError::check("a stamp's `scale`", self.scale, SCALES.0, SCALES.1)?;
        check_rotation(self.rotation)?;
        let [min, max] = self.corners;
        let lowest = check_position("a corner of a stamp's box", min)?;
        for (low, high) in lowest.to_array().into_iter().zip(max) {
            InputError::check("a side of a stamp's box", high - low, 1e-3, MAX_COORDINATE)?;
        }
        let corners = self.corners.map(|corner| corner.map(round_metres));
        Ok(Self {
            at: self.at.map(round_metres),
            scale: round_metres(self.scale),
            corners,
            ..*self
        })
    }

    fn turn(&self) -> DQuat {
        Quat::from_array(self.rotation).as_dquat().normalize()
    }
}

/// Records hold it, so it must never change.
fn number_of(name: &str) -> u64 {
    Dice::new(0).of(name).bits()
}
