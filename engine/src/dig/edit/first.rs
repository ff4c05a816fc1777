//! What a brush did in format version 1. Its stored records must give just the bricks that they gave
//! then, so nothing here may change.

use std::sync::Arc;

use glam::IVec3;

use super::hardness::{Hardness, border_of_count};
use super::solid::Solid;
use super::workspace::Workspace;
use super::{Action, Edit, STRENGTH_STEPS};
use crate::lattice::grid::{REACH, STEPS_PER_METRE, Scale, VoxelBox};
use crate::lattice::simd::kernel;
use crate::world::brush::BAND;
use crate::world::edits::{BRICK_EDGE, BRICK_POINTS, Brick, BrickRocks, Mask, Sense};
use crate::world::snapshot::Snapshot;

/// A brick with one more point on each side.
const PADDED: i32 = BRICK_EDGE + 2;

pub(super) struct FirstStroke {
    pub solid: Solid,
    pub sense: Sense,
    strength: u32,
    material: Option<Arc<str>>,
    hardness: Option<Hardness>,
}

impl FirstStroke {
    pub fn new(snapshot: &Snapshot, edit: &Edit) -> Self {
        let sense = if edit.action == Action::Fill { Sense::Fill } else { Sense::Carve };
        Self {
            solid: Solid::new(edit.brush),
            sense,
            strength: (edit.strength * f64::from(STRENGTH_STEPS)) as u32,
            material: edit.material.clone().filter(|_| sense == Sense::Fill),
            hardness: Hardness::against(snapshot, edit),
        }
    }

    pub fn apply(&self, snapshot: &Snapshot, work: &mut Workspace, first: IVec3) {
        let ((before, after, notes), sense) = (work.brick_mut(first), self.sense);
        let scale = snapshot.scale();
        let caps = self.hardness.as_ref().map(|hard| caps(hard, snapshot, first, &before.rocks));
        let is_near =
            |density: i16| 2 * i32::from(density).abs() < 3 * i32::from(scale.voxel_steps());
        let mut retyped = Mask::EMPTY;
        for index in 0..BRICK_POINTS {
            let Some(depth) = self.depth(scale, Brick::voxel(first, index)) else { continue };
            let goal = caps.as_ref().map_or(depth, |caps| depth.min(caps[index]));
            let old = sense.mirrored(before.densities[index]);
            let rise = (u32::from(goal.abs_diff(old)) * self.strength).div_ceil(STRENGTH_STEPS);
            let held = if goal > old { old.saturating_add_unsigned(rise as u16) } else { goal };
            notes.held[index] = held;
            notes.covered.set(index, held >= 0);
            let is_retyped = match sense {
                Sense::Fill => old < 0 && (depth >= 0 || is_near(depth)),
                Sense::Carve => held >= 0 && !is_near(held),
            };
            retyped.set(index, is_retyped);
        }
        after.rocks.set_material(retyped, self.material.as_ref());
        kernel!(snapshot.simd, simd => notes.apply(simd, sense, after));
    }

    /// In steps of density. `None` for a point out of reach.
    fn depth(&self, scale: Scale, voxel: IVec3) -> Option<i16> {
        let depth = self.solid.depth(scale.metres(voxel));
        // The offset makes the cast round down, so only the inside has a depth of 0 or more.
        let steps = (depth.min(REACH.into()) * f64::from(STEPS_PER_METRE) + 65_536.0) as i32;
        (depth > -BAND * scale.voxel_size()).then_some((steps - 65_536) as i16)
    }
}

/// The highest density that a carve may give each point of a brick.
fn caps(
    hardness: &Hardness,
    snapshot: &Snapshot,
    first: IVec3,
    rocks: &BrickRocks,
) -> [i16; BRICK_POINTS] {
    let around: Vec<IVec3> =
        VoxelBox { min: first - 1, max: first + BRICK_EDGE }.points().collect();
    let native = around.chunks(16).flat_map(|voxels| snapshot.native_rocks(voxels));
    let hard: Vec<i32> = native.map(|rock| hardness.resists(rock).into()).collect();
    let strides = IVec3::new(PADDED * PADDED, PADDED, 1);
    let blurred = strides.to_array().into_iter().fold(hard.clone(), |sums, stride| {
        let stride = stride as usize;
        (0..sums.len() - 2 * stride)
            .map(|at| sums[at] + sums[at + stride] + sums[at + 2 * stride])
            .collect()
    });
    std::array::from_fn(|index| {
        let corner = Brick::voxel(IVec3::ZERO, index);
        let filled = rocks.material(index).and_then(|name| snapshot.rock_number(name));
        let neighbors = filled.map_or(blurred[corner.dot(strides) as usize], |rock| {
            27 * i32::from(hardness.resists(rock))
        });
        let distance = border_of_count(neighbors, snapshot.scale().voxel_steps());
        match neighbors {
            0 => i16::MAX,
            27 => i16::MIN,
            _ if hard[(corner + 1).dot(strides) as usize] == 1 => distance.min(-1),
            _ => distance.max(0),
        }
    })
}
