//! What it would cost to merge a vertex into each of its neighbours.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use glam::Vec3;

use super::lanes::{FAR, LANES, Vectors, by_bit, keys};
use super::points::Points;
use super::rings::MAX_MERGED;
use super::surface::Surface;

/// [`keys`] for eight neighbours of a vertex, from some place in its ring on.
#[derive(Clone, Copy)]
pub(super) struct Costs<S: Simd> {
    pub start: usize,
    pub keys: u32x8<S>,
}

/// The first eight neighbours of a vertex off the border, and the triangles that follow them.
#[derive(Clone, Copy)]
pub(super) struct Star<S: Simd> {
    /// From the vertex to each neighbour.
    offsets: Vectors<S>,
    /// Each triangle's normal, as long as twice its area.
    crosses: Vectors<S>,
    /// A bit for each neighbour that the vertex may go into.
    open: u32,
    /// From the volume that a merge sweeps to its cost.
    per_volume: f32,
}

impl<S: Simd> Star<S> {
    #[inline(always)]
    pub fn new(simd: S, surface: &Surface, vertex: u16) -> Self {
        let (ring, len) = (&surface.rings.ring(vertex).neighbors, surface.rings.len(vertex));
        let hub = Points::splat(simd, &surface.points[vertex]);
        let neighbors = Points::gather(simd, &surface.points, ring);
        let offsets = neighbors.positions - hub.positions;
        let next = neighbors.followed_by(&surface.points[ring[LANES]]).positions - hub.positions;
        let lanes = if len > MAX_MERGED { 0 } else { (1 << len) - 1 };
        let crosses = offsets.cross(next).scaled(by_bit(simd, lanes, 1.0, 0.0));
        Self { offsets, crosses, open: lanes & !neighbors.unlike(hub), per_volume: 0.0 }
    }

    #[inline(always)]
    pub fn weigh(&mut self, limit: f32) {
        let area = self.crosses.dot(self.crosses).sqrt().reduce_sum();
        self.per_volume = 1.0 / (area * limit + 1e-9);
    }

    /// How far the surface moves on average, as a share of the limit that it was weighed with, and
    /// `per_cell` for the length of the edge.
    #[inline(always)]
    pub fn costs(&self, simd: S, per_cell: f32) -> Costs<S> {
        let mut volumes = [f32x8::splat(simd, 0.0); 2];
        let [x, y, z] = &self.crosses.0;
        for lane in 0..LANES {
            let cross = Vectors::splat(simd, Vec3::new(x[lane], y[lane], z[lane]));
            volumes[lane % 2] += self.offsets.dot(cross).abs();
        }
        let lengths = self.offsets.dot(self.offsets).sqrt();
        let others = lengths * per_cell + by_bit(simd, self.open, 0.0, FAR);
        Costs { start: 0, keys: keys(simd, (volumes[0] + volumes[1]) * self.per_volume + others) }
    }
}

impl<S: Simd> Costs<S> {
    /// A vertex of the border can only go along that. It costs next to nothing, since it must go, and
    /// the nearer way comes first.
    #[inline(always)]
    pub fn along_border(simd: S, surface: &Surface, vertex: u16, outside: u16) -> Self {
        let (ring, len) = (surface.rings.ring(vertex), surface.rings.len(vertex));
        let after = ring.place(simd, outside);
        let start = if after == 0 { len } else { after } - 1;
        let mut costs = [FAR; LANES];
        for lane in [0, 2].into_iter().filter(|_| len <= MAX_MERGED) {
            let neighbor = surface.points[ring.neighbors[(start + lane) % 16]].position();
            costs[lane] = neighbor.distance_squared(surface.points[vertex].position()) * 1e-6;
        }
        Self { start, keys: keys(simd, f32x8::load_array(simd, costs)) }
    }
}
