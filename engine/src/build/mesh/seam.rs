//! The cells along a tile's border with finer tiles.

use ahash::AHashMap;
use glam::{IVec3, Vec3};
use smallvec::SmallVec;

use super::Vertex;
use super::contour::{CELL, Cell, Crossing, EDGES};
use super::edges::Edges;
use super::part::SeamCrossing;
use super::table::ROW_EDGES;
use super::vertex::EDGE_STEPS;
use crate::build::mesh::Seams;
use crate::build::samples::Samples;
use crate::lattice::grid::{TILE_CELLS, VoxelBox};
use crate::lattice::simd::{InstructionSet, bits};

const ROWS: usize = TILE_CELLS as usize;
/// The steps that keep a fan's middle from its cell's faces, so that no triangle lies in one.
const FACE_MARGIN: i32 = 2;

/// Points here are in half cells from the tile's first corner.
#[derive(Default)]
pub(super) struct Seam {
    pub seams: Seams,
    /// By the [`side`] of a row's Z and of its Y: for each axis, a bit for each X whose edge is split.
    split_edges: [[[u64; 3]; 3]; 3],
    /// The crossings on half edges, by [`key`], and their vertices. They are the finer tiles' own.
    fine: AHashMap<u32, Crossing>,
    vertices: Vec<Vertex>,
    /// For each Z and Y, a bit for each cell that touches one of them. Empty if there are none.
    cells: Vec<[u32; ROWS]>,
    indices: Vec<u32>,
}

/// Names the half edge from a point along an axis.
fn key(from: IVec3, axis: usize) -> u32 {
    u32::from_le_bytes([from.x as u8, from.y as u8, from.z as u8, axis as u8])
}

/// 0 on a tile's lower face, 2 on its upper one, and 1 between. `at` is in cells.
#[inline(always)]
fn side(at: i32) -> usize {
    usize::from(at > 0) + usize::from(at == TILE_CELLS)
}

impl Seam {
    pub fn begin(&mut self, seams: Seams) {
        if std::mem::replace(&mut self.seams, seams) != seams {
            let rows = [0, 1, TILE_CELLS];
            self.split_edges = rows.map(|z| rows.map(|y| self.split_edges_of(y, z)));
        }
        self.fine.clear();
        self.vertices.clear();
        self.cells.clear();
    }

    /// Adds the vertex on a half edge, unless another part of the seam has.
    pub fn add_crossing(&mut self, crossing: SeamCrossing) {
        let SeamCrossing { from, axis, starts_in_rock, vertex } = crossing;
        self.fine.entry(key(from, axis)).or_insert_with(|| {
            self.vertices.push(vertex);
            Crossing { vertex: self.vertices.len() as u32 - 1, starts_in_rock }
        });
        self.cells.resize(ROWS, [0; ROWS]);
        let around = VoxelBox { min: (from - 1 + IVec3::AXES[axis]) >> 1, max: from >> 1 };
        let tile = VoxelBox { min: IVec3::ZERO, max: IVec3::splat(TILE_CELLS - 1) };
        for cell in around.intersection(tile).points() {
            self.cells[cell.z as usize][cell.y as usize] |= 1 << cell.x;
        }
    }

    /// How many have been added.
    pub fn crossings(&self) -> usize {
        self.vertices.len()
    }

    /// A bit for each cell of a row that has a crossing on a half edge. Any other cell is plain,
    /// since its split edges cross nothing.
    #[inline(always)]
    pub fn cells(&self, y: i32, z: i32) -> u64 {
        self.cells.get(z as usize).map_or(0, |layer| layer[y as usize].into())
    }

    /// Those of a row's crossings that do not lie on split edges.
    #[inline(always)]
    pub fn whole(&self, y: i32, z: i32, [along_x, along_y, along_z]: [u64; 3]) -> [u64; 3] {
        let split = &self.split_edges[side(z)][side(y)];
        [along_x & !split[0], along_y & !split[1], along_z & !split[2]]
    }

    #[inline(always)]
    fn whole_crossings(&self, samples: &Samples, y: i32, z: i32) -> [u64; 3] {
        self.whole(y, z, samples.layer(z).crossings(y))
    }

    fn split_edges_of(&self, y: i32, z: i32) -> [u64; 3] {
        let runs = [(0, 1), (1, (1 << TILE_CELLS) - 2), (TILE_CELLS, 1 << TILE_CELLS)];
        IVec3::AXES.map(|along| {
            let is_split = |x: i32| self.is_split(IVec3::new(x, y, z) * CELL + along);
            runs.into_iter().filter(|&(x, _)| is_split(x)).map(|(_, xs)| xs).sum()
        })
    }

