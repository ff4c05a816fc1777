//! Sweeps a tile from bottom to top, finding crossings and cells a row of sign bits at a time.

use glam::{IVec3, Vec3};

use super::seam::Seam;
use super::table::CASES;
use super::vertex::{EDGE_STEPS, crossing};
use super::{Mesh, Vertex};
use crate::grid::{TILE_CELLS, TileCoord};
use crate::material::paint;
use crate::snapshot::Snapshot;
use crate::tile::{Samples, SeamPart, Seams, bits};

/// A power of two that holds two layers of samples, with four slots for each.
const EDGE_SLOTS: usize = 1 << 14;

#[derive(Default)]
pub(crate) struct Mesher {
    out: Buffers,
    edges: EdgeVertices,
    seam: Seam,
}

/// A mesh in the making.
#[derive(Default)]
pub(super) struct Buffers {
    /// For each vertex, its position and a vector toward the air of any length but zero.
    pub points: Vec<[Vec3; 2]>,
    pub indices: Vec<u32>,
    /// Metres in one of a cell's [`EDGE_STEPS`].
    pub step_size: f32,
}

impl Buffers {
    #[inline(always)]
    pub fn push(&mut self, position: Vec3, gradient: Vec3) -> u32 {
        self.points.push([position, gradient]);
        self.points.len() as u32 - 1
    }
}

/// The vertex on each crossing edge of the two layers of samples being swept.
pub(super) struct EdgeVertices(Box<[u32; EDGE_SLOTS]>);

impl Default for EdgeVertices {
    fn default() -> Self {
        Self(vec![0; EDGE_SLOTS].try_into().expect("the length is right"))
    }
}

impl EdgeVertices {
    /// Slots add like their samples, modulo [`EDGE_SLOTS`].
    #[inline(always)]
    pub fn slot(from: IVec3, axis: usize) -> usize {
        (axis + from.dot(IVec3::new(4, 4 * 34, EDGE_SLOTS as i32 / 2)) as usize) % EDGE_SLOTS
    }

    pub fn get(&self, from: IVec3, axis: usize) -> u32 {
        self.0[Self::slot(from, axis)]
    }
}

impl Mesher {
    pub fn mesh(
        &mut self,
        snapshot: &Snapshot,
        tile: TileCoord,
        samples: &Samples,
        seams: Seams,
        parts: &[SeamPart],
    ) -> Option<Mesh> {
        let scale = snapshot.scale();
        self.out.points.clear();
        self.out.indices.clear();
        self.out.step_size =
            (scale.tile_size(tile.level) / f64::from(TILE_CELLS * EDGE_STEPS)) as f32;
        self.seam.begin(seams, parts, &mut self.out);
        self.add_vertices(samples, 0);
        for z in 0..TILE_CELLS {
            self.add_vertices(samples, z + 1);
            self.add_cells(samples, z);
        }
        let Buffers { points, indices, .. } = &mut self.out;
        (!indices.is_empty()).then(|| {
            let mut vertices = Vertex::all(snapshot.simd, points);
            let sky = paint(snapshot, tile, &mut vertices, indices);
            Mesh::new(tile, scale.tile_origin(tile), vertices, indices, sky)
        })
    }

    /// The vertices on the edges that start in a layer of samples.
    fn add_vertices(&mut self, samples: &Samples, z: i32) {
        for y in bits(samples.crossed_rows(z)) {
            let [along_x, along_y, along_z] =
                self.seam.without_split_edges(samples.crossings(y, z), y, z);
            self.add_row::<0>(samples, along_x, y, z);
            self.add_row::<1>(samples, along_y, y, z);
            self.add_row::<2>(samples, along_z, y, z);
        }
    }

    #[inline(always)]
    fn add_row<const AXIS: usize>(&mut self, samples: &Samples, xs: u64, y: i32, z: i32) {
        for from in bits(xs).map(|x| IVec3::new(x, y, z)) {
            let (place, gradient) = crossing::<AXIS>(samples, from);
            let vertex = self.out.push(place.as_vec3() * self.out.step_size, gradient);
            self.edges.0[EdgeVertices::slot(from, AXIS)] = vertex;
        }
    }

    fn add_cells(&mut self, samples: &Samples, z: i32) {
        let cases = &*CASES;
        let crossed = samples.crossed_rows(z) | samples.crossed_rows(z + 1);
        for y in bits((crossed | crossed >> 1 | self.seam.rows(z)) & ((1 << TILE_CELLS) - 1)) {
            let rows = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dy, dz)| samples.row(y + dy, z + dz));
            let (any, all) =
                (rows[0] | rows[1] | rows[2] | rows[3], rows[0] & rows[1] & rows[2] & rows[3]);
            let mixed = (any | any >> 1) & !(all & all >> 1) & ((1 << TILE_CELLS) - 1);
            let split = self.seam.cells(y, z);
            for x in bits(mixed & !split) {
                let pattern = (0..4).map(|row| (rows[row] >> x & 3) << (2 * row)).sum::<u64>();
                let case = &cases[pattern as usize];
                let first = EdgeVertices::slot(IVec3::new(x, y, z), 0);
                let vertex =
                    |&offset: &u16| self.edges.0[(first + usize::from(offset)) % EDGE_SLOTS];
                // Most cells have two triangles, and a fixed count keeps the branch predictable.
                let (end, (usual, rare)) =
                    (self.out.indices.len() + usize::from(case.count), case.edges.split_at(6));
                self.out.indices.extend(usual.iter().map(vertex));
                if case.count > 6 {
                    self.out.indices.extend(rare.iter().map(vertex));
                }
                self.out.indices.truncate(end);
            }
            for x in bits(split) {
                self.seam.add_cell(IVec3::new(x, y, z), samples, &self.edges, &mut self.out);
            }
        }
    }
}
