//! Puts a tile's mesh together from its vertices, its plain cells and its seams.

use std::sync::Arc;

use glam::IVec3;

use super::body::{Body, Remainder, copy_bits};
use super::edges::Edges;
use super::paint::{paint, paint_fills};
use super::part::{SeamCrossing, SeamPart};
use super::seam::Seam;
use super::sweep::Sweep;
use super::{Mesh, MeshPool, Surface, Vertex};
use crate::build::mesh::Seams;
use crate::build::samples::Samples;
use crate::lattice::grid::TileCoord;
use crate::lattice::simd::{bits, kernel};
use crate::world::snapshot::Snapshot;

#[derive(Default)]
pub(crate) struct Mesher {
    edges: Edges,
    seam: Seam,
    /// Only the first so many are in use while a tile is swept.
    indices: Vec<u32>,
    /// Those of the last body, kept for their memory.
    spare_vertices: Vec<Vertex>,
    pub pool: Option<Arc<MeshPool>>,
}

impl Mesher {
    pub fn begin(&mut self, seams: Seams) {
        self.seam.begin(seams);
    }

    pub fn seams(&self) -> Seams {
        self.seam.seams
    }

    /// The body that a mesh with these vertices was made from.
    pub fn body_of(&mut self, plain: &[Vertex], remainder: &Remainder) -> Body {
        remainder.body(plain, std::mem::take(&mut self.spare_vertices))
    }

    /// Adds the vertices of a part of a seam, and counts them.
    pub fn add_crossings(&mut self, crossings: impl Iterator<Item = SeamCrossing>) -> usize {
        crossings.map(|crossing| self.seam.add_crossing(crossing)).count()
    }

    /// The same from the part's samples.
    pub fn add_sampled_part(
        &mut self,
        snapshot: &Snapshot,
        tile: TileCoord,
        part: SeamPart,
        samples: &Samples,
    ) -> usize {
        let mut vertices = Vec::new();
        self.edges.find(samples, |_, _, all| all);
        let place = (part.corner(), snapshot.scale().cell_size(tile.level) / 2.0);
        self.edges.add_vertices(snapshot.simd, samples, place, &mut vertices);
        for ((from, axis), vertex) in self.edges.iter().zip(vertices) {
            let starts_in_rock = samples.row(from.y, from.z) >> from.x & 1 != 0;
            let from = part.corner() + from;
            self.seam.add_crossing(SeamCrossing { from, axis, starts_in_rock, vertex });
        }
        self.edges.count()
    }

    pub fn body(&mut self, snapshot: &Snapshot, tile: TileCoord, samples: &Samples) -> Body {
        kernel!(snapshot.simd, _simd => {
            self.edges.find(samples, #[inline(always)] |_, _, all| all);
        });
        if self.edges.count() == 0 {
            return Body::default();
        }
        let mut vertices = std::mem::take(&mut self.spare_vertices);
        vertices.clear();
        vertices.reserve_exact(self.edges.count());
        let place = (IVec3::ZERO, snapshot.scale().cell_size(tile.level));
        self.edges.add_vertices(snapshot.simd, samples, place, &mut vertices);
        let sky = paint(snapshot, tile, &mut vertices);
        paint_fills(snapshot, tile, tile.step(), &mut vertices);
        Body { vertices, sky }
    }

    /// `body` must be the last that it made.
    pub fn mesh_plain(
        &mut self,
        snapshot: &Snapshot,
        tile: TileCoord,
        samples: &Samples,
        mut body: Body,
    ) -> (Option<Mesh>, Remainder) {
        if body.vertices.is_empty() {
            return Default::default();
        }
        self.seam.begin(Seams::NONE);
        let count = self.add_plain_cells(snapshot, samples);
        let remainder =
            Remainder { left_out: Vec::new(), shared: body.vertices.len(), sky: body.sky.clone() };
        let origin = snapshot.scale().tile_origin(tile);
        let indices = [&self.indices[..count], &[]];
        let mesh = Mesh::new(tile, origin, &mut body, indices, self.pool.as_ref());
        self.spare_vertices = body.vertices;
        (mesh, remainder)
    }

    /// It reads only the signs of `samples`.
    pub fn mesh_with_seams(
        &mut self,
        snapshot: &Snapshot,
        tile: TileCoord,
        samples: &Samples,
        mut body: Body,
    ) -> (Option<Mesh>, Remainder) {
        let (simd, mut split_edges, mut number) = (snapshot.simd, Vec::new(), 0);
        kernel!(simd, _simd => self.edges.find(samples, #[inline(always)] |y, z, all| {
            let whole = self.seam.whole(y, z, all);
            for (all, whole) in all.into_iter().zip(whole) {
                for x in bits(all & !whole) {
                    split_edges.push(number + (all & ((1 << x) - 1)).count_ones());
                }
                number += all.count_ones();
            }
            whole
        }));
        let count = self.add_plain_cells(snapshot, samples);

        let remainder = body.leave_out(&split_edges);
        let (shared, cell_size) = (remainder.shared, snapshot.scale().cell_size(tile.level));
        let crossings = self.seam.crossings();
        let fans = self.seam.triangulate(simd, samples, &self.edges, cell_size, &mut body.vertices);

        if body.vertices.len() > shared {
            let sky = paint(snapshot, tile, &mut body.vertices[shared..]);
            // A crossing must have the rock that the finer tile gives it.
            let (crossings, hubs) = body.vertices[shared..].split_at_mut(crossings);
            paint_fills(snapshot, tile, tile.step() / 2, crossings);
            paint_fills(snapshot, tile, tile.step(), hubs);
            copy_bits(&sky, 0..body.vertices.len() - shared, &mut body.sky, shared);
        }
        let (origin, indices) =
            (snapshot.scale().tile_origin(tile), [&self.indices[..count], fans]);
        let mesh = Mesh::new(tile, origin, &mut body, indices, self.pool.as_ref());
        if body.vertices.capacity() > self.spare_vertices.capacity() {
            self.spare_vertices = body.vertices;
        }
        (mesh, remainder)
    }

    /// Adds the corners of [`stand_ins`](super::stand_ins) to a mesh that has none.
    pub fn with_stand_ins(
        &self,
        snapshot: &Snapshot,
        tile: TileCoord,
        mesh: Option<Mesh>,
        corners: &[Vertex],
    ) -> Option<Mesh> {
        if corners.is_empty() {
            return mesh;
        }
        let surface = mesh.as_ref().map_or(Surface::default(), Mesh::surface);
        let place = (tile, snapshot.scale().tile_origin(tile));
        Some(Mesh::of_parts(place, surface, corners, self.pool.as_ref()))
    }

    /// Writes the triangles of the cells that no seam splits, and counts their indices.
    fn add_plain_cells(&mut self, snapshot: &Snapshot, samples: &Samples) -> usize {
        Sweep { samples, edges: &self.edges, seam: &self.seam }
            .run(snapshot.simd, &mut self.indices)
    }
}
