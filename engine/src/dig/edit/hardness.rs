//! Where rock is too hard for a carve.

use glam::IVec3;

use super::workspace::{Notes, Workspace};
use super::{Action, Edit};
use crate::lattice::grid::VoxelBox;
use crate::world::edits::{BRICK_POINTS, Brick, BrickRocks, Mask};
use crate::world::open::OpenBrick;
use crate::world::snapshot::Snapshot;

/// For each rock type's number, whether it resists.
pub(super) struct Hardness(Vec<bool>);

/// The highest density that a carve may give each point of a brick.
pub(super) struct Caps {
    pub all: [i16; BRICK_POINTS],
    /// The points whose caps put a surface on the border of the hard rock.
    at_border: Mask,
}

impl Hardness {
    /// `None` if nothing resists.
    pub fn against(snapshot: &Snapshot, edit: &Edit) -> Option<Self> {
        let power =
            edit.power.filter(|_| !matches!(edit.action, Action::Fill | Action::Restore))?;
        let defs = &snapshot.plan.spec().def().rocks;
        let resists = |name: &str| defs.get(name).cloned().unwrap_or_default().hardness > power;
        let all: Vec<bool> = snapshot.plan.rocks().iter().map(|name| resists(name)).collect();
        all.contains(&true).then_some(Self(all))
    }

    pub fn resists(&self, rock: u8) -> bool {
        self.0[usize::from(rock)]
    }

    pub fn note(&self, snapshot: &Snapshot, brick: &OpenBrick, notes: &mut Notes) {
        let generated = brick.generated.rock_types(&snapshot.plan, snapshot.simd);
        notes.in_brush = Mask::from_fn(|index| notes.held[index] >= 0);
        notes.hard = brick.rock_types(snapshot).of_types(|rock| self.resists(rock));
        notes.would_be_hard =
            notes.hard | generated.of_types(|rock| self.resists(rock)) & !brick.rock;
    }

    /// `None` if no hard rock is near the `reached` points. `voxel` is in steps of density.
    ///
    /// Hard rock keeps the surface that it has. Where it is covered, it gets back the surface that it
    /// had, or else a smooth one, so that a vein is not left as a stair of voxels.
    pub fn caps(work: &Workspace, first: IVec3, reached: Mask, voxel: i16) -> Option<Caps> {
        let near_hard = work.notes.grown(first, |notes| notes.hard) & reached;
        if near_hard.is_empty() {
            return None;
        }
        let hard_in = |offset| work.notes.mask(first, offset, |notes| notes.hard);
        let near_soft = Mask::grown(|offset| {
            work.before.mask(first, offset, |own| own.rock) & !hard_in(offset)
        });
        let (brick, hard) = (work.before.get(first)?, hard_in(IVec3::ZERO));
        let borders = &brick.rocks.borders;
        let mut caps = Caps { all: [i16::MAX; BRICK_POINTS], at_border: Mask::EMPTY };
        for index in near_hard.indices() {
            let stored = borders.binary_search_by_key(&(index as u16), |&(at, _)| at);
            let smooth = || smooth_border(work, Brick::voxel(first, index), voxel);
            let cap = match (hard.get(index), stored.ok().map(|place| borders[place].1)) {
                (true, Some(border)) if border < 0 => Some(border),
                (true, _) if !near_soft.get(index) => None,
                (true, Some(border)) => Some(!border),
                (true, None) => Some(smooth().min(-1)),
                (false, Some(border)) => Some(border.max(!border)),
                (false, None) => brick.rock.get(index).then(|| smooth().max(0)),
            };
            caps.all[index] = cap.unwrap_or(i16::MIN);
            caps.at_border.set(index, cap.is_some());
        }
        Some(caps)
    }
}

impl Caps {
    /// So that a held tool goes on to the same border once the soft rock beside it is gone.
    pub fn keep_borders(&self, rocks: &mut BrickRocks) {
        rocks.forget_borders(self.at_border);
        rocks.borders.extend(self.at_border.indices().map(|index| (index as u16, self.all[index])));
    }
}

/// About the distance to the border, from how many of the 27 points around one are hard.
fn smooth_border(work: &Workspace, point: IVec3, voxel: i16) -> i16 {
    let is_hard = |&at: &IVec3| {
        work.notes.get(at).is_some_and(|notes| notes.would_be_hard.get(Brick::index(at)))
    };
    border_of_count(VoxelBox::around(point, 1).points().filter(is_hard).count() as i32, voxel)
}

/// A flat border has 9 or 18 hard points around those that are half a voxel from it.
pub(super) fn border_of_count(hard: i32, voxel: i16) -> i16 {
    ((27 - 2 * hard) * i32::from(voxel) / 18) as i16
}
