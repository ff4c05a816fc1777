//! Several sheets in registers.

use std::ops::{Add, Mul, Neg, Sub};

use fearless_simd::prelude::*;

use super::{Block, Sheet, load, splat};

/// Each operation is done on all `N` sheets before the next. A formula on one sheet is a long chain
/// of steps that wait for each other, and this keeps the CPU busy with the other chains meanwhile.
#[derive(Clone, Copy)]
pub(crate) struct Stack<S: Simd, const N: usize>(pub [Sheet<S>; N]);

/// Evaluates an expression for each sheet of some stacks, under the same names.
macro_rules! each {
    ($first:ident = $stack:expr $(, $other:ident)* => $value:expr) => {{
        let mut stack: Stack<S, N> = $stack;
        for sheet in 0..N {
            let $first = stack.0[sheet];
            $(let $other = $other.0[sheet];)*
            stack.0[sheet] = $value;
        }
        stack
    }};
}

impl<S: Simd, const N: usize> Stack<S, N> {
    /// Whether a sheet is one register. If not, its parts are the chains, and a stack would not fit.
    pub const FITS: bool = size_of::<S::f32s>() == size_of::<Sheet<S>>();

    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self([splat(simd, value); N])
    }

    /// The sheets from `first` on.
    #[inline(always)]
    pub fn load(simd: S, sheets: &[[f32; 16]], first: usize) -> Self {
        let mut stack = Self::splat(simd, 0.0);
        for sheet in 0..N {
            stack.0[sheet] = load(simd, &sheets[first + sheet]);
        }
        stack
    }

    #[inline(always)]
    pub fn to_arrays(self) -> [[f32; 16]; N] {
        let mut arrays = [[0.0; 16]; N];
        for (sheet, array) in self.0.iter().zip(&mut arrays) {
            sheet.store_array(array);
        }
        arrays
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        each!(value = self => value.abs())
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        each!(value = self => value.sqrt())
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        each!(value = self, other => value.min(other))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        each!(value = self, other => value.max(other))
    }

    #[inline(always)]
    pub fn at_least(self, low: f32) -> Self {
        each!(value = self => value.max(low))
    }

    #[inline(always)]
    pub fn clamp(self, low: f32, high: f32) -> Self {
        each!(value = self.at_least(low) => value.min(high))
    }

    /// The larger value, plus up to a quarter of `blend` where the two are within `blend` of each
    /// other. It never falls as either input rises, so it maps bounds to bounds.
    #[inline(always)]
    pub fn smooth_max(self, other: Self, blend: f32) -> Self {
        let overlap = (blend - (self - other).abs()).at_least(0.0);
        self.max(other) + overlap * overlap * (0.25 / blend.max(1e-6))
    }
}

impl<S: Simd, const N: usize> From<Stack<S, N>> for Block<N> {
    #[inline(always)]
    fn from(stack: Stack<S, N>) -> Self {
        Self(stack.to_arrays())
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident),*) => {$(
        impl<S: Simd, const N: usize> $trait for Stack<S, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each!(value = self, other => value.$method(other))
            }
        }

        impl<S: Simd, const N: usize> $trait<f32> for Stack<S, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                each!(value = self => value.$method(other))
            }
        }
    )*};
}
operators!(Add::add, Sub::sub, Mul::mul);

impl<S: Simd, const N: usize> Sub<Stack<S, N>> for f32 {
    type Output = Stack<S, N>;

    #[inline(always)]
    fn sub(self, other: Stack<S, N>) -> Stack<S, N> {
        each!(value = other => self - value)
    }
}

impl<S: Simd, const N: usize> Neg for Stack<S, N> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        each!(value = self => -value)
    }
}
