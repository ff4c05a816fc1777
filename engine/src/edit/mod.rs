//! Carving and filling.
//!
//! Any series of edits is one clamp at each lattice point, whatever the generated field is there.
//! The clamps are stored, so the cost of a tile does not depend on how many edits it has seen.

mod brush;
mod chunk;
mod editor;
mod store;

pub use brush::{Action, Brush, Edit};
pub use chunk::ChunkCoord;
pub use editor::{ChunkEditor, ChunkUpdate, Footprint};
pub(crate) use store::{Edits, LocalEdits};
