//! Why a query is refused.

use crate::lattice::error::InputError;

/// Why a query cannot be answered.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// A number is out of range.
    #[error(transparent)]
    Input(#[from] InputError),
    /// An end of a path is more than 2 m from any place where its mover can be.
    #[error("there is no place for the mover within 2 m of {end}, which is at {at:?}")]
    #[non_exhaustive]
    NoPlace {
        /// Which end, as in "`from[3]`".
        end: String,
        /// In world metres.
        at: [f64; 3],
    },
    /// The spec has no such rock type.
    #[error("there is no rock type {name:?}{hint}")]
    #[non_exhaustive]
    NoSuchRock {
        /// The name given.
        name: String,
        /// A similar name, worded to end the message.
        hint: String,
    },
}
