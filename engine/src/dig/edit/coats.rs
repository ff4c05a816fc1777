//! Remembers the surface that a fill covers with another rock type.

use glam::IVec3;

use super::stroke::Stroke;
use super::workspace::Workspace;
use crate::world::edits::{BRICK_EDGE, BrickRocks, Mask};
use crate::world::open::OpenBrick;
use crate::world::snapshot::Snapshot;

/// Keeps the old densities on both sides of that surface as borders, where there are none yet.
pub(super) fn keep_covered_surface(
    snapshot: &Snapshot,
    stroke: &Stroke,
    work: &Workspace,
    first: IVec3,
    rocks: &mut BrickRocks,
) {
    let Some(brick) = work.before.get(first) else { return };
    let at_surface =
        work.before.grown(first, |own| own.rock) & work.before.grown(first, |own| !own.rock);
    let moved =
        at_surface & work.notes.grown(first, |notes| notes.changed) & !rocks.border_points();
    if moved.is_empty() {
        return;
    }
    let of_other_types = |offset: IVec3| {
        let laid = stroke.laid_types(snapshot, first + offset * BRICK_EDGE);
        work.before.mask(first, offset, |own| {
            let types = own.rock_types(snapshot).0.into_iter();
            types.fold(Mask::EMPTY, |all, (rock, points)| {
                all | points & !laid.of_types(|new| new == rock)
            })
        })
    };
    let covered = of_other_types(IVec3::ZERO) | Mask::grown(of_other_types) & !brick.rock;
    let points = (moved & covered).indices();
    rocks.borders.extend(points.map(|index| (index as u16, brick.densities[index])));
}

/// A border that a carve has laid bare is the surface again.
pub(super) fn forget_bare_borders(after: &OpenBrick, changed: Mask, rocks: &mut BrickRocks) {
    let is_bare = |index: usize, border| changed.get(index) && after.densities[index] >= border;
    rocks.borders.retain(|&(index, border)| !is_bare(index.into(), border));
}
