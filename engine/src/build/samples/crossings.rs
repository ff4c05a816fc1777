//! Finds the edges that cross the surface, a layer of samples at a time, and what their vertices read.
//!
//! A row has a bit for each X from -1, and a layer has a row for each Y from -1.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::u64x4;
use glam::IVec3;

use super::{BLOCKS, BlockSet, EDGE};
use crate::lattice::grid::TILE_CELLS;
use crate::lattice::simd::bits;

pub(super) type Layer = [u64; EDGE];

/// A layer with an empty row before and after, so that each of its own has two neighbours.
type Padded = [u64; EDGE + 2];

/// For each axis, the samples of a layer that start an edge of the cells.
pub(super) struct Starts([Layer; 3]);

impl Starts {
    #[inline(always)]
    pub fn new(cells: IVec3) -> Self {
        let (edges, ends) = (((1 << cells.x) - 1) << 1, ((2 << cells.x) - 1) << 1);
        let rows = |count: i32, row: u64| {
            from_fn(|y| if (1..=count as usize).contains(&y) { row } else { 0 })
        };
        Self([rows(cells.y + 1, edges), rows(cells.y, ends), rows(cells.y + 1, ends)])
    }
}

/// For each axis, the samples of a layer that start an edge which crosses the surface.
pub(super) struct Crossings([Padded; 3]);

impl Crossings {
    pub const NONE: Self = Self([[0; EDGE + 2]; 3]);

    /// From the rock in a layer and in the one above. Returns a bit for each Y, from 0, that has any.
    #[inline(always)]
    pub fn find<S: Simd>(&mut self, simd: S, starts: &Starts, here: &Layer, above: &Layer) -> u64 {
        let mut uncrossed = 0;
        // The last four overlap those before, and end at the last row of the cells.
        for y in [1, 5, 9, 13, 17, 21, 25, 29, 30] {
            let rows = four_rows(simd, here, y);
            let others = [rows >> 1, four_rows(simd, here, y + 1), four_rows(simd, above, y)];
            let mut any = u64x4::splat(simd, 0);
            for (axis, &other) in others.iter().enumerate() {
                let crossings = (rows ^ other) & four_rows(simd, &starts.0[axis], y);
                crossings.store_slice(&mut self.0[axis][y + 1..][..4]);
                any |= crossings;
            }
            uncrossed |= any.simd_eq(0).to_bitmask() << (y - 1);
        }
        !uncrossed & ((2 << TILE_CELLS) - 1)
    }
}

#[inline(always)]
fn four_rows<S: Simd>(simd: S, layer: &Layer, first: usize) -> u64x4<S> {
    u64x4::from_slice(simd, &layer[first..][..4])
}

/// For each layer of blocks, the samples in any of its four layers whose values a vertex reads.
pub(super) struct Needed([Layer; BLOCKS]);

impl Needed {
    pub const NONE: Self = Self([[0; EDGE]; BLOCKS]);

    /// Adds the ends of the crossing edges of the layer at `z`, counted from -1, and the neighbours
    /// of those across each edge. A normal reads no others.
    #[inline(always)]
    pub fn add(&mut self, z: usize, Crossings([along_x, along_y, along_z]): &Crossings) {
        let widened = |row: u64| row >> 1 | row | row << 1;
        let [mut below, mut level, mut above] = [[0; EDGE]; 3];
        for y in 0..EDGE {
            let beside_x = along_x[y] | along_x[y + 2];
            let ends_x = along_x[y + 1] | along_x[y + 1] << 1;
            let ends_y = along_y[y] | along_y[y + 1];
            let around_z = along_z[y] | widened(along_z[y + 1]) | along_z[y + 2];
            below[y] = ends_x | ends_y;
            above[y] = below[y] | around_z;
            level[y] = above[y] | beside_x | beside_x << 1 | widened(ends_y);
        }
        // The layers on either side need no more than this one, so they count only in another block.
        self.join(z / 4, &level);
        match z % 4 {
            0 => self.join(z / 4 - 1, &below),
            3 => self.join(z / 4 + 1, &above),
            _ => {}
        }
    }

    #[inline(always)]
    fn join(&mut self, block: usize, layer: &Layer) {
        for (own, row) in self.0[block].iter_mut().zip(layer) {
            *own |= row;
        }
    }

    /// The blocks that hold any.
    #[inline(always)]
    pub fn blocks(&self) -> BlockSet {
        const FIRST_OF_EACH_BLOCK: u64 = 0x1_1111_1111;
        let mut blocks = BlockSet::default();
        for (z, layer) in self.0.iter().enumerate() {
            for (columns, [a, b, c, d]) in blocks.iter_mut().zip(layer.as_chunks::<4>().0) {
                let row = a | b | c | d;
                for x in bits((row | row >> 1 | row >> 2 | row >> 3) & FIRST_OF_EACH_BLOCK) {
                    columns[x as usize / 4] |= 1 << z;
                }
            }
        }
        blocks
    }
}
