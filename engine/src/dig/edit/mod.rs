//! Carving and filling.
//!
//! Any series of edits is one clamp at each lattice point, whatever the generated field is there.
//! The clamps are stored, so the cost of a tile does not depend on how many edits it has seen.
//!
//! A [`Change`] is made in parts, each of which reads only the world before it. So any number of
//! threads can share it, with the same result.

mod change;
mod coats;
mod first;
mod hardness;
mod joints;
mod part;
mod props;
mod reach;
mod removal;
mod share;
mod solid;
mod stroke;
mod tool;
mod workspace;
mod yields;

pub(crate) use change::{Change, Rules};
pub(crate) use part::Patch;
pub(crate) use removal::BrickPoints;
pub use share::{EditShare, FinishedShare};
pub(crate) use share::{Progress, SLICE, Share};
pub use tool::{Edit, MAX_PIECE_WIDTH, STRENGTH_STEPS};
