//! The shapes of edits.

use std::f64::consts::PI;

use glam::{DMat3, DQuat, DVec3, IVec3, Quat};

use crate::lattice::error::InputError;
use crate::lattice::grid::{MAX_COORDINATE, Scale, VoxelBox, check_position};
use crate::schema::Length;
use crate::world::edits::BRICK_EDGE;

/// The largest edit, in cubic metres.
const MAX_VOLUME: f64 = 50_000.0;
/// The same with a metre added all round. A thin brush stores far more than its volume.
const MAX_PADDED_VOLUME: f64 = 1_000_000.0;
/// The smallest size of a brush, in metres.
const MIN_SIZE: f64 = 1e-6;
/// An edit also shapes the field this many voxels outside its brush, where normals read it.
pub(super) const BAND: f64 = 3.0;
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
}

impl Brush {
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
            Self::Sphere { radius, .. } | Self::Capsule { radius, .. } => radius,
            Self::Box { half_extents, .. } => DVec3::from(half_extents).max_element(),
        }
    }

    fn padded_volume(&self, padding: f64) -> f64 {
        let capsule =
            |radius: f64, length: f64| PI * radius * radius * (length + radius * 4.0 / 3.0);
        match *self {
            Self::Sphere { radius, .. } => capsule(radius + padding, 0.0),
            Self::Box { half_extents, .. } => {
                8.0 * (DVec3::from(half_extents) + padding).element_product()
            }
            Self::Capsule { from, to, radius } => {
                capsule(radius + padding, DVec3::from(from).distance(to.into()))
            }
        }
    }

    /// Refuses a brush that touches too many lattice points, wherever it lies.
    pub(super) fn check_points(&self, scale: Scale) -> Result<(), InputError> {
        // Points are worked on in whole bricks, which stick out by half their edge on average.
        let margin = (BAND + f64::from(BRICK_EDGE) / 2.0) * scale.voxel_size();
        let voxel = DVec3::splat(scale.voxel_size()).element_product();
        let what = "the number of lattice points in and within 7 voxels of an edit's brush";
        InputError::check(what, (self.padded_volume(margin) / voxel).round(), 0.0, MAX_POINTS)
    }

    /// Checks it, and rounds its lengths to micrometres.
    pub(super) fn rounded(&self) -> Result<Self, InputError> {
        let round = |metres: f64| Length::from_metres(metres).metres();
        let point = |what, at: [f64; 3]| check_position(what, at).map(|_| at.map(round));
        let size = |what, size: f64| {
            InputError::check(what, size, MIN_SIZE, MAX_COORDINATE).map(|()| round(size))
        };
        let rounded = match *self {
            Self::Sphere { center, radius } => Self::Sphere {
                center: point("a coordinate of the center", center)?,
                radius: size("the radius", radius)?,
            },
            Self::Box { center, half_extents, rotation } => {
                let length = Quat::from_array(rotation).as_dquat().length();
                InputError::check("the length of the rotation's quaternion", length, 1e-6, 1e6)?;
                let [x, y, z] = half_extents.map(|half| size("a half-extent", half));
                let center = point("a coordinate of the center", center)?;
                Self::Box { center, half_extents: [x?, y?, z?], rotation }
            }
            Self::Capsule { from, to, radius } => Self::Capsule {
                from: point("a coordinate of `from`", from)?,
                to: point("a coordinate of `to`", to)?,
                radius: size("the radius", radius)?,
            },
        };
        InputError::check("an edit's volume in cubic metres", rounded.volume(), 0.0, MAX_VOLUME)?;
        let what = "an edit's volume in cubic metres, with a metre added all round,";
        InputError::check(what, rounded.padded_volume(1.0), 0.0, MAX_PADDED_VOLUME)?;
        Ok(rounded)
    }
}

/// A brush, ready to be evaluated.
#[derive(Clone, Copy)]
pub(super) enum Solid {
    /// A sphere is a capsule of no length.
    Capsule {
        from: DVec3,
        axis: DVec3,
        length: f64,
        radius: f64,
    },
    Box {
        center: DVec3,
        to_local: DMat3,
        half_extents: DVec3,
    },
}

impl Solid {
    pub fn new(brush: Brush) -> Self {
        let capsule = |from: DVec3, to: DVec3, radius| Self::Capsule {
            from,
            axis: (to - from).normalize_or_zero(),
            length: from.distance(to),
            radius,
        };
        match brush {
            Brush::Sphere { center, radius } => capsule(center.into(), center.into(), radius),
            Brush::Capsule { from, to, radius } => capsule(from.into(), to.into(), radius),
            Brush::Box { center, half_extents, rotation } => Self::Box {
                center: center.into(),
                to_local: DMat3::from_quat(DQuat::from_array(rotation.map(f64::from)).normalize())
                    .transpose(),
                half_extents: half_extents.into(),
            },
        }
    }

    /// The exact distance to the surface, positive inside.
    #[inline]
    pub fn depth(&self, point: DVec3) -> f64 {
        match *self {
            Self::Capsule { from, axis, length, radius } => {
                let offset = point - from;
                radius - offset.distance(axis * offset.dot(axis).clamp(0.0, length))
            }
            Self::Box { center, to_local, half_extents } => {
                let outside = (to_local * (point - center)).abs() - half_extents;
                -outside.max(DVec3::ZERO).length() - outside.max_element().min(0.0)
            }
        }
    }

    pub fn bounds(&self) -> (DVec3, DVec3) {
        match *self {
            Self::Capsule { from, axis, length, radius } => {
                let to = from + axis * length;
                (from.min(to) - radius, from.max(to) + radius)
            }
            Self::Box { center, half_extents, .. } => {
                (center - half_extents.length(), center + half_extents.length())
            }
        }
    }
}

/// The first point of each brick that a solid may change, chunk by chunk.
///
/// It halves cubes that are within reach, so a long or flat brush costs only what it touches.
pub(super) struct Bricks {
    solid: Solid,
    scale: Scale,
    /// The first point and the edge of each cube still to look at.
    cubes: Vec<(IVec3, i32)>,
}

impl Bricks {
    pub fn new(solid: Solid, scale: Scale) -> Self {
        let ((min, max), band) = (solid.bounds(), BAND * scale.voxel_size());
        let all = scale.enclose(min - band, max + band);
        let edge =
            ((all.max - all.min).max_element().max(BRICK_EDGE) as u32).next_power_of_two() as i32;
        Self {
            solid,
            scale,
            cubes: all.in_cubes_of(edge).points().map(|cube| (cube * edge, edge)).collect(),
        }
    }
}

impl Iterator for Bricks {
    type Item = IVec3;

    fn next(&mut self) -> Option<IVec3> {
        let size = self.scale.voxel_size();
        loop {
            let (first, edge) = self.cubes.pop()?;
            let half = DVec3::splat(f64::from(edge - 1) * size / 2.0);
            if self.solid.depth(self.scale.metres(first) + half) <= -BAND * size - half.length() {
                continue;
            }
            if edge == BRICK_EDGE {
                return Some(first);
            }
            let octants = VoxelBox { min: IVec3::ZERO, max: IVec3::ONE }.points();
            self.cubes.extend(octants.map(|octant| (first + octant * (edge / 2), edge / 2)));
        }
    }
}
