//! Carving and filling.
//!
//! Any series of edits is one clamp at each lattice point, whatever the generated field is there.
//! The clamps are stored, so the cost of a tile does not depend on how many edits it has seen.

mod brick;
mod brush;
mod hardness;
mod local;
mod store;
mod stroke;
mod tally;
mod tool;

pub(crate) use brick::BRICK_EDGE;
pub use brick::{Brick, BrickContent, Mask};
pub use brush::Brush;
pub(crate) use local::LocalEdits;
pub(crate) use store::Edits;
pub use store::{ChunkCoord, Footprint};
pub(crate) use stroke::Stroke;
pub use tool::{Action, Edit, MAX_PIECE_WIDTH, STRENGTH_STEPS};
