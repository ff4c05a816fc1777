/// A number from the caller that is not finite or is out of range.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{what} must be from {min} to {max}, not {value:?}")]
pub struct InputError {
    what: &'static str,
    value: f64,
    min: f64,
    max: f64,
}

impl InputError {
    /// Accepts a `value` from `min` to `max`. `what` names it in the message.
    #[doc(hidden)]
    pub fn check(what: &'static str, value: f64, min: f64, max: f64) -> Result<(), Self> {
        if (min..=max).contains(&value) { Ok(()) } else { Err(Self { what, value, min, max }) }
    }
}
