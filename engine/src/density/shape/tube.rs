use fearless_simd::Simd;
use glam::{DVec3, Vec3};

use super::{Hull, Offsets, Slopes};
use crate::lattice::simd::Stack;

/// A tapered capsule from its anchor.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tube {
    direction: Vec3,
    length: f32,
    radius: f32,
    /// The radius gained per metre.
    taper: f32,
}

impl Tube {
    /// `radii` are at the anchor and at the far end, which is `span` away.
    pub fn new(span: DVec3, radii: [f64; 2]) -> Self {
        let length = span.length();
        Self {
            direction: span.normalize_or(DVec3::Z).as_vec3(),
            length: length as f32,
            radius: radii[0] as f32,
            taper: ((radii[1] - radii[0]) / length.max(1.0)) as f32,
        }
    }

    #[inline(always)]
    pub(super) fn depth<S: Simd, const N: usize>(&self, at: Offsets<S, N>) -> Stack<S, N> {
        let Vec3 { x, y, z } = self.direction;
        let along = (at.x * x + at.y * y + at.z * z).clamp(0.0, self.length / at.voxel_size);
        let (x, y, z) = (at.x - along * x, at.y - along * y, at.z - along * z);
        (along * self.taper - (x * x + y * y + z * z).sqrt()) * at.voxel_size
            + self.radius
            + at.wall
    }

    pub(super) fn hull(&self) -> Hull {
        let end = (self.direction * self.length).as_dvec3();
        let radius = f64::from(self.radius + (self.taper * self.length).max(0.0));
        Hull {
            min: end.min(DVec3::ZERO) - radius,
            max: end.max(DVec3::ZERO) + radius,
            spread: DVec3::ONE,
            slopes: Slopes { wall: 1.0 + self.taper.abs(), floor: 0.0 },
        }
    }
}
