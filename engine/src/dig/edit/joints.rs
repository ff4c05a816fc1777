//! Mends the field where a brush meets earlier ones.
//!
//! The union of two distance fields is near zero all over a face that they share. That leaves a groove
//! where the face meets the surface, and a film where rounding parts the two. Outside the union the
//! field is still exact, so a point on such a face takes the depth that the outside points to.
//!
//! Densities here are mirrored, so that the inside is positive for a fill too.

use glam::IVec3;

use super::workspace::{Sides, TOLERANCE, Workspace};
use crate::lattice::grid::{NEIGHBORS, VoxelBox};
use crate::world::edits::{Brick, Mask, Sense};

/// The outside is sought up to this many voxels along each axis.
const SIGHT: i32 = 3;

pub(super) struct Joints<'a> {
    pub work: &'a Workspace,
    pub sense: Sense,
    /// A voxel, in steps of density.
    pub voxel: i32,
}

impl Joints<'_> {
    /// The shallow points of a brick that lie where the brush meets the old field.
    pub fn candidates(&self, first: IVec3) -> Mask {
        let notes = &self.work.notes;
        let near = |points: Mask, side: fn(&Sides) -> Mask| match points.is_empty() {
            true => points,
            false => points & notes.grown(first, |own| side(&own.sides)),
        };
        let shallow = notes.mask(first, IVec3::ZERO, |own| own.sides.shallow);
        near(near(shallow, |sides| sides.old), |sides| sides.brush)
    }

    /// The density that a candidate should have, if that is well above its own.
    pub fn mended(&self, point: IVec3) -> Option<i16> {
        let least = self.at(point)? + self.tolerance();
        // With no outside in sight, no plane is nearer than the sight over the root of 3.
        let mut depth = self.voxel * SIGHT * 4 / 7;
        for direction in NEIGHBORS {
            depth = self.depth_along(point, direction).filter(|&along| along > least)?.min(depth);
        }
        // In a notch, the outside may touch the point only by a diagonal.
        for diagonal in
            VoxelBox::around(IVec3::ZERO, 1).points().filter(|step| step.length_squared() > 1)
        {
            let next = self.at(point + diagonal)?;
            if next <= -self.tolerance() {
                depth = depth.min(2 * next - self.at(point + 2 * diagonal)?);
            }
        }
        (depth > least).then_some(depth as i16)
    }

    /// Extends the outside's slope back to a point. `None` if it would read an unfinished one.
    fn depth_along(&self, point: IVec3, direction: IVec3) -> Option<i32> {
        for steps in 1..=SIGHT {
            let first = self.at(point + direction * steps)?;
            if first <= -self.tolerance() {
                let second = self.at(point + direction * (steps + 1))?;
                // No distance falls faster, but the third may be past the band that brushes shape.
                let third = self.at(point + direction * (steps + 2))?.max(second - self.voxel);
                // Twice what a parabola would take off, so that no curved wall is pushed out.
                let bend = (first - 2 * second + third).min(0) * steps * (steps + 1);
                return Some(first + steps * (first - second).min(self.voxel) + bend);
            }
        }
        Some(i32::MAX)
    }

    /// `None` if the point is not open, or not yet where the brush would take it.
    #[inline]
    fn at(&self, point: IVec3) -> Option<i32> {
        let is_finished = !self.work.notes.get(point)?.unfinished.get(Brick::index(point));
        Some(self.sense.mirrored(self.work.after.density(point).filter(|_| is_finished)?).into())
    }

    fn tolerance(&self) -> i32 {
        self.voxel / i32::from(TOLERANCE)
    }
}
