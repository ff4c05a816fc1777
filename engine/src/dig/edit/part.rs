//! Makes one part of a change, a brick at a time.
//!
//! It also works out the bricks around its own, just as their parts do, since its cells and its joints
//! reach into them.

use std::sync::Arc;

use glam::IVec3;

use super::change::{Change, Kind, Rules};
use super::coats::{forget_bare_borders, keep_covered_surface};
use super::joints::Joints;
use super::props::taken_points;
use super::workspace::{Notes, Workspace};
use super::yields::{CellChanges, Exchange};
use crate::lattice::grid::VoxelBox;
use crate::lattice::simd::kernel;
use crate::world::amounts::Amounts;
use crate::world::edits::{BRICK_EDGE, Brick, BrickContent, Sense};
use crate::world::field::Generated;
use crate::world::open::OpenBrick;

/// What a part made.
#[derive(Clone)]
pub(crate) struct Patch {
    /// The new bricks, each with its first point.
    pub bricks: Vec<(IVec3, Option<Arc<Brick>>)>,
    /// For each brick, a box around the points whose densities, types or marks have changed.
    pub changed: Vec<VoxelBox>,
    /// And one around the corners of the cells in which the surface has moved.
    pub moved: Vec<VoxelBox>,
    pub gain: Amounts,
    /// If the change loosens rock: the points that it made air and that may touch rock still.
    pub rim: Vec<IVec3>,
    /// Whether a protected zone kept it from some of its brush.
    pub is_clipped: bool,
}

pub(super) struct Part {
    /// The points of its own bricks.
    own: VoxelBox,
    /// The first points of the bricks that it may read, and how many of them its phase has been through.
    bricks: Vec<IVec3>,
    done: usize,
    phase: Phase,
    work: Workspace,
    /// They are made once all are known, so that none depends on another.
    mends: Vec<(IVec3, i16)>,
    pub patch: Patch,
}

#[derive(Clone, Copy)]
enum Phase {
    Open,
    Apply,
    FindJoints,
    Close,
}

impl Part {
    /// `own` counts bricks from the origin.
    pub fn new(change: &Change, own: VoxelBox) -> Self {
        let around = own.grown(1);
        let read = around.points().filter(|&brick| change.may_read(VoxelBox::around(brick, 0)));
        let ((bricks, changed, moved, rim), gain) =
            (Default::default(), Amounts::none(&change.snapshot.plan));
        Self {
            own: own.of_cubes(BRICK_EDGE),
            bricks: read.map(|brick| brick * BRICK_EDGE).collect(),
            done: 0,
            phase: Phase::Open,
            work: Workspace::new(around),
            mends: Vec::new(),
            patch: Patch { bricks, changed, moved, gain, rim, is_clipped: false },
        }
    }

    /// The next brick whose generated field it needs.
    pub fn place(&self) -> Option<IVec3> {
        self.bricks.get(self.done).copied().filter(|_| matches!(self.phase, Phase::Open))
    }

    /// Works on one brick, and returns about the microseconds that took if the generated field was at
    /// hand. `None` once it is done.
    pub fn step(&mut self, change: &Change, field: &mut Generated) -> Option<usize> {
        let Some(&first) = self.bricks.get(self.done) else { return self.next_phase(change) };
        self.done += 1;
        Some(match self.phase {
            Phase::Open => self.open(change, first, field),
            Phase::Apply => self.apply(change, first),
            Phase::FindJoints => self.find_joints(change, first),
            Phase::Close if self.own.contains(first) => self.close(change, first),
            Phase::Close => 0,
        })
    }

    fn next_phase(&mut self, change: &Change) -> Option<usize> {
        self.done = 0;
        self.phase = match self.phase {
            Phase::Open => {
                self.bricks.retain(|&first| self.work.before.get(first).is_some());
                Phase::Apply
            }
            Phase::Apply => Phase::FindJoints,
            Phase::FindJoints => {
                if let Kind::Stroke(stroke) = &change.kind {
                    for (point, density) in self.mends.drain(..) {
                        stroke.raise(&change.snapshot, &mut self.work, point, density);
                    }
                }
                Phase::Close
            }
            Phase::Close => return None,
        };
        Some(1)
    }

    fn open(&mut self, change: &Change, first: IVec3, field: &mut Generated) -> usize {
        let (Change { snapshot, kind, form, guard, .. }, mut notes) = (change, Notes::new());
        notes.frozen = guard.frozen(first);
        if let Some(form) = form.as_ref().filter(|_| !matches!(kind, Kind::First(_))) {
            if !form.brick_depths(snapshot.simd, first, &mut notes.held) {
                return 0;
            }
            for index in notes.frozen.indices() {
                self.patch.is_clipped |= std::mem::replace(&mut notes.held[index], i16::MIN) >= 0;
            }
        }
        if let Kind::Sculpt(sculpt) = kind {
            sculpt.note(&mut notes);
        }
        let brick = OpenBrick::new(snapshot, first, field);
        kind.hardness().iter().for_each(|hardness| hardness.note(snapshot, &brick, &mut notes));
        self.work.before.insert(first, Arc::clone(&brick));
        self.work.after.insert(first, brick);
        self.work.notes.insert(first, notes);
        2
    }

