//! An edit as the host gives it.

use std::sync::Arc;

use glam::DVec3;

use crate::lattice::error::InputError;
use crate::lattice::grid::{Scale, check_position};
use crate::schema::round_metres;
use crate::world::brush::Brush;

/// The widest piece that a carve can cut loose, in metres.
pub const MAX_PIECE_WIDTH: f64 = 16.0;
/// An edit's strength is rounded to a multiple of one over this.
pub const STRENGTH_STEPS: u32 = 1 << 14;

/// The most edits in a group.
pub const MAX_GROUP_EDITS: usize = 1024;
/// The most lattice points that a new group may touch: those of four of the largest edits.
pub(crate) const MAX_GROUP_POINTS: f64 = (1 << 27) as f64;
/// The greatest amplitude of a brush's roughness, in metres.
const MAX_AMPLITUDE: f64 = 16.0;

/// What an edit does inside its brush.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Makes air.
    Carve,
    /// Makes rock.
    Fill,
    /// Changes the rock's type, and no density.
    Paint,
    /// Evens out the surface.
    Smooth,
    /// Makes air on one side of a plane, and rock on the other.
    Flatten,
    /// Puts back what was generated.
    Restore,
}

/// Noise that moves a brush's wall in and out. It is fixed in the world, so a held tool keeps its shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Roughness {
    /// The furthest that the wall moves, in metres.
    pub amplitude: f64,
    /// About the metres from one lump to the next.
    pub wavelength: f64,
}

/// What a flatten levels to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// A point on it, in world metres.
    pub at: [f64; 3],
    /// Toward the air. It need not be of unit length.
    pub normal: [f64; 3],
}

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
    /// It leaves rock whose hardness is above this, unless it is a fill or a restore.
    pub power: Option<f64>,
    /// The rock type that a paint gives, or that a fill or a flatten makes of air. Without one, those
    /// two lay the stratum's own, with no veins.
    pub material: Option<Arc<str>>,
    /// It also removes and reports the pieces that it cuts loose, if they are at most this
    /// many metres wide along each axis.
    pub loosen: Option<f64>,
    /// Of the brush's wall.
    pub roughness: Option<Roughness>,
    /// A flatten has one, and no other edit has.
    pub plane: Option<Plane>,
    /// A number of the game's. It travels in the record, and comes back in each peer's effect.
    pub tag: Option<u64>,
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
            roughness: None,
            plane: None,
            tag: None,
        }
    }

    /// Turns the brush's inside to rock.
    pub fn fill(brush: Brush) -> Self {
        Self { action: Action::Fill, ..Self::carve(brush) }
    }

    /// Gives the rock in the brush a type.
    pub fn paint(brush: Brush, material: &str) -> Self {
        Self { action: Action::Paint, ..Self::carve(brush).with_material(material) }
    }

    /// Evens out the surface in the brush. A plane stays where it is.
    pub fn smooth(brush: Brush) -> Self {
        Self { action: Action::Smooth, ..Self::carve(brush) }
    }

    /// Makes the brush's inside air on the side of the plane's normal, and rock on the other.
    pub fn flatten(brush: Brush, plane: Plane) -> Self {
        Self { action: Action::Flatten, plane: Some(plane), ..Self::carve(brush) }
    }

    /// Puts back the generated rock and its props, and frees the memory that edits took there.
    pub fn restore(brush: Brush) -> Self {
        Self { action: Action::Restore, ..Self::carve(brush) }
    }

    /// Sets [`roughness`](Self::roughness), in metres.
    pub fn with_roughness(self, amplitude: f64, wavelength: f64) -> Self {
        Self { roughness: Some(Roughness { amplitude, wavelength }), ..self }
    }

    /// Sets [`tag`](Self::tag).
    pub fn with_tag(self, tag: u64) -> Self {
        Self { tag: Some(tag), ..self }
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

    /// A fill or a paint cuts no rock loose.
    pub(crate) fn loosening_width(&self) -> Option<f64> {
        self.loosen.filter(|_| !matches!(self.action, Action::Fill | Action::Paint))
    }

    /// The metres by which its roughness can move its wall out.
    pub(crate) fn bulge(&self) -> f64 {
        self.roughness.map_or(0.0, |roughness| roughness.amplitude)
    }

    /// About as many lattice points as it works on.
    #[doc(hidden)]
    pub fn points(&self, scale: Scale) -> f64 {
        self.brush.points(scale, self.bulge())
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
        self.brush.check_points(scale, self.bulge())
    }

    /// The same for each edit of a group, and for them all together.
    #[doc(hidden)]
    pub fn check_new_group(edits: &[Self], scale: Scale) -> Result<(), InputError> {
        edits.iter().try_for_each(|edit| edit.check_new(scale))?;
        let points = edits.iter().map(|edit| edit.points(scale)).sum();
        let what = "the number of lattice points in and within 7 voxels of a group's brushes";
        InputError::check(what, points, 0.0, MAX_GROUP_POINTS)
    }

    /// Each one [rounded](Self::rounded). It refuses too many, and none.
    pub(crate) fn rounded_group(edits: &[Self]) -> Result<Vec<Self>, InputError> {
        let what = "the number of edits in a group";
        InputError::check(what, edits.len() as f64, 1.0, MAX_GROUP_EDITS as f64)?;
        edits.iter().map(Self::rounded).collect()
    }

    /// The edit as it is applied and recorded, with its lengths in whole micrometres.
    #[doc(hidden)]
    pub fn rounded(&self) -> Result<Self, InputError> {
        InputError::check("`strength`", self.strength, 1e-6, 1.0)?;
        InputError::check("`power`", self.power.unwrap_or(0.0), 0.0, 1e12)?;
        InputError::check("`loosen`", self.loosen.unwrap_or(0.0), 0.0, MAX_PIECE_WIDTH)?;
        let (is_paint, is_flatten) = (self.action == Action::Paint, self.action == Action::Flatten);
        InputError::require(!is_paint || self.material.is_some(), "a paint needs a `material`")?;
        InputError::require(!is_flatten || self.plane.is_some(), "a flatten needs a `plane`")?;
        InputError::require(is_flatten || self.plane.is_none(), "only a flatten takes a `plane`")?;
        let steps = f64::from(STRENGTH_STEPS);
        Ok(Self {
            brush: self.brush.rounded()?,
            strength: (self.strength * steps).round().max(1.0) / steps,
            loosen: self.loosen.map(round_metres),
            roughness: self.roughness.map(Roughness::rounded).transpose()?,
            plane: self.plane.map(Plane::rounded).transpose()?,
            ..self.clone()
        })
    }
}

impl Roughness {
    fn rounded(self) -> Result<Self, InputError> {
        InputError::check("the roughness's `amplitude`", self.amplitude, 0.0, MAX_AMPLITUDE)?;
        InputError::check("the roughness's `wavelength`", self.wavelength, 0.01, 1000.0)?;
        Ok(Self {
            amplitude: round_metres(self.amplitude),
            wavelength: round_metres(self.wavelength),
        })
    }
}

impl Plane {
    fn rounded(self) -> Result<Self, InputError> {
        check_position("a coordinate of the plane's `at`", self.at)?;
        let length = DVec3::from(self.normal).length();
        InputError::check("the length of the plane's `normal`", length, 1e-6, 1e6)?;
        Ok(Self { at: self.at.map(round_metres), ..self })
    }
}
