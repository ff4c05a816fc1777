//! Coordinates, SIMD values and bounds, dice, and joined sets.

pub(crate) mod dice;
pub(crate) mod error;
pub(crate) mod extent;
pub(crate) mod grid;
pub(crate) mod joined;
pub(crate) mod simd;
