//! Which of a tile's samples are rock, kept after their values are gone.

use std::sync::Arc;

use glam::IVec3;

use super::{EDGE, Samples};
use crate::lattice::grid::TILE_CELLS;

/// Enough to find a tile's triangles again, given its vertices.
pub(crate) struct Signs {
    rows: [[u64; EDGE]; EDGE],
    crossed: [u64; EDGE],
}

impl Signs {
    /// Stands for any tile in which no edge crosses the surface.
    pub const UNIFORM: Self = Self { rows: [[0; EDGE]; EDGE], crossed: [0; EDGE] };
}

impl Samples {
    /// They must be a whole tile's, and evaluated.
    pub fn signs(&self) -> Arc<Signs> {
        Arc::new(Signs { rows: *self.rows, crossed: self.crossed })
    }

    /// Takes a tile's signs. The values are left as they were, so no vertex can be made from them.
    pub fn restore(&mut self, signs: &Signs) {
        (self.cells, self.field) = (IVec3::splat(TILE_CELLS), None);
        (*self.rows, self.crossed) = (signs.rows, signs.crossed);
    }
}