    /// In each of a cell's [`ROW_EDGES`], the whole edges that come before the cell.
    #[inline(always)]
    pub fn edges_before(&self, samples: &Samples, cell: IVec3) -> [u16; 8] {
        let mut counts = [0; 8];
        for (dy, dz) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let crossings = self.whole_crossings(samples, cell.y + dy, cell.z + dz);
            for (count, row) in counts.iter_mut().zip(ROW_EDGES) {
                if (row.0, row.1) == (dy, dz) {
                    *count = (crossings[row.2] & ((1 << cell.x) - 1)).count_ones() as u16;
                }
            }
        }
        counts
    }

    #[inline(always)]
    fn is_split(&self, middle: IVec3) -> bool {
        let toward = |at: i32| i32::from(at == TILE_CELLS * CELL) - i32::from(at == 0);
        self.seams.splits(middle.map(toward))
    }

    /// Fans each loop of each split cell around a new vertex inside the cell. `vertices` has those
    /// of `edges` so far.
    pub fn triangulate(
        &mut self,
        simd: InstructionSet,
        samples: &Samples,
        edges: &Edges,
        cell_size: f64,
        vertices: &mut Vec<Vertex>,
    ) -> &[u32] {
        let (mut indices, mut hubs) = (std::mem::take(&mut self.indices), Vec::new());
        let step_size = (cell_size / f64::from(EDGE_STEPS)) as f32;
        indices.clear();
        vertices.extend(&self.vertices);
        let rows = (0..)
            .zip(&self.cells)
            .flat_map(|(z, layer)| (0..).zip(layer).map(move |(y, &xs)| (xs, y, z)));
        for cell in rows.flat_map(|(xs, y, z)| bits(xs.into()).map(move |x| IVec3::new(x, y, z))) {
            let mut middles = SmallVec::<[IVec3; 4]>::new();
            self.split_cell(cell, samples, edges).loops(|ring| {
                let corners = || ring.iter().map(|&vertex| &vertices[vertex as usize]);
                let mean = corners().map(|corner| Vec3::from(corner.position)).sum::<Vec3>()
                    / ring.len() as f32;
                let (min, max) =
                    (cell * EDGE_STEPS + FACE_MARGIN, (cell + 1) * EDGE_STEPS - FACE_MARGIN);
                let mut middle = (mean / step_size + 0.5).as_ivec3().clamp(min, max);
                // Two loops that shared a middle would weld into a pinch.
                let inward = if middle.x - min.x < max.x - middle.x { 1 } else { -1 };
                while middles.contains(&middle) {
                    middle.x += inward;
                }
                middles.push(middle);

                let sum = corners().map(|corner| Vec3::from(corner.unit_normal())).sum::<Vec3>();
                let gradient = if sum.length_squared() > 1e-6 { sum } else { Vec3::Z };
                let hub = (vertices.len() + hubs.len()) as u32;
                hubs.push([middle.as_vec3() * step_size, gradient]);
                for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                    indices.extend([hub, from, to]);
                }
            });
        }
        vertices.extend(Vertex::all(simd, &hubs));
        self.indices = indices;
        &self.indices
    }

    fn split_cell(&self, index: IVec3, samples: &Samples, edges: &Edges) -> Cell {
        let (mut cell, first) = (Cell::new(), index * CELL);
        let add_halves = |cell: &mut Cell, from: IVec3, axis: usize| {
            for from in [from, from + IVec3::AXES[axis]] {
                if let Some(fine) = self.fine.get(&key(first + from, axis)) {
                    cell.cross(
                        from,
                        axis,
                        Crossing { vertex: edges.count() as u32 + fine.vertex, ..*fine },
                    );
                }
            }
        };
        for axis in (0..3).filter(|&axis| matches!(index[axis] + 1, 1 | TILE_CELLS)) {
            let side = usize::from(index[axis] > 0);
            let middle = IVec3::ONE + IVec3::AXES[axis] * (2 * side as i32 - 1);
            cell.is_split[axis][side] = self.is_split(first + middle);
            for across in [(axis + 1) % 3, (axis + 2) % 3] {
                if cell.is_split[axis][side] {
                    add_halves(&mut cell, middle - IVec3::AXES[across], across);
                }
            }
        }
        let is_rock = |at: IVec3| samples.row(at.y, at.z) >> at.x & 1 != 0;
        for &(from, axis) in &*EDGES {
            let sample = index + (from >> 1);
            if self.is_split(first + from + IVec3::AXES[axis]) {
                add_halves(&mut cell, from, axis);
            } else if is_rock(sample) != is_rock(sample + IVec3::AXES[axis]) {
                let row = self.whole_crossings(samples, sample.y, sample.z)[axis];
                let vertex = edges.number(sample.y, sample.z, axis, row & ((1 << sample.x) - 1));
                cell.cross(from, axis, Crossing { vertex, starts_in_rock: is_rock(sample) });
            }
        }
        cell
    }
}
