//! The triangles that would take a merged vertex's place: whether they are sound, and how far a point
//! is from them.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::Vec3;

use super::lanes::{FAR, LANES, Vectors, by_bit, keys, least};
use super::points::{Normals, Point, Points};
use super::rings::Ring;
use super::table::Table;

/// The least length of a triangle's cross product, in square cells. At the smallest voxel that is 30
/// times what physics engines drop.
const MIN_CROSS: f32 = 0.002;
/// The least height of a triangle, as a share of its longest edge.
const MIN_HEIGHT: f32 = 0.02;
/// The least product of a triangle's normal and the mean of its vertices'.
pub(super) const MIN_FACING: f32 = 0.2;
/// The longest new edge between vertices that are painted differently, in cells. It keeps their border
/// in its place, and sharp. A plain edge is up to 1.73 long.
const MAX_BLENDED_EDGE: f32 = 3.0;
/// A triangle that turns until this is the cosine is at a crease, and may move only half as far.
const GENTLE_TURN: f32 = 0.8;

/// Up to eight triangles, each with the first vertex of a ring and two others that follow each other.
#[derive(Clone, Copy)]
pub(super) struct Fan<S: Simd> {
    apex: Vec3,
    /// A bit for each lane that holds a triangle.
    used: u32,
    /// From the apex to the merged vertex, and to each triangle's other corners.
    hub: Vec3,
    spokes: [Vectors<S>; 2],
    /// For each triangle, the mean of its vertices' normals.
    normals: Normals<S>,
    /// A bit for each first spoke whose ends are painted differently.
    blended: u32,
}

/// A fan as planes, for measuring.
#[derive(Clone, Copy)]
pub(super) struct Planes<S: Simd> {
    apex: Vec3,
    normal: Vectors<S>,
    /// In each triangle's plane, out of each of its edges.
    outward: [Vectors<S>; 3],
    /// From the apex to the edge across from it. An unused lane is far from everything.
    height: f32x8<S>,
    /// Along each triangle's longest edge, from the apex to that one's middle, and half of its length.
    /// Without them a point far past a sharp corner would seem near.
    along: Vectors<S>,
    middle: f32x8<S>,
    half_length: f32x8<S>,
}

impl<S: Simd> Fan<S> {
    /// The fan that is left when `hub` is merged.
    #[inline(always)]
    pub fn new(simd: S, table: &Table<Point>, hub: u16, ring: &Ring, used: u32) -> Self {
        let apex = &table[ring.neighbors[0]];
        let (tip, from) =
            (Points::splat(simd, apex), Points::gather(simd, table, &ring.neighbors[1..]));
        let to = from.followed_by(&table[ring.neighbors[LANES + 1]]);
        Self {
            apex: apex.position(),
            used,
            hub: table[hub].position() - apex.position(),
            spokes: [from.positions - tip.positions, to.positions - tip.positions],
            normals: Normals::of([tip, from, to]),
            blended: from.unlike(tip),
        }
    }

    /// Whether no triangle is a sliver, is folded, smears paint, or is further than `limit` from the one
    /// that it replaces. The last bounds how far the surface moves between the plain vertices.
    ///
    /// The bounds on slivers and folds are scaled by `strictness`.
    #[inline(always)]
    pub fn is_sound(&self, simd: S, limit: f32, strictness: f32) -> bool {
        let ([a, b], hub) = (self.spokes, Vectors::splat(simd, self.hub));
        let (cross, old) = (a.cross(b), (a - hub).cross(b - hub));
        let (squared, volume) = (cross.dot(cross), cross.dot(hub));
        let longest = a.dot(a).max(b.dot(b)).max((b - a).dot(b - a));
        let least = (longest * longest * (MIN_HEIGHT * MIN_HEIGHT)).max(MIN_CROSS * MIN_CROSS);
        let scaled = squared * (strictness * strictness);
        let facing = cross.dot(self.normals.means());
        let (turn, old_squared) = (cross.dot(old), old.dot(old));
        let is_gentle = (turn * turn).simd_gt(squared * old_squared * (GENTLE_TURN * GENTLE_TURN));
        let limit = is_gentle.select(f32x8::splat(simd, limit), f32x8::splat(simd, limit / 2.0));
        let is_sound = squared.simd_gt(least * (strictness * strictness))
            & (facing * facing.abs()).simd_gt(scaled * (MIN_FACING * MIN_FACING))
            & turn.simd_gt(0.0)
            & (volume * volume).simd_le(squared.max(old_squared) * limit * limit);
        // Two that met back to back could bridge a notch in the rim of a thin sheet.
        let sharp = cross.dot(cross.of_previous_lanes()).simd_lt(0.0).to_bitmask() as u32;
        let long = a.dot(a).simd_gt(MAX_BLENDED_EDGE * MAX_BLENDED_EDGE).to_bitmask() as u32;
        let bad_spokes = (sharp | long & self.blended) & new_spokes(self.used);
        self.used & !(is_sound.to_bitmask() as u32) | bad_spokes == 0
    }

    /// It must be sound.
    #[inline(always)]
    pub fn planes(&self, simd: S) -> Planes<S> {
        let ([a, b], unused) = (self.spokes, by_bit(simd, self.used, 0.0, FAR));
        let (cross, edges) = (a.cross(b), [a, b, b - a]);
        let normal = cross.scaled(1.0 / (cross.dot(cross) + unused).sqrt());
        let mut outward = [a.cross(normal), normal.cross(b), edges[2].cross(normal)];
        let (mut along, mut half_length) = (a, f32x8::splat(simd, 0.0));
        let mut ends = a;
        for ((outward, edge), own_ends) in outward.iter_mut().zip(edges).zip([a, b, a + b]) {
            let length = (edge.dot(edge) + unused).sqrt();
            let (to_unit, is_longer) = (1.0 / length, (length * 0.5).simd_gt(half_length));
            *outward = outward.scaled(to_unit);
            (along, ends) =
                (along.or(is_longer, edge.scaled(to_unit)), ends.or(is_longer, own_ends));
            half_length = half_length.max(length * 0.5);
        }
        let (height, middle) = (outward[2].dot(a) - unused, along.dot(ends) * 0.5);
        Planes { apex: self.apex, normal, outward, height, along, middle, half_length }
    }
}

/// A bit for each lane whose first spoke is no edge yet.
#[inline(always)]
pub(super) fn new_spokes(used: u32) -> u32 {
    used & used << 1
}

impl<S: Simd> Planes<S> {
    /// The squared distance to the nearest triangle, and its lane. Past a corner it is only nearly
    /// right.
    #[inline(always)]
    pub fn nearest(&self, simd: S, point: Vec3) -> (f32, usize) {
        let point = Vectors::splat(simd, point) - Vectors::splat(simd, self.apex);
        let above = self.normal.dot(point);
        let past_spokes = self.outward[0].dot(point).max(self.outward[1].dot(point));
        let beside = past_spokes.max(self.outward[2].dot(point) - self.height).max(0.0);
        let beyond = ((self.along.dot(point) - self.middle).abs() - self.half_length).max(0.0);
        least(keys(simd, above * above + beside * beside + beyond * beyond))
    }
}