    fn apply(&mut self, Change { snapshot, kind, .. }: &Change, first: IVec3) -> usize {
        match kind {
            Kind::Stroke(stroke) => stroke.apply(snapshot, &mut self.work, first),
            Kind::Sculpt(sculpt) => sculpt.apply(snapshot, &mut self.work, first),
            Kind::First(stroke) => stroke.apply(snapshot, &mut self.work, first),
            Kind::Removal(points, _) => {
                points.remove(snapshot.simd, &mut self.work, first, snapshot.scale().voxel_steps())
            }
        }
        match kind {
            Kind::First(_) => 10,
            Kind::Sculpt(_) => 4,
            Kind::Stroke(_) | Kind::Removal(..) => 1,
        }
    }

    fn find_joints(&mut self, change: &Change, first: IVec3) -> usize {
        /// The candidates that take about a microsecond.
        const BATCH: usize = 16;
        let Kind::Stroke(stroke) = &change.kind else { return 0 };
        let joints = Joints { work: &self.work, sense: stroke.sense, voxel: stroke.voxel.into() };
        // Its cells, borders and marks read a voxel past its own points.
        let read = self.own.grown(1);
        let candidates = joints.candidates(first);
        let points = candidates.indices().map(|index| Brick::voxel(first, index));
        let points = points.filter(|&point| read.contains(point));
        self.mends.extend(points.filter_map(|point| Some((point, joints.mended(point)?))));
        candidates.count() as usize / BATCH
    }

    fn close(&mut self, change: &Change, first: IVec3) -> usize {
        let (Some(before), Some(after), Some(notes)) =
            (self.work.before.get(first), self.work.after.get(first), self.work.notes.get(first))
        else {
            return 0;
        };
        let (snapshot, mut rocks) = (&change.snapshot, after.rocks.clone());
        if let Some(cells) = CellChanges::new(snapshot, &self.work, first) {
            cells.settle(&exchange(change, first), &mut rocks, &mut self.patch.gain);
            let hull = cells.moved.hull(first);
            self.patch.moved.extend(hull.map(|cells| VoxelBox { max: cells.max + 1, ..cells }));
        }
        match &change.kind {
            Kind::Stroke(stroke) if stroke.sense == Sense::Fill => {
                keep_covered_surface(snapshot, stroke, &self.work, first, &mut rocks);
            }
            _ => forget_bare_borders(after, notes.changed, &mut rocks),
        }
        rocks.tidy();
        let flipped = before.rock & !after.rock;
        if change.loosens && !flipped.is_empty() {
            let rim = flipped & self.work.after.grown(first, |own| own.rock);
            self.patch.rim.extend(rim.indices().map(|index| Brick::voxel(first, index)));
        }

        let mut content = BrickContent::of(snapshot.edits.brick(first).as_deref());
        let old_marks = content.marks;
        let has_moved = match (&change.kind, change.kind.sense()) {
            (Kind::Sculpt(sculpt), _) => sculpt.store(snapshot, &self.work, first, &mut content),
            (kind, sense) => {
                let sense = sense.expect("only sculpting has none");
                let marks = &mut content.marks[sense as usize];
                *marks |= match kind {
                    Kind::Stroke(_) => taken_points(
                        &self.work,
                        first,
                        sense,
                        snapshot.scale(),
                        notes.covered,
                        *marks,
                    ),
                    _ => notes.covered,
                };
                kernel!(snapshot.simd, _simd => content.hold(sense, &notes.held))
            }
        };
        let marked = (old_marks[0] ^ content.marks[0]) | (old_marks[1] ^ content.marks[1]);
        if !has_moved && marked.is_empty() && rocks == content.rocks {
            return 1;
        }
        content.rocks = rocks;
        self.patch.changed.extend((notes.changed | notes.retyped | marked).hull(first));
        self.patch.bricks.push((first, content.pack().map(Arc::new)));
        4
    }
}

fn exchange(Change { snapshot, kind, .. }: &Change, first: IVec3) -> Exchange<'_> {
    match kind {
        Kind::Stroke(stroke) if stroke.sense == Sense::Fill => {
            Exchange::Give(stroke.laid_types(snapshot, first))
        }
        Kind::Stroke(_) | Kind::Removal(_, Rules::Current) => Exchange::Take(kind.hardness()),
        Kind::Sculpt(sculpt) => sculpt.exchange(),
        Kind::First(_) | Kind::Removal(_, Rules::First) => Exchange::Unchecked,
    }
}
