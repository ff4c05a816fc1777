//! Which of a tile's samples are rock, kept after their values are gone.

use std::sync::Arc;

use glam::IVec3;

use super::crossings::Layer;
use super::{EDGE, Samples};
use crate::lattice::grid::TILE_CELLS;

/// Enough to find a tile's triangles again, given its vertices.
pub(crate) struct Signs {
    rows: [Layer; EDGE],
    crossed: [u64; EDGE],
}

impl Signs {
    /// Stands for any tile in which no edge crosses the surface.
    pub const UNIFORM: Self = Self { rows: [[0; EDGE]; EDGE], crossed: [0; EDGE] };
}

/// The signs of the samples at one Z, and of those above them.
pub(crate) struct SignLayer<'a> {
    here: &'a Layer,
    above: &'a Layer,
    /// A bit for each X that starts an edge along X, and the last Y.
    edges: u64,
    last_y: usize,
}

impl<'a> SignLayer<'a> {
    #[inline(always)]
    pub(super) fn new(here: &'a Layer, above: &'a Layer, cells: IVec3) -> Self {
        Self { here, above, edges: (1 << cells.x) - 1, last_y: cells.y.min(TILE_CELLS) as usize }
    }

    /// For each axis, a bit for each X at which the edge from that sample crosses the surface.
    #[inline(always)]
    pub fn crossings(&self, y: i32) -> [u64; 3] {
        let (row, next) = (y as usize + 1, (y as usize + 1).min(self.last_y) + 1);
        let (here, ends) = (self.here[row], self.edges << 1 | 1);
        [
            (here ^ here >> 1) >> 1 & self.edges,
            (here ^ self.here[next]) >> 1 & ends,
            (here ^ self.above[row]) >> 1 & ends,
        ]
    }

    /// For each Y of a whole tile, a bit for each cell whose corner at that Y is rock: the one before
    /// it along X, and the one after.
    #[inline(always)]
    pub fn corners(&self) -> [[u32; 2]; EDGE] {
        let mut corners = [[0; 2]; EDGE];
        for (corners, row) in corners.iter_mut().zip(&self.here[1..]) {
            *corners = [(row >> 1) as u32, (row >> 2) as u32];
        }
        corners
    }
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
