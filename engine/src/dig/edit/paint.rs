//! Gives the rock in a brush another type.

use glam::IVec3;

use super::workspace::{Workspace, share_of};
use crate::lattice::dice::Dice;
use crate::world::edits::{Brick, Mask};
use crate::world::snapshot::Snapshot;

/// `strength` is in [`STRENGTH_STEPS`](super::STRENGTH_STEPS).
pub(super) fn apply(
    snapshot: &Snapshot,
    work: &mut Workspace,
    first: IVec3,
    rock: u8,
    strength: u32,
) {
    let (before, _, notes) = work.brick(first);
    let reached = notes.in_brush & before.rock & !notes.hard;
    if reached.is_empty() {
        return;
    }
    let unlike = reached & before.rock_types(snapshot).of_types(|own| own != rock);
    let painted = speckles(unlike, first, strength);
    let (_, after, notes) = work.brick_mut(first);
    after.rocks.set_material(painted, Some(snapshot.rock_name(rock)));
    after.rocks.forget_borders(painted);
    // Rock of the type itself may lie under a coat of another.
    notes.retyped = reached & !unlike | painted;
}

/// A strength's share of a brick's points, scattered.
pub(super) fn speckles(points: Mask, first: IVec3, strength: u32) -> Mask {
    let count = share_of(points.count() as i32, strength) as u32;
    if count == points.count() {
        return points;
    }
    let rank = |index| (Dice::new(0).at(Brick::voxel(first, index)).bits(), index);
    let (mut ranked, mut chosen) = (Vec::from_iter(points.indices().map(rank)), Mask::EMPTY);
    let (earliest, ..) = ranked.select_nth_unstable(count as usize);
    earliest.iter().for_each(|&(_, index)| chosen.set(index, true));
    chosen
}
