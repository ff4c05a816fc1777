//! Lengths, as specs store them.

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

/// To the nearest micrometre, as a [`Length`] holds it.
pub(crate) fn round_metres(metres: f64) -> f64 {
    Length::from_metres(metres).metres()
}

/// Short for [`Length::from_metres`] in tables of defaults.
pub(crate) fn m(metres: impl Into<f64>) -> Length {
    Length::from_metres(metres.into())
}
