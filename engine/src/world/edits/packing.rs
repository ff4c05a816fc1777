//! Packs a brick's limits without loss, so that any one of them can still be read.
//!
//! A brush's field is nearly linear over 4³ points. So each such block is stored as a plane, and what
//! each point differs from that by, in as few bits as the block needs. Points that lie at a limit of
//! the range share a code of their own.

use std::array::from_fn;

use super::BRICK_POINTS;
use crate::lattice::grid::{REACH, STEPS_PER_METRE};

/// The density deep inside a carve.
const REACH_STEPS: i16 = (REACH * STEPS_PER_METRE) as i16;

/// The values that can have the code 0, after the case of a block with none of them.
const PLATEAUS: [i16; 5] = [0, i16::MIN, i16::MAX, REACH_STEPS, !REACH_STEPS];
/// Multiplying by it repeats 16 bits in each quarter of a word.
const EACH_QUARTER: u64 = 0x0001_0001_0001_0001;
/// From a point of a block to the next along X, Y and Z.
const STRIDES: [usize; 3] = [1, 4, 16];
/// Each point's place in its block along each axis.
const PLACES: [Values; 3] = {
    let (mut places, mut at) = ([[0; 64]; 3], 0);
    while at < 3 * 64 {
        places[at / 64][at % 64] = (at % 64 / STRIDES[at / 64] % 4) as i16;
        at += 1;
    }
    places
};

/// Where one side's limits lie among a brick's words.
#[derive(Clone, Copy, Debug)]
pub(super) struct PackedLimits([PackedBlock; 8]);

/// Its words are a plane, and then one for each bit of a code. Each quarter of those words is the
/// stream of codes of the points at one X.
#[derive(Clone, Copy, Debug)]
struct PackedBlock {
    start: u16,
    /// The bits of a code, up to 16.
    width: u8,
    /// A place in [`PLATEAUS`].
    plateau: u8,
}

type Values = [i16; 64];

impl PackedLimits {
    pub fn new(limits: &[i16; BRICK_POINTS], words: &mut Vec<u64>) -> Self {
        let mut last: Option<(Values, PackedBlock)> = None;
        Self(from_fn(|block| {
            let mut values = [0; 64];
            for (row, values) in values.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                values.copy_from_slice(&limits[row_start(block, row)..][..4]);
            }
            match &last {
                Some((same, packed)) if *same == values => *packed,
                _ => last.insert((values, PackedBlock::new(&values, words))).1,
            }
        }))
    }

    #[inline(always)]
    pub fn unpack(&self, words: &[u64], limits: &mut [i16; BRICK_POINTS]) {
        for (block, packed) in self.0.iter().enumerate() {
            for (row, values) in packed.unpack(words).as_chunks::<4>().0.iter().enumerate() {
                limits[row_start(block, row)..][..4].copy_from_slice(values);
            }
        }
    }

    #[inline]
    pub fn get(&self, words: &[u64], index: usize) -> i16 {
        let [x, y, z] = [index & 7, index >> 3 & 7, index >> 6];
        let block = self.0[x / 4 + 2 * (y / 4) + 4 * (z / 4)];
        let code = (block.codes(words, y % 4 + 4 * (z % 4)) >> (16 * (x % 4))) as i16;
        block.value(block.plane(words), x % 4 + 4 * (y % 4) + 16 * (z % 4), code)
    }
}

/// Where one of a block's 16 rows starts in the brick.
#[inline(always)]
fn row_start(block: usize, row: usize) -> usize {
    4 * (block & 1) + 8 * (4 * (block >> 1 & 1) + row % 4) + 64 * (4 * (block >> 2) + row / 4)
}

/// Its value at a block's first point, and its slopes. All sums wrap.
#[derive(Clone, Copy)]
struct Plane([i16; 4]);

impl Plane {
    /// Through 0, with the mean slopes of the values that are `free`, where that is -1.
    fn along(values: &Values, free: &Values) -> Self {
        let mut plane = Self([0; 4]);
        for (axis, stride) in STRIDES.into_iter().enumerate() {
            let (mut sum, mut pairs) = (0i16, 0i16);
            for at in 0..64 - stride {
                let counts = free[at] & free[at + stride] & -i16::from(PLACES[axis][at] < 3);
                // An eighth of each, so that the sum fits for any brush.
                sum = sum.wrapping_add(values[at + stride].wrapping_sub(values[at]) >> 3 & counts);
                pairs = pairs.wrapping_sub(counts);
            }
            let (sum, pairs) = (i32::from(sum), i32::from(pairs));
            plane.0[1 + axis] = ((8 * sum + 4 * pairs) / pairs.max(1)) as i16;
        }
        plane
    }

    #[inline(always)]
    fn at(self, point: usize) -> i16 {
        let ([first, x, y, z], [along_x, along_y, along_z]) = (self.0, &PLACES);
        let level = x.wrapping_mul(along_x[point]).wrapping_add(y.wrapping_mul(along_y[point]));
        level.wrapping_add(z.wrapping_mul(along_z[point])).wrapping_add(first)
    }
}

