//! Some or all of the parts of a change, one after another.

use std::iter::{Skip, StepBy};
use std::sync::Arc;

use super::Edit;
use super::change::{Change, Parts, Rules};
use super::part::{Part, Patch};
use crate::lattice::error::InputError;
use crate::lattice::grid::{TILE_CELLS, VoxelBox};
use crate::world::field::Generated;
use crate::world::snapshot::Snapshot;

/// The work in a slice, in units of about a microsecond.
pub(crate) const SLICE: usize = 150;
/// The bricks along a part's edge: on one thread, and on several. A part also works on the bricks around
/// it, so large ones repeat less, but small ones share out better.
const PART_EDGES: [i32; 2] = [11, 6];

pub(crate) struct Share {
    change: Arc<Change>,
    parts: StepBy<Skip<Parts>>,
    part: Option<Box<Part>>,
}

pub(crate) enum Progress {
    /// With about the microseconds that it took, but for the generated field.
    Worked(usize),
    Made(Patch),
    Done,
}

impl Share {
    /// One part in `count`, from part `index` on.
    pub fn new(change: Arc<Change>, index: usize, count: usize) -> Self {
        let parts =
            Parts::new(&change, PART_EDGES[usize::from(count > 1)]).skip(index).step_by(count);
        Self { change, parts, part: None }
    }

    /// Works out one missing piece of the plan, near where it has got to. Returns false if there was none.
    pub fn prepare(&mut self) -> bool {
        self.begin_part();
        let place = self.part.as_ref().and_then(|part| part.place());
        place.is_some_and(|first| {
            self.change.snapshot.plan.prepare(VoxelBox::around(first, 2 * TILE_CELLS))
        })
    }

    pub fn step(&mut self, field: &mut Generated) -> Progress {
        self.begin_part();
        if let Some(work) = self.part.as_mut().and_then(|part| part.step(&self.change, field)) {
            return Progress::Worked(work);
        }
        self.part.take().map_or(Progress::Done, |part| Progress::Made(part.patch))
    }

    fn begin_part(&mut self) {
        if self.part.is_none() {
            self.part = self.parts.next().map(|own| Part::new(&self.change, own).into());
        }
    }
}

/// One thread's share of a large edit. An [`Editor`](crate::Editor) puts the shares together.
pub struct EditShare {
    share: Share,
    field: Generated,
    made: FinishedShare,
}

/// What an [`EditShare`] made.
#[derive(Clone, Default)]
pub struct FinishedShare {
    pub(crate) patches: Vec<Patch>,
    pub(crate) work: usize,
}

impl EditShare {
    /// Share `index` of `count`, of the first pass of an edit that is to be the next change to a snapshot.
    pub fn new(
        snapshot: &Snapshot,
        edit: &Edit,
        index: usize,
        count: usize,
    ) -> Result<Self, InputError> {
        let change = Change::of_edit(snapshot, &edit.rounded()?, 0, Rules::Current);
        let (share, field) = (Share::new(change, index, count), Generated::new(snapshot));
        Ok(Self { share, field, made: FinishedShare::default() })
    }

    /// Works out one missing piece of the plan that it needs. Returns false if there was none.
    pub fn prepare(&mut self) -> bool {
        self.share.prepare()
    }

    /// Does a slice, and returns all that it made once it has ended.
    pub fn advance(&mut self) -> Option<FinishedShare> {
        let end = self.made.work + self.field.evaluated + SLICE;
        while self.made.work + self.field.evaluated < end {
            match self.share.step(&mut self.field) {
                Progress::Worked(work) => self.made.work += work,
                Progress::Made(patch) => self.made.patches.push(patch),
                Progress::Done => return Some(std::mem::take(&mut self.made)),
            }
        }
        None
    }
}
