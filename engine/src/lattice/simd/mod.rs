//! Run-time choice of vector instructions, and the block of lanes that kernels work on.
//!
//! Kernels use only operations that IEEE 754 rounds exactly, never `mul_add`, so every
//! instruction set gives the same bits. `min` and `max` may differ in the sign of a zero; nothing
//! divides by such a zero, and the final rounding to integers drops it.

mod stack;

use std::fmt;
use std::str::FromStr;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x16, i32x16, u32x16};

pub(crate) use stack::Stack;

/// Adding this rounds to a whole number, and leaves it in the low bits.
pub(crate) const ROUNDER: f32 = 1.5 * (1 << 23) as f32;
pub(crate) const WIDE_ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// Vector instructions that this CPU has. The choice changes speed, never results.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet(pub(crate) Level);

/// A name that is unknown, or that this CPU cannot run.
#[derive(Clone, Debug, thiserror::Error)]
#[error("this CPU has no instruction set `{asked}`; it has auto, {available}")]
pub struct UnavailableInstructions {
    asked: String,
    available: String,
}

impl InstructionSet {
    /// The widest that this CPU has.
    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self::baseline())
    }

    /// What every CPU of the build's target has.
    pub fn baseline() -> Self {
        Self(Level::baseline())
    }

    /// All that this CPU has, narrowest first.
    pub fn available() -> Vec<Self> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let wider =
            [Level::new().as_avx2().map(Level::Avx2), Level::new().as_avx512().map(Level::Avx512)];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let wider = [None];
        let mut sets = vec![Self::baseline()];
        sets.extend(wider.into_iter().flatten().map(Self));
        sets.dedup_by_key(|set| set.name());
        sets
    }

    /// `baseline`, `avx2`, `avx512` or `neon`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "avx2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "neon",
            _ => "baseline",
        }
    }
}

impl Default for InstructionSet {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for InstructionSet {
    type Err = UnavailableInstructions;

    /// Takes `auto` or a [name](Self::name).
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "auto" => Ok(Self::best()),
            "baseline" => Ok(Self::baseline()),
            _ => Self::available().into_iter().find(|set| set.name() == name).ok_or_else(|| {
                let names: Vec<_> = Self::available().into_iter().map(Self::name).collect();
                UnavailableInstructions { asked: name.to_owned(), available: names.join(", ") }
            }),
        }
    }
}

/// Compiles `$body` once for each instruction set, and runs the one for `$set`.
///
/// What the body calls with `$simd` must be `#[inline(always)]`, closures included, or it is
/// compiled without the wider instructions. Naming the result's type, as in `simd -> Block => ..`,
/// saves copying it.
///
/// A profiler shows each copy under the function that holds it, as in `Union::fill::avx2`.
macro_rules! kernel {
    ($set:expr, $simd:ident => $body:expr) => {{
        let mut result = None;
        kernel!($set, $simd -> () => _ = result.insert($body));
        result.expect("a kernel runs its body")
    }};
    ($set:expr, $simd:ident -> $result:ty => $body:expr) => {
        match $set.0 {
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx512($simd) => kernel!(@run avx512, Avx512, $simd, $result, $body),
            #[cfg(target_arch = "x86_64")]
            fearless_simd::Level::Avx2($simd) => kernel!(@run avx2, Avx2, $simd, $result, $body),
            // The crate's own dispatch would also compile a copy for SSE4.2, which is never chosen.
            #[cfg(target_arch = "x86_64")]
            level => {
                let $simd = level.as_sse2().expect("x86-64 has SSE2");
                kernel!(@run sse2, Sse2, $simd, $result, $body)
            }
            #[cfg(not(target_arch = "x86_64"))]
            level => fearless_simd::dispatch!(level, $simd => $body),
        }
    };
    (@run $name:ident, $level:ident, $simd:ident, $result:ty, $body:expr) => {{
        fearless_simd::kernel!(
            #[inline(always)]
            fn $name(_simd: $level, body: impl FnOnce() -> $result) -> $result {
                body()
            }
        );
        $name($simd, #[inline(always)] || $body)
    }};
}
pub(crate) use kernel;

/// One value for each of 16 columns, at one height. It is as many registers as the CPU needs.
pub(crate) type Sheet<S> = f32x16<S>;

/// The same as 32 bits.
pub(crate) type Bits<S> = u32x16<S>;

/// Sheets in memory. Four are the unit of evaluation.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Block<const SHEETS: usize = 4>(pub [[f32; 16]; SHEETS]);

/// One value for each of a group's 27 blocks, and five to spare.
pub(crate) type PerBlock = Block<2>;

impl<const SHEETS: usize> Block<SHEETS> {
    pub const ZERO: Self = Self::splat(0.0);

    #[inline(always)]
    pub const fn splat(value: f32) -> Self {
        Self([[value; 16]; SHEETS])
    }

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        let mut block = Self::ZERO;
        for (lane, own) in block.0.as_flattened_mut().iter_mut().enumerate() {
            *own = value(lane);
        }
        block
    }

    /// A bit for each lane whose value is less than `limit`.
    #[inline(always)]
    pub fn lanes_below<S: Simd>(&self, simd: S, limit: f32) -> u64 {
        let mut lanes = 0;
        for sheet in 0..SHEETS {
            lanes |= self.get(simd, sheet).simd_lt(limit).to_bitmask() << (16 * sheet);
        }
        lanes
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, sheet: usize) -> Sheet<S> {
        load(simd, &self.0[sheet])
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, sheet: usize, values: Sheet<S>) {
        values.store_array(&mut self.0[sheet]);
    }
}

/// For each block of a group, an interval that holds all of its values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub low: PerBlock,
    pub high: PerBlock,
}

impl Bounds {
    #[inline(always)]
    pub const fn between(low: f32, high: f32) -> Self {
        Self { low: Block::splat(low), high: Block::splat(high) }
    }
}

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f32; 16]) -> Sheet<S> {
    Sheet::load_array_ref(simd, values)
}

#[inline(always)]
pub(crate) fn load_bits<S: Simd>(simd: S, values: &[i32; 16]) -> Bits<S> {
    i32x16::load_array_ref(simd, values).bitcast()
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Sheet<S> {
    Sheet::splat(simd, value)
}

#[inline(always)]
pub(crate) fn clamp<S: Simd>(value: Sheet<S>, low: f32, high: f32) -> Sheet<S> {
    value.max(low).min(high)
}

/// The positions of a number's set bits.
#[inline(always)]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = i32> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let lowest = (mask != 0).then_some(mask.trailing_zeros() as i32);
            mask &= mask.wrapping_sub(1);
            lowest
        },
    )
}