impl PackedBlock {
    fn new(values: &Values, words: &mut Vec<u64>) -> Self {
        let start = words.len() as u16;
        let (least, greatest) = range(values, &[-1; 64]);
        if least == greatest {
            words.push(bytemuck::cast([least, 0, 0, 0]));
            return Self { start, width: 0, plateau: 0 };
        }
        let is_met = |&place: &usize| [least, greatest].contains(&PLATEAUS[place]);
        let mut plateau = (1..PLATEAUS.len()).find(is_met).unwrap_or(0);
        let mut free: Values =
            from_fn(|at| -i16::from(plateau == 0 || values[at] != PLATEAUS[plateau]));
        let mut plane = Plane::along(values, &free);
        let rests: Values = from_fn(|at| values[at].wrapping_sub(plane.at(at)));
        let (least, greatest) = range(&rests, &free);
        let highest_code = match greatest.abs_diff(least).checked_add((plateau != 0).into()) {
            Some(code) => code,
            None => {
                (plateau, free) = (0, [-1; 64]);
                u16::MAX
            }
        };
        plane.0[0] = least.wrapping_sub((plateau != 0).into());
        let codes: Values = from_fn(|at| rests[at].wrapping_sub(plane.0[0]) & free[at]);

        let width = (u16::BITS - highest_code.leading_zeros()) as usize;
        let mut streams = [0; 17];
        for (row, codes) in bytemuck::cast::<_, [u64; 16]>(codes).into_iter().enumerate() {
            let (word, shift) = (row * width / 16, row * width % 16);
            let fitting = low_bits(16 - shift);
            streams[word] |= (codes & fitting) << shift;
            streams[word + 1] |= (codes & !fitting) >> (16 - shift);
        }
        words.push(bytemuck::cast(plane.0));
        words.extend_from_slice(&streams[..width]);
        Self { start, width: width as u8, plateau: plateau as u8 }
    }

    #[inline(always)]
    fn unpack(self, words: &[u64]) -> Values {
        let plane = self.plane(words);
        if self.width == 0 && plane.0[1..] == [0; 3] {
            return [plane.0[0]; 64];
        }
        let mut rows = [0; 16];
        for (row, codes) in rows.iter_mut().enumerate() {
            *codes = self.codes(words, row);
        }
        let mut values: Values = bytemuck::cast(rows);
        for (point, value) in values.iter_mut().enumerate() {
            *value = self.value(plane, point, *value);
        }
        values
    }

    #[inline(always)]
    fn plane(self, words: &[u64]) -> Plane {
        Plane(bytemuck::cast(words[usize::from(self.start)]))
    }

    /// The four of one row.
    #[inline(always)]
    fn codes(self, words: &[u64], row: usize) -> u64 {
        let (width, start) = (usize::from(self.width), usize::from(self.start) + 1);
        let (word, shift) = (start + row * width / 16, row * width % 16);
        let [first, second] = [word, word + 1].map(|word| words.get(word).copied().unwrap_or(0));
        let fitting = low_bits(16 - shift);
        (first >> shift & fitting | second << (16 - shift) & !fitting) & low_bits(width)
    }

    #[inline(always)]
    fn value(self, plane: Plane, point: usize, code: i16) -> i16 {
        let (plateau, sloped) = (PLATEAUS[usize::from(self.plateau)], plane.at(point));
        if code == 0 && self.plateau != 0 { plateau } else { sloped.wrapping_add(code) }
    }
}

/// The lowest so many bits of each quarter of a word.
#[inline(always)]
fn low_bits(count: usize) -> u64 {
    ((1 << count) - 1) * EACH_QUARTER
}

/// The least and the greatest of the values that are `free`.
#[inline(always)]
fn range(values: &Values, free: &Values) -> (i16, i16) {
    let (mut least, mut greatest) = (i16::MAX, i16::MIN);
    for (&value, &free) in values.iter().zip(free) {
        least = least.min(value & free | i16::MAX & !free);
        greatest = greatest.max(value & free | i16::MIN & !free);
    }
    (least, greatest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lattice::dice::Dice;

    /// Returns the words that they took.
    fn round_trip(limits: [i16; BRICK_POINTS]) -> usize {
        let (mut words, mut unpacked) = (vec![u64::MAX], [1; BRICK_POINTS]);
        let packed = PackedLimits::new(&limits, &mut words);
        packed.unpack(&words, &mut unpacked);
        assert_eq!(unpacked, limits);
        assert_eq!(from_fn(|index| packed.get(&words, index)), limits);
        words.len() - 1
    }

    #[test]
    fn noise_of_every_width_with_plateaus_in_it_comes_back_whole() {
        for seed in 0..17 * 40 {
            let (dice, width) = (Dice::new(seed), seed % 17);
            round_trip(from_fn(|index| {
                let roll = dice.nth(index).bits();
                match roll >> 32 & 63 {
                    place if place < seed / 17 % 5 * 3 => PLATEAUS[(place + seed) as usize % 5],
                    _ => ((roll & ((1 << width) - 1)) as i16).wrapping_add(dice.bits() as i16),
                }
            }));
        }
    }

    #[test]
    fn a_constant_takes_one_word_and_a_cut_off_slope_few() {
        assert_eq!(round_trip([REACH_STEPS; BRICK_POINTS]), 1);
        let slope = |index: usize| (700 * (index % 8) + 300 * (index / 64)) as i16 - 4000;
        let cut_off = from_fn(|index| if slope(index) < -3072 { i16::MIN } else { slope(index) });
        assert!(round_trip(cut_off) <= 8 * 6, "of 128 unpacked");
    }
}
