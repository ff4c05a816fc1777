use fearless_simd::Simd;
use glam::DVec3;

use super::{Hull, Offsets, Slopes};
use crate::lattice::simd::Stack;

/// The rounding of the rim, in metres.
const RIM: f32 = 1.0;

/// A low dome over a cone that hangs from it. Its anchor is the middle of the rim.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lobe {
    radius: f32,
    /// From the rim up to the top, and down to the tip.
    crown: f32,
    keel: f32,
    /// The cone's inward normal: level and upright.
    normal: [f32; 2],
}

impl Lobe {
    pub fn new(radius: f64, crown: f64, keel: f64) -> Self {
        let normal = glam::DVec2::new(keel, radius).normalize().as_vec2().into();
        Self { radius: radius as f32, crown: crown as f32, keel: keel as f32, normal }
    }

    #[inline(always)]
    pub(super) fn depth<S: Simd, const N: usize>(&self, at: Offsets<S, N>) -> Stack<S, N> {
        let squared = (at.x * at.x + at.y * at.y) * (at.voxel_size * at.voxel_size);
        let (inside, z) = (self.radius - squared.sqrt(), at.z * at.voxel_size);
        let cone = (inside * self.normal[0] + z * self.normal[1]).min(inside).min(z + self.keel);
        let dome =
            (1.0 - squared * (1.0 / (self.radius * self.radius))).at_least(0.0) * self.crown - z;
        -(-(cone + at.wall)).smooth_max(-(dome + at.floor), RIM)
    }

    pub(super) fn hull(&self) -> Hull {
        let radius = f64::from(self.radius);
        Hull {
            min: DVec3::new(-radius, -radius, f64::from(-self.keel)),
            max: DVec3::new(radius, radius, self.crown.into()),
            spread: DVec3::ONE,
            slopes: Slopes { wall: 1.0, floor: 2.0 * self.crown / self.radius },
        }
    }
}
