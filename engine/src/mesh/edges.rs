//! The lattice edges that cross the surface, and the vertices on them.

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, i32x16};
use glam::IVec3;

use super::Vertex;
use super::vertex::{EDGE_STEPS, crossing_steps};
use crate::grid::TILE_CELLS;
use crate::simd::{InstructionSet, Sheet, bits, kernel, splat};
use crate::tile::{STRIDES, Samples};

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
    pub fn find(&mut self, samples: &Samples, crossings: impl Fn(i32, i32) -> [u64; 3]) {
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
        let (step_size, values) = ((cell_size / f64::from(EDGE_STEPS)) as f32, samples.values());
        let sheets = self.list[..self.count.next_multiple_of(16)].as_chunks::<16>().0;
        kernel!(simd, simd => for (index, edges) in sheets.iter().enumerate() {
            let mut read = [[0; 16]; READS];
            for (lane, &edge) in edges.iter().enumerate() {
                for (read, &offset) in read.iter_mut().zip(&OFFSETS[edge as usize >> 16 & 3]) {
                    read[lane] = values[usize::from((edge as u16).wrapping_add(offset))];
                }
            }
            let mut floats = [splat(simd, 0.0); READS];
            for (floats, read) in floats.iter_mut().zip(&read) {
                let (low, high) = i16x16::load_array_ref(simd, read).widen();
                *floats = low.combine(high).to_float();
            }
            let [a, b] = [floats[0], floats[5]];
            let [u0, v0] = [floats[1] - floats[2], floats[3] - floats[4]];
            let [u1, v1] = [floats[6] - floats[7], floats[8] - floats[9]];
            let steps = crossing_steps(a, b);
            let share = steps * (1.0 / EDGE_STEPS as f32);
            // The edge's own difference is never zero, so neither is the normal.
            let turned = [(b - a) * 2.0, u0 + (u1 - u0) * share, v0 + (v1 - v0) * share];

            let edges = i32x16::load_array_ref(simd, bytemuck::cast_ref(edges));
            let (mut positions, mut gradients) = ([steps; 3], [steps; 3]);
            let mut rest: Sheet<_> = (edges & 0xFFFF).to_float();
            for axis in (0..3).rev() {
                let stride = f32::from(STRIDES[axis]);
                let sample: Sheet<_> = ((rest + 0.5) * (1.0 / stride)).to_int::<i32x16<_>>().to_float();
                rest -= sample * stride;
                let (is_own, follows) = ((edges >> 16).simd_eq(axis as i32), (edges >> 16).simd_eq((axis as i32 + 2) % 3));
                let start = (sample + (corner[axis] - 1) as f32) * EDGE_STEPS as f32;
                positions[axis] = is_own.select(start + steps, start) * step_size;
                gradients[axis] = is_own.select(turned[0], follows.select(turned[1], turned[2]));
            }
            let sheet = Vertex::sheet(positions, gradients);
            match self.count - 16 * index {
                16.. => vertices.extend_from_slice(&sheet),
                rest => vertices.extend_from_slice(&sheet[..rest]),
            }
        });
    }
}

/// The samples that one vertex is made from.
const READS: usize = 10;

/// For each axis, from an edge's first sample to each end, and to either side of that along the two
/// axes that follow. The spare row saves a bounds check.
static OFFSETS: [[u16; READS]; 4] = {
    const fn around([along, u, v]: [u16; 3]) -> [u16; READS] {
        let (not_u, not_v) = (u.wrapping_neg(), v.wrapping_neg());
        let (before, below) = (along.wrapping_sub(u), along.wrapping_sub(v));
        [0, u, not_u, v, not_v, along, along + u, before, along + v, below]
    }
    let [x, y, z] = STRIDES;
    [around([x, y, z]), around([y, z, x]), around([z, x, y]), [0; READS]]
};
