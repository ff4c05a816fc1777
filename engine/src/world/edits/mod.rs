//! What edits have left: limits on the generated density, in bricks that snapshots share.

mod brick;
mod local;
mod store;

pub(crate) use brick::{BRICK_EDGE, BRICK_POINTS};
pub use brick::{Brick, BrickContent, Mask};
pub(crate) use local::{Coverage, LocalEdits};
pub(crate) use store::Edits;
pub use store::{ChunkCoord, Footprint};

/// What an edit does inside its brush.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Makes air.
    Carve,
    /// Makes rock.
    Fill,
}
