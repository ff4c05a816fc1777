//! A record's edits in progress: for each, the passes of its brush, and then the rock that falls.

use std::sync::Arc;
use std::vec;

use glam::IVec3;

use super::{Effect, Ledger, PlacedBrick, Touched, UndoStep};
use crate::dig::edit::{
    Action, BrickPoints, Change, Edit, FinishedShare, Patch, Progress, Rules, Share,
};
use crate::dig::fall::{Fall, Piece};
use crate::world::amounts::Amounts;
use crate::world::edits::ChunkCoord;
use crate::world::field::Generated;
use crate::world::snapshot::Snapshot;

pub(super) struct Draft {
    before: Ledger,
    edits: Vec<Edit>,
    rules: Rules,
    /// The edit in progress, its pass, and the world before it.
    edit: usize,
    pass: usize,
    before_edit: Snapshot,
    phase: Phase,
    /// What the change in progress has gained so far.
    gain: Amounts,
    /// The sums for the [`Effect`], over the changes that have ended.
    volume: Amounts,
    removed: Amounts,
    added: Amounts,
    rim: Vec<IVec3>,
    effect: Effect,
    /// The first point of each brick that it has changed.
    bricks: Vec<IVec3>,
}

enum Phase {
    Brushing(Share),
    /// Other threads have made its parts.
    Merging(vec::IntoIter<Patch>),
    Falling(Box<Fall>),
    /// One piece, before the rest.
    Removing(Share, Piece, vec::IntoIter<(Piece, BrickPoints)>),
    Done,
}

impl Draft {
    /// There must be an edit, and each must be [rounded](Edit::rounded).
    pub fn new(before: Ledger, edits: Vec<Edit>, rules: Rules) -> Self {
        let none = || Amounts::none(&before.snapshot.plan);
        let first = Change::of_edit(&before.snapshot, &edits[0], 0, rules);
        Self {
            rules,
            edit: 0,
            pass: 0,
            before_edit: before.snapshot.clone(),
            phase: Phase::Brushing(Share::new(first, 0, 1)),
            gain: none(),
            volume: none(),
            removed: none(),
            added: none(),
            rim: Vec::new(),
            effect: Effect {
                tags: edits.iter().filter_map(|edit| edit.tag).collect(),
                ..Effect::default()
            },
            bricks: Vec::new(),
            edits,
            before,
        }
    }

