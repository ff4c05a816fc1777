//! Coordinates, SIMD values and bounds, and dice.

pub(crate) mod dice;
pub(crate) mod error;
pub(crate) mod extent;
pub(crate) mod grid;
pub(crate) mod simd;
