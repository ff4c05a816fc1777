//! What edits have left: limits on the generated density, in bricks that snapshots share.

mod brick;
mod cache;
mod chunk;
mod content;
mod footprint;
mod local;
mod mask;
mod packing;
mod paging;
mod store;

pub use brick::Brick;
pub(crate) use brick::{BRICK_EDGE, BRICK_POINTS};
pub use cache::DEFAULT_EDIT_BYTES;
pub use chunk::{ChunkBricks, ChunkCoord, ChunkSummary, Page};
pub use content::{BrickContent, BrickRocks};
pub use footprint::{Footprint, Footprints};
pub(crate) use local::{Coverage, LocalEdits};
pub use mask::Mask;
pub(crate) use mask::{RUN, RockMasks};
pub use paging::StoredChunk;
pub(crate) use store::Edits;
pub use store::INDEX_BYTES_PER_CHUNK;

/// The way in which a change moves densities.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sense {
    /// Makes air.
    Carve,
    /// Makes rock.
    Fill,
}

impl Sense {
    /// A fill is a carve of the mirrored field, in which it too only raises densities. This turns
    /// either field into the other.
    #[inline(always)]
    pub(crate) fn mirrored(self, density: i16) -> i16 {
        density ^ -i16::from(self == Self::Fill)
    }
}
