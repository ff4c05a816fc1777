//! What an edit may touch, known before it is made.

use super::Edit;
use super::solid::Solid;
use crate::lattice::grid::{Scale, TileBox};
use crate::world::brush::BAND;
use crate::world::edits::Footprint;

impl Edit {
    /// The tiles of a level whose meshes read what its brush may change. Falling rock can reach others.
    #[doc(hidden)]
    pub fn tiles_in_reach(&self, scale: Scale, level: u8) -> TileBox {
        let solid = Solid::new(self.brush).widened(self.action, scale);
        Footprint(solid.points_within(BAND, scale)).tiles(level)
    }

    /// About as many lattice points as it works on.
    #[doc(hidden)]
    pub fn points(&self, scale: Scale) -> f64 {
        self.brush.points(scale, 0.0)
    }
}
