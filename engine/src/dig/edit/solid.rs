//! A brush as a field: how deep inside it each point is.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16};
use glam::{DMat3, DQuat, DVec2, DVec3, IVec3};

use crate::lattice::grid::{REACH, STEPS_PER_METRE, Scale, VoxelBox};
use crate::lattice::simd::{ROUNDER, Sheet, clamp, load, splat};
use crate::world::brush::{BAND, Brush};
use crate::world::edits::{BRICK_POINTS, RUN, Sense};

/// An edit reads the field this many voxels outside its brush: two more than it shapes.
pub(super) const READ_BAND: f64 = BAND + 2.0;
/// Depths are cut off here, in metres, so that they fit 16 bits. It is past the widest band.
pub(super) const LEAST_DEPTH: f32 = -7.5;

/// A value in metres for each point of a brick, two rows along X at a time.
pub(super) type BrickSheets = [[f32; 16]; BRICK_POINTS / 16];

/// Where a brick's depths are written, and what is added to them before they are cut off.
pub(super) struct Depths<'a> {
    pub steps: &'a mut [i16; BRICK_POINTS],
    pub lumps: Option<&'a BrickSheets>,
}

/// A brush, ready to be evaluated. A stamp's is its box.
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
    Cylinder {
        center: DVec3,
        axis: DVec3,
        half_length: f64,
        radius: f64,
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
            Brush::Stamp(stamp) => Self::new(Brush::around(&stamp)),
            Brush::Sphere { center, radius } => capsule(center.into(), center.into(), radius),
            Brush::Capsule { from, to, radius } => capsule(from.into(), to.into(), radius),
            Brush::Box { center, half_extents, rotation } => Self::Box {
                center: center.into(),
                to_local: DMat3::from_quat(DQuat::from_array(rotation.map(f64::from)).normalize())
                    .transpose(),
                half_extents: half_extents.into(),
            },
            Brush::Cylinder { from, to, radius } => {
                let (from, to) = (DVec3::from(from), DVec3::from(to));
                let (axis, half_length) =
                    ((to - from).normalize_or_zero(), from.distance(to) / 2.0);
                Self::Cylinder { center: from.midpoint(to), axis, half_length, radius }
            }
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
            Self::Cylinder { center, axis, half_length, radius } => {
                let along = (point - center).dot(axis);
                let across = (point - center).distance(axis * along);
                let outside = DVec2::new(across - radius, along.abs() - half_length);
                -outside.max(DVec2::ZERO).length() - outside.max_element().min(0.0)
            }
        }
    }

    /// Grown until the lattice can show it wherever it lies: a ball or a rod to a radius of a voxel,
    /// and a box or a disc until a slab of it holds an unbroken sheet of lattice points.
    pub fn widened(self, sense: Sense, scale: Scale) -> Self {
        /// So that a carve at the surface always moves that, and no pick sticks.
        const BITE: f64 = 1.25;
        let voxel = scale.voxel_size();
        let least_share = if sense == Sense::Carve { BITE / 2.0 } else { 0.5 };
        match self {
            Self::Capsule { from, axis, length, radius } => {
                Self::Capsule { from, axis, length, radius: radius.max(voxel) }
            }
            Self::Box { center, to_local, half_extents } => {
                let cell_widths = to_local.abs() * DVec3::splat(voxel);
                let least = cell_widths * least_share;
                Self::Box { center, to_local, half_extents: half_extents.max(least) }
            }
            Self::Cylinder { center, axis, half_length, radius } => {
                let half_length = half_length.max(axis.abs().element_sum() * voxel * least_share);
                Self::Cylinder { center, axis, half_length, radius: radius.max(voxel) }
            }
        }
    }

    /// A box of the lattice points that are within so many voxels of it.
    pub fn points_within(&self, voxels: f64, scale: Scale) -> VoxelBox {
        let (min, max) = match *self {
            Self::Capsule { from, axis, length, radius } => {
                let to = from + axis * length;
                (from.min(to) - radius, from.max(to) + radius)
            }
            Self::Box { center, to_local, half_extents } => {
                let reach = to_local.transpose().abs() * half_extents;
                (center - reach, center + reach)
            }
            Self::Cylinder { center, axis, half_length, radius } => {
                let rim = (1.0 - axis * axis).max(DVec3::ZERO).map(f64::sqrt) * radius;
                let reach = axis.abs() * half_length + rim;
                (center - reach, center + reach)
            }
        };
        let margin = voxels * scale.voxel_size();
        scale.enclose(min - margin, max + margin)
    }

    /// No point of a box of lattice points is deeper, in metres.
    pub fn depth_bound(&self, points: VoxelBox, scale: Scale) -> f64 {
        let half = scale.metres(points.max - points.min) / 2.0;
        self.depth(scale.metres(points.min) + half) + half.length()
    }

    /// Writes it in steps of density for each point of the brick that starts at `first`, and returns the
    /// greatest. It rounds to the nearest, so a point on the surface is inside.
    #[inline(always)]
    pub fn brick_depths<S: Simd>(
        &self,
        simd: S,
        first: IVec3,
        scale: Scale,
        depths: Depths,
    ) -> i16 {
        // What is large is worked out for the brick's first point, so that the rest fits floats.
        let start = scale.metres(first);
        match *self {
            Self::Capsule { from, axis, length, radius } => {
                let passed = (start - from).dot(axis).clamp(0.0, length);
                let (offset, axis) = ((start - from - axis * passed).as_vec3(), axis.as_vec3());
                let (back, ahead) = (-passed as f32, (length - passed) as f32);
                each_point(
                    simd,
                    scale,
                    depths,
                    #[inline(always)]
                    |[x, y, z]| {
                        let [x, y, z] = [x + offset.x, y + offset.y, z + offset.z];
                        let along = clamp(x * axis.x + y * axis.y + z * axis.z, back, ahead);
                        let [x, y, z] =
                            [x - along * axis.x, y - along * axis.y, z - along * axis.z];
                        -(x * x + y * y + z * z).sqrt() + radius as f32
                    },
                )
            }
            Self::Box { center, to_local, half_extents } => {
                let local = to_local * (start - center);
                let (over, under) =
                    ((local - half_extents).as_vec3(), (-local - half_extents).as_vec3());
                let to_local = to_local.as_mat3();
                each_point(
                    simd,
                    scale,
                    depths,
                    #[inline(always)]
                    |[x, y, z]| {
                        let mut outside = [x; 3];
                        for (axis, outside) in outside.iter_mut().enumerate() {
                            let row = to_local.row(axis);
                            let along = x * row.x + y * row.y + z * row.z;
                            *outside = (along + over[axis]).max(-along + under[axis]);
                        }
                        let [x, y, z] = outside;
                        let inside = x.max(y).max(z).min(0.0);
                        let [x, y, z] = [x.max(0.0), y.max(0.0), z.max(0.0)];
                        -(x * x + y * y + z * z).sqrt() - inside
                    },
                )
            }
            Self::Cylinder { center, axis, half_length, radius } => {
                let passed = (start - center).dot(axis);
                let (offset, axis) = ((start - center - axis * passed).as_vec3(), axis.as_vec3());
                let (over, under) = ((passed - half_length) as f32, (-passed - half_length) as f32);
                each_point(
                    simd,
                    scale,
                    depths,
                    #[inline(always)]
                    |[x, y, z]| {
                        let along = x * axis.x + y * axis.y + z * axis.z;
                        let [x, y, z] = [x + offset.x, y + offset.y, z + offset.z];
                        let [x, y, z] =
                            [x - along * axis.x, y - along * axis.y, z - along * axis.z];
                        let side = (x * x + y * y + z * z).sqrt() - radius as f32;
                        let end = (along + over).max(-along + under);
                        let inside = side.max(end).min(0.0);
                        let (side, end) = (side.max(0.0), end.max(0.0));
                        -(side * side + end * end).sqrt() - inside
                    },
                )
            }
        }
    }
}

