//! The cells along a tile's border with finer tiles.

use ahash::AHashMap;
use glam::{IVec3, Vec3};

use super::contour::{self, CELL, Cell, Crossing};
use super::mesher::{Buffers, EdgeVertices};
use super::vertex::{EDGE_STEPS, crossing};
use crate::grid::{TILE_CELLS, VoxelBox};
use crate::tile::{Samples, SeamPart, Seams, bits};

const ROWS: usize = TILE_CELLS as usize;
/// The steps that keep a fan's middle from its cell's faces, so that no triangle lies in one.
const FACE_MARGIN: i32 = 2;

/// Points here are in half cells from the tile's first corner.
#[derive(Default)]
pub(super) struct Seam {
    seams: Seams,
    /// The crossings on half edges, by first point and axis. They are the finer tiles' own.
    fine: AHashMap<(IVec3, usize), Crossing>,
    /// For each Z and Y, a bit for each cell that touches one of them. Empty if there are none.
    cells: Vec<[u32; ROWS]>,
}

impl Seam {
    /// Adds the vertices on split faces and edges.
    pub fn begin(&mut self, seams: Seams, parts: &[SeamPart], out: &mut Buffers) {
        self.seams = seams;
        self.fine.clear();
        self.cells.clear();
        self.cells.resize(if parts.is_empty() { 0 } else { ROWS }, [0; ROWS]);
        for part in parts {
            for row in (VoxelBox { min: IVec3::ZERO, max: part.samples.cells.with_x(0) }).points() {
                let [along_x, along_y, along_z] = part.samples.crossings(row.y, row.z);
                bits(along_x).for_each(|x| self.add_crossing::<0>(part, row.with_x(x), out));
                bits(along_y).for_each(|x| self.add_crossing::<1>(part, row.with_x(x), out));
                bits(along_z).for_each(|x| self.add_crossing::<2>(part, row.with_x(x), out));
            }
        }
    }

    fn add_crossing<const AXIS: usize>(&mut self, part: &SeamPart, from: IVec3, out: &mut Buffers) {
        let point = part.corner + from;
        self.fine.entry((point, AXIS)).or_insert_with(|| {
            let (place, gradient) = crossing::<AXIS>(&part.samples, from);
            let position = (part.corner * EDGE_STEPS + place).as_vec3() * (out.step_size / 2.0);
            Crossing { vertex: out.push(position, gradient), starts_in_rock: gradient[AXIS] > 0.0 }
        });
        let around = VoxelBox { min: point - 1 + IVec3::AXES[AXIS], max: point }.in_cubes_of(CELL);
        let tile = VoxelBox { min: IVec3::ZERO, max: IVec3::splat(TILE_CELLS - 1) };
        for cell in around.intersection(tile).points() {
            self.cells[cell.z as usize][cell.y as usize] |= 1 << cell.x;
        }
    }

    /// A bit for each cell of a row that has a crossing on a half edge. Any other cell is plain,
    /// since its split edges cross nothing.
    pub fn cells(&self, y: i32, z: i32) -> u64 {
        self.cells.get(z as usize).map_or(0, |layer| layer[y as usize].into())
    }

    /// A bit for each Y whose row has any such cell.
    pub fn rows(&self, z: i32) -> u64 {
        self.cells
            .get(z as usize)
            .into_iter()
            .flatten()
            .rev()
            .fold(0, |rows, &cells| rows << 1 | u64::from(cells != 0))
    }

    /// Drops the crossings of a row that lie on split edges.
    #[inline(always)]
    pub fn without_split_edges(&self, mut crossings: [u64; 3], y: i32, z: i32) -> [u64; 3] {
        if self.seams == Seams::NONE {
            return crossings;
        }
        let ends = [(0, 1), (1, (1 << TILE_CELLS) - 2), (TILE_CELLS, 1 << TILE_CELLS)];
        for (axis, crossings) in crossings.iter_mut().enumerate() {
            for (x, xs) in ends {
                if *crossings & xs != 0
                    && self.is_split(IVec3::new(x, y, z) * CELL + IVec3::AXES[axis])
                {
                    *crossings &= !xs;
                }
            }
        }
        crossings
    }

    fn is_split(&self, middle: IVec3) -> bool {
        let side = |at: i32| i32::from(at == TILE_CELLS * CELL) - i32::from(at == 0);
        self.seams.splits(middle.map(side))
    }

    /// Fans each of a cell's loops around a new vertex inside the cell.
    pub fn add_cell(
        &self,
        cell: IVec3,
        samples: &Samples,
        edges: &EdgeVertices,
        out: &mut Buffers,
    ) {
        let mut middles = smallvec::SmallVec::<[IVec3; 4]>::new();
        contour::loops(&SplitCell { seam: self, cell, samples, edges }, |ring| {
            let corners = || ring.iter().map(|&vertex| out.points[vertex as usize]);
            let mean = corners().map(|[position, _]| position).sum::<Vec3>() / ring.len() as f32;
            let (min, max) =
                (cell * EDGE_STEPS + FACE_MARGIN, (cell + 1) * EDGE_STEPS - FACE_MARGIN);
            let mut middle = (mean / out.step_size + 0.5).as_ivec3().clamp(min, max);
            // Two loops that shared a middle would weld into a pinch.
            let inward = if middle.x - min.x < max.x - middle.x { 1 } else { -1 };
            while middles.contains(&middle) {
                middle.x += inward;
            }
            middles.push(middle);

            let sum = corners().map(|[_, gradient]| gradient.normalize()).sum::<Vec3>();
            let gradient = if sum.length_squared() > 1e-6 { sum } else { Vec3::Z };
            let hub = out.push(middle.as_vec3() * out.step_size, gradient);
            for (index, &vertex) in ring.iter().enumerate() {
                out.indices.extend([hub, vertex, ring[(index + 1) % ring.len()]]);
            }
        });
    }
}

struct SplitCell<'a> {
    seam: &'a Seam,
    cell: IVec3,
    samples: &'a Samples,
    edges: &'a EdgeVertices,
}

impl Cell for SplitCell<'_> {
    fn is_split(&self, middle: IVec3) -> bool {
        self.seam.is_split(self.cell * CELL + middle)
    }

    fn crossing(&self, from: IVec3, axis: usize, length: i32) -> Option<Crossing> {
        if length < CELL {
            return self.seam.fine.get(&(self.cell * CELL + from, axis)).copied();
        }
        let from = self.cell + from / CELL;
        let is_rock = |at: IVec3| self.samples.row(at.y, at.z) >> at.x & 1 != 0;
        (is_rock(from) != is_rock(from + IVec3::AXES[axis]))
            .then(|| Crossing { vertex: self.edges.get(from, axis), starts_in_rock: is_rock(from) })
    }
}
