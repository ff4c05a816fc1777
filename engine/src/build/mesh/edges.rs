//! The lattice edges that cross the surface, and the vertices on them.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::IVec3;

use super::Vertex;
use super::stencil::Stencil;
use super::vertex::{EDGE_STEPS, crossing_steps};
use crate::build::samples::{STRIDES, Samples};
use crate::lattice::grid::TILE_CELLS;
use crate::lattice::simd::{InstructionSet, Sheet, bits, kernel};

const ROWS: usize = TILE_CELLS as usize + 1;

/// In the order of their vertices: by Z, then Y, then axis, then X.
pub(super) struct Edges {
    /// Each one's first sample's index, and above those 16 bits its axis. Only `count` are in use.
    list: Vec<u32>,
    count: usize,
    /// For each Z, the number of its first edge.
    pub layers: [u32; ROWS],
    /// For each Z, Y and axis, the low half of the same. It is stale where a row has no edge.
    pub rows: Box<[[[u16; 4]; ROWS]; ROWS]>,
}

impl Default for Edges {
    fn default() -> Self {
        Self {
            list: Vec::new(),
            count: 0,
            layers: [0; ROWS],
            rows: Box::new([[[0; 4]; ROWS]; ROWS]),
        }
    }
}

impl Edges {
    /// `crossings` gives those of the [`Samples::crossings`] that are wanted.
    #[inline(always)]
    pub fn find(&mut self, samples: &Samples, mut crossings: impl FnMut(i32, i32) -> [u64; 3]) {
        let mut count = 0;
        for z in 0..=samples.cells.z {
            self.list.resize(self.list.len().max(count + 3 * ROWS * ROWS + 16), 0);
            self.layers[z as usize] = count as u32;
            let list = &mut self.list[..];
            for y in bits(samples.crossed_rows(z)) {
                let (row, crossings) = (Samples::index(IVec3::new(0, y, z)), crossings(y, z));
                for (axis, mut xs) in crossings.into_iter().enumerate() {
                    let (first, end) =
                        (u32::from(row) | (axis as u32) << 16, count + xs.count_ones() as usize);
                    self.rows[z as usize][y as usize][axis] = count as u16;
                    // Writing past the end saves the branches that rows of any length would take.
                    loop {
                        for edge in &mut list[count..count + 4] {
                            *edge = first + xs.trailing_zeros();
                            xs &= xs.wrapping_sub(1);
                        }
                        count += 4;
                        if xs == 0 {
                            break;
                        }
                    }
                    count = end;
                }
            }
        }
        let spare = self.list[0];
        self.list[count..count + 16].fill(spare);
        self.count = count;
    }

    /// Each one's first sample and axis.
    pub fn iter(&self) -> impl Iterator<Item = (IVec3, usize)> {
        self.list[..self.count]
            .iter()
            .map(|&edge| (Samples::sample(edge as u16), edge as usize >> 16))
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// The number of an edge. `before` has a bit for each earlier one of its row and axis.
    pub fn number(&self, y: i32, z: i32, axis: usize, before: u64) -> u32 {
        let layer = self.layers[z as usize];
        let row = self.rows[z as usize][y as usize][axis].wrapping_sub(layer as u16);
        layer + u32::from(row) + before.count_ones()
    }

    /// Adds their vertices. The first sample is `corner` cells of `cell_size` metres from the origin.
    pub fn add_vertices(
        &self,
        simd: InstructionSet,
        samples: &Samples,
        (corner, cell_size): (IVec3, f64),
        vertices: &mut Vec<Vertex>,
    ) {
        let step_size = (cell_size / f64::from(EDGE_STEPS)) as f32;
        let sheets = self.list[..self.count.next_multiple_of(16)].as_chunks::<16>().0;
        let (mut stencils, mut left) = ([[Stencil::default(); 2]; BATCH], self.count);
        kernel!(simd, simd => for sheets in sheets.chunks(BATCH) {
            for (edges, [starts, ends]) in sheets.iter().zip(&mut stencils) {
                for (lane, &edge) in edges.iter().enumerate() {
                    let stride = [STRIDES[0], STRIDES[1], STRIDES[2], 0][edge as usize >> 16 & 3];
                    starts.read(lane, samples, edge as u16);
                    ends.read(lane, samples, (edge as u16).wrapping_add(stride));
                }
            }
            for (edges, ends) in sheets.iter().zip(&stencils) {
                let sheet = vertices_on(simd, edges, ends, corner, step_size);
                match left {
                    16.. => vertices.extend_from_slice(&sheet),
                    rest => vertices.extend_from_slice(&sheet[..rest]),
                }
                left = left.saturating_sub(16);
            }
        });
    }
}

/// The sheets whose samples are read before any is worked on, so that their divisions overlap.
const BATCH: usize = 8;

/// `step_size` is in metres for one of the [`EDGE_STEPS`].
#[inline(always)]
fn vertices_on<S: Simd>(
    simd: S,
    edges: &[u32; 16],
    [starts, ends]: &[Stencil; 2],
    corner: IVec3,
    step_size: f32,
) -> [Vertex; 16] {
    let ((a, before), (b, after)) = (starts.differences(simd), ends.differences(simd));
    let steps = crossing_steps(a, b);
    let share = steps * (1.0 / EDGE_STEPS as f32);
    let edges = i32x16::load_array_ref(simd, bytemuck::cast_ref(edges));
    let (mut positions, mut gradients) = ([steps; 3], [steps; 3]);
    let mut rest: Sheet<_> = (edges & 0xFFFF).to_float();
    for axis in (0..3).rev() {
        let stride = f32::from(STRIDES[axis]);
        let sample: Sheet<_> = ((rest + 0.5) * (1.0 / stride)).to_int::<i32x16<_>>().to_float();
        rest -= sample * stride;
        let is_own = (edges >> 16).simd_eq(axis as i32);
        let start = (sample + (corner[axis] - 1) as f32) * EDGE_STEPS as f32;
        positions[axis] = is_own.select(start + steps, start) * step_size;
        // The edge's own difference is never zero, so neither is the normal.
        gradients[axis] =
            is_own.select((b - a) * 2.0, before[axis] + (after[axis] - before[axis]) * share);
    }
    Vertex::sheet(positions, gradients)
}