/// Writes a depth in metres as steps, for each point's offset from its brick's first. Returns the greatest.
#[inline(always)]
fn each_point<S: Simd>(
    simd: S,
    scale: Scale,
    Depths { steps: depths, lumps }: Depths,
    depth_at: impl Fn([Sheet<S>; 3]) -> Sheet<S>,
) -> i16 {
    let size = scale.voxel_size() as f32;
    let x = load(simd, &from_fn(|lane| (lane % 8) as f32)) * size;
    let rows = load(simd, &from_fn(|lane| (lane / 8) as f32));
    let mut greatest = i16x32::splat(simd, i16::MIN);
    for (run, depths) in depths.chunks_exact_mut(RUN).enumerate() {
        let z = splat(simd, (run / 2) as f32 * size);
        let mut halves = [i32x16::splat(simd, 0); 2];
        for (half, steps) in halves.iter_mut().enumerate() {
            let y = (rows + (4 * (run % 2) + 2 * half) as f32) * size;
            let mut depth = depth_at([x, y, z]);
            if let Some(lumps) = lumps {
                depth += load(simd, &lumps[2 * run + half]);
            }
            *steps = (clamp(depth, LEAST_DEPTH, REACH) * STEPS_PER_METRE + ROUNDER).bitcast();
        }
        let steps = halves[0].narrow(halves[1]);
        steps.store_slice(depths);
        greatest = greatest.max(steps);
    }
    greatest.to_array().into_iter().fold(i16::MIN, i16::max)
}
