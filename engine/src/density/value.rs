//! Arithmetic that works alike on a block of values and on bounds.
//!
//! The loops are plain, and the compiler vectorises them for the kernel that they are inlined in.

use std::ops::{Add, Mul, Neg, Sub};

use crate::lattice::simd::{Block, Bounds};

/// A number in each lane, or an interval in each lane.
pub(crate) trait Value:
    Copy
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    fn constant(value: f32) -> Self;

    /// Applies a function that never falls as its input rises.
    fn rising(self, function: impl Fn(f32) -> f32 + Copy) -> Self;

    /// Applies a function that never falls as either input rises.
    fn rising_with(self, other: Self, function: impl Fn(f32, f32) -> f32 + Copy) -> Self;

    fn abs(self) -> Self;

    /// From this to `other` as `share` goes from 0 to 1, which it must stay within.
    fn mix(self, other: Self, share: Self) -> Self;

    /// Whether it is exactly zero in every lane.
    fn is_zero(&self) -> bool;

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.rising_with(other, lesser)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.rising_with(other, greater)
    }

    #[inline(always)]
    fn clamp(self, low: f32, high: f32) -> Self {
        self.rising(|value| lesser(greater(value, low), high))
    }

    /// 0 up to `from`, 1 from `to`, and a smooth curve between.
    #[inline(always)]
    fn smooth_step(self, from: f32, to: f32) -> Self {
        self.rising(|value| smooth_step(value, from, to))
    }

    /// The length of the vector of this and `other`.
    #[inline(always)]
    fn hypot(self, other: Self) -> Self {
        self.abs().rising_with(other.abs(), |x, y| (x * x + y * y).sqrt())
    }

    /// The larger value, plus up to a quarter of `blend` where the two are within `blend`.
    #[inline(always)]
    fn smooth_max(self, other: Self, blend: f32) -> Self {
        self.rising_with(other, |a, b| greater(a, b) + fillet(a, b, blend))
    }

    #[inline(always)]
    fn smooth_min(self, other: Self, blend: f32) -> Self {
        self.rising_with(other, |a, b| lesser(a, b) - fillet(a, b, blend))
    }
}

#[inline(always)]
pub(crate) fn smooth_step(value: f32, from: f32, to: f32) -> f32 {
    let t = lesser(greater((value - from) * (1.0 / (to - from)), 0.0), 1.0);
    t * t * (3.0 - (t + t))
}

/// Unlike `f32::min`, this is one vector instruction.
#[inline(always)]
pub(crate) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn fillet(a: f32, b: f32, blend: f32) -> f32 {
    let overlap = greater(blend - (a - b).abs(), 0.0);
    overlap * overlap * (0.25 / greater(blend, 1e-6))
}

impl<const N: usize> Block<N> {
    /// Applies a function to each value's fractional part. Values must be above -16.
    #[inline(always)]
    pub fn cyclic(self, function: impl Fn(f32) -> f32 + Copy) -> Self {
        self.map(|value| function(value + 16.0 - (value + 16.0) as i32 as f32))
    }

    #[inline(always)]
    fn map(self, function: impl Fn(f32) -> f32 + Copy) -> Self {
        self.zip(
            self,
            #[inline(always)]
            |value, _| function(value),
        )
    }

    /// Done in place, a `min` would be compiled to masked stores, which are slow on AMD processors.
    #[inline(always)]
    fn zip(self, other: Self, function: impl Fn(f32, f32) -> f32 + Copy) -> Self {
        let (own, other) = (self.0.as_flattened(), other.0.as_flattened());
        Self::from_fn(
            #[inline(always)]
            |lane| function(own[lane], other[lane]),
        )
    }
}

impl<const N: usize> Value for Block<N> {
    #[inline(always)]
    fn constant(value: f32) -> Self {
        Self::splat(value)
    }

    #[inline(always)]
    fn rising(self, function: impl Fn(f32) -> f32 + Copy) -> Self {
        self.map(function)
    }

    #[inline(always)]
    fn rising_with(self, other: Self, function: impl Fn(f32, f32) -> f32 + Copy) -> Self {
        self.zip(other, function)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.map(f32::abs)
    }

    #[inline(always)]
    fn mix(self, other: Self, share: Self) -> Self {
        self * (-share + 1.0) + other * share
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.0.as_flattened().iter().fold(0, |bits, value| bits | value.to_bits()) << 1 == 0
    }
}

