//! A list of boxes that is searched sixteen at a time.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use crate::lattice::grid::VoxelBox;

/// The boxes that one step of a search looks at.
pub(super) const RUN: usize = 16;

/// For each run, the lowest and the highest of each coordinate.
#[derive(Clone, Debug, Default)]
pub(super) struct Boxes(Vec<[[[i32; RUN]; 2]; 3]>);

impl Boxes {
    /// Makes one of them hold a box as well. Each begins empty.
    pub fn grow(&mut self, index: usize, by: VoxelBox) {
        let empty = [[[i32::MAX; RUN], [i32::MIN; RUN]]; 3];
        if self.0.len() <= index / RUN {
            self.0.resize(index / RUN + 1, empty);
        }
        for (axis, [min, max]) in self.0[index / RUN].iter_mut().enumerate() {
            min[index % RUN] = min[index % RUN].min(by.min[axis]);
            max[index % RUN] = max[index % RUN].max(by.max[axis]);
        }
    }

    pub fn runs(&self) -> usize {
        self.0.len()
    }

    /// A bit for each box of a run that overlaps another.
    #[inline(always)]
    pub fn overlapping<S: Simd>(&self, simd: S, run: usize, other: VoxelBox) -> u64 {
        let mut all = u64::MAX;
        for (axis, [min, max]) in self.0[run].iter().enumerate() {
            all &= (i32x16::load_array_ref(simd, min).simd_le(other.max[axis])
                & i32x16::load_array_ref(simd, max).simd_ge(other.min[axis]))
            .to_bitmask();
        }
        all
    }

    /// Frees its spare capacity, and returns the bytes that it takes.
    pub fn compact(&mut self) -> usize {
        self.0.shrink_to_fit();
        size_of_val(&*self.0)
    }
}
