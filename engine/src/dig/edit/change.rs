//! One change to the rock, and the parts that it is made in.

use std::sync::Arc;

use glam::IVec3;

use super::Edit;
use super::first::FirstStroke;
use super::hardness::Hardness;
use super::removal::BrickPoints;
use super::solid::{READ_BAND, Solid};
use super::stroke::Stroke;
use crate::lattice::grid::VoxelBox;
use crate::world::brush::BAND;
use crate::world::edits::{Action, BRICK_EDGE};
use crate::world::snapshot::Snapshot;

/// The format version that an edit is from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rules {
    First,
    Current,
}

pub(crate) struct Change {
    /// The world before it.
    pub(super) snapshot: Snapshot,
    pub(super) kind: Kind,
    /// Whether falling rock will be looked for after it.
    pub(super) loosens: bool,
    /// The points of the bricks that it may write, and a few more.
    bounds: VoxelBox,
}

pub(super) enum Kind {
    Stroke(Stroke),
    First(FirstStroke),
    Removal(BrickPoints, Rules),
}

impl Change {
    /// The edit must be [rounded](Edit::rounded).
    pub fn of_edit(snapshot: &Snapshot, edit: &Edit, rules: Rules) -> Arc<Self> {
        let kind = match rules {
            Rules::First => Kind::First(FirstStroke::new(snapshot, edit)),
            Rules::Current => Kind::Stroke(Stroke::new(snapshot, edit)),
        };
        // Cells, borders and marks lie up to a voxel from the densities that change.
        let bounds =
            kind.solid().expect("it has a brush").points_within(BAND + 1.0, snapshot.scale());
        Arc::new(Self {
            snapshot: snapshot.clone(),
            kind,
            loosens: edit.loosening_width().is_some(),
            bounds,
        })
    }

    pub fn of_piece(snapshot: &Snapshot, points: BrickPoints, rules: Rules) -> Arc<Self> {
        let (bounds, kind) = (points.cells(), Kind::Removal(points, rules));
        Arc::new(Self { snapshot: snapshot.clone(), kind, loosens: false, bounds })
    }

    /// Whether it may read any point of some bricks, which are counted from the origin.
    pub(super) fn may_read(&self, bricks: VoxelBox) -> bool {
        let points =
            VoxelBox { min: bricks.min * BRICK_EDGE, max: (bricks.max + 1) * BRICK_EDGE - 1 };
        let scale = self.snapshot.scale();
        match self.kind.solid() {
            Some(solid) => solid.depth_bound(points, scale) >= -READ_BAND * scale.voxel_size(),
            None => points.overlaps(self.bounds),
        }
    }
}

impl Kind {
    pub fn action(&self) -> Action {
        match *self {
            Self::Stroke(Stroke { action, .. }) | Self::First(FirstStroke { action, .. }) => action,
            Self::Removal(..) => Action::Carve,
        }
    }

    pub fn hardness(&self) -> Option<&Hardness> {
        if let Self::Stroke(stroke) = self { stroke.hardness.as_ref() } else { None }
    }

    fn solid(&self) -> Option<&Solid> {
        match self {
            Self::Stroke(Stroke { solid, .. }) | Self::First(FirstStroke { solid, .. }) => {
                Some(solid)
            }
            Self::Removal(..) => None,
        }
    }
}

/// The bricks that each part of a change writes, counted from the origin.
///
/// It halves cubes that are within reach, so a long or flat brush costs only what it touches.
pub(super) struct Parts {
    change: Arc<Change>,
    bricks: VoxelBox,
    /// The most bricks along a part's edge.
    part_edge: i32,
    /// The first brick and the edge of each cube still to look at.
    cubes: Vec<(IVec3, i32)>,
}

impl Parts {
    pub fn new(change: &Arc<Change>, part_edge: i32) -> Self {
        let bricks = change.bounds.in_cubes_of(BRICK_EDGE);
        let parts = (bricks.max - bricks.min).max_element() / part_edge + 1;
        let edge = part_edge * (parts as u32).next_power_of_two() as i32;
        Self { change: Arc::clone(change), bricks, part_edge, cubes: vec![(bricks.min, edge)] }
    }
}

impl Iterator for Parts {
    type Item = VoxelBox;

    fn next(&mut self) -> Option<VoxelBox> {
        loop {
            let (min, edge) = self.cubes.pop()?;
            let cube = VoxelBox { min, max: min + (edge - 1) };
            if !cube.overlaps(self.bricks) || !self.change.may_read(cube.intersection(self.bricks))
            {
                continue;
            }
            if edge == self.part_edge {
                return Some(cube.intersection(self.bricks));
            }
            let octants = VoxelBox { min: IVec3::ZERO, max: IVec3::ONE }.points();
            self.cubes.extend(octants.map(|octant| (min + octant * (edge / 2), edge / 2)));
        }
    }
}
