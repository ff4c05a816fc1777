//! A loose piece's mesh and mass.

use ahash::AHashMap;
use glam::{DVec3, IVec3, Vec3};

use super::flood::PointSet;
use crate::build::mesh::{Vertex, cell_triangles, crossing_share};
use crate::lattice::grid::{NEIGHBORS, cell_corner};
use crate::world::amounts::Volumes;
use crate::world::field::Generated;
use crate::world::snapshot::Snapshot;

/// Rock that a carve cut loose. It is gone from the field, and is the host's to simulate.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Piece {
    /// In world metres. The vertices are relative to it.
    pub origin: [f64; 3],
    /// They carry their rock type and stratum, but no biome.
    pub vertices: Vec<Vertex>,
    /// A closed surface: three for each triangle, counter-clockwise as seen from outside.
    pub indices: Vec<u32>,
    /// What that encloses, in cubic metres.
    pub volume: f64,
    /// In world metres, for an even density.
    pub center_of_mass: [f64; 3],
    /// What the world lost with it, as a survey counts that. It is part of its edit's `removed`.
    pub removed: Volumes,
}

pub(super) struct PieceBuilder {
    points: Vec<IVec3>,
    /// The points put in `inside` so far, and then also those that have been meshed around.
    progress: usize,
    inside: PointSet,
    cells: PointSet,
    /// By the edge's first point and its axis.
    edges: AHashMap<(IVec3, usize), u32>,
    /// For each vertex, its position and gradient, and the end of its edge that is in rock.
    vertices: Vec<[Vec3; 2]>,
    roots: Vec<IVec3>,
    indices: Vec<u32>,
}

impl PieceBuilder {
    pub fn new(points: Vec<IVec3>) -> Self {
        let (inside, cells, edges, vertices, roots, indices) = Default::default();
        Self { points, progress: 0, inside, cells, edges, vertices, roots, indices }
    }

    /// Takes one point, and tells `open` what must become air. Returns true after the last.
    pub fn step(
        &mut self,
        snapshot: &Snapshot,
        generated: &mut Generated,
        open: &mut impl FnMut(IVec3),
    ) -> bool {
        let (count, step) = (self.points.len(), self.progress);
        self.progress += 1;
        if step < count {
            self.inside.insert(self.points[step]);
            return false;
        }
        let voxel = self.points[step - count];
        let mut density = |voxel: IVec3| snapshot.edits.clamp(voxel, generated.at(voxel));
        open(voxel);
        let mut is_on_surface = false;
        for air in NEIGHBORS
            .map(|offset| voxel + offset)
            .into_iter()
            .filter(|&at| !self.inside.contains(at))
        {
            is_on_surface = true;
            // The air beside it forgets the old surface, unless it also places another one.
            let is_free = |&at: &IVec3| self.inside.contains(at) || density(at) >= 0;
            if NEIGHBORS.map(|offset| air + offset).iter().all(is_free) {
                open(air);
            }
        }
        for cell in (0..8).filter(|_| is_on_surface).map(|index| voxel - cell_corner(index)) {
            if self.cells.insert(cell) {
                self.add_cell(cell, snapshot.scale().voxel_size() as f32, &mut density);
            }
        }
        self.progress == 2 * count
    }

    pub fn finish(self, snapshot: &Snapshot) -> Piece {
        let mut vertices = Vertex::all(snapshot.simd, &self.vertices);
        for (vertices, roots) in vertices.chunks_mut(16).zip(self.roots.chunks(16)) {
            for ((vertex, &root), native) in
                vertices.iter_mut().zip(roots).zip(snapshot.native_rocks(roots))
            {
                vertex.rock = snapshot.filled_rock(root).unwrap_or(native);
                vertex.stratum = snapshot.plan.layer_at(root.z).0 as u8;
            }
        }
        // Each triangle makes a tetrahedron of signed volume with the origin.
        let (mut volume, mut moment) = (0.0, DVec3::ZERO);
        for triangle in self.indices.as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize][0].as_dvec3());
            let part = a.dot(b.cross(c)) / 6.0;
            (volume, moment) = (volume + part, moment + (a + b + c) * (part / 4.0));
        }
        let origin = snapshot.scale().metres(self.points[0]);
        let center_of_mass = (origin + moment / volume).into();
        let (indices, removed) = (self.indices, Vec::new());
        Piece { origin: origin.into(), vertices, indices, volume, center_of_mass, removed }
    }

    fn add_cell(&mut self, cell: IVec3, size: f32, density: &mut impl FnMut(IVec3) -> i16) {
        let pattern = (0..8)
            .map(|index| usize::from(self.inside.contains(cell + cell_corner(index))) << index)
            .sum();
        for (from, axis) in cell_triangles(pattern).map(|(from, axis)| (cell + from, axis)) {
            let vertex = *self.edges.entry((from, axis)).or_insert_with(|| {
                let ends = [from, from + IVec3::AXES[axis]];
                let [a, b] = ends.map(|end| f32::from(density(end)));
                let share = crossing_share(a, b);
                let mut gradient = Vec3::from(IVec3::AXES.map(|step| {
                    let [low, high] = ends
                        .map(|end| f32::from(density(end + step)) - f32::from(density(end - step)));
                    low + (high - low) * share
                }));
                gradient[axis] = 2.0 * (b - a);
                let place = (from - self.points[0]).as_vec3() + Vec3::AXES[axis] * share;
                self.vertices.push([place * size, gradient]);
                self.roots.push(ends[usize::from(b < 0.0)]);
                self.roots.len() as u32 - 1
            });
            self.indices.push(vertex);
        }
    }
}
