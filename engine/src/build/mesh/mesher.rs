//! Sweeps a tile from bottom to top, finding its cells a row of sign bits at a time.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u16x8};
use glam::IVec3;

use super::edges::Edges;
use super::paint::paint;
use super::seam::Seam;
use super::table::{CASES, Case, ROW_EDGES};
use super::{Mesh, Vertex};
use crate::build::mesh::Seams;
use crate::build::samples::Samples;
use crate::lattice::grid::{TILE_CELLS, TileCoord};
use crate::lattice::simd::{bits, kernel};
use crate::world::snapshot::Snapshot;

const CELL_BITS: u64 = (1 << TILE_CELLS) - 1;
/// More than the indices of a layer of plain cells, and the spare ones written past them.
const LAYER_INDICES: usize = 16 * (TILE_CELLS * TILE_CELLS) as usize;

#[derive(Default)]
pub(crate) struct Mesher {
    edges: Edges,
    seam: Seam,
    /// Only the first so many are in use while a tile is swept.
    indices: Vec<u32>,
}

impl Mesher {
    pub fn begin(&mut self, seams: Seams) {
        self.seam.begin(seams);
    }

    /// Takes the vertices of a part of a seam, whose first corner is in half cells of the tile.
    pub fn add_seam_part(
        &mut self,
        snapshot: &Snapshot,
        tile: TileCoord,
        corner: IVec3,
        samples: &Samples,
    ) {
        let mut vertices = Vec::new();
        self.edges.find(samples, |y, z| samples.crossings(y, z));
        let place = (corner, cell_size(snapshot, tile) / 2.0);
        self.edges.add_vertices(snapshot.simd, samples, place, &mut vertices);
        for ((from, axis), vertex) in self.edges.iter().zip(vertices) {
            let starts_in_rock = samples.row(from.y, from.z) >> from.x & 1 != 0;
            self.seam.add_crossing(corner + from, axis, starts_in_rock, vertex);
        }
    }

    pub fn mesh(
        &mut self,
        snapshot: &Snapshot,
        tile: TileCoord,
        samples: &Samples,
    ) -> Option<Mesh> {
        let (simd, cell_size) = (snapshot.simd, cell_size(snapshot, tile));
        let count = kernel!(simd, simd => {
            self.edges.find(samples, #[inline(always)] |y, z| self.seam.whole_crossings(samples, y, z));
            let mut count = 0;
            for z in 0..TILE_CELLS {
                self.indices.resize(self.indices.len().max(count + LAYER_INDICES), 0);
                count = self.add_layer(simd, samples, z, count);
            }
            count
        });
        let mut vertices: Vec<Vertex> =
            Vec::with_capacity(self.edges.count() + self.seam.likely_vertices());
        self.edges.add_vertices(simd, samples, (IVec3::ZERO, cell_size), &mut vertices);
        let split = self.seam.triangulate(simd, samples, &self.edges, cell_size, &mut vertices);
        let mut indices = [&self.indices[..count], split].concat();
        (!indices.is_empty()).then(|| {
            let sky = paint(snapshot, tile, &mut vertices, &mut indices);
            Mesh::new(tile, snapshot.scale().tile_origin(tile), vertices, indices, sky)
        })
    }

    /// Writes the triangles of a layer's plain cells after `count` indices, and returns the new count.
    ///
    /// Edges are numbered along their rows, so eight counters that move with the cell name all
    /// twelve of its edges.
    #[inline(always)]
    fn add_layer<S: Simd>(
        &mut self,
        simd: S,
        samples: &Samples,
        z: i32,
        mut count: usize,
    ) -> usize {
        let (cases, base) = (&*CASES, self.edges.layers[z as usize]);
        let crossed = samples.crossed_rows(z) | samples.crossed_rows(z + 1);
        let indices = &mut self.indices[..];
        for y in bits((crossed | crossed >> 1) & CELL_BITS) {
            let rows = [
                samples.row(y, z),
                samples.row(y + 1, z),
                samples.row(y, z + 1),
                samples.row(y + 1, z + 1),
            ];
            let (any, all) =
                (rows[0] | rows[1] | rows[2] | rows[3], rows[0] & rows[1] & rows[2] & rows[3]);
            let (mixed, split) =
                ((any | any >> 1) & !(all & all >> 1) & CELL_BITS, self.seam.cells(y, z));
            let mut starts = [0; 8];
            for (start, (dy, dz, axis)) in starts.iter_mut().zip(ROW_EDGES) {
                *start = self.edges.rows[(z + dz) as usize][(y + dy) as usize][axis];
            }
            let starts = u16x8::load_array(simd, starts) - base as u16;
            let mut counters = starts;
            for x in bits(mixed & !split) {
                if split != 0 {
                    counters = starts
                        + u16x8::load_array(
                            simd,
                            self.seam.edges_before(samples, IVec3::new(x, y, z)),
                        );
                }
                let pattern = (rows[0] >> x & 3)
                    | (rows[1] >> x & 3) << 2
                    | (rows[2] >> x & 3) << 4
                    | (rows[3] >> x & 3) << 6;
                let case = &cases[pattern as usize];
                write_case(simd, case, counters, base, &mut indices[count..count + 16]);
                count += usize::from(case.count);
                counters += u16x8::load_array_ref(simd, &case.advance);
            }
        }
        count
    }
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

fn cell_size(snapshot: &Snapshot, tile: TileCoord) -> f64 {
    snapshot.scale().tile_size(tile.level) / f64::from(TILE_CELLS)
}
