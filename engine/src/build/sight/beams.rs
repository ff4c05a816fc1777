//! All the lines of sight through one face of a cube around the eyes, a bit for each bundle of them.
//!
//! A line is `offset + slope × depth` on each of the two axes across the face. A *beam* is all the
//! lines in one range of offsets and one of slopes on each. Beams go through the world a slab of
//! blocks at a time, and one ends only where all of it is inside solid blocks.

use crate::density::{greater, lesser};
use crate::lattice::simd::bits;

/// The ranges of offsets, and of slopes from -1 to 1, on each axis.
const OFFSETS: usize = 12;
const SLOPES: usize = 64;
/// The most blocks across a slab.
pub(super) const WIDTH: usize = 128;

/// A slab's blocks: a bit for each column of each row.
pub(super) type Blocks = [u128; WIDTH];

/// Beams by their course along the rows: for each offset, a bit for each slope.
type Fan = [u64; OFFSETS];
const NO_BEAMS: Fan = [0; OFFSETS];

/// Where the beams are in a slab, in blocks from its first column and row.
#[derive(Clone, Copy)]
pub(super) struct Section {
    /// The line with no offset and no slope.
    pub center: [f32; 2],
    /// The greatest offset.
    pub half_width: f32,
    /// The depths between which they count, and how much wider they are taken to be.
    pub depths: [f32; 2],
    pub margin: f32,
    /// The columns and rows in use.
    pub width: usize,
}

pub(super) struct Beams {
    /// By their offset and slope across the rows, and a bit for each of those that has any.
    alive: [[Fan; SLOPES]; OFFSETS],
    occupied: [u64; OFFSETS],
    /// Of the current section: for each column, the beams that begin at it or after it, and those
    /// that end before it; and each beam's first and last row.
    from: [Fan; WIDTH + 1],
    before: [Fan; WIDTH + 1],
    rows: [[[u8; SLOPES]; 2]; OFFSETS],
    /// A fan for each row.
    scratch: [Fan; WIDTH],
    width: usize,
}

impl Beams {
    pub fn none() -> Box<Self> {
        Box::new(Self {
            alive: [[NO_BEAMS; SLOPES]; OFFSETS],
            occupied: [0; OFFSETS],
            from: [NO_BEAMS; WIDTH + 1],
            before: [NO_BEAMS; WIDTH + 1],
            rows: [[[0; SLOPES]; 2]; OFFSETS],
            scratch: [NO_BEAMS; WIDTH],
            width: 0,
        })
    }

    pub fn have_ended(&self) -> bool {
        self.occupied == [0; OFFSETS]
    }

    /// The other methods work in this section.
    #[inline(always)]
    pub fn enter(&mut self, section: &Section) {
        self.width = section.width;
        self.from[..=self.width].fill(NO_BEAMS);
        self.before[..=self.width].fill(NO_BEAMS);
        for offset in 0..OFFSETS {
            self.rows[offset] = section.spans(1, offset);
            let [first, last] = section.spans(0, offset);
            for slope in 0..SLOPES {
                self.from[usize::from(first[slope]) % WIDTH][offset] |= 1 << slope;
                self.before[usize::from(last[slope]) % WIDTH + 1][offset] |= 1 << slope;
            }
        }
        for column in 0..self.width {
            self.before[column + 1] = or(self.before[column + 1], self.before[column]);
            let back = self.width - 1 - column;
            self.from[back] = or(self.from[back], self.from[back + 1]);
        }
    }

    /// Adds the blocks that any beam touches.
    #[inline(always)]
    pub fn light(&mut self, lit: &mut Blocks) {
        self.scratch[..self.width].fill(NO_BEAMS);
        for offset in 0..OFFSETS {
            for slope in bits(self.occupied[offset]).map(|slope| slope as usize) {
                let (fan, rows) = (self.alive[offset][slope], self.rows_of(offset, slope));
                self.scratch[rows].iter_mut().for_each(|row| *row = or(*row, fan));
            }
        }
        for (lit, &fan) in lit.iter_mut().zip(&self.scratch[..self.width]) {
            if is_empty(fan) {
                continue;
            }
            for column in 0..self.width {
                let is_lit = !is_empty(and(fan, self.meeting(column, column + 1)));
                *lit |= u128::from(is_lit) << column;
            }
        }
    }

