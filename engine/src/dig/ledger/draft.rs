//! An edit in progress: its brush, and then the rock that falls.

use std::sync::Arc;
use std::vec;

use glam::IVec3;

use super::{Effect, Ledger, PlacedBrick, Touched, UndoStep};
use crate::dig::edit::{BrickPoints, Change, Edit, FinishedShare, Patch, Progress, Rules, Share};
use crate::dig::fall::{Fall, Piece};
use crate::world::amounts::Amounts;
use crate::world::edits::{Action, ChunkCoord};
use crate::world::field::Generated;
use crate::world::snapshot::Snapshot;

pub(super) struct Draft {
    before: Ledger,
    action: Action,
    rules: Rules,
    /// The widest piece that may fall, in metres.
    loosen: Option<f64>,
    phase: Phase,
    /// What the change in progress has gained so far, and what those before it have.
    gain: Amounts,
    total_gain: Amounts,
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
    /// The edit must be [rounded](Edit::rounded).
    pub fn new(before: Ledger, edit: &Edit, rules: Rules) -> Self {
        let gain = Amounts::none(&before.snapshot.plan);
        Self {
            action: edit.action,
            rules,
            loosen: edit.loosening_width(),
            phase: Phase::Brushing(Share::new(
                Change::of_edit(&before.snapshot, edit, rules),
                0,
                1,
            )),
            total_gain: gain.clone(),
            gain,
            rim: Vec::new(),
            effect: Effect::default(),
            bricks: Vec::new(),
            before,
        }
    }

    /// In place of brushing.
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
        let Self { before, total_gain, effect, mut bricks, .. } = self;
        bricks.sort_unstable_by_key(|&first| (ChunkCoord::of(first), first.to_array()));
        bricks.dedup();
        let old = |first: IVec3| PlacedBrick::new(first, before.snapshot.edits.brick(first));
        ledger.history.push(Arc::new(UndoStep {
            cubic_centimetres: ledger.spent.cubic_centimetres - before.spent.cubic_centimetres,
            bricks: bricks.into_iter().map(old).collect(),
        }));
        let plan = &before.snapshot.plan;
        ledger.history.trim(plan.spec().def().edits.undo_depth as usize);
        Effect { removed: total_gain.losses(plan), added: total_gain.gains(plan), ..effect }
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
        work
    }

    fn next_phase(&mut self, snapshot: &Snapshot) -> Phase {
        let plan = &snapshot.plan;
        let gain = std::mem::replace(&mut self.gain, Amounts::none(plan));
        self.total_gain.add_all(&gain);
        let mut pieces = match std::mem::replace(&mut self.phase, Phase::Done) {
            Phase::Brushing(_) | Phase::Merging(_) | Phase::Done => {
                let is_carve = self.action == Action::Carve;
                self.effect.volume = if is_carve { gain.losses(plan) } else { gain.gains(plan) };
                // So that the pieces do not depend on how the edit was cut into parts.
                let mut rim = std::mem::take(&mut self.rim);
                rim.sort_unstable_by_key(IVec3::to_array);
                let fall =
                    self.loosen.map(|width| Fall::new(&self.before.snapshot, snapshot, rim, width));
                return fall.map_or(Phase::Done, |fall| Phase::Falling(fall.into()));
            }
            Phase::Falling(fall) => fall.pieces.into_iter(),
            Phase::Removing(_, piece, rest) => {
                self.effect.pieces.push(Arc::new(Piece { removed: gain.losses(plan), ..piece }));
                rest
            }
        };
        pieces.next().map_or(Phase::Done, |(piece, points)| {
            Phase::Removing(
                Share::new(Change::of_piece(snapshot, points, self.rules), 0, 1),
                piece,
                pieces,
            )
        })
    }
}
