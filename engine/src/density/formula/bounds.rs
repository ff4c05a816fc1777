//! Runs a tape on bounds, and finds the steps that each block needs.
//!
//! A formula can magnify any error, so these bounds hold the very bits that points get. Most steps
//! keep order under rounding. The others are widened by more than they can be off.

use std::f32::consts::PI;

use fearless_simd::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::lanes::{self, TINY};
use super::placement::{Spans, Wholes};
use super::tape::{Formula, Need, Op, Step};
use crate::density::region::LaneSet;
use crate::lattice::simd::{Bounds, Sheet, clamp, splat};

/// More than a few roundings can move a value, as a share of its size.
const ROUNDING: f32 = 2e-6;
/// More than twice the error of `atan2`.
const ANGLE_ERROR: f32 = 5e-5;

/// The least and the greatest value in 16 blocks.
type Span<S> = [Sheet<S>; 2];

impl Formula {
    /// Takes the steps that one lane of `needs` has, and lists each in `taken` with the blocks in which
    /// one of its inputs wins. `noise` bounds an octave.
    #[inline(always)]
    pub(super) fn bound<S: Simd>(
        &self,
        simd: S,
        (needs, lane): (&[Need], usize),
        spans: &Spans<'_>,
        registers: &mut [Bounds],
        taken: &mut Vec<Need>,
        mut noise: impl FnMut(usize) -> Bounds,
    ) {
        for need in needs {
            if need.lanes >> lane & 1 == 0 {
                continue;
            }
            let step = &self.steps[usize::from(need.step)];
            let (out, item) = (usize::from(step.output), usize::from(step.item));
            let mut only = [0; 2];
            match (need.winner(lane), step.op) {
                (Some(winner), _) => {
                    only[winner] = LaneSet::MAX;
                    registers[out] = registers[usize::from(step.inputs[winner])];
                }
                (_, Op::Linear) => registers[out] = spans.bounds(&self.planes[item], Wholes::Kept),
                (_, Op::Phase) => {
                    registers[out] = spans.bounds(&self.planes[item], Wholes::Dropped)
                }
                (_, Op::Noise) => registers[out] = noise(item),
                _ => {
                    for sheet in 0..2 {
                        let mut inputs = [[splat(simd, 0.0); 2]; 3];
                        for (span, &input) in inputs.iter_mut().zip(&step.inputs) {
                            let Bounds { low, high } = &registers[usize::from(input)];
                            *span = [low.get(simd, sheet), high.get(simd, sheet)];
                        }
                        for (only, wins) in only.iter_mut().zip(winners(step, inputs[0], inputs[1]))
                        {
                            *only |= wins << (16 * sheet);
                        }
                        let [low, high] = self.span(simd, step, inputs);
                        registers[out].low.set(sheet, low);
                        registers[out].high.set(sheet, high);
                    }
                }
            }
            taken.push(Need { step: need.step, lanes: 0, only });
        }
    }

    /// Works back from the result, and keeps the steps of `taken` that some of the `live` blocks need.
    pub(super) fn prune(&self, taken: &mut Vec<Need>, live: LaneSet) {
        let mut wanted: SmallVec<[LaneSet; 64]> = smallvec![0; self.registers];
        wanted[self.result()] = live;
        for need in taken.iter_mut().rev() {
            let step = &self.steps[usize::from(need.step)];
            need.lanes = std::mem::take(&mut wanted[usize::from(step.output)]);
            for (&input, loses) in step.inputs().iter().zip([need.only[1], need.only[0], 0]) {
                wanted[usize::from(input)] |= need.lanes & !loses;
            }
        }
        taken.retain(|need| need.lanes != 0);
    }

