//! The arithmetic of a tape's steps, on 16 numbers. Values and bounds both use it.
//!
//! Nothing here tells zero from minus zero, since `min` and `max` may give either.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::prelude::*;

use super::graph::LIMIT;
use crate::lattice::simd::{ROUNDER, Sheet, clamp, splat};

/// The least size of a divisor.
pub(super) const TINY: f32 = (1.0 / LIMIT) as f32;
/// Past this an `f32` holds too little of a fraction to round.
const MAX_TURNS: f32 = (1 << 21) as f32;

/// Zero counts as positive.
#[inline(always)]
pub(super) fn inverse<S: Simd>(value: Sheet<S>) -> Sheet<S> {
    1.0 / value.simd_lt(0.0).select(value.min(-TINY), value.max(TINY))
}

#[inline(always)]
pub(super) fn sqrt<S: Simd>(value: Sheet<S>) -> Sheet<S> {
    value.max(0.0).sqrt()
}

/// The nearest whole number, and the offset from it.
#[inline(always)]
pub(super) fn split<S: Simd>(turns: Sheet<S>) -> (Sheet<S>, Sheet<S>) {
    let turns = clamp(turns, -MAX_TURNS, MAX_TURNS);
    let whole = turns + ROUNDER - ROUNDER;
    (whole, turns - whole)
}

/// Of 0 to 0.5 turns, by Taylor's series for the sine of what is left to a quarter.
#[inline(always)]
pub(super) fn cosine<S: Simd>(turns: Sheet<S>) -> Sheet<S> {
    const TERMS: [f32; 6] =
        [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -1.0 / 39_916_800.0];
    odd_series((0.25 - turns) * TAU, &TERMS)
}

/// Within 0.00002, by Abramowitz and Stegun's 4.4.47. At the origin it is 0.
#[inline(always)]
pub(super) fn atan2<S: Simd>(y: Sheet<S>, x: Sheet<S>) -> Sheet<S> {
    const TERMS: [f32; 5] = [0.999_866, -0.330_299_5, 0.180_141, -0.085_133, 0.020_835_1];
    let (run, rise) = (x.abs(), y.abs());
    let angle = odd_series(run.min(rise) / run.max(rise).max(TINY), &TERMS);
    let angle = rise.simd_gt(run).select(FRAC_PI_2 - angle, angle);
    let angle = x.simd_lt(0.0).select(PI - angle, angle);
    y.simd_lt(0.0).select(-angle, angle)
}

#[inline(always)]
fn odd_series<S: Simd>(value: Sheet<S>, terms: &[f32]) -> Sheet<S> {
    let (square, mut sum) = (value * value, splat(value.simd, 0.0));
    for &term in terms.iter().rev() {
        sum = sum * square + term;
    }
    sum * value
}

/// What a blend adds to the greater value, or takes from the lesser.
#[inline(always)]
pub(super) fn fillet<S: Simd>(a: Sheet<S>, b: Sheet<S>, width: f32) -> Sheet<S> {
    let overlap = (width - (a - b).abs()).max(0.0);
    overlap * overlap * (0.25 / width)
}

#[inline(always)]
pub(super) fn length2<S: Simd>(x: Sheet<S>, y: Sheet<S>) -> Sheet<S> {
    (x * x + y * y).sqrt()
}

#[inline(always)]
pub(super) fn length3<S: Simd>(x: Sheet<S>, y: Sheet<S>, z: Sheet<S>) -> Sheet<S> {
    (x * x + y * y + z * z).sqrt()
}

#[inline(always)]
pub(super) fn corner<S: Simd>(x: Sheet<S>, y: Sheet<S>, z: Sheet<S>) -> Sheet<S> {
    length3(x.max(0.0), y.max(0.0), z.max(0.0)) + x.max(y).max(z).min(0.0)
}
