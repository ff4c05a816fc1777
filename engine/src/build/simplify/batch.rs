//! Tries to merge a few vertices at a time.
//!
//! One merge is a long chain of steps that each wait for the last, with branches that cannot be
//! predicted. So each step is taken for the whole batch before the next, and the CPU overlaps them.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::costs::{Costs, Star};
use super::cover::Covered;
use super::fan::{Fan, Planes, new_spokes};
use super::lanes::{FAR, LANES, least};
use super::places::{BATCH, Places, each};
use super::rings::Ring;
use super::surface::Surface;
use crate::lattice::simd::bits;

/// What a merge must keep to.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// The most that it may cost, and what each cell of its edge's length adds to its cost.
    pub cost: f32,
    pub cost_per_cell: f32,
    /// How many neighbours are tried.
    pub tries: usize,
    /// How far a new triangle may be from the one that it replaces, as a share of the vertex's limit.
    pub shift: f32,
    /// How far each plain vertex may be left from the surface, as a share of its own.
    pub slack: f32,
    /// Under 1, it lets triangles be thinner and steeper.
    pub strictness: f32,
    /// Whether the merged vertex is measured, now and at each later merge over it.
    pub is_measured: bool,
}

pub(super) struct Batch<'a, S: Simd> {
    /// For each vertex of the mesh, a bit for each face of the tile that it lies in.
    faces: &'a [u8],
    pub vertices: [u16; BATCH],
    /// Those of the neighbours that are yet to be tried.
    costs: [Costs<S>; BATCH],
    /// Each one's neighbours when its costs were found.
    seen: [[u16; 16]; BATCH],
    /// Each one's ring, turned to begin with the neighbour on trial.
    rings: [Ring; BATCH],
    stars: [Star<S>; BATCH],
    fans: [Fan<S>; BATCH],
    planes: [Planes<S>; BATCH],
}

impl<'a, S: Simd> Batch<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, surface: &Surface, faces: &'a [u8]) -> Self {
        let fan = Fan::new(simd, &surface.points, 0, &Ring::default(), 0);
        Self {
            faces,
            vertices: [0; BATCH],
            costs: [Costs { start: 0, keys: u32x8::splat(simd, 0) }; BATCH],
            seen: [[0; 16]; BATCH],
            rings: [Ring::default(); BATCH],
            stars: [Star::new(simd, surface, 0); BATCH],
            fans: [fan; BATCH],
            planes: [fan.planes(simd); BATCH],
        }
    }

    /// For the first `count` vertices, which are off the border.
    #[inline(always)]
    pub fn find_costs(&mut self, simd: S, surface: &Surface, count: usize, per_cell: f32) {
        for at in 0..count.min(BATCH) {
            self.seen[at] = surface.rings.ring(self.vertices[at]).neighbors;
            self.stars[at] = Star::new(simd, surface, self.vertices[at]);
        }
        for at in 0..count.min(BATCH) {
            self.stars[at].weigh(surface.limits[self.vertices[at]]);
        }
        for at in 0..count.min(BATCH) {
            self.costs[at] = self.stars[at].costs(simd, per_cell);
        }
    }

    /// The same for vertices on the border.
    #[inline(always)]
    pub fn find_costs_along_border(&mut self, simd: S, surface: &Surface, count: usize) {
        let outside = self.faces.len() as u16;
        for at in 0..count.min(BATCH) {
            self.seen[at] = surface.rings.ring(self.vertices[at]).neighbors;
            self.costs[at] = Costs::along_border(simd, surface, self.vertices[at], outside);
        }
    }

    /// That of the next neighbour to try.
    #[inline(always)]
    pub fn cost(&self, at: usize) -> f32 {
        least(self.costs[at].keys).0
    }

    /// The neighbour that was tried last.
    #[inline(always)]
    pub fn target(&self, at: usize) -> u16 {
        self.rings[at].neighbors[0]
    }

    /// Whether no merge has changed the triangles around a vertex since its costs were found.
    #[inline(always)]
    pub fn is_current(&self, surface: &Surface, at: usize) -> bool {
        surface.rings.ring(self.vertices[at]).neighbors == self.seen[at]
    }

    /// Tries the cheapest neighbour that each has left, and returns those that were merged.
    #[inline(always)]
    pub fn try_merges(
        &mut self,
        simd: S,
        surface: &mut Surface,
        covered: &mut Covered,
        places: Places,
        rules: Rules,
    ) -> Places {
        self.choose_neighbors(simd, surface, places);
        let mut fit = self.sound_fans(simd, surface, places, rules);
        if rules.is_measured {
            for at in each(fit) {
                self.planes[at] = self.fans[at].planes(simd);
                let vertex = self.vertices[at];
                covered.add(
                    &surface.cover,
                    at,
                    (vertex, &self.rings[at], surface.rings.len(vertex)),
                );
            }
            let Surface { cover, points, limits, .. } = surface;
            fit &= !covered.misfits(simd, (cover, points, limits), &self.planes, rules.slack);
        }
        let mut merged = 0;
        for at in each(fit) {
            let (vertex, ring) = (self.vertices[at], &self.rings[at]);
            let len = surface.rings.len(vertex);
            if self.is_current(surface, at)
                && surface.rings.can_merge(simd, ring, len)
                && !cuts_a_face(simd, self.faces, ring, len)
            {
                surface.cover.clear(ring);
                surface.rings.merge(simd, vertex, ring);
                merged |= 1 << at;
            }
        }
        covered.hand_over(&mut surface.cover, &self.rings, merged);
        merged
    }

    #[inline(always)]
    fn choose_neighbors(&mut self, simd: S, surface: &Surface, places: Places) {
        for at in each(places) {
            let (vertex, Costs { start, keys }) = (self.vertices[at], &mut self.costs[at]);
            let (cost, lane) = least(*keys);
            *keys = keys.simd_eq(cost.to_bits()).select(u32x8::splat(simd, FAR.to_bits()), *keys);
            let len = surface.rings.len(vertex);
            self.rings[at] = surface.rings.ring(vertex).turned(simd, len, *start + lane);
        }
    }

    #[inline(always)]
    fn sound_fans(&mut self, simd: S, surface: &Surface, places: Places, rules: Rules) -> Places {
        let (mut sound, outside) = (0, self.faces.len() as u16);
        for at in each(places) {
            let (vertex, ring) = (self.vertices[at], &self.rings[at]);
            let used = ring.lanes_used(simd, surface.rings.len(vertex), outside);
            self.fans[at] = Fan::new(simd, &surface.points, vertex, ring, used);
        }
        for at in each(places) {
            let limit = surface.limits[self.vertices[at]].min(surface.limits[self.target(at)]);
            sound |=
                Places::from(self.fans[at].is_sound(simd, limit * rules.shift, rules.strictness))
                    << at;
        }
        sound
    }
}

/// Whether a new edge would lie in a face of the tile, where the next tile might have it too.
#[inline(always)]
fn cuts_a_face<S: Simd>(simd: S, faces: &[u8], ring: &Ring, len: usize) -> bool {
    let own = faces[usize::from(ring.neighbors[0])];
    own != 0 && {
        let spokes = new_spokes(ring.lanes_used(simd, len, faces.len() as u16));
        let far_faces = |lane: i32| faces[usize::from(ring.neighbors[lane as usize % LANES + 1])];
        bits(spokes.into()).any(|lane| far_faces(lane) & own != 0)
    }
}
