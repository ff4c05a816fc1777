//! Runs a tape on points.

use fearless_simd::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::lanes;
use super::placement::{Offsets, Placement, Wholes};
use super::tape::{Formula, Need, Op};
use crate::density::region::Points;
use crate::lattice::simd::{Block, clamp, kernel};

impl Formula {
    /// Its value at one height in each column, in its own units. It equals that in a block.
    pub fn scattered(
        &self,
        placement: &Placement,
        points: &Points,
        heights: &[i32; 16],
    ) -> [f32; 16] {
        let mut registers: SmallVec<[Block<1>; 16]> = smallvec![Block::ZERO; self.registers];
        kernel!(points.simd, simd => self.run(
            simd,
            (&self.whole, 0),
            &Offsets::new(placement, points, heights),
            &mut registers,
            #[inline(always)]
            |octave, out| out.0[0] = self.octaves[octave].scattered(simd, points, heights),
        ));
        registers[self.result()].0[0]
    }

    /// Takes the steps that one lane of `needs` has. `noise` writes an octave.
    #[inline(always)]
    pub(super) fn run<S: Simd, const N: usize>(
        &self,
        simd: S,
        (needs, lane): (&[Need], usize),
        offsets: &Offsets<'_>,
        registers: &mut [Block<N>],
        mut noise: impl FnMut(usize, &mut Block<N>),
    ) {
        for need in needs {
            if need.lanes >> lane & 1 == 0 {
                continue;
            }
            let step = &self.steps[usize::from(need.step)];
            let (out, item) = (usize::from(step.output), usize::from(step.item));
            let (factor, addend) = (step.factor, step.addend);
            macro_rules! each {
                ($($input:ident: $index:expr),* => $value:expr) => {{
                    $(let $input = usize::from(step.inputs[$index]);)*
                    for sheet in 0..N {
                        $(let $input = registers[$input].get(simd, sheet);)*
                        registers[out].set(sheet, $value);
                    }
                }};
            }
            if let Some(winner) = need.winner(lane) {
                if step.inputs[winner] != step.output {
                    each!(a: winner => a);
                }
                continue;
            }
            match step.op {
                Op::Constant => registers[out] = Block::splat(addend),
                Op::Linear => {
                    offsets.write(simd, (&self.planes[item], Wholes::Kept), &mut registers[out])
                }
                Op::Phase => {
                    offsets.write(simd, (&self.planes[item], Wholes::Dropped), &mut registers[out]);
                }
                Op::Noise => noise(item, &mut registers[out]),
                Op::Scale => each!(a: 0 => a * factor + addend),
                Op::Clamp => each!(a: 0 => clamp(a, -factor, factor)),
                Op::Abs => each!(a: 0 => a.abs() + addend),
                Op::Inverse => each!(a: 0 => lanes::inverse(a)),
                Op::Sqrt => each!(a: 0 => lanes::sqrt(a)),
                Op::Square => each!(a: 0 => a * a),
                Op::Offset => each!(a: 0 => lanes::split(a).1),
                Op::Zigzag => each!(a: 0 => lanes::split(a).1.abs()),
                Op::Cosine => each!(a: 0 => lanes::cosine(a)),
                Op::Add => each!(a: 0, b: 1 => a + b * factor),
                Op::Mul => each!(a: 0, b: 1 => a * b),
                Op::Min => each!(a: 0, b: 1 => a.min(b)),
                Op::Max => each!(a: 0, b: 1 => a.max(b)),
                Op::SmoothMin => each!(a: 0, b: 1 => a.min(b) - lanes::fillet(a, b, factor)),
                Op::SmoothMax => each!(a: 0, b: 1 => a.max(b) + lanes::fillet(a, b, factor)),
                Op::Atan2 => each!(a: 0, b: 1 => lanes::atan2(a, b)),
                Op::Length2 => each!(a: 0, b: 1 => lanes::length2(a, b) + addend),
                Op::Length3 => each!(a: 0, b: 1, c: 2 => lanes::length3(a, b, c) + addend),
                Op::Corner => each!(a: 0, b: 1, c: 2 => lanes::corner(a, b, c)),
                Op::Grid => each!(a: 0, b: 1, c: 2 => self.grids[item].sample(simd, [a, b, c])),
            }
        }
    }
}
