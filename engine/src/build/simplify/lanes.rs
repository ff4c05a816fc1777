//! Eight vectors at once: one for each neighbour of a vertex, or each triangle around it.

use std::ops::{Add, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, mask32x8, u32x8};
use glam::Vec3;

pub(super) const LANES: usize = 8;
/// More than any distance or cost, or its square.
pub(super) const FAR: f32 = 1e12;

#[derive(Clone, Copy)]
pub(super) struct Vectors<S: Simd>(pub [f32x8<S>; 3]);

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn splat(simd: S, v: Vec3) -> Self {
        Self([f32x8::splat(simd, v.x), f32x8::splat(simd, v.y), f32x8::splat(simd, v.z)])
    }

    #[inline(always)]
    pub fn of_previous_lanes(self) -> Self {
        Self(self.0.map(
            #[inline(always)]
            |part| part.rotate_elements_right::<1>(),
        ))
    }

    /// Another's in the lanes of a mask.
    #[inline(always)]
    pub fn or(self, mask: mask32x8<S>, Self([u, v, w]): Self) -> Self {
        let [x, y, z] = self.0;
        Self([mask.select(u, x), mask.select(v, y), mask.select(w, z)])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.0[0] * other.0[0] + self.0[1] * other.0[1] + self.0[2] * other.0[2]
    }

    #[inline(always)]
    pub fn cross(self, Self([u, v, w]): Self) -> Self {
        let [x, y, z] = self.0;
        Self([y * w - z * v, z * u - x * w, x * v - y * u])
    }

    #[inline(always)]
    pub fn scaled(self, by: f32x8<S>) -> Self {
        Self([self.0[0] * by, self.0[1] * by, self.0[2] * by])
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self([self.0[0] - other.0[0], self.0[1] - other.0[1], self.0[2] - other.0[2]])
    }
}

/// Eight rows of four, as four columns.
#[inline(always)]
pub(super) fn transpose<S: Simd>([a, b, c, d, e, f, g, h]: [f32x4<S>; LANES]) -> [f32x8<S>; 4] {
    let (even, odd) =
        (zip_halves(a.combine(e), c.combine(g)), zip_halves(b.combine(f), d.combine(h)));
    let ((x, y), (z, w)) = (zip_halves(even.0, odd.0), zip_halves(even.1, odd.1));
    [x, y, z, w]
}

/// Interleaves within each half, which takes one instruction where a whole zip takes three.
#[inline(always)]
fn zip_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let ((a_low, a_high), (b_low, b_high)) = (a.split(), b.split());
    (
        a_low.zip_low(b_low).combine(a_high.zip_low(b_high)),
        a_low.zip_high(b_low).combine(a_high.zip_high(b_high)),
    )
}

/// `set` in the lanes that have a bit, and `clear` in the rest.
#[inline(always)]
pub(super) fn by_bit<S: Simd>(simd: S, lanes: u32, set: f32, clear: f32) -> f32x8<S> {
    let bits = u32x8::load_array(simd, [1, 2, 4, 8, 16, 32, 64, 128]);
    (bits & lanes).simd_eq(bits).select(f32x8::splat(simd, set), f32x8::splat(simd, clear))
}

/// Keys that sort like values of zero and up, with the lane in place of their last three bits.
#[inline(always)]
pub(super) fn keys<S: Simd>(simd: S, values: f32x8<S>) -> u32x8<S> {
    let numbers = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    values.bitcast::<u32x8<S>>() & !(LANES as u32 - 1) | numbers
}

/// The value and the lane of the least of some [`keys`].
#[inline(always)]
pub(super) fn least<S: Simd>(keys: u32x8<S>) -> (f32, usize) {
    let key = keys.reduce_min();
    (f32::from_bits(key), key as usize % LANES)
}
