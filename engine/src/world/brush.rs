//! The shapes of edits.

use std::f64::consts::PI;

use glam::DVec3;

use crate::lattice::error::InputError;
use crate::lattice::grid::{MAX_COORDINATE, Scale, check_position, check_rotation};
use crate::schema::round_metres;
use crate::world::edits::BRICK_EDGE;
use crate::world::stamp::Stamp;

/// The largest edit, in cubic metres.
const MAX_VOLUME: f64 = 50_000.0;
/// The same with a metre added all round. A thin brush stores far more than its volume.
const MAX_PADDED_VOLUME: f64 = 1_000_000.0;
/// The smallest size of a brush, in metres.
const MIN_SIZE: f64 = 1e-6;
/// An edit also shapes the field this many voxels outside its brush, where normals read it.
pub(crate) const BAND: f64 = 3.0;
/// The most lattice points that a new edit may touch. A ball or a cube of [`MAX_VOLUME`] is within it
/// at the finest voxels.
const MAX_POINTS: f64 = (1 << 25) as f64;

/// The shape of an edit, in world metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Brush {
    /// A ball.
    Sphere {
        /// Its middle.
        center: [f64; 3],
        /// Its radius.
        radius: f64,
    },
    /// A box, turned about its middle.
    Box {
        /// Its middle.
        center: [f64; 3],
        /// Half its size along each of its own axes.
        half_extents: [f64; 3],
        /// A quaternion, X, Y, Z and W, which need not be of unit length.
        rotation: [f32; 4],
    },
    /// All points within a radius of a line segment.
    Capsule {
        /// One end of the segment.
        from: [f64; 3],
        /// The other.
        to: [f64; 3],
        /// Its radius.
        radius: f64,
    },
    /// A rod with flat ends.
    Cylinder {
        /// The middle of one end.
        from: [f64; 3],
        /// That of the other, which must be elsewhere.
        to: [f64; 3],
        /// Its radius.
        radius: f64,
    },
    /// One of the world's shapes. As a protected zone it is the whole of its box.
    Stamp(Stamp),
}

impl Brush {
    /// The box that a stamp keeps within.
    pub(crate) fn around(stamp: &Stamp) -> Self {
        let (center, half_extents) = stamp.outer_box();
        Self::Box { center, half_extents, rotation: stamp.rotation }
    }

    /// A box that is not turned.
    pub fn upright_box(center: [f64; 3], half_extents: [f64; 3]) -> Self {
        Self::Box { center, half_extents, rotation: [0.0, 0.0, 0.0, 1.0] }
    }

    /// In cubic metres. It is what budgets charge.
    pub fn volume(&self) -> f64 {
        self.padded_volume(0.0)
    }

    /// Its radius, or its greatest half-extent.
    pub(crate) fn radius(&self) -> f64 {
        match *self {
            Self::Sphere { radius, .. }
            | Self::Capsule { radius, .. }
            | Self::Cylinder { radius, .. } => radius,
            Self::Box { half_extents, .. } => DVec3::from(half_extents).max_element(),
            Self::Stamp(stamp) => Self::around(&stamp).radius(),
        }
    }

    fn padded_volume(&self, padding: f64) -> f64 {
        let capsule =
            |radius: f64, length: f64| PI * radius * radius * (length + radius * 4.0 / 3.0);
        match *self {
            Self::Sphere { radius, .. } => capsule(radius + padding, 0.0),
            Self::Stamp(stamp) => Self::around(&stamp).padded_volume(padding),
            Self::Box { half_extents, .. } => {
                8.0 * (DVec3::from(half_extents) + padding).element_product()
            }
            Self::Capsule { from, to, radius } => {
                capsule(radius + padding, DVec3::from(from).distance(to.into()))
            }
            Self::Cylinder { from, to, radius } => {
                let length = DVec3::from(from).distance(to.into()) + 2.0 * padding;
                PI * (radius + padding) * (radius + padding) * length
            }
        }
    }

    /// The lattice points that it touches, wherever it lies, with its wall moved out by `bulge` metres.
    pub(crate) fn points(&self, scale: Scale, bulge: f64) -> f64 {
        // Points are worked on in whole bricks, which stick out by half their edge on average.
        let margin = (BAND + f64::from(BRICK_EDGE) / 2.0) * scale.voxel_size() + bulge;
        (self.padded_volume(margin) / DVec3::splat(scale.voxel_size()).element_product()).round()
    }

    pub(crate) fn check_points(&self, scale: Scale, bulge: f64) -> Result<(), InputError> {
        let what = "the number of lattice points in and within 7 voxels of an edit's brush";
        InputError::check(what, self.points(scale, bulge), 0.0, MAX_POINTS)
    }

    /// Checks it, and rounds its lengths to micrometres.
    pub(crate) fn rounded(&self) -> Result<Self, InputError> {
        let rounded = self.rounded_at_any_size()?;
        InputError::check("an edit's volume in cubic metres", rounded.volume(), 0.0, MAX_VOLUME)?;
        let what = "an edit's volume in cubic metres, with a metre added all round,";
        InputError::check(what, rounded.padded_volume(1.0), 0.0, MAX_PADDED_VOLUME)?;
        Ok(rounded)
    }

    /// The same with no limit on its volume.
    pub(crate) fn rounded_at_any_size(&self) -> Result<Self, InputError> {
        let point = |what, at: [f64; 3]| check_position(what, at).map(|_| at.map(round_metres));
        let size = |what, size: f64| {
            InputError::check(what, size, MIN_SIZE, MAX_COORDINATE).map(|()| round_metres(size))
        };
        Ok(match *self {
            Self::Stamp(stamp) => {
                let stamp = stamp.rounded()?;
                Self::around(&stamp).rounded_at_any_size().map(|_| Self::Stamp(stamp))?
            }
            Self::Sphere { center, radius } => Self::Sphere {
                center: point("a coordinate of the center", center)?,
                radius: size("the radius", radius)?,
            },
            Self::Box { center, half_extents, rotation } => {
                check_rotation(rotation)?;
                let [x, y, z] = half_extents.map(|half| size("a half-extent", half));
                let center = point("a coordinate of the center", center)?;
                Self::Box { center, half_extents: [x?, y?, z?], rotation }
            }
            Self::Capsule { from, to, radius } => Self::Capsule {
                from: point("a coordinate of `from`", from)?,
                to: point("a coordinate of `to`", to)?,
                radius: size("the radius", radius)?,
            },
            Self::Cylinder { from, to, radius } => {
                let from = point("a coordinate of `from`", from)?;
                let to = point("a coordinate of `to`", to)?;
                // In whole micrometres, so that the least length passes wherever it lies.
                let length = round_metres(DVec3::from(from).distance(to.into()));
                size("the distance from a cylinder's `from` to its `to`", length)?;
                Self::Cylinder { from, to, radius: size("the radius", radius)? }
            }
        })
    }
}
