//! How a mesh hangs together: the neighbours and the triangles around each vertex.
//!
//! A ring fits in vector registers, so that a merge edits it without a loop or a search. A vertex on
//! the mesh's border has a made-up neighbour, the *outside*, which closes its ring.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x32, u16x16};

use super::lanes::LANES;
use super::table::Table;
use crate::lattice::simd::bits;

/// The most neighbours in a ring.
const MAX_RING: usize = 15;
/// The most neighbours of a vertex that is merged away. It leaves two triangles fewer.
pub(super) const MAX_MERGED: usize = LANES + 2;

/// Both lists run counter-clockwise, over and over until they are full.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Ring {
    pub neighbors: [u16; 16],
    /// Each lies between a neighbour and the next.
    pub triangles: [u16; 16],
}

/// For each length of a ring and each place in it, the bytes that make a new ring.
type Shuffles = [[[u8; 32]; 16]; 16];
/// The ring from that place on.
static TURNS: Shuffles = shuffles(0);
/// The ring without that place.
static CUTS: Shuffles = shuffles(1);

const fn shuffles(cut: usize) -> Shuffles {
    let (mut shuffles, mut at) = ([[[0; 32]; 16]; 16], 2 * 16 * 32);
    while at < 16 * 16 * 32 {
        let (len, place, byte) = (at / (16 * 32), at / 32 % 16, at % 32);
        let source = (place + cut + byte / 2 % (len - cut)) % len;
        shuffles[len][place][byte] = (2 * source + byte % 2) as u8;
        at += 1;
    }
    shuffles
}

impl Ring {
    /// A bit for each of the 16 places that holds `neighbor`.
    #[inline(always)]
    fn places<S: Simd>(&self, simd: S, neighbor: u16) -> u32 {
        u16x16::load_array_ref(simd, &self.neighbors).simd_eq(neighbor).to_bitmask() as u32
    }

    #[inline(always)]
    pub fn place<S: Simd>(&self, simd: S, neighbor: u16) -> usize {
        self.places(simd, neighbor).trailing_zeros() as usize
    }

    /// A bit for each triangle that is left if its vertex goes into the first neighbour. On the border
    /// the outside comes second or last, and has none.
    #[inline(always)]
    pub fn lanes_used<S: Simd>(&self, simd: S, len: usize, outside: u16) -> u32 {
        let outside = self.places(simd, outside);
        ((1 << len) - 1) >> 2 & !(outside >> 1 | outside >> 2)
    }

    #[inline(always)]
    pub fn turned<S: Simd>(&self, simd: S, len: usize, start: usize) -> Self {
        self.shuffled(simd, u8x32::load_array_ref(simd, &TURNS[len % 16][start % 16]))
    }

    #[inline(always)]
    fn without<S: Simd>(&self, simd: S, len: usize, neighbor: u16) -> Self {
        let bytes = &CUTS[len % 16][self.place(simd, neighbor) % 16];
        self.shuffled(simd, u8x32::load_array_ref(simd, bytes))
    }

    #[inline(always)]
    fn shuffled<S: Simd>(&self, simd: S, bytes: u8x32<S>) -> Self {
        Self {
            neighbors: u16x16::load_array_ref(simd, &self.neighbors).swizzle_dyn(bytes).into(),
            triangles: u16x16::load_array_ref(simd, &self.triangles).swizzle_dyn(bytes).into(),
        }
    }
}

/// The outside has the number after the last vertex's, and its triangles that after the last one's.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Rings {
    rings: Table<Ring>,
    /// While the rings are made: for each neighbour, the one that follows it.
    followers: Table<[u16; 16]>,
    /// Zero for the outside, and for a vertex that was merged, is in no triangle, or fits no ring.
    pub lens: Table<u8>,
}

