//! Puts back the generated field.
//!
//! Points get just their generated densities, as far past the brush as any edit with that brush shaped
//! them. Only beside a hole or a wall that goes on outside does the brush leave a face of its own.

use glam::IVec3;

use super::paint::speckles;
use super::workspace::{Workspace, share_of};
use crate::world::brush::BAND;
use crate::world::edits::{BRICK_POINTS, Mask};
use crate::world::snapshot::Snapshot;

/// Voxels from a point that stays edited to the last that shapes the face: one to the brush's wall, and
/// two more that a vertex and its normal read.
const FACE_REACH: usize = 3;

/// `strength` is in [`STRENGTH_STEPS`](super::STRENGTH_STEPS).
pub(super) fn apply(snapshot: &Snapshot, work: &mut Workspace, first: IVec3, strength: u32) {
    if snapshot.edits.brick(first).is_none() {
        return;
    }
    let at_face = Mask::grown_by(FACE_REACH, |offset| {
        work.before.mask(first, offset, |own| own.rock ^ own.generated.rock)
            & !work.notes.mask(first, offset, |own| own.covered)
    });
    let least_depth = -(BAND as i16) * snapshot.scale().voxel_steps();
    let (before, after, notes) = work.brick_mut(first);
    let generated = &before.generated.densities;
    let reached = Mask::from_fn(|index| notes.held[index] > least_depth);
    for index in (0..BRICK_POINTS).filter(|&index| reached.get(index)) {
        let (old, own, depth) = (before.densities[index], generated[index], notes.held[index]);
        let goal = match at_face.get(index) {
            false => own,
            true if old > own => old.min(!depth).max(own),
            true => old.max(depth).min(own),
        };
        after.densities[index] =
            (i32::from(old) + share_of(i32::from(goal) - i32::from(old), strength)) as i16;
    }
    after.rock = Mask::from_fn(|index| after.densities[index] < 0);
    notes.changed = Mask::from_fn(|index| after.densities[index] != before.densities[index]);
    notes.unfinished = Mask::from_fn(|index| after.densities[index] != generated[index]);
    notes.released = reached & !notes.unfinished;

    let typed = after.rocks.materials.iter().fold(Mask::EMPTY, |all, (_, points)| all | *points);
    let unlike = typed & notes.in_brush & before.generated.rock;
    let cleared = speckles(unlike, first, strength)
        | (before.rock ^ after.rock)
        | notes.released & !after.rock;
    after.rocks.set_material(cleared, None);
    notes.retyped = cleared | notes.released;
    after.rocks.forget_borders(notes.retyped);
}

/// The points of a brick on which props may stand again: their column is as generated around them.
pub(super) fn returned_to_props(work: &Workspace, first: IVec3) -> Mask {
    let column = [IVec3::NEG_Z, IVec3::ZERO, IVec3::Z];
    let unlike = column.map(|offset| work.notes.mask(first, offset, |own| own.unfinished));
    work.notes.mask(first, IVec3::ZERO, |own| own.released) & !Mask::widened(unlike, 2)
}
