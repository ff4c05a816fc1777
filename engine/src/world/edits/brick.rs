//! The stored form of edits: bricks of 8³ lattice points, which never change once made.

use std::sync::Arc;

use glam::IVec3;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Action;
use crate::lattice::dice::Dice;
use crate::lattice::grid::VoxelBox;

/// Lattice points along a brick's edge.
pub(crate) const BRICK_EDGE: i32 = 8;
pub(crate) const BRICK_POINTS: usize = 512;
/// The limits of a point that no edit has reached.
const OPEN: [i16; 2] = [i16::MIN, i16::MAX];

/// A bit for each point of a brick: a word for each Z, in which the bit is `x + 8y`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mask(pub [u64; 8]);

impl Mask {
    pub(crate) fn get(&self, index: usize) -> bool {
        self.0[index / 64] >> (index % 64) & 1 != 0
    }

    pub(crate) fn set(&mut self, index: usize, value: bool) {
        let word = &mut self.0[index / 64];
        *word = *word & !(1 << (index % 64)) | u64::from(value) << (index % 64);
    }

    /// The set points in a box, whose corners are within the brick.
    pub(crate) fn count_in(&self, VoxelBox { min, max }: VoxelBox) -> u32 {
        let row = (2u64 << max.x) - (1 << min.x);
        let layer = (row * (0x0101_0101_0101_0101 >> (8 * (7 - max.y + min.y)))) << (8 * min.y);
        self.0[min.z as usize..=max.z as usize].iter().map(|word| (word & layer).count_ones()).sum()
    }

    fn of(limits: &[i16; BRICK_POINTS], is_set: impl Fn(i16) -> bool) -> Self {
        let word =
            |layer: &[i16]| layer.iter().rev().fold(0, |word, &v| word << 1 | u64::from(is_set(v)));
        Self(std::array::from_fn(|z| word(&limits[64 * z..][..64])))
    }

    fn mixed_into(&self, dice: Dice) -> Dice {
        self.0.into_iter().fold(dice, Dice::with)
    }
}

/// All that edits have done to 8³ lattice points. X varies fastest, and then Y.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrickContent {
    /// The least density at each point and then the greatest, in 4096ths of a metre.
    pub limits: [[i16; BRICK_POINTS]; 2],
    /// The points that a carve has ever made sure were air, and that a fill has made sure were
    /// rock. They keep a prop from returning when its place is filled or dug again.
    pub marks: [Mask; 2],
    /// The points that fills gave a rock type, by its name.
    pub materials: Vec<(Arc<str>, Mask)>,
}

impl BrickContent {
    /// No edit at all.
    pub const UNTOUCHED: Self = Self {
        limits: [[OPEN[0]; BRICK_POINTS], [OPEN[1]; BRICK_POINTS]],
        marks: [Mask([0; 8]); 2],
        materials: Vec::new(),
    };

    /// What a brick holds, or what its absence stands for.
    pub fn of(brick: Option<&Brick>) -> Self {
        let Some(brick) = brick else { return Self::UNTOUCHED };
        Self {
            limits: [0, 1].map(|side| {
                brick.limits[side].as_deref().map_or([OPEN[side]; BRICK_POINTS], |l| *l)
            }),
            marks: brick.marks,
            materials: brick.materials.to_vec(),
        }
    }

    /// `None` if it is untouched.
    pub fn pack(mut self) -> Option<Brick> {
        self.materials.retain(|(_, points)| *points != Mask::default());
        self.materials.sort_by(|a, b| a.0.cmp(&b.0));
        if self == Self::UNTOUCHED {
            return None;
        }
        let limits = self.limits.map(|limits| limits.map(i16::to_le));
        let dice = Dice::new(xxh3_64_with_seed(bytemuck::cast_slice(limits.as_flattened()), 0));
        let dice = self.marks.iter().fold(dice, |dice, mask| mask.mixed_into(dice));
        let dice =
            self.materials.iter().fold(dice, |dice, (name, mask)| mask.mixed_into(dice.of(name)));
        Some(Brick {
            limits: [0, 1].map(|side| {
                (self.limits[side] != [OPEN[side]; BRICK_POINTS])
                    .then(|| Box::new(self.limits[side]))
            }),
            forced: [Mask::of(&self.limits[0], |v| v >= 0), Mask::of(&self.limits[1], |v| v < 0)],
            marks: self.marks,
            materials: self.materials.into(),
            dice,
        })
    }

    pub(crate) fn clamp(&self, index: usize, density: i16) -> i16 {
        density.max(self.limits[0][index]).min(self.limits[1][index])
    }

    /// Holds a point at `density` or above for a carve, and at it or below for a fill.
    pub(crate) fn hold(&mut self, index: usize, action: Action, density: i16) {
        for limit in self.limits.iter_mut().map(|limits| &mut limits[index]) {
            *limit =
                if action == Action::Carve { density.max(*limit) } else { density.min(*limit) };
        }
        if (density >= 0) == (action == Action::Carve) {
            self.marks[action as usize].set(index, true);
        }
    }

    pub(crate) fn material(&self, index: usize) -> Option<&Arc<str>> {
        material_at(&self.materials, index)
    }

    pub(crate) fn set_material(&mut self, index: usize, material: Option<&Arc<str>>) {
        if let Some(name) = material.filter(|&name| self.materials.iter().all(|(n, _)| n != name)) {
            self.materials.push((Arc::clone(name), Mask::default()));
        }
        for (name, points) in &mut self.materials {
            points.set(index, Some(&*name) == material);
        }
    }
}

/// A [`BrickContent`], packed. One that was only carved or only filled takes half the memory.
#[derive(Debug)]
pub struct Brick {
    limits: [Option<Box<[i16; BRICK_POINTS]>>; 2],
    /// The points that are air whatever is generated, and those that are rock.
    pub(crate) forced: [Mask; 2],
    pub(crate) marks: [Mask; 2],
    pub(crate) materials: Box<[(Arc<str>, Mask)]>,
    /// A hash of its content.
    pub(crate) dice: Dice,
}

impl Brick {
    /// Where a lattice point is in its brick.
    pub(crate) fn index(voxel: IVec3) -> usize {
        let local = voxel & (BRICK_EDGE - 1);
        (local.x + BRICK_EDGE * (local.y + BRICK_EDGE * local.z)) as usize
    }

    /// The inverse, for the brick that starts at `first`.
    pub(crate) fn voxel(first: IVec3, index: usize) -> IVec3 {
        first + (IVec3::new(index as i32, index as i32 >> 3, index as i32 >> 6) & (BRICK_EDGE - 1))
    }

    pub(crate) fn clamp(&self, index: usize, density: i16) -> i16 {
        let limit =
            |side: usize| self.limits[side].as_ref().map_or(OPEN[side], |limits| limits[index]);
        density.max(limit(0)).min(limit(1))
    }

    pub(crate) fn material(&self, index: usize) -> Option<&Arc<str>> {
        material_at(&self.materials, index)
    }

    pub(crate) fn bytes(&self) -> usize {
        let limits = self.limits.iter().flatten().count() * size_of::<[i16; BRICK_POINTS]>();
        size_of::<Self>() + limits + size_of_val(&*self.materials)
    }
}

fn material_at(materials: &[(Arc<str>, Mask)], index: usize) -> Option<&Arc<str>> {
    materials.iter().find(|(_, points)| points.get(index)).map(|(name, _)| name)
}
