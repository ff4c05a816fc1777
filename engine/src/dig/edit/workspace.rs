//! The bricks that one part of a change works on.

use std::sync::Arc;

use fearless_simd::i16x32;
use fearless_simd::prelude::*;
use glam::IVec3;

use super::STRENGTH_STEPS;
use crate::lattice::grid::VoxelBox;
use crate::world::edits::{BRICK_POINTS, Mask, RUN, Sense};
use crate::world::open::{BrickGrid, OpenBrick};

/// Gaps that are thinner than a voxel over this are closed at a joint, and errors that are smaller are left.
pub(super) const TOLERANCE: i16 = 16;

/// The same bricks are open in each grid.
pub(super) struct Workspace {
    pub before: BrickGrid<Arc<OpenBrick>>,
    pub after: BrickGrid<Arc<OpenBrick>>,
    pub notes: BrickGrid<Box<Notes>>,
}

/// What a change has found out about one brick's points.
pub(super) struct Notes {
    /// Those whose density has changed.
    pub changed: Mask,
    /// The mirrored density that each is held at or above. Until the change is applied, it is how deep
    /// in the brush each is.
    pub held: [i16; BRICK_POINTS],
    /// The rock that resists a carve, and with it the air that would if it were as generated.
    pub hard: Mask,
    pub would_be_hard: Mask,
    /// Those in the brush of such a carve, or of a sculpting tool.
    pub in_brush: Mask,
    /// Those that it has surely made air, or rock. For a restore, those that it may turn back.
    pub covered: Mask,
    /// Those that a weak tool or hard rock has kept short of the brush's shape.
    pub unfinished: Mask,
    /// Those that a protected zone keeps as they are.
    pub frozen: Mask,
    /// Those whose cells a paint or a restore gives their rock types anew.
    pub retyped: Mask,
    /// Those that a restore has left with no limit on their density.
    pub released: Mask,
    pub sides: Sides,
}

/// Where a brick's points lie, between a brush and the field before it.
#[derive(Clone, Copy, Default)]
pub(super) struct Sides {
    /// The points at which the old field is the higher, and those that the brush has brought inside.
    pub old: Mask,
    pub brush: Mask,
    /// Those within a voxel of the brush's wall that are barely inside either, or all but so.
    pub shallow: Mask,
}

impl Sides {
    /// `held` is as far as the edit takes each point.
    #[inline(always)]
    pub fn add_run<S: Simd>(&mut self, run: usize, [old, depth, held]: [i16x32<S>; 3], voxel: i16) {
        let (union, is_finished) = (old.max(depth), held.simd_eq(depth));
        let is_shallow =
            depth.simd_gt(-voxel) & union.simd_lt(voxel) & union.simd_gt(-voxel / TOLERANCE);
        self.old.add_run(run, old.simd_gt(depth) & depth.simd_gt(-2 * voxel));
        self.brush.add_run(run, depth.simd_ge(old) & depth.simd_ge(0) & is_finished);
        self.shallow.add_run(run, is_shallow & is_finished);
    }
}

impl Notes {
    /// It holds no point.
    pub fn new() -> Box<Self> {
        let [changed, hard, would_be_hard, in_brush, covered, unfinished] = [Mask::EMPTY; 6];
        let held = [i16::MIN; BRICK_POINTS];
        Box::new(Self {
            changed,
            held,
            hard,
            would_be_hard,
            in_brush,
            covered,
            unfinished,
            frozen: Mask::EMPTY,
            retyped: Mask::EMPTY,
            released: Mask::EMPTY,
            sides: Sides::default(),
        })
    }

    /// Brings a brick's densities to those that are held.
    #[inline(always)]
    pub fn apply<S: Simd>(&mut self, simd: S, sense: Sense, brick: &mut OpenBrick) {
        let mirror = sense.mirrored(0);
        let runs = brick.densities.chunks_exact_mut(RUN).zip(self.held.chunks_exact(RUN));
        for (run, (densities, held)) in runs.enumerate() {
            let (old, held) =
                (i16x32::from_slice(simd, densities) ^ mirror, i16x32::from_slice(simd, held));
            self.changed.add_run(run, held.simd_gt(old));
            (old.max(held) ^ mirror).store_slice(densities);
        }
        brick.rock = Mask::below_zero(simd, &brick.densities);
    }
}

/// A strength's share of a change. It is rounded to the nearest step, so that many weak edits do as much as
/// a few strong ones, but never to nothing, so that a held tool arrives.
#[inline(always)]
pub(super) fn share_of(change: i32, strength: u32) -> i32 {
    let steps = (change.unsigned_abs() * strength + STRENGTH_STEPS / 2) / STRENGTH_STEPS;
    change.signum() * steps.max(1) as i32
}

impl Workspace {
    /// `bricks` counts bricks from the origin.
    pub fn new(bricks: VoxelBox) -> Self {
        Self {
            before: BrickGrid::new(bricks),
            after: BrickGrid::new(bricks),
            notes: BrickGrid::new(bricks),
        }
    }

    /// An open brick as it was and as it becomes, and its notes.
    pub fn brick(&self, voxel: IVec3) -> (&OpenBrick, &OpenBrick, &Notes) {
        let open = self.before.get(voxel).zip(self.after.get(voxel)).zip(self.notes.get(voxel));
        let ((before, after), notes) = open.expect("it is open");
        (before, after, notes)
    }

    /// The same, to change.
    pub fn brick_mut(&mut self, voxel: IVec3) -> (&OpenBrick, &mut OpenBrick, &mut Notes) {
        let open =
            self.before.get(voxel).zip(self.after.get_mut(voxel)).zip(self.notes.get_mut(voxel));
        let ((before, after), notes) = open.expect("it is open");
        (before, Arc::make_mut(after), notes)
    }
}
