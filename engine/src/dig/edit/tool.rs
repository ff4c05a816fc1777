use std::sync::Arc;

use crate::lattice::error::InputError;
use crate::lattice::grid::Scale;
use crate::schema::Length;
use crate::world::brush::Brush;
use crate::world::edits::Action;

/// The widest piece that a carve can cut loose, in metres.
pub const MAX_PIECE_WIDTH: f64 = 16.0;
/// An edit's strength is rounded up to a multiple of one over this.
pub const STRENGTH_STEPS: u32 = 1 << 14;

/// One change to the terrain.
///
/// ```
/// # use speleo_engine::{Brush, Edit};
/// let brush = Brush::Sphere { center: [4.0, 0.0, -31.0], radius: 1.5 };
/// let drill = Edit::carve(brush).with_strength(0.1).with_power(2.0).loosening(8.0);
/// let plug = Edit::fill(brush).with_material("clay");
/// assert!(drill.check().is_ok() && plug.check().is_ok());
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edit {
    /// What it does.
    pub action: Action,
    /// Where.
    pub brush: Brush,
    /// The share of the way to the brush's shape that the field moves, above 0 and up to 1.
    /// Repeating a weak edit ends where a full one does.
    pub strength: f64,
    /// A carve leaves rock whose hardness is above this.
    pub power: Option<f64>,
    /// The rock type that a fill makes of air. Without one it is the stratum's own, with no veins.
    pub material: Option<Arc<str>>,
    /// A carve also removes and reports the pieces that it cuts loose, if they are at most this
    /// many metres wide along each axis.
    pub loosen: Option<f64>,
}

impl Edit {
    /// Turns the brush's inside to air.
    pub fn carve(brush: Brush) -> Self {
        Self {
            action: Action::Carve,
            brush,
            strength: 1.0,
            power: None,
            material: None,
            loosen: None,
        }
    }

    /// Turns the brush's inside to rock.
    pub fn fill(brush: Brush) -> Self {
        Self { action: Action::Fill, ..Self::carve(brush) }
    }

    /// Sets [`strength`](Self::strength).
    pub fn with_strength(self, strength: f64) -> Self {
        Self { strength, ..self }
    }

    /// Sets [`power`](Self::power).
    pub fn with_power(self, power: f64) -> Self {
        Self { power: Some(power), ..self }
    }

    /// Sets [`material`](Self::material).
    pub fn with_material(self, material: &str) -> Self {
        Self { material: Some(material.into()), ..self }
    }

    /// Sets [`loosen`](Self::loosen).
    pub fn loosening(self, width: f64) -> Self {
        Self { loosen: Some(width), ..self }
    }

    /// Only a carve cuts rock loose.
    pub(crate) fn loosening_width(&self) -> Option<f64> {
        self.loosen.filter(|_| self.action == Action::Carve)
    }

    /// Refuses a number that is not finite or is out of range, and a brush that is too large.
    pub fn check(&self) -> Result<(), InputError> {
        self.rounded().map(drop)
    }

    /// Refuses a brush that touches too many points of a world's lattice, as a wide sheet does.
    ///
    /// Only a new edit is held to this. Stored records may be from before the limit, and must replay.
    #[doc(hidden)]
    pub fn check_new(&self, scale: Scale) -> Result<(), InputError> {
        self.brush.check_points(scale, 0.0)
    }

    /// The edit as it is applied and recorded, with its lengths in whole micrometres.
    #[doc(hidden)]
    pub fn rounded(&self) -> Result<Self, InputError> {
        InputError::check("`strength`", self.strength, 1e-6, 1.0)?;
        InputError::check("`power`", self.power.unwrap_or(0.0), 0.0, 1e12)?;
        InputError::check("`loosen`", self.loosen.unwrap_or(0.0), 0.0, MAX_PIECE_WIDTH)?;
        let steps = f64::from(STRENGTH_STEPS);
        Ok(Self {
            brush: self.brush.rounded()?,
            strength: (self.strength * steps).ceil() / steps,
            loosen: self.loosen.map(|width| Length::from_metres(width).metres()),
            ..self.clone()
        })
    }
}
