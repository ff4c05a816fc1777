//! A ledger as plain lists, for formats to store.

use std::sync::Arc;

use glam::IVec3;

use super::{History, Ledger, RecordError, Spent, UndoStep};
use crate::generate::prop::PropId;
use crate::generate::spec::Spec;
use crate::lattice::error::InputError;
use crate::lattice::simd::InstructionSet;
use crate::world::brush::Brush;
use crate::world::edits::{BRICK_EDGE, Brick};
use crate::world::snapshot::Snapshot;

/// No edit reaches a brick whose index is further from zero.
const MAX_INDEX: f64 = (1 << 24) as f64;

/// A brick and its place.
#[derive(Clone, Debug)]
pub struct PlacedBrick {
    /// Counts bricks from the origin.
    pub index: [i32; 3],
    /// `None` if it is untouched.
    pub brick: Option<Arc<Brick>>,
}

impl PlacedBrick {
    pub(super) fn new(first: IVec3, brick: Option<&Arc<Brick>>) -> Self {
        Self { index: (first / BRICK_EDGE).into(), brick: brick.cloned() }
    }

    pub(super) fn first(&self) -> IVec3 {
        IVec3::from(self.index) * BRICK_EDGE
    }
}

/// All that a [`Ledger`] holds.
#[derive(Clone, Debug)]
pub struct Archive {
    /// The current spec.
    pub spec: Spec,
    /// [`Ledger::origin`].
    pub origin: u64,
    /// [`Ledger::sequence`].
    pub sequence: u64,
    /// [`Ledger::spent`].
    pub spent: Spent,
    /// In rising order.
    pub harvested: Vec<PropId>,
    /// The protected zones, by id.
    pub zones: Vec<(u64, Brush)>,
    /// Every brick that is not untouched.
    pub bricks: Vec<PlacedBrick>,
    /// The latest edit's step first.
    pub history: Vec<Arc<UndoStep>>,
}

impl Ledger {
    /// Its content. Bricks are shared, not copied.
    pub fn to_archive(&self) -> Archive {
        let bricks = self.snapshot.edits.bricks();
        Archive {
            spec: self.snapshot.plan.spec().clone(),
            origin: self.origin,
            sequence: self.sequence,
            spent: self.spent,
            harvested: self.snapshot.harvested.ids().collect(),
            zones: self.snapshot.zones.iter().collect(),
            bricks: bricks.map(|(first, brick)| PlacedBrick::new(first, Some(brick))).collect(),
            history: self.history.steps().rev().cloned().collect(),
        }
    }

    /// Refuses a brick that is outside the world, a bad zone, and a sequence number that could overflow.
    pub fn from_archive(archive: Archive, simd: InstructionSet) -> Result<Self, RecordError> {
        let Archive { spec, origin, sequence, spent, harvested, zones, bricks, history: steps } =
            archive;
        InputError::check("the sequence number", sequence as f64, 0.0, (1u64 << 53) as f64)?;
        let all = bricks.iter().chain(steps.iter().flat_map(|step| &step.bricks));
        for index in all.flat_map(|placed| placed.index) {
            InputError::check("a brick's index", index.into(), -MAX_INDEX, MAX_INDEX)?;
        }
        let (mut snapshot, mut history) = (Snapshot::new(spec, simd), History::default());
        harvested.into_iter().for_each(|id| _ = snapshot.harvested.insert(id));
        bricks
            .into_iter()
            .for_each(|placed| _ = snapshot.edits.replace(placed.first(), placed.brick));
        steps.into_iter().rev().for_each(|step| history.push(step));
        let mut ledger = Self { snapshot, origin, sequence, spent, history };
        zones.into_iter().try_for_each(|(id, brush)| ledger.protect(id, brush))?;
        Ok(ledger)
    }
}
