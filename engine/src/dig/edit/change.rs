//! One change to the rock, and the parts that it is made in.

use std::sync::Arc;

use glam::IVec3;

use super::first::FirstStroke;
use super::form::Form;
use super::guard::Guard;
use super::hardness::Hardness;
use super::removal::BrickPoints;
use super::sculpt::{Sculpt, Tool};
use super::solid::READ_BAND;
use super::stroke::Stroke;
use super::{Action, Edit, smooth};
use crate::lattice::grid::VoxelBox;
use crate::world::brush::BAND;
use crate::world::edits::{BRICK_EDGE, Sense};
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
    /// `None` for a removal.
    pub(super) form: Option<Form>,
    pub(super) guard: Guard,
    /// Whether falling rock will be looked for after it.
    pub(super) loosens: bool,
    /// The points of the bricks that it may write, and a few more.
    bounds: VoxelBox,
}

pub(super) enum Kind {
    Stroke(Stroke),
    Sculpt(Sculpt),
    First(FirstStroke),
    Removal(BrickPoints, Rules),
}

impl Change {
    /// How many changes an edit is, one after another.
    pub fn passes(edit: &Edit) -> usize {
        match edit.action {
            Action::Flatten => 2,
            Action::Smooth => smooth::passes(edit.strength),
            Action::Carve | Action::Fill | Action::Paint | Action::Restore => 1,
        }
    }

    /// One of the [passes](Self::passes) of an edit, which must be [rounded](Edit::rounded).
    pub fn of_edit(snapshot: &Snapshot, edit: &Edit, pass: usize, rules: Rules) -> Arc<Self> {
        let scale = snapshot.scale();
        let stroke = |sense| {
            (
                Kind::Stroke(Stroke::new(snapshot, edit, sense)),
                Form::new(edit, sense, snapshot.plan.spec()),
            )
        };
        let sculpt = |tool| {
            (
                Kind::Sculpt(Sculpt::new(snapshot, edit, tool)),
                Form::new(edit, Sense::Carve, snapshot.plan.spec()),
            )
        };
        let (kind, form) = match edit.action {
            _ if rules == Rules::First => {
                let stroke = FirstStroke::new(snapshot, edit);
                let form = Form::of_solid(stroke.solid, scale);
                (Kind::First(stroke), form)
            }
            Action::Flatten if pass == 0 => stroke(Sense::Fill),
            Action::Carve | Action::Flatten => stroke(Sense::Carve),
            Action::Fill => stroke(Sense::Fill),
            Action::Paint => {
                let rock = edit.material.as_deref().and_then(|name| snapshot.rock_number(name));
                sculpt(Tool::Paint(rock.unwrap_or_default()))
            }
            Action::Smooth => sculpt(Tool::Smooth),
            Action::Restore => sculpt(Tool::Restore),
        };
        // Cells, borders and marks lie up to a voxel from the densities that change.
        let bounds = form.points_within(BAND + 1.0);
        Arc::new(Self {
            snapshot: snapshot.clone(),
            kind,
            guard: Guard::new(snapshot, form.points_within(READ_BAND)),
            form: Some(form),
            loosens: edit.loosening_width().is_some(),
            bounds,
        })
    }

    pub fn of_piece(snapshot: &Snapshot, points: BrickPoints, rules: Rules) -> Arc<Self> {
        let (bounds, kind) = (points.cells(), Kind::Removal(points, rules));
        let guard = Guard::new(snapshot, bounds);
        Arc::new(Self {
            snapshot: snapshot.clone(),
            kind,
            form: None,
            guard,
            loosens: false,
            bounds,
        })
    }

    /// Whether it may read any point of some bricks, which are counted from the origin.
    pub(super) fn may_read(&self, bricks: VoxelBox) -> bool {
        let points = bricks.of_cubes(BRICK_EDGE);
        self.form.as_ref().map_or(points.overlaps(self.bounds), |form| form.may_read(points))
    }
}

impl Kind {
    /// `None` if it moves densities both ways, or neither.
    pub fn sense(&self) -> Option<Sense> {
        match *self {
            Self::Stroke(Stroke { sense, .. }) | Self::First(FirstStroke { sense, .. }) => {
                Some(sense)
            }
            Self::Removal(..) => Some(Sense::Carve),
            Self::Sculpt(_) => None,
        }
    }

    pub fn hardness(&self) -> Option<&Hardness> {
        match self {
            Self::Stroke(Stroke { hardness, .. }) | Self::Sculpt(Sculpt { hardness, .. }) => {
                hardness.as_ref()
            }
            Self::First(_) | Self::Removal(..) => None,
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
            let cube = VoxelBox::cube(min, edge);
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
