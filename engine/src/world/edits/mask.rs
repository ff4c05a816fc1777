//! A set of a brick's points, or of the cells that start at them.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Not};

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, mask16x32};
use glam::IVec3;
use smallvec::SmallVec;

use super::BRICK_POINTS;
use crate::lattice::grid::VoxelBox;
use crate::lattice::simd::bits;

/// The points that kernels work on at once.
pub(crate) const RUN: usize = 32;
/// In a word, the points at X = 0.
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
const LAST_COLUMN: u64 = FIRST_COLUMN << 7;

/// A bit for each point of a brick: a word for each Z, in which the bit is `x + 8y`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mask(pub [u64; 8]);

impl Mask {
    pub(crate) const EMPTY: Self = Self([0; 8]);
    pub(crate) const FULL: Self = Self([u64::MAX; 8]);

    #[inline(always)]
    pub(crate) fn from_fn(is_set: impl Fn(usize) -> bool) -> Self {
        /// Multiplying by it gathers the lowest bit of each byte in the highest byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let mut flags = [0; BRICK_POINTS];
        for (index, flag) in flags.iter_mut().enumerate() {
            *flag = u8::from(is_set(index));
        }
        let mut rows = [0; 64];
        for (row, &flags) in rows.iter_mut().zip(flags.as_chunks::<8>().0) {
            *row = (u64::from_le_bytes(flags).wrapping_mul(GATHER) >> 56) as u8;
        }
        Self(from_fn(|z| u64::from_le_bytes(rows.as_chunks::<8>().0[z])))
    }

    #[inline(always)]
    pub(crate) fn below_zero<S: Simd>(simd: S, values: &[i16; BRICK_POINTS]) -> Self {
        let mut mask = Self::EMPTY;
        for (run, values) in values.chunks_exact(RUN).enumerate() {
            mask.add_run(run, i16x32::from_slice(simd, values).simd_lt(0));
        }
        mask
    }

    /// Adds points of one of the brick's runs of [`RUN`].
    #[inline(always)]
    pub(crate) fn add_run<S: Simd>(&mut self, run: usize, points: mask16x32<S>) {
        self.0[run / 2] |= points.to_bitmask() << (RUN * (run % 2));
    }

