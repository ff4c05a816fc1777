//! Sweeps a tile from bottom to top, finding its plain cells a row of sign bits at a time.
//!
//! Edges are numbered along their rows, so eight counters that move with a cell name all twelve of
//! its edges.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u8x16, u16x8, u32x4};
use glam::IVec3;

use super::edges::Edges;
use super::seam::Seam;
use super::table::{CASES, Case, ROW_EDGES};
use crate::build::samples::Samples;
use crate::lattice::grid::TILE_CELLS;
use crate::lattice::simd::{InstructionSet, bits, kernel};

const CELL_BITS: u64 = (1 << TILE_CELLS) - 1;
/// The indices that one cell writes, spare ones included.
const CELL_INDICES: usize = 16;
/// More than the indices of a layer. A count modulo this needs no bounds check.
const LAYER_INDICES: usize = CELL_INDICES * (TILE_CELLS * TILE_CELLS) as usize;

/// For the rows of edges at a cell's own Z and at the next: the bytes of two rows' first numbers that
/// each of the [`ROW_EDGES`] takes. The rest are zero.
const FIRST_NUMBERS: [[u8; 16]; 2] = {
    /// A row has room for a fourth axis, which stays zero.
    const PADDING: u8 = 6;
    let (mut bytes, mut byte) = ([[PADDING; 16]; 2], 0);
    while byte < 16 {
        let (y, z, axis) = ROW_EDGES[byte / 2];
        bytes[z as usize][byte] = (8 * y as usize + 2 * axis + byte % 2) as u8;
        byte += 1;
    }
    bytes
};

pub(super) struct Sweep<'a> {
    pub samples: &'a Samples,
    pub edges: &'a Edges,
    pub seam: &'a Seam,
}

impl Sweep<'_> {
    /// Writes the triangles from the start of `indices`, which only grows, and counts their indices.
    pub fn run(&self, simd: InstructionSet, indices: &mut Vec<u32>) -> usize {
        kernel!(simd, simd => {
            let mut count = 0;
            for z in 0..TILE_CELLS {
                let crossed = self.samples.crossed_rows(z) | self.samples.crossed_rows(z + 1);
                if crossed != 0 {
                    let room = LAYER_INDICES + CELL_INDICES;
                    indices.resize(indices.len().max(count + room), 0);
                    let ys = (crossed | crossed >> 1) & CELL_BITS;
                    count += self.add_layer(simd, z, ys, &mut indices[count..][..room]);
                }
            }
            count
        })
    }

    /// For the rows with a bit in `ys`. Returns the count of indices.
    #[inline(always)]
    fn add_layer<S: Simd>(&self, simd: S, z: i32, ys: u64, indices: &mut [u32]) -> usize {
        let (cases, mut count) = (&*CASES, 0);
        let corners = [self.samples.layer(z).corners(), self.samples.layer(z + 1).corners()];
        let numbers = [&self.edges.rows[z as usize], &self.edges.rows[z as usize + 1]];
        let base = self.edges.layers[z as usize];
        let in_layer = (self.edges.layers[z as usize + 1] - base) as u16;
        let layer_starts = u16x8::load_array(simd, ROW_EDGES.map(|(_, z, _)| z as u16)) * in_layer;
        for y in bits(ys).map(|y| y % TILE_CELLS) {
            let lower = corners[0][y as usize..][..2].as_flattened();
            let upper = corners[1][y as usize..][..2].as_flattened();
            let corners = [u32x4::from_slice(simd, lower), u32x4::from_slice(simd, upper)];
            let mut starts = layer_starts;
            for (numbers, bytes) in numbers.iter().zip(&FIRST_NUMBERS) {
                let rows = u16x8::from_slice(simd, numbers[y as usize..][..2].as_flattened());
                starts += rows.swizzle_dyn_within_blocks(u8x16::load_array_ref(simd, bytes));
            }

            let (mut counters, mut split) = (starts, self.seam.cells(y, z));
            for x in bits(mixed_cells(corners) & !split) {
                // The counters missed the edges of any split cell that was passed over.
                if (split.trailing_zeros() as i32) < x {
                    let before = self.seam.edges_before(self.samples, IVec3::new(x, y, z));
                    (counters, split) = (starts + u16x8::load_array(simd, before), split >> x << x);
                }
                let case = &cases[usize::from(pattern(corners, x))];
                let out = &mut indices[count % LAYER_INDICES..][..CELL_INDICES];
                write_case(simd, case, counters, base, out);
                count += usize::from(case.count);
                counters += u16x8::load_array_ref(simd, &case.advance);
            }
        }
        count
    }
}

/// A bit for each cell of a row that has both rock and air at its corners.
#[inline(always)]
fn mixed_cells<S: Simd>([lower, upper]: [u32x4<S>; 2]) -> u64 {
    // They are all alike only if each is like the next one and the one above it.
    let unlike = (lower ^ upper) | (lower ^ lower.rotate_elements_left::<1>());
    let unlike = unlike | unlike.rotate_elements_left::<2>();
    (unlike | unlike.rotate_elements_left::<1>())[0].into()
}

/// A bit for each of a cell's corners that is rock.
#[inline(always)]
fn pattern<S: Simd>([lower, upper]: [u32x4<S>; 2], x: i32) -> u8 {
    let at_sign: i32x8<S> = (lower.combine(upper) << (31 - x) as u32).bitcast();
    at_sign.simd_lt(0).to_bitmask() as u8
}

#[inline(always)]
fn write_case<S: Simd>(simd: S, case: &Case, counters: u16x8<S>, base: u32, out: &mut [u32]) {
    for half in 0..2 {
        let chosen =
            counters.swizzle_dyn_within_blocks(u8x16::load_array_ref(simd, &case.counters[half]));
        let (low, high) = (chosen + u16x8::load_array_ref(simd, &case.ahead[half])).widen();
        (low.combine(high) + base).store_slice(&mut out[8 * half..][..8]);
    }
}
