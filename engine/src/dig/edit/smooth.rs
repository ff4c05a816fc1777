//! Evens out the surface: each point near it moves toward the mean of the 27 around it.
//!
//! Brushes shape the field only within a band around their surface, so a pair of opposite neighbours
//! counts only if both are in that band. On a plane each pair cancels, and nothing moves.

use glam::IVec3;

use super::workspace::{Workspace, share_of};
use crate::lattice::grid::VoxelBox;
use crate::lattice::simd::kernel;
use crate::world::brush::BAND;
use crate::world::edits::{BRICK_EDGE, Brick, Mask};
use crate::world::open::OpenBrick;
use crate::world::snapshot::Snapshot;

/// The passes at full strength. Together they blur by 1.6 voxels.
const MOST_PASSES: f64 = 4.0;
/// It fades out over this many voxels inside its brush's wall, and so leaves no step there.
const FADE: i32 = 2;

/// Points along the edge of a brick with one more on each side, and in all of it.
const EDGE: usize = BRICK_EDGE as usize + 2;
const PADDED: usize = EDGE * EDGE * EDGE;
/// The place of the brick's first point in that, and the number of places from there to its last.
const START: usize = 1 + EDGE + EDGE * EDGE;
const SPAN: usize = PADDED - 2 * START;

pub(super) fn passes(strength: f64) -> usize {
    (strength * MOST_PASSES).ceil() as usize
}

pub(super) fn pass_strength(strength: f64) -> f64 {
    strength * MOST_PASSES / passes(strength) as f64
}

/// One pass. `strength` is in [`STRENGTH_STEPS`](super::STRENGTH_STEPS).
pub(super) fn apply(snapshot: &Snapshot, work: &mut Workspace, first: IVec3, strength: u32) {
    let voxel = i32::from(snapshot.scale().voxel_steps());
    let mut points = work.brick(first).2.in_brush;
    if !points.is_empty() {
        points = points & !work.notes.grown(first, |notes| notes.hard);
    }
    if points.is_empty() {
        return;
    }
    let padded = padded_densities(work, first);
    let changes = kernel!(snapshot.simd, _simd => find_changes(&padded, voxel));
    let (before, after, notes) = work.brick_mut(first);
    for index in points.indices() {
        let change = changes[place_of(Brick::voxel(IVec3::ZERO, index)) - START];
        if change != 0 {
            let fade = i32::from(notes.held[index]).min(FADE * voxel);
            let step = share_of(change * fade / (FADE * voxel), strength);
            after.densities[index] = (i32::from(before.densities[index]) + step) as i16;
            notes.changed.set(index, step != 0);
        }
    }
    after.rock = Mask::from_fn(|index| after.densities[index] < 0);
    let (gone, new) = (before.rock & !after.rock, after.rock & !before.rock);
    after.rocks.set_material(gone, None);
    for index in new.indices() {
        let rock = type_beside(snapshot, work, Brick::voxel(first, index));
        let name = rock.map(|rock| snapshot.rock_name(rock));
        let mut point = Mask::EMPTY;
        point.set(index, true);
        work.brick_mut(first).1.rocks.set_material(point, name);
    }
}

/// For a point that is counted from its brick's first.
fn place_of(point: IVec3) -> usize {
    (point + 1).dot(IVec3::new(1, EDGE as i32, (EDGE * EDGE) as i32)) as usize
}

/// The bricks around any point in the brush are open, and no other point's neighbours matter.
fn padded_densities(work: &Workspace, first: IVec3) -> [i32; PADDED] {
    let mut padded = [0; PADDED];
    for (row, values) in padded.as_chunks_mut::<EDGE>().0.iter_mut().enumerate() {
        let start = first + IVec3::new(0, (row % EDGE) as i32 - 1, (row / EDGE) as i32 - 1);
        let at = |x: i32| work.before.density(start + IVec3::X * x).map_or(0, i32::from);
        (values[0], values[EDGE - 1]) = (at(-1), at(BRICK_EDGE));
        if let Some(brick) = work.before.get(start) {
            let own = &brick.densities[Brick::index(start)..][..EDGE - 2];
            values[1..].iter_mut().zip(own).for_each(|(value, &own)| *value = own.into());
        }
    }
    padded
}

/// The change at full strength for each place from [`START`] on.
#[inline(always)]
fn find_changes(padded: &[i32; PADDED], voxel: i32) -> [i32; SPAN] {
    /// A quarter more than the length of a step along one, two and three axes, in 64ths of a voxel.
    const STEEPEST: [i32; 3] = [80, 113, 139];
    let band = BAND as i32 * voxel - 1;
    let own = &padded[START..][..SPAN];
    let (mut sums, mut nearest) = ([0; SPAN], [i32::MAX; SPAN]);
    for step in VoxelBox::around(IVec3::ZERO, 1).points().filter(|&step| place_of(step) > START) {
        let (stride, rise) =
            (place_of(step) - START, STEEPEST[step.length_squared() as usize - 1] * voxel / 64);
        let (behind, ahead) =
            (&padded[START - stride..][..SPAN], &padded[START + stride..][..SPAN]);
        for at in 0..SPAN {
            let (a, b, own) = (behind[at], ahead[at], own[at]);
            sums[at] += if a.abs().max(b.abs()) < band { a + b - 2 * own } else { 0 };
            let least = if own < 0 { -a.max(b) } else { a.min(b) };
            nearest[at] = nearest[at].min(least.max(0) + rise);
        }
    }
    for ((sum, &nearest), &own) in sums.iter_mut().zip(&nearest).zip(own) {
        // The band follows the surface: a point joins it once its neighbours show that it is near.
        let joining = if nearest < band { own.signum() * nearest - own } else { 0 };
        *sum = if own.abs() < band { *sum / 27 } else { joining };
    }
    sums
}

/// That of the deepest rock around a point, before the pass.
fn type_beside(snapshot: &Snapshot, work: &Workspace, point: IVec3) -> Option<u8> {
    let around = VoxelBox::around(point, 1).points();
    let deepest = around.min_by_key(|&at| work.before.density(at).unwrap_or(0))?;
    let types = OpenBrick::rock_types(work.before.get(deepest)?, snapshot).0;
    types.iter().find(|(_, points)| points.get(Brick::index(deepest))).map(|own| own.0)
}