    #[inline(always)]
    fn span<S: Simd>(&self, simd: S, step: &Step, [a, b, c]: [Span<S>; 3]) -> Span<S> {
        let (factor, addend) = (step.factor, step.addend);
        // For an expression that never falls as any input rises. An input may first be replaced.
        macro_rules! rising {
            ($($input:ident $(= $span:expr)?),* => $value:expr) => {{
                $($(let $input = $span;)?)*
                [{ $(let $input = $input[0];)* $value }, { $(let $input = $input[1];)* $value }]
            }};
        }
        match step.op {
            Op::Constant => [splat(simd, addend); 2],
            Op::Linear | Op::Phase | Op::Noise => unreachable!("they read no register"),
            Op::Scale => rising!(a = scaled(a, factor) => a + addend),
            Op::Clamp => rising!(a => clamp(a, -factor, factor)),
            Op::Abs => rising!(a = abs(a) => a + addend),
            Op::Inverse => {
                let has_zero = a[0].simd_lt(0.0) & a[1].simd_ge(0.0);
                let most = lanes::inverse(splat(simd, 0.0));
                [
                    has_zero.select(-most, lanes::inverse(a[1])),
                    has_zero.select(most, lanes::inverse(a[0])),
                ]
            }
            Op::Sqrt => rising!(a => lanes::sqrt(a)),
            Op::Square => rising!(a = abs(a) => a * a),
            Op::Offset => offset(simd, a),
            Op::Zigzag => zigzag(simd, a),
            Op::Cosine => [lanes::cosine(a[1]) - ROUNDING, lanes::cosine(a[0]) + ROUNDING],
            Op::Add => rising!(a, b = scaled(b, factor) => a + b),
            Op::Mul => hull([a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1]]),
            Op::Min => rising!(a, b => a.min(b)),
            Op::Max => rising!(a, b => a.max(b)),
            Op::SmoothMin => {
                widened(rising!(a, b => a.min(b) - lanes::fillet(a, b, factor)), factor)
            }
            Op::SmoothMax => {
                widened(rising!(a, b => a.max(b) + lanes::fillet(a, b, factor)), factor)
            }
            Op::Atan2 => atan2(simd, a, b),
            Op::Length2 => rising!(a = abs(a), b = abs(b) => lanes::length2(a, b) + addend),
            Op::Length3 => {
                rising!(a = abs(a), b = abs(b), c = abs(c) => lanes::length3(a, b, c) + addend)
            }
            Op::Corner => rising!(a, b, c => lanes::corner(a, b, c)),
            Op::Grid => self.grids[usize::from(step.item)].bounds(simd, [a, b, c]),
        }
    }
}

/// The lanes in which a step gives just its first input, and those in which just its second.
#[inline(always)]
fn winners<S: Simd>(step: &Step, a: Span<S>, b: Span<S>) -> [LaneSet; 2] {
    let [first, second] = match step.op {
        Op::Min | Op::SmoothMin => [b[0] - a[1], a[0] - b[1]],
        Op::Max | Op::SmoothMax => [a[0] - b[1], b[0] - a[1]],
        _ => return [0; 2],
    };
    [
        first.simd_gt(step.factor).to_bitmask() as LaneSet,
        second.simd_gt(step.factor).to_bitmask() as LaneSet,
    ]
}

#[inline(always)]
fn scaled<S: Simd>([low, high]: Span<S>, factor: f32) -> Span<S> {
    if factor < 0.0 { [high * factor, low * factor] } else { [low * factor, high * factor] }
}

#[inline(always)]
fn abs<S: Simd>([low, high]: Span<S>) -> Span<S> {
    [low.max(-high).max(0.0), high.max(-low)]
}

#[inline(always)]
fn hull<S: Simd>([a, b, c, d]: [Sheet<S>; 4]) -> Span<S> {
    [a.min(b).min(c.min(d)), a.max(b).max(c.max(d))]
}

/// By the rounding of its ends, and of a number of this `size`.
#[inline(always)]
fn widened<S: Simd>([low, high]: Span<S>, size: f32) -> Span<S> {
    [low - (low.abs() + size) * ROUNDING, high + (high.abs() + size) * ROUNDING]
}

#[inline(always)]
fn offset<S: Simd>(simd: S, turns: Span<S>) -> Span<S> {
    let [low, high] = widened(turns, 2.0);
    let ((first, from), (last, to)) = (lanes::split(low), lanes::split(high));
    let wraps = first.simd_lt(last) | (high - low).simd_ge(1.0);
    [wraps.select(splat(simd, -0.5), from), wraps.select(splat(simd, 0.5), to)]
}

#[inline(always)]
fn zigzag<S: Simd>(simd: S, turns: Span<S>) -> Span<S> {
    let [low, high] = widened(turns, 2.0);
    let ((first, from), (last, to)) = (lanes::split(low), lanes::split(high));
    let (is_whole_turn, wraps) = ((high - low).simd_ge(1.0), first.simd_lt(last));
    let [least, most] = abs([from, to]);
    // Across one wrap, it runs from `from` up to 0.5, and then from -0.5 up to `to`.
    let least = wraps.select(from.min(-to).max(0.0), least);
    [
        is_whole_turn.select(splat(simd, 0.0), least),
        (is_whole_turn | wraps).select(splat(simd, 0.5), most),
    ]
}

/// Away from the origin and from the jump along -X, the ends are at a box's corners.
#[inline(always)]
fn atan2<S: Simd>(simd: S, y: Span<S>, x: Span<S>) -> Span<S> {
    let [low, high] = hull([
        lanes::atan2(y[0], x[0]),
        lanes::atan2(y[0], x[1]),
        lanes::atan2(y[1], x[0]),
        lanes::atan2(y[1], x[1]),
    ]);
    let jumps = x[0].simd_le(TINY) & y[0].simd_le(TINY) & y[1].simd_ge(-TINY);
    [
        jumps.select(splat(simd, -PI), low - ANGLE_ERROR),
        jumps.select(splat(simd, PI), high + ANGLE_ERROR),
    ]
}
