//! Random choices as pure functions of a seed and a key.

use glam::{DVec2, IVec2, IVec3};

/// A hash that can be keyed further or read as a number. It has no state, so the order of
/// choices never matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(0).with(seed)
    }

    /// Mixes with SplitMix64's constants.
    pub fn with(self, key: u64) -> Self {
        let mut bits = (self.0 ^ key).wrapping_add(0x9E37_79B9_7F4A_7C15);
        bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        Self(bits ^ bits >> 31)
    }

    /// Keys by what the choice is for.
    #[inline(always)]
    pub fn of(self, purpose: &str) -> Self {
        self.with(xxhash_rust::xxh3::xxh3_64(purpose.as_bytes()))
    }

    pub fn nth(self, index: usize) -> Self {
        self.with(index as u64)
    }

    pub fn at(self, cell: IVec3) -> Self {
        self.with(u64::from(cell.x as u32) << 32 | u64::from(cell.y as u32)).with(cell.z as u64)
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    /// In [0, 1).
    pub fn unit(self) -> f64 {
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    /// In [-1, 1).
    pub fn signed(self) -> f64 {
        self.unit() * 2.0 - 1.0
    }

    pub fn chance(self, probability: f64) -> bool {
        self.unit() < probability
    }

    pub fn between(self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    /// A point in a grid's cell, in cells. `jitter` is the share of the cell that it may be in.
    pub fn in_cell(self, cell: IVec2, jitter: f64) -> DVec2 {
        let offset = DVec2::new(self.of("x").signed(), self.of("y").signed());
        cell.as_dvec2() + 0.5 + offset * (jitter / 2.0)
    }

    /// A level unit vector.
    pub fn heading(self) -> DVec2 {
        DVec2::from_angle(self.unit() * std::f64::consts::TAU)
    }
}
