//! The kinds of value that keys hold, beyond plain numbers, flags and text.

use super::length::{Length, m};
use super::reflect::{Node, Slot, table};
use crate::lattice::dice::Dice;

/// Written `[min, max]`. Each instance draws its own value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Range<T> {
    /// The least value.
    pub min: T,
    /// The greatest value.
    pub max: T,
}

pub(crate) fn range<T>(min: T, max: T) -> Range<T> {
    Range { min, max }
}

impl<T: Node> Node for Range<T> {
    fn slot(&mut self) -> Slot<'_> {
        Slot::Tuple { items: vec![&mut self.min, &mut self.max], ordered: true }
    }
}

table! {
    /// A displacement by noise.
    pub struct NoiseDef {
        /// The largest displacement.
        amplitude: Length = m(0);
        /// The size of its features.
        wavelength: Length = m(8), in 0.25..=4096;
    }
}

pub(crate) fn noise(amplitude: impl Into<f64>, wavelength: impl Into<f64>) -> NoiseDef {
    NoiseDef { amplitude: m(amplitude), wavelength: m(wavelength) }
}

impl Dice {
    pub fn metres(self, range: Range<Length>) -> f64 {
        self.between(range.min.metres(), range.max.metres())
    }
}
