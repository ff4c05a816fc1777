//! The tiles that an edit may change, known before it is made.

use super::Edit;
use super::brush::{BAND, Solid};
use crate::lattice::grid::{Scale, TileBox};
use crate::world::edits::Footprint;

impl Edit {
    /// The tiles of a level whose meshes read what its brush may change. Falling rock can reach others.
    #[doc(hidden)]
    pub fn tiles_in_reach(&self, scale: Scale, level: u8) -> TileBox {
        let ((min, max), band) = (Solid::new(self.brush).bounds(), BAND * scale.voxel_size());
        Footprint(scale.enclose(min - band, max + band)).tiles(level)
    }
}