    /// The points of a box, whose corners are within the brick.
    pub(crate) fn of_box(VoxelBox { min, max }: VoxelBox) -> Self {
        let layer = layer_of_box(min, max);
        Self(from_fn(|z| if (min.z..=max.z).contains(&(z as i32)) { layer } else { 0 }))
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 != 0
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize, value: bool) {
        let word = &mut self.0[index / 64];
        *word = *word & !(1 << (index % 64)) | u64::from(value) << (index % 64);
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub(crate) fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// The set points in a box, whose corners are within the brick.
    pub(crate) fn count_in(&self, VoxelBox { min, max }: VoxelBox) -> u32 {
        let layer = layer_of_box(min, max);
        self.0[min.z as usize..=max.z as usize].iter().map(|word| (word & layer).count_ones()).sum()
    }

    /// In rising order.
    #[inline]
    pub(crate) fn indices(self) -> impl Iterator<Item = usize> {
        (0..8).flat_map(move |z| bits(self.0[z]).map(move |bit| 64 * z + bit as usize))
    }

    /// The box around its points, in the brick that starts at `first`.
    pub(crate) fn hull(&self, first: IVec3) -> Option<VoxelBox> {
        let rows = self.0.iter().fold(0, |any, word| any | word).to_le_bytes();
        let used = [
            rows.iter().fold(0, |any, row| any | row),
            rows.iter().rev().fold(0, |used, &row| used << 1 | u8::from(row != 0)),
            self.0.iter().rev().fold(0, |used, &word| used << 1 | u8::from(word != 0)),
        ];
        (used[0] != 0).then(|| VoxelBox {
            min: first + IVec3::from(used.map(|used| used.trailing_zeros() as i32)),
            max: first + IVec3::from(used.map(|used| used.ilog2() as i32)),
        })
    }

    /// The points whose next one along an axis is set. `next` is of the next brick that way.
    #[inline(always)]
    pub(crate) fn before(self, next: Self, axis: usize) -> Self {
        let (own, next) = (self.0, next.0);
        Self(match axis {
            0 => from_fn(|z| own[z] >> 1 & !LAST_COLUMN | next[z] << 7 & LAST_COLUMN),
            1 => from_fn(|z| own[z] >> 8 | next[z] << 56),
            _ => from_fn(|z| if z < 7 { own[z + 1] } else { next[0] }),
        })
    }

    /// The points whose previous one along an axis is set. `previous` is of that brick.
    #[inline(always)]
    pub(crate) fn after(self, previous: Self, axis: usize) -> Self {
        let (own, previous) = (self.0, previous.0);
        Self(match axis {
            0 => from_fn(|z| own[z] << 1 & !FIRST_COLUMN | previous[z] >> 7 & FIRST_COLUMN),
            1 => from_fn(|z| own[z] << 8 | previous[z] >> 56),
            _ => from_fn(|z| if z > 0 { own[z - 1] } else { previous[7] }),
        })
    }

    /// The middle one of three bricks in a row, with a point more each way along it.
    #[inline(always)]
    pub(crate) fn widened([previous, own, next]: [Self; 3], axis: usize) -> Self {
        own | own.before(next, axis) | own.after(previous, axis)
    }

    /// The points that are set or have any of their 26 neighbours set. `of` gives the mask of the
    /// brick so many bricks away.
    pub(crate) fn grown(of: impl Fn(IVec3) -> Self) -> Self {
        let along_x = |y, z| Self::widened([-1, 0, 1].map(|x| of(IVec3::new(x, y, z))), 0);
        let along_y = |z| Self::widened([-1, 0, 1].map(|y| along_x(y, z)), 1);
        Self::widened([-1, 0, 1].map(along_y), 2)
    }

    /// The same for the points within so many voxels along each axis, up to a brick's edge.
    pub(crate) fn grown_by(voxels: usize, of: impl Fn(IVec3) -> Self) -> Self {
        let widen = |row: [Self; 3], axis| {
            let once = |[previous, own, next]: [Self; 3], _| {
                let rows =
                    [[Self::EMPTY, previous, own], [previous, own, next], [own, next, Self::EMPTY]];
                rows.map(|row| Self::widened(row, axis))
            };
            (0..voxels).fold(row, once)[1]
        };
        let along_x = |y, z| widen([-1, 0, 1].map(|x| of(IVec3::new(x, y, z))), 0);
        let along_y = |z| widen([-1, 0, 1].map(|y| along_x(y, z)), 1);
        widen([-1, 0, 1].map(along_y), 2)
    }

    /// For each corner of a cell, X fastest, the cells at which that corner is set. `masks` are of
    /// the brick and the seven after it, in the same order.
    #[inline]
    pub(crate) fn at_corners(masks: &[Self; 8]) -> [Self; 8] {
        let pair = |own: Self, next: Self, axis| [own, own.before(next, axis)];
        let along_x: [_; 4] = from_fn(|row| pair(masks[2 * row], masks[2 * row + 1], 0));
        let along_y: [[_; 2]; 2] =
            from_fn(|z| from_fn(|x| pair(along_x[2 * z][x], along_x[2 * z + 1][x], 1)));
        from_fn(|corner| {
            let (x, y, z) = (corner & 1, corner >> 1 & 1, corner >> 2);
            pair(along_y[0][x][y], along_y[1][x][y], 2)[z]
        })
    }

    #[inline]
    pub(crate) fn all(masks: &[Self]) -> Self {
        masks.iter().fold(Self::FULL, |all, &mask| all & mask)
    }

    #[inline]
    pub(crate) fn any(masks: &[Self]) -> Self {
        masks.iter().fold(Self::EMPTY, |any, &mask| any | mask)
    }
}

/// Points by their rock type's number. No point is in two of the masks, and none of those is empty.
#[derive(Default)]
pub(crate) struct RockMasks(pub SmallVec<[(u8, Mask); 2]>);

impl RockMasks {
    pub fn add(&mut self, rock: u8, points: Mask) {
        match self.0.iter_mut().find(|(known, _)| *known == rock) {
            Some((_, known)) => *known |= points,
            None if points.is_empty() => {}
            None => self.0.push((rock, points)),
        }
    }

    /// The points of the types that pass a test.
    pub fn of_types(&self, passes: impl Fn(u8) -> bool) -> Mask {
        let passing = self.0.iter().filter(|&&(rock, _)| passes(rock));
        passing.fold(Mask::EMPTY, |all, &(_, points)| all | points)
    }
}

fn layer_of_box(min: IVec3, max: IVec3) -> u64 {
    let row = (2u64 << max.x) - (1 << min.x);
    (row * (FIRST_COLUMN >> (8 * (7 - max.y + min.y)))) << (8 * min.y)
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|z| self.0[z] & other.0[z]))
    }
}

impl BitOr for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|z| self.0[z] | other.0[z]))
    }
}

impl BitOrAssign for Mask {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitXor for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self(from_fn(|z| self.0[z] ^ other.0[z]))
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(from_fn(|z| !self.0[z]))
    }
}