impl Rings {
    /// `border` has the edges with only one triangle.
    #[inline(always)]
    pub fn load<S: Simd>(
        &mut self,
        simd: S,
        vertices: usize,
        triangles: &[[u32; 3]],
        border: &[[u32; 2]],
    ) {
        let outside = vertices as u32;
        self.lens.first_mut(vertices + 1).fill(0);
        for (triangle, &[a, b, c]) in triangles.iter().enumerate() {
            self.add(a, [b, c], triangle);
            self.add(b, [c, a], triangle);
            self.add(c, [a, b], triangle);
        }
        for &[a, b] in border {
            self.add(a, [outside, b], triangles.len());
            self.add(b, [a, outside], triangles.len());
        }
        for vertex in 0..vertices as u16 {
            let len = usize::from(self.lens[vertex]);
            if !put_in_order(simd, &mut self.rings[vertex], &self.followers[vertex], len) {
                self.lens[vertex] = 0;
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, vertex: u32, [from, to]: [u32; 2], triangle: usize) {
        let (vertex, len) = (vertex as u16, self.lens[vertex as u16]);
        let (ring, place) = (&mut self.rings[vertex], usize::from(len % 16));
        (ring.neighbors[place], ring.triangles[place]) = (from as u16, triangle as u16);
        (self.followers[vertex][place], self.lens[vertex]) = (to as u16, len + 1);
    }

    #[inline(always)]
    pub fn len(&self, vertex: u16) -> usize {
        usize::from(self.lens[vertex] % 16)
    }

    #[inline(always)]
    pub fn ring(&self, vertex: u16) -> &Ring {
        &self.rings[vertex]
    }

    /// Gives the corners and the number of each triangle whose corners all have rings.
    #[inline(always)]
    pub fn for_each_triangle<S: Simd>(
        &self,
        simd: S,
        vertices: usize,
        mut visit: impl FnMut([u16; 3], u16),
    ) {
        for (first, lens) in
            (0..).step_by(16).zip(self.lens.first(vertices.next_multiple_of(16)).chunks(16))
        {
            let left = !u8x16::from_slice(simd, lens).simd_eq(0).to_bitmask() & 0xFFFF;
            for vertex in bits(left)
                .map(|bit| (first + bit) as u16)
                .filter(|&vertex| usize::from(vertex) < vertices)
            {
                let Ring { neighbors, triangles } = self.ring(vertex);
                let is_later = u16x16::load_array_ref(simd, neighbors).simd_gt(vertex).to_bitmask();
                for place in bits(is_later & is_later >> 1 & ((1 << self.len(vertex)) - 1)) {
                    let [a, b] = [place, place + 1].map(|place| neighbors[place as usize % 16]);
                    if self.len(a).min(self.len(b)) > 0 {
                        visit([vertex, a, b], triangles[place as usize % 16]);
                    }
                }
            }
        }
    }

    /// Whether the mesh stays a manifold, and its rings fit, if a vertex with this ring goes into the
    /// first of it.
    #[inline(always)]
    pub fn can_merge<S: Simd>(&self, simd: S, ring: &Ring, len: usize) -> bool {
        let kept = ring.neighbors[0];
        let (theirs, kept_len) =
            (u16x16::load_array_ref(simd, &self.ring(kept).neighbors), self.len(kept));
        let mut is_shared = theirs.simd_eq(ring.neighbors[1]);
        for &neighbor in &ring.neighbors[2..MAX_MERGED] {
            is_shared |= theirs.simd_eq(neighbor);
        }
        let shared = (is_shared.to_bitmask() & ((1 << kept_len) - 1)).count_ones();
        (shared == 2) & (3..=MAX_RING).contains(&(len + kept_len - 4))
    }

    /// `ring` is the vertex's own, turned to begin with the one that takes its triangles.
    #[inline(always)]
    pub fn merge<S: Simd>(&mut self, simd: S, vertex: u16, ring: &Ring) {
        let Self { rings, lens, .. } = self;
        let len = usize::from(std::mem::take(&mut lens[vertex]));
        let [kept, first, last] = [0, 1, len - 1].map(
            #[inline(always)]
            |place| ring.neighbors[place % 16],
        );

        // The kept vertex's own neighbours come first, and then those that it gains.
        let kept_len = usize::from(lens[kept]);
        let mut joined = rings[kept].without(simd, kept_len, vertex);
        let kept_len_in_turns = usize::from(TURNS[len % 16][kept_len % 16][0] / 2);
        let gained = ring.turned(simd, len, len + 3 - kept_len_in_turns);
        fill_from(simd, &mut joined.neighbors, kept_len - 1, &gained.neighbors);
        fill_from(simd, &mut joined.triangles, kept_len - 2, &gained.triangles);
        (rings[kept], lens[kept]) =
            (joined.turned(simd, kept_len + len - 4, 0), (kept_len + len - 4) as u8);

        for (wing, gone) in [(first, vertex), (last, kept)] {
            rings[wing] = rings[wing].without(simd, lens[wing].into(), gone);
            lens[wing] = lens[wing].saturating_sub(1);
        }
        for &neighbor in &ring.neighbors[2..MAX_MERGED] {
            let theirs = &mut rings[neighbor].neighbors;
            let lanes = u16x16::load_array_ref(simd, theirs);
            lanes.simd_eq(vertex).select(u16x16::splat(simd, kept), lanes).store_array(theirs);
        }
    }
}

/// Copies `source` from the place `start` on.
#[inline(always)]
fn fill_from<S: Simd>(simd: S, list: &mut [u16; 16], start: usize, source: &[u16; 16]) {
    let (own, source) = (u16x16::load_array_ref(simd, list), u16x16::load_array_ref(simd, source));
    places(simd).simd_ge(start as u16).select(source, own).store_array(list);
}

#[inline(always)]
fn places<S: Simd>(simd: S) -> u16x16<S> {
    u16x16::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15])
}

/// Returns false unless the neighbours make one loop that fits.
#[inline(always)]
fn put_in_order<S: Simd>(simd: S, ring: &mut Ring, followers: &[u16; 16], len: usize) -> bool {
    let followers = u16x16::load_array_ref(simd, followers);
    // For each place, that of its follower. Going down lets the places in use have the last word.
    let mut next = u16x16::splat(simd, 0);
    for half in (0..if len > 8 { 2 } else { 1 }).rev() {
        for place in (0..8).rev().map(|place| 8 * half + place) {
            let follows = followers.simd_eq(ring.neighbors[place]);
            next = follows.select(u16x16::splat(simd, place as u16), next);
        }
    }
    // Place N of the ring is N steps on: one for each bit of N, with steps that double.
    let ((low, high), (first, last)) = (next.split(), places(simd).split());
    let (mut step, numbers): (u8x16<S>, u8x16<S>) = (low.narrow(high), first.narrow(last));
    let mut order = u8x16::splat(simd, 0);
    for bit in [1, 2, 4, 8] {
        order = (numbers & bit).simd_eq(bit).select(step.swizzle_dyn_within_blocks(order), order);
        step = step.swizzle_dyn_within_blocks(step);
    }
    let (low, high) = order.widen();
    *ring = ring.shuffled(simd, (low.combine(high) * 0x0202 + 0x0100).bitcast());
    let returns = order.simd_eq(0).to_bitmask() >> 1;
    (3..=MAX_RING).contains(&len) & (returns.trailing_zeros() as usize + 1 == len)
}
