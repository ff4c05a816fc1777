use std::sync::Arc;

/// A place whose stored edits cannot be read. Whatever would depend on them is refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the stored edits from {min:?} to {max:?} are damaged: {cause}")]
#[non_exhaustive]
pub struct Damage {
    /// Its lowest corner, in world metres.
    pub min: [f64; 3],
    /// Its highest.
    pub max: [f64; 3],
    /// What is wrong.
    pub cause: Arc<str>,
}

// Its corners are never NaN.
impl Eq for Damage {}

/// A number from the caller that is not finite or is out of range, fields that do not go together, or a
/// place whose stored edits are [damaged](Self::damage).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct InputError(Problem);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
enum Problem {
    #[error("{what} must be from {min} to {max}, not {value:?}")]
    Range { what: &'static str, value: f64, min: f64, max: f64 },
    #[error("{0}")]
    Rule(&'static str),
    #[error("{0}")]
    Damaged(Box<Damage>),
}

impl From<Damage> for InputError {
    fn from(damage: Damage) -> Self {
        Self(Problem::Damaged(damage.into()))
    }
}

impl InputError {
    /// The damaged place that was asked about, if that is the problem.
    pub fn damage(&self) -> Option<&Damage> {
        if let Problem::Damaged(damage) = &self.0 { Some(damage) } else { None }
    }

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
