//! The lattice edges that cross the surface, and the vertices on them.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::IVec3;

use super::Vertex;
use super::stencil::Stencil;
use super::vertex::{EDGE_STEPS, crossing_steps};
use crate::build::samples::{STRIDES, Samples, Values};
use crate::lattice::grid::TILE_CELLS;
use crate::lattice::simd::{InstructionSet, Sheet, bits, kernel};

const ROWS: usize = TILE_CELLS as usize + 1;
/// More than the edges of one layer. A count modulo this needs no bounds check.
const LAYER_EDGES: usize = (3 * ROWS * ROWS).next_power_of_two();

/// In the order of their vertices: by Z, then Y, then axis, then X.
pub(super) struct Edges {
    /// Each one's first sample's index, and above those 16 bits its axis. Only `count` are in use.
    list: Vec<u32>,
    count: usize,
    /// For each Z, the number of its first edge.
    pub layers: [u32; ROWS],
    /// For each Z, Y and axis, the same within its layer. It is stale where a row has no edge.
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
    /// `choose` gets the Y, the Z and the crossings of each row in order, and returns those wanted.
    #[inline(always)]
    pub fn find(
        &mut self,
        samples: &Samples,
        mut choose: impl FnMut(i32, i32, [u64; 3]) -> [u64; 3],
    ) {
        let mut count = 0;
        for z in 0..=samples.cells.z {
            self.list.resize(self.list.len().max(count + LAYER_EDGES + 16), 0);
            self.layers[z as usize] = count as u32;
            let (list, rows) =
                (&mut self.list[count..][..LAYER_EDGES + 4], &mut self.rows[z as usize]);
            let (layer, mut in_layer) = (samples.layer(z), 0);
            for y in bits(samples.crossed_rows(z)) {
                let row = u32::from(Samples::index(IVec3::new(0, y, z)));
                for (axis, xs) in choose(y, z, layer.crossings(y)).into_iter().enumerate() {
                    rows[y as usize][axis] = in_layer as u16;
                    list_row(list, in_layer, row | (axis as u32) << 16, xs);
                    in_layer += xs.count_ones() as usize;
                }
            }
            count += in_layer;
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
        let row = self.rows[z as usize][y as usize][axis];
        self.layers[z as usize] + u32::from(row) + before.count_ones()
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
        let values = samples.values();
        kernel!(simd, simd => for sheets in sheets.chunks(BATCH) {
            for (edges, stencils) in sheets.iter().zip(&mut stencils) {
                read_ends(simd, values, edges, stencils);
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

/// Writes an edge for each bit of `xs`, from place `at` on. Writing up to four more saves the branches
/// that rows of any length would take.
#[inline(always)]
fn list_row(list: &mut [u32], mut at: usize, first: u32, mut xs: u64) {
    loop {
        for edge in &mut list[at % LAYER_EDGES..][..4] {
            *edge = first + xs.trailing_zeros();
            xs &= xs.wrapping_sub(1);
        }
        if xs == 0 {
            break;
        }
        at += 4;
    }
}

/// Reads the samples around both ends of each edge.
#[inline(always)]
fn read_ends<S: Simd>(
    simd: S,
    values: &Values,
    edges: &[u32; 16],
    [starts, ends]: &mut [Stencil; 2],
) {
    let firsts = i32x16::load_array_ref(simd, bytemuck::cast_ref(edges));
    let mut seconds = firsts;
    for (axis, stride) in (0i32..).zip(STRIDES) {
        let is_own = (firsts >> 16).simd_eq(axis);
        seconds = is_own.select(firsts + i32::from(stride), seconds);
    }
    starts.read(values, firsts);
    ends.read(values, seconds);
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