    /// Ends the beams that lie wholly in some blocks.
    #[inline(always)]
    pub fn stop_in(&mut self, solid: &Blocks) {
        for (row, &solid) in solid.iter().enumerate().take(self.width) {
            let within = |(first, end): (usize, usize)| and(self.from[first], self.before[end]);
            self.scratch[row] = runs(solid).map(within).fold(NO_BEAMS, or);
        }
        for offset in 0..OFFSETS {
            for slope in bits(self.occupied[offset]).map(|slope| slope as usize) {
                let rows = &self.scratch[self.rows_of(offset, slope)];
                let stopped = rows.iter().copied().fold(not(NO_BEAMS), and);
                let fan = &mut self.alive[offset][slope];
                *fan = and(*fan, not(stopped));
                self.occupied[offset] &= !(u64::from(is_empty(*fan)) << slope);
            }
        }
    }

    /// Begins every beam that touches any of some blocks.
    #[inline(always)]
    pub fn start_in(&mut self, eyes: &Blocks) {
        for (row, &eyes) in eyes.iter().enumerate().take(self.width) {
            let meeting = |(first, end)| self.meeting(first, end);
            self.scratch[row] = runs(eyes).map(meeting).fold(NO_BEAMS, or);
        }
        for offset in 0..OFFSETS {
            for slope in 0..SLOPES {
                let rows = &self.scratch[self.rows_of(offset, slope)];
                let fan = &mut self.alive[offset][slope];
                *fan = rows.iter().copied().fold(*fan, or);
                self.occupied[offset] |= u64::from(!is_empty(*fan)) << slope;
            }
        }
    }

    #[inline(always)]
    fn rows_of(&self, offset: usize, slope: usize) -> std::ops::Range<usize> {
        let [first, last] = &self.rows[offset];
        usize::from(first[slope])..usize::from(last[slope]) + 1
    }

    /// The beams that touch any column from `first` up to `end`.
    #[inline(always)]
    fn meeting(&self, first: usize, end: usize) -> Fan {
        not(or(self.before[first], self.from[end]))
    }
}

impl Section {
    /// For each slope, the first and the last block on one axis that the beam touches.
    #[inline(always)]
    fn spans(&self, axis: usize, offset: usize) -> [[u8; SLOPES]; 2] {
        /// Covers the rounding of these sums.
        const ROUNDING: f32 = 1.0 / 256.0;
        /// A float that is this much larger has the nearest integer in its low bits.
        const TO_BITS: f32 = (1 << 23) as f32;
        let (pitch, [near, far]) = (2.0 * self.half_width / OFFSETS as f32, self.depths);
        let low = self.center[axis] - self.half_width + pitch * offset as f32;
        let (low, high) = (low - self.margin - ROUNDING, low + pitch + self.margin + ROUNDING);
        let block = |at: f32| {
            (lesser(greater(at - 0.5, 0.0), (self.width - 1) as f32) + TO_BITS).to_bits() as u8
        };
        let (mut firsts, mut lasts) = ([0; SLOPES], [0; SLOPES]);
        for (slope, (first, last)) in (0..).zip(firsts.iter_mut().zip(&mut lasts)) {
            let [least, most] =
                [slope, slope + 1].map(|end: i32| end as f32 * 2.0 / SLOPES as f32 - 1.0);
            let [a, b, c, d] = [least * near, least * far, most * near, most * far];
            *first = block(low + lesser(lesser(a, b), lesser(c, d)));
            *last = block(high + greater(greater(a, b), greater(c, d)));
        }
        [firsts, lasts]
    }
}

/// Each run of set bits: its first, and the one after its last.
#[inline(always)]
fn runs(mut row: u128) -> impl Iterator<Item = (usize, usize)> {
    std::iter::from_fn(move || {
        let first = (row != 0).then(|| row.trailing_zeros())?;
        let end = first + (row >> first).trailing_ones();
        row &= u128::MAX.checked_shl(end).unwrap_or(0);
        Some((first as usize, end as usize))
    })
}

#[inline(always)]
fn or(mut fan: Fan, other: Fan) -> Fan {
    (0..OFFSETS).for_each(|offset| fan[offset] |= other[offset]);
    fan
}

#[inline(always)]
fn and(mut fan: Fan, other: Fan) -> Fan {
    (0..OFFSETS).for_each(|offset| fan[offset] &= other[offset]);
    fan
}

#[inline(always)]
fn not(mut fan: Fan) -> Fan {
    (0..OFFSETS).for_each(|offset| fan[offset] = !fan[offset]);
    fan
}

#[inline(always)]
fn is_empty(fan: Fan) -> bool {
    fan.into_iter().fold(0, |any, slopes| any | slopes) == 0
}
