//! The stored form of edits: bricks of 8³ lattice points, which never change once made.

use glam::IVec3;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::content::{OPEN, OPEN_LIMITS};
use super::packing::PackedLimits;
use super::{BrickContent, BrickRocks, Mask, Sense};
use crate::lattice::dice::Dice;
use crate::lattice::simd::{InstructionSet, kernel};

/// Lattice points along a brick's edge.
pub(crate) const BRICK_EDGE: i32 = 8;
pub(crate) const BRICK_POINTS: usize = 512;

/// A [`BrickContent`], packed.
#[derive(Debug)]
pub struct Brick {
    /// The blocks of its limits, and its masks.
    words: Box<[u64]>,
    /// `None` for a side that limits nothing.
    limits: [Option<PackedLimits>; 2],
    /// The points that are air whatever is generated, and those that are rock.
    forced: [PackedMask; 2],
    marks: [PackedMask; 2],
    rocks: Option<Box<BrickRocks>>,
    /// A hash of its content.
    pub(super) dice: Dice,
}

#[derive(Clone, Copy, Debug)]
enum PackedMask {
    Empty,
    Full,
    /// With its first word.
    At(u8),
}

impl PackedMask {
    /// `words` holds only masks so far. Equal ones are stored once.
    fn new(mask: Mask, words: &mut Vec<u64>) -> Self {
        match mask {
            Mask::EMPTY => Self::Empty,
            Mask::FULL => Self::Full,
            _ => {
                let known = words.as_chunks().0.iter().position(|&known| known == mask.0);
                let start = known.map_or(words.len(), |place| 8 * place);
                words.extend(known.is_none().then_some(mask.0).into_iter().flatten());
                Self::At(start as u8)
            }
        }
    }

    #[inline]
    fn unpack(self, words: &[u64]) -> Mask {
        match self {
            Self::Empty => Mask::EMPTY,
            Self::Full => Mask::FULL,
            Self::At(start) => Mask(words[start.into()..].as_chunks().0[0]),
        }
    }
}

impl BrickContent {
    /// What a brick holds, or what its absence stands for.
    pub fn of(brick: Option<&Brick>) -> Self {
        let mut content = Self::UNTOUCHED;
        if let Some(brick) = brick {
            brick.unpack_limits(&mut content.limits);
            content.marks = brick.marks.map(|marks| marks.unpack(&brick.words));
            content.rocks = brick.rocks.as_deref().cloned().unwrap_or_default();
        }
        content
    }

    /// `None` if it is untouched.
    pub fn pack(&mut self) -> Option<Brick> {
        /// Enough for one side of most bricks.
        const LIKELY_WORDS: usize = 128;
        self.rocks.tidy();
        let is_limited = [0, 1].map(|side| self.limits[side] != OPEN_LIMITS[side]);
        let has_rocks = self.rocks != BrickRocks::default();
        if is_limited == [false; 2] && self.marks == [Mask::EMPTY; 2] && !has_rocks {
            return None;
        }
        let ([least, greatest], mut words) = (&self.limits, Vec::with_capacity(LIKELY_WORDS));
        let forced = kernel!(InstructionSet::baseline(), simd => {
            [!Mask::below_zero(simd, least), Mask::below_zero(simd, greatest)]
        });
        let [forced, marks] =
            [forced, self.marks].map(|masks| masks.map(|mask| PackedMask::new(mask, &mut words)));
        let limits = [0, 1].map(|side| {
            is_limited[side].then(|| PackedLimits::new(&self.limits[side], &mut words))
        });
        let rocks = has_rocks.then(|| self.rocks.clone().into());
        Some(Brick { words: words[..].into(), limits, forced, marks, rocks, dice: self.dice() })
    }

    /// Stored worlds hold a hash that is made of these, so it must never change.
    fn dice(&self) -> Dice {
        const { assert!(cfg!(target_endian = "little")) };
        let with_mask = |dice, mask: &Mask| mask.0.into_iter().fold(dice, Dice::with);
        let with_list = |dice: Dice, list: &mut dyn Iterator<Item = (u16, u16)>| {
            list.fold(dice, |dice, (at, value)| dice.with(u64::from(at) << 16 | u64::from(value)))
        };
        let BrickRocks { materials, mixtures, borders } = &self.rocks;
        let limits = xxh3_64_with_seed(bytemuck::cast_slice(self.limits.as_flattened()), 0);
        let mut dice = self.marks.iter().fold(Dice::new(limits), with_mask);
        for (name, points) in materials {
            dice = with_mask(dice.of(name), points);
        }
        for (name, cells) in mixtures {
            dice = with_list(dice.of(name), &mut cells.iter().copied()).of("mixture");
        }
        with_list(dice, &mut borders.iter().map(|&(at, density)| (at, density.cast_unsigned())))
    }
}

impl Brick {
    /// The first point of the brick that holds a lattice point.
    #[inline(always)]
    pub(crate) fn first(voxel: IVec3) -> IVec3 {
        voxel & !(BRICK_EDGE - 1)
    }

    /// Where a lattice point is in its brick.
    #[inline(always)]
    pub(crate) fn index(voxel: IVec3) -> usize {
        let local = voxel & (BRICK_EDGE - 1);
        (local.x + BRICK_EDGE * (local.y + BRICK_EDGE * local.z)) as usize
    }

    /// The inverse, for the brick that starts at `first`.
    #[inline(always)]
    pub(crate) fn voxel(first: IVec3, index: usize) -> IVec3 {
        first + (IVec3::new(index as i32, index as i32 >> 3, index as i32 >> 6) & (BRICK_EDGE - 1))
    }

    #[inline]
    pub(crate) fn clamp(&self, index: usize, density: i16) -> i16 {
        let limit = |side: usize| {
            self.limits[side].as_ref().map_or(OPEN[side], |limits| limits.get(&self.words, index))
        };
        density.max(limit(0)).min(limit(1))
    }

    /// The same for all its points.
    #[inline(always)]
    pub(crate) fn clamp_all(&self, densities: &mut [i16; BRICK_POINTS]) {
        let mut limits = [0; BRICK_POINTS];
        for (side, packed) in self.limits.iter().enumerate() {
            let Some(packed) = packed else { continue };
            packed.unpack(&self.words, &mut limits);
            for (density, &limit) in densities.iter_mut().zip(&limits) {
                *density = if side == 0 { limit.max(*density) } else { limit.min(*density) };
            }
        }
    }

    /// `limits` must be those of an untouched brick.
    pub(super) fn unpack_limits(&self, limits: &mut [[i16; BRICK_POINTS]; 2]) {
        for (packed, limits) in self.limits.iter().zip(limits) {
            packed.iter().for_each(|packed| packed.unpack(&self.words, limits));
        }
    }

    /// The points that are air whatever is generated, and those that are rock.
    pub(crate) fn forced(&self) -> [Mask; 2] {
        self.forced.map(|forced| forced.unpack(&self.words))
    }

    pub(crate) fn marks(&self, sense: Sense) -> Mask {
        self.marks[sense as usize].unpack(&self.words)
    }

    /// `None` if edits left all its rock types as they were generated.
    pub(crate) fn rocks(&self) -> Option<&BrickRocks> {
        self.rocks.as_deref()
    }

    /// The memory that it takes, shared.
    pub fn bytes(&self) -> usize {
        /// The counts of an `Arc`.
        const SHARING: usize = 2 * size_of::<usize>();
        let rocks = self.rocks().map_or(0, |rocks| size_of::<BrickRocks>() + rocks.bytes());
        SHARING + size_of::<Self>() + size_of_val(&*self.words) + rocks
    }
}
