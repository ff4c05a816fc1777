//! A ledger as plain lists, for formats to store.

use std::sync::Arc;

use glam::IVec3;

use super::{History, Ledger, RecordError, Spent, UndoStep};
use crate::generate::prop::PropId;
use crate::generate::spec::Spec;
use crate::lattice::error::InputError;
use crate::lattice::grid::TILE_CELLS;
use crate::lattice::simd::InstructionSet;
use crate::world::brush::Brush;
use crate::world::edits::{BRICK_EDGE, Brick, ChunkCoord, ChunkSummary, Page};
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
    pub(super) fn new(first: IVec3, brick: Option<Arc<Brick>>) -> Self {
        Self { index: (first / BRICK_EDGE).into(), brick }
    }

    pub(super) fn first(&self) -> IVec3 {
        IVec3::from(self.index) * BRICK_EDGE
    }

    pub(super) fn chunk(&self) -> ChunkCoord {
        ChunkCoord::of(self.first())
    }

    fn check(&self) -> Result<(), InputError> {
        check_index("a brick's index", self.index, MAX_INDEX)
    }
}

fn check_index(what: &'static str, index: [i32; 3], max: f64) -> Result<(), InputError> {
    index.into_iter().try_for_each(|own| InputError::check(what, own.into(), -max, max))
}

/// A world's edits, as they come from storage.
pub enum StoredEdits {
    /// Every brick that is not untouched.
    Bricks(Vec<PlacedBrick>),
    /// Every chunk, to be loaded when it is read.
    Pages(Vec<(ChunkSummary, Arc<dyn Page>)>),
}

/// All that a [`Ledger`] holds, but for its snapshot's chunks.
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
    /// The latest edit's step first.
    pub history: Vec<Arc<UndoStep>>,
}

impl Ledger {
    /// Its content. Bricks are shared, not copied.
    pub fn to_archive(&self) -> Archive {
        Archive {
            spec: self.snapshot.plan.spec().clone(),
            origin: self.origin,
            sequence: self.sequence,
            spent: self.spent,
            harvested: self.snapshot.harvested.ids().collect(),
            zones: self.snapshot.zones.iter().collect(),
            history: self.history.steps().rev().cloned().collect(),
        }
    }

    /// Refuses a brick that is outside the world, a bad zone, and a sequence number that could overflow.
    pub fn from_archive(
        archive: Archive,
        edits: StoredEdits,
        simd: InstructionSet,
    ) -> Result<Self, RecordError> {
        let Archive { spec, origin, sequence, spent, harvested, zones, history: steps } = archive;
        InputError::check("the sequence number", sequence as f64, 0.0, (1u64 << 53) as f64)?;
        steps.iter().flat_map(|step| &step.bricks).try_for_each(PlacedBrick::check)?;
        let (mut snapshot, mut history) = (Snapshot::new(spec, simd), History::default());
        harvested.into_iter().for_each(|id| _ = snapshot.harvested.insert(id));
        match edits {
            StoredEdits::Bricks(bricks) => {
                for placed in bricks {
                    placed.check()?;
                    snapshot.edits.replace(placed.first(), placed.brick);
                }
            }
            StoredEdits::Pages(pages) => {
                for (summary, page) in pages {
                    let max = MAX_INDEX / f64::from(TILE_CELLS / BRICK_EDGE);
                    check_index("a chunk's index", summary.coord.0, max)?;
                    snapshot.edits.add_page(summary, page);
                }
            }
        }
        steps.into_iter().rev().for_each(|step| history.push(step));
        let mut ledger = Self { snapshot, origin, sequence, spent, history };
        zones.into_iter().try_for_each(|(id, brush)| ledger.protect(id, brush))?;
        Ok(ledger)
    }

    /// Gives up the edits in a chunk. It is no record, so the world has left its peers.
    pub fn drop_chunk(&mut self, coord: ChunkCoord) {
        self.snapshot.edits.remove_chunk(coord);
    }
}