    /// In place of the first pass.
    pub fn take_shares<'a>(&mut self, shares: impl Iterator<Item = &'a FinishedShare>) {
        let patches: Vec<_> = shares.flat_map(|share| &share.patches).cloned().collect();
        self.phase = Phase::Merging(patches.into_iter());
    }

    pub fn prepare(&mut self) -> bool {
        if let Phase::Brushing(share) = &mut self.phase { share.prepare() } else { false }
    }

    /// Returns about the microseconds that it took, or `None` if there was nothing left to do.
    pub fn step(
        &mut self,
        snapshot: &mut Snapshot,
        field: &mut Generated,
        touched: &mut Touched,
    ) -> Option<usize> {
        let progress = match &mut self.phase {
            Phase::Brushing(share) | Phase::Removing(share, ..) => share.step(field),
            Phase::Merging(patches) => patches.next().map_or(Progress::Done, Progress::Made),
            Phase::Falling(fall) => {
                if fall.step(snapshot, field) {
                    Progress::Done
                } else {
                    Progress::Worked(1)
                }
            }
            Phase::Done => return None,
        };
        Some(match progress {
            Progress::Worked(work) => work,
            Progress::Made(patch) => self.adopt(patch, snapshot, touched),
            Progress::Done => {
                self.phase = self.next_phase(snapshot);
                1
            }
        })
    }

    /// Adds its undo step to the ledger that it has changed.
    pub fn finish(self, ledger: &mut Ledger) -> Effect {
        let (before, count) = (self.before.clone(), self.edits.len() as u64);
        let (effect, bricks) = self.into_result();
        let old = |first: IVec3| PlacedBrick::new(first, before.snapshot.edits.brick(first));
        ledger.history.push(Arc::new(UndoStep {
            count,
            cubic_centimetres: ledger.spent.cubic_centimetres - before.spent.cubic_centimetres,
            bricks: bricks.into_iter().map(old).collect(),
        }));
        ledger.history.trim(before.snapshot.plan.spec().def().edits.undo_depth as usize);
        effect
    }

    /// Its effect, and the first point of each brick that it has changed, once.
    pub fn into_result(self) -> (Effect, Vec<IVec3>) {
        let Self { before, volume, removed, added, effect, mut bricks, .. } = self;
        bricks.sort_unstable_by_key(|&first| (ChunkCoord::of(first), first.to_array()));
        bricks.dedup();
        let [volume, removed, added] =
            [volume, removed, added].map(|sum| sum.gains(&before.snapshot.plan));
        (Effect { volume, removed, added, ..effect }, bricks)
    }

    fn adopt(&mut self, patch: Patch, snapshot: &mut Snapshot, touched: &mut Touched) -> usize {
        let work = 1 + patch.bricks.len() / 2;
        for (first, brick) in patch.bricks {
            snapshot.edits.replace(first, brick);
            self.bricks.push(first);
        }
        patch.changed.into_iter().for_each(|points| touched.add_points(points, snapshot.scale()));
        patch.moved.into_iter().for_each(|corners| touched.add_moved_ground(corners));
        self.gain.add_all(&patch.gain);
        self.rim.extend(patch.rim);
        self.effect.clipped |= patch.is_clipped;
        work
    }

    fn next_phase(&mut self, snapshot: &Snapshot) -> Phase {
        let plan = &snapshot.plan;
        let gain = std::mem::replace(&mut self.gain, Amounts::none(plan));
        self.removed.add_losses(&gain);
        self.added.add_gains(&gain);
        let mut pieces = match std::mem::replace(&mut self.phase, Phase::Done) {
            Phase::Brushing(_) | Phase::Merging(_) | Phase::Done => {
                return self.end_pass(snapshot, &gain);
            }
            Phase::Falling(fall) => fall.pieces.into_iter(),
            Phase::Removing(_, piece, rest) => {
                self.effect.pieces.push(Arc::new(Piece { removed: gain.losses(plan), ..piece }));
                rest
            }
        };
        let Some((piece, points)) = pieces.next() else { return self.next_edit(snapshot) };
        Phase::Removing(
            Share::new(Change::of_piece(snapshot, points, self.rules), 0, 1),
            piece,
            pieces,
        )
    }

    fn end_pass(&mut self, snapshot: &Snapshot, gain: &Amounts) -> Phase {
        let edit = &self.edits[self.edit];
        match edit.action {
            Action::Carve => self.volume.add_losses(gain),
            Action::Fill => self.volume.add_gains(gain),
            _ => {}
        }
        self.pass += 1;
        if self.pass < Change::passes(edit) {
            return self.brush(snapshot);
        }
        let Some(width) = edit.loosening_width() else { return self.next_edit(snapshot) };
        // So that the pieces do not depend on how the edit was cut into parts.
        let mut rim = std::mem::take(&mut self.rim);
        rim.sort_unstable_by_key(IVec3::to_array);
        Phase::Falling(Fall::new(&self.before_edit, snapshot, rim, width).into())
    }

    fn next_edit(&mut self, snapshot: &Snapshot) -> Phase {
        (self.edit, self.pass) = (self.edit + 1, 0);
        if self.edit == self.edits.len() {
            return Phase::Done;
        }
        self.before_edit = snapshot.clone();
        self.brush(snapshot)
    }

    fn brush(&self, snapshot: &Snapshot) -> Phase {
        let change = Change::of_edit(snapshot, &self.edits[self.edit], self.pass, self.rules);
        Phase::Brushing(Share::new(change, 0, 1))
    }
}
