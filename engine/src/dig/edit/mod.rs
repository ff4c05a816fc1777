//! Carving and filling.
//!
//! Any series of edits is one clamp at each lattice point, whatever the generated field is there.
//! The clamps are stored, so the cost of a tile does not depend on how many edits it has seen.

mod brush;
mod hardness;
mod reach;
mod stroke;
mod tally;
mod tool;

pub use brush::Brush;
pub(crate) use stroke::Stroke;
pub use tool::{Edit, MAX_PIECE_WIDTH, STRENGTH_STEPS};