impl Value for Bounds {
    #[inline(always)]
    fn constant(value: f32) -> Self {
        Self::between(value, value)
    }

    #[inline(always)]
    fn rising(self, function: impl Fn(f32) -> f32 + Copy) -> Self {
        Self { low: self.low.map(function), high: self.high.map(function) }
    }

    #[inline(always)]
    fn rising_with(self, other: Self, function: impl Fn(f32, f32) -> f32 + Copy) -> Self {
        Self { low: self.low.zip(other.low, function), high: self.high.zip(other.high, function) }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self {
            low: self.low.zip(self.high, |low, high| greater(greater(low, -high), 0.0)),
            high: self.low.zip(self.high, |low, high| greater(-low, high)),
        }
    }

    /// It is linear in the share, so its ends are at the share's.
    #[inline(always)]
    fn mix(self, other: Self, share: Self) -> Self {
        Self {
            low: self.low.mix(other.low, share.low).min(self.low.mix(other.low, share.high)),
            high: self.high.mix(other.high, share.low).max(self.high.mix(other.high, share.high)),
        }
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.low.is_zero() && self.high.is_zero()
    }
}

macro_rules! operators {
    ($($(<$size:ident>)? $trait:ident::$method:ident($left:ident: $type:ty, $right:ident: $other:ty) $body:block)*) => {$(
        impl$(<const $size: usize>)? $trait<$other> for $type {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $right: $other) -> Self {
                let $left = self;
                $body
            }
        }
    )*};
}

operators! {
    <N> Add::add(a: Block<N>, b: Block<N>) { a.zip(b, f32::add) }
    <N> Sub::sub(a: Block<N>, b: Block<N>) { a.zip(b, f32::sub) }
    <N> Mul::mul(a: Block<N>, b: Block<N>) { a.zip(b, f32::mul) }
    <N> Add::add(a: Block<N>, b: f32) { a.map(|a| a + b) }
    <N> Sub::sub(a: Block<N>, b: f32) { a.map(|a| a - b) }
    <N> Mul::mul(a: Block<N>, b: f32) { a.map(|a| a * b) }

    Add::add(a: Bounds, b: Bounds) { a.rising_with(b, f32::add) }
    Sub::sub(a: Bounds, b: Bounds) { a.rising_with(-b, f32::add) }
    Mul::mul(a: Bounds, b: Bounds) {
        let (p, q, r, s) = (a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high);
        Bounds { low: p.min(q).min(r.min(s)), high: p.max(q).max(r.max(s)) }
    }
    Add::add(a: Bounds, b: f32) { a.rising(|a| a + b) }
    Sub::sub(a: Bounds, b: f32) { a.rising(|a| a - b) }
    Mul::mul(a: Bounds, b: f32) {
        let (low, high) = if b < 0.0 { (a.high, a.low) } else { (a.low, a.high) };
        Bounds { low: low * b, high: high * b }
    }
}

impl<const N: usize> Neg for Block<N> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.map(f32::neg)
    }
}

impl Neg for Bounds {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lattice::dice::Dice;
    use crate::lattice::simd::PerBlock;

    #[test]
    fn a_mix_is_bounded_by_its_least_and_greatest_values() {
        let random = |name: &str, limit: f64| {
            let dice = Dice::new(1).of(name);
            let draw =
                |end| PerBlock::from_fn(|lane| dice.nth(end).nth(lane).between(limit, 1.0) as f32);
            Bounds { low: draw(0).min(draw(1)), high: draw(0).max(draw(1)) }
        };
        let (from, to, share) = (random("from", -1.0), random("to", -1.0), random("share", 0.0));
        let mut found = Bounds::between(f32::MAX, f32::MIN);
        for step in 0..125 {
            let within = |range: Bounds, step: i32| {
                range.low + (range.high - range.low) * ((step % 5) as f32 / 4.0)
            };
            let (from, to) = (within(from, step), within(to, step / 5));
            let value = from + (to - from) * within(share, step / 25);
            found = Bounds { low: found.low.min(value), high: found.high.max(value) };
        }
        let bounds = from.mix(to, share);
        let errors = (bounds.low - found.low).abs().max((bounds.high - found.high).abs());
        assert!(errors.0.as_flattened().iter().all(|&error| error < 1e-5), "{errors:?}");
    }
}
