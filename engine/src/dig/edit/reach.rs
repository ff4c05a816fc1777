//! What an edit may touch, known before it is made.

use super::form::Form;
use super::{Action, Edit};
use crate::lattice::grid::{Scale, TileBox, VoxelBox};
use crate::world::brush::BAND;
use crate::world::edits::{Footprint, Sense};

impl Edit {
    /// The tiles of a level whose meshes read what its brush may change. Falling rock can reach others.
    #[doc(hidden)]
    pub fn tiles_in_reach(&self, scale: Scale, level: u8) -> TileBox {
        Footprint(self.points_within(BAND, scale)).tiles(level)
    }

    /// A box of the lattice points that are within so many voxels of its brush.
    pub(crate) fn points_within(&self, voxels: f64, scale: Scale) -> VoxelBox {
        let widest = if self.action == Action::Fill { Sense::Fill } else { Sense::Carve };
        Form::outer(self, widest, scale).points_within(voxels)
    }
}
