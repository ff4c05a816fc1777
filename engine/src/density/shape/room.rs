use std::f64::consts::SQRT_2;

use fearless_simd::Simd;
use glam::{DVec2, DVec3, Vec2, Vec3};

use super::{Hull, Offsets, Slopes};
use crate::lattice::simd::Stack;

/// A box with an ellipsoid's corners, cut flat at its anchor. With no box it is an ellipsoid, and
/// with a line for a box it is a capsule.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Room {
    heading: Vec2,
    /// Half the box.
    core: Vec3,
    radii: Vec3,
    /// The least radius, and that over each radius.
    depth: f32,
    squeeze: Vec3,
    /// From the floor to the centre.
    lift: f32,
    /// 1 above the floor, and -1 mirrored below it.
    side: f32,
}

impl Room {
    pub fn new(heading: DVec2, core: DVec3, radii: DVec3, lift: f64) -> Self {
        let radii = radii.as_vec3();
        Self {
            heading: heading.as_vec2(),
            core: core.as_vec3(),
            radii,
            depth: radii.min_element(),
            squeeze: radii.min_element() / radii,
            lift: lift as f32,
            side: 1.0,
        }
    }

    /// The same shape hanging under its floor.
    pub fn mirrored(self) -> Self {
        Self { side: -self.side, ..self }
    }

    /// From the floor to the top.
    pub fn height(&self) -> f64 {
        f64::from(self.lift + self.core.z + self.radii.z)
    }

    /// Makes its walls upright over a share of their curved height.
    pub fn straightened(self, share: f64) -> Self {
        let straight = DVec3::Z * f64::from(self.radii.z) * share;
        let (core, radii) = (self.core.as_dvec3() + straight, self.radii.as_dvec3() - straight);
        Self::new(self.heading.as_dvec2(), core, radii, self.lift.into())
    }

    /// From the floor to the roof, at an offset from the anchor.
    pub fn height_at(&self, offset: DVec2) -> f64 {
        let outside = ((self.turned(offset) - self.core.truncate()).max(Vec2::ZERO)
            / self.radii.truncate())
        .length_squared();
        f64::from(self.lift + self.core.z + self.radii.z * (1.0 - outside).max(0.0).sqrt())
    }

    /// The wall is no further than this from the anchor, toward a unit `direction`.
    pub fn wall_reach(&self, direction: DVec2) -> f64 {
        Self { lift: 0.0, ..*self }.floor_reach(direction)
    }

    /// An offset along the room's own axes, folded into one quarter.
    fn turned(&self, offset: DVec2) -> Vec2 {
        offset.as_vec2().rotate(self.heading * Vec2::new(1.0, -1.0)).abs()
    }

    /// The flat floor ends no further than this from the anchor, toward a unit `direction`.
    pub fn floor_reach(&self, direction: DVec2) -> f64 {
        let along = self.turned(direction);
        let sunk = ((self.lift - self.core.z) / self.radii.z).clamp(0.0, 1.0);
        let half = self.core.truncate() + self.radii.truncate() * (1.0 - sunk * sunk).sqrt();
        let rim = self.core.truncate().length() + (half - self.core.truncate()).max_element();
        f64::from((half / along.max(Vec2::splat(1e-6))).min_element().min(rim))
    }

    #[inline(always)]
    pub(super) fn depth<S: Simd, const N: usize>(&self, at: Offsets<S, N>) -> Stack<S, N> {
        let (height, heading) = (at.z * (self.side * at.voxel_size), self.heading * at.voxel_size);
        let along = at.x * heading.x + at.y * heading.y;
        let across = at.y * heading.x - at.x * heading.y;
        let x = (along.abs() - self.core.x).at_least(0.0);
        let y = (across.abs() - self.core.y).at_least(0.0);
        let z = ((height - self.lift).abs() - self.core.z).at_least(0.0);
        // Squeezing understates distances outside a flat room; its enclosing box restores them.
        let in_box = (self.radii.x - x).min(self.radii.y - y).min(self.radii.z - z);
        let (x, y, z) = (x * self.squeeze.x, y * self.squeeze.y, z * self.squeeze.z);
        let wall = (self.depth - (x * x + y * y + z * z).sqrt()).min(in_box);
        (wall + at.wall).min(height + at.floor)
    }

    pub(super) fn hull(&self) -> Hull {
        let radius = f64::from((self.core + self.radii).truncate().length());
        let top = self.height() * f64::from(self.side);
        Hull {
            min: DVec3::new(-radius, -radius, top.min(0.0)),
            max: DVec3::new(radius, radius, top.max(0.0)),
            spread: DVec3::new(SQRT_2, SQRT_2, 1.0),
            slopes: Slopes { wall: 1.0, floor: 0.0 },
        }
    }
}
