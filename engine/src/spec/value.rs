//! The kinds of value that keys hold, beyond plain numbers, flags and text.

use super::reflect::{Node, Slot, table};

/// A length in whole micrometres, so that equal files give equal hashes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Length(i64);

impl Length {
    /// Rounds to the nearest micrometre, halves away from zero. What is not finite becomes a
    /// length that no key accepts.
    pub fn from_metres(metres: f64) -> Self {
        Self(if metres.is_nan() { i64::MIN } else { (metres * 1e6).round() as i64 })
    }

    /// The length in metres.
    pub fn metres(self) -> f64 {
        self.0 as f64 / 1e6
    }

    /// The exact length.
    pub fn micrometres(self) -> i64 {
        self.0
    }
}

/// Short for [`Length::from_metres`] in tables of defaults.
pub(crate) fn m(metres: impl Into<f64>) -> Length {
    Length::from_metres(metres.into())
}

/// Written `[min, max]`. Each instance draws its own value.
#[derive(Clone, Copy, Debug, PartialEq)]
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
