//! Sixteen samples, each with its six neighbours.

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, i32x16};

use crate::build::samples::{AROUND, STRIDES, Values};
use crate::lattice::simd::Sheet;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Stencil {
    /// For each lane, four samples along X from the one before its own. They take one load.
    rows: [[i16; 4]; 16],
    /// The samples before and after, along Y and then Z.
    sides: [[[i16; 16]; 2]; 2],
}

impl Stencil {
    /// The low half of each lane is a sample's index.
    #[inline(always)]
    pub fn read<S: Simd>(&mut self, values: &Values, indices: i32x16<S>) {
        let [_, y, z] = STRIDES.map(usize::from);
        // Read from memory, each takes one instruction to reach a scalar register.
        let unders = (indices - z as i32).to_array();
        for (lane, &under) in std::hint::black_box(&unders).iter().enumerate() {
            let around = &values[usize::from(under as u16)..][..AROUND];
            self.rows[lane].copy_from_slice(&around[z - 1..z + 3]);
            for ([before, after], stride) in self.sides.iter_mut().zip([y, z]) {
                (before[lane], after[lane]) = (around[z - stride], around[z + stride]);
            }
        }
    }

    /// Their values, and their central differences along each axis.
    #[inline(always)]
    pub fn differences<S: Simd>(&self, simd: S) -> (Sheet<S>, [Sheet<S>; 3]) {
        let [low, high] = bytemuck::cast::<_, [[i32; 16]; 2]>(self.rows);
        let (low, high) = (i32x16::load_array(simd, low), i32x16::load_array(simd, high));
        let (first, second) = (low.unzip_low(high), low.unzip_high(high));
        let along_x = (second << 16 >> 16) - (first << 16 >> 16);
        let [along_y, along_z] = [across(simd, &self.sides[0]), across(simd, &self.sides[1])];
        ((first >> 16).to_float(), [along_x.to_float(), along_y.to_float(), along_z.to_float()])
    }
}

#[inline(always)]
fn across<S: Simd>(simd: S, [before, after]: &[[i16; 16]; 2]) -> i32x16<S> {
    let (before, after) =
        (i16x16::load_array_ref(simd, before).widen(), i16x16::load_array_ref(simd, after).widen());
    after.0.combine(after.1) - before.0.combine(before.1)
}
