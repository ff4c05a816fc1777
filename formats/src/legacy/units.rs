//! What old lengths count.

use std::ops::RangeInclusive;

/// In metres.
const OWNER_VOXEL: f64 = 0.125;
const STREAMING_CHUNK: f64 = 4.0;
pub(super) const CORE_VOXEL_CM: RangeInclusive<f64> = 12.5..=25.0;
pub(super) const LAYOUT_CHUNK_M: RangeInclusive<f64> = 0.125..=2048.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unit {
    Owner,
    Core,
    Chunk,
    Layout,
    Centimetre,
}

/// The two sizes that differ from world to world.
#[derive(Clone, Copy, Default)]
pub(super) struct Sizes {
    pub core_voxel_cm: f64,
    pub layout_chunk_m: f64,
}

impl Unit {
    pub fn metres(self, count: f64, sizes: Sizes) -> f64 {
        match self {
            Self::Owner => count * OWNER_VOXEL,
            Self::Core => count * sizes.core_voxel_cm / 100.0,
            Self::Chunk => count * STREAMING_CHUNK,
            Self::Layout => count * sizes.layout_chunk_m,
            Self::Centimetre => count / 100.0,
        }
    }

    /// A length in 1/256 of the Core voxel if it counts those, and else of the owner voxel.
    pub fn voxel_256ths(self, metres: f64, core_voxel: f64) -> i64 {
        let voxel = if self == Self::Core { core_voxel } else { OWNER_VOXEL };
        (metres / voxel * 256.0).round() as i64
    }
}

/// The error is worded to follow the size's name.
pub(super) fn check_size(size: f64, allowed: RangeInclusive<f64>) -> Result<f64, String> {
    let problem = || format!("must be from {} to {}, not {size}", allowed.start(), allowed.end());
    Some(size).filter(|size| allowed.contains(size)).ok_or_else(problem)
}
