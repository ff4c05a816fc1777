//! Carving, filling and sculpting.
//!
//! Any series of edits is one clamp at each lattice point, whatever the generated field is there.
//! The clamps are stored, so the cost of a tile does not depend on how many edits it has seen.
//!
//! A [`Change`] is made in parts, each of which reads only the world before it. So any number of
//! threads can share it, with the same result.

mod change;
mod coats;
mod first;
mod form;
mod guard;
mod hardness;
mod joints;
mod paint;
mod part;
mod props;
mod reach;
mod removal;
mod restore;
mod sculpt;
mod share;
mod smooth;
mod solid;
mod stroke;
mod tool;
mod workspace;
mod yields;

pub(crate) use change::{Change, Rules};
pub(crate) use guard::Guard;
pub(crate) use part::Patch;
pub(crate) use removal::BrickPoints;
pub use share::{EditShare, FinishedShare};
pub(crate) use share::{Progress, SLICE, Share};
pub(crate) use tool::MAX_GROUP_POINTS;
pub use tool::{Action, Edit, MAX_GROUP_EDITS, MAX_PIECE_WIDTH, Plane, Roughness, STRENGTH_STEPS};
