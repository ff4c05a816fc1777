//! The tools that are neither a carve nor a fill: they move densities both ways, or not at all.

use std::array::from_fn;

use glam::IVec3;

use super::hardness::Hardness;
use super::props::taken_points;
use super::workspace::{Notes, Workspace};
use super::yields::Exchange;
use super::{Edit, STRENGTH_STEPS, paint, restore, smooth};
use crate::lattice::simd::kernel;
use crate::world::edits::{BrickContent, Mask, Sense};
use crate::world::snapshot::Snapshot;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tool {
    /// With the number of its rock type.
    Paint(u8),
    Smooth,
    Restore,
}

pub(super) struct Sculpt {
    tool: Tool,
    /// Of one pass, in [`STRENGTH_STEPS`].
    strength: u32,
    pub hardness: Option<Hardness>,
    /// A voxel, in steps of density.
    voxel: i16,
}

impl Sculpt {
    /// The edit must be [rounded](Edit::rounded).
    pub fn new(snapshot: &Snapshot, edit: &Edit, tool: Tool) -> Self {
        let share =
            if tool == Tool::Smooth { smooth::pass_strength(edit.strength) } else { edit.strength };
        Self {
            tool,
            strength: (share * f64::from(STRENGTH_STEPS)) as u32,
            hardness: Hardness::against(snapshot, edit),
            voxel: snapshot.scale().voxel_steps(),
        }
    }

    /// From a brick's depths in the brush.
    pub fn note(&self, notes: &mut Notes) {
        notes.in_brush = Mask::from_fn(|index| notes.held[index] >= 0);
        if self.tool == Tool::Restore {
            // A mended joint can turn a point over this far outside the brush that made it.
            notes.covered = Mask::from_fn(|index| notes.held[index] > -self.voxel);
        }
    }

    pub fn apply(&self, snapshot: &Snapshot, work: &mut Workspace, first: IVec3) {
        match self.tool {
            Tool::Paint(rock) => paint::apply(snapshot, work, first, rock, self.strength),
            Tool::Smooth => smooth::apply(snapshot, work, first, self.strength),
            Tool::Restore => restore::apply(snapshot, work, first, self.strength),
        }
    }

    pub fn exchange(&self) -> Exchange<'static> {
        match self.tool {
            Tool::Paint(rock) => Exchange::Paint(rock),
            Tool::Smooth => Exchange::Shift,
            Tool::Restore => Exchange::Reset,
        }
    }

    /// Gives a brick the limits and the marks for what it did there. Returns whether any limit has moved.
    pub fn store(
        &self,
        snapshot: &Snapshot,
        work: &Workspace,
        first: IVec3,
        content: &mut BrickContent,
    ) -> bool {
        let (before, after, notes) = work.brick(first);
        let mut has_moved = false;
        for sense in [Sense::Carve, Sense::Fill] {
            if !notes.changed.is_empty() {
                has_moved |= kernel!(snapshot.simd, _simd => {
                    let held = from_fn(|index| {
                        let new = sense.mirrored(after.densities[index]);
                        if new > sense.mirrored(before.densities[index]) { new } else { i16::MIN }
                    });
                    content.hold(sense, &held)
                });
            }
            if self.tool == Tool::Smooth {
                let side = if sense == Sense::Carve { before.rock } else { after.rock };
                let (covered, marks) =
                    ((before.rock ^ after.rock) & side, &mut content.marks[sense as usize]);
                *marks |= taken_points(work, first, sense, snapshot.scale(), covered, *marks);
            }
        }
        if self.tool == Tool::Restore {
            let returned = restore::returned_to_props(work, first);
            content.marks = content.marks.map(|marks| marks & !returned);
            has_moved |= content.release(notes.released);
        }
        has_moved
    }
}
