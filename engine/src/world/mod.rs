//! Generated rock plus edits and harvests: the snapshot, and its field.

pub(crate) mod amounts;
pub(crate) mod brush;
pub(crate) mod edits;
pub(crate) mod field;
mod generated_bricks;
mod harvested;
pub(crate) mod open;
mod rock;
pub(crate) mod snapshot;
pub(crate) mod solid_blocks;
pub(crate) mod stamp;
mod stored;
pub(crate) mod zones;
