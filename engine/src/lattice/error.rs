/// A number from the caller that is not finite or is out of range, or fields that do not go together.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct InputError(Problem);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
enum Problem {
    #[error("{what} must be from {min} to {max}, not {value:?}")]
    Range { what: &'static str, value: f64, min: f64, max: f64 },
    #[error("{0}")]
    Rule(&'static str),
}

impl InputError {
    /// Accepts a `value` from `min` to `max`. `what` names it in the message.
    #[doc(hidden)]
    pub fn check(what: &'static str, value: f64, min: f64, max: f64) -> Result<(), Self> {
        let problem = Problem::Range { what, value, min, max };
        if (min..=max).contains(&value) { Ok(()) } else { Err(Self(problem)) }
    }

    /// `rule` is the message.
    pub(crate) fn require(holds: bool, rule: &'static str) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self(Problem::Rule(rule))) }
    }
}
