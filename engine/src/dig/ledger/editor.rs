//! Applies records to a private copy of a ledger, in slices.

use std::collections::BTreeMap;
use std::sync::Arc;

use ahash::AHashSet;
use glam::IVec3;

use super::{Effect, Ledger, PlacedBrick, Record, RecordError, Spent, UndoStep};
use crate::dig::edit::{Edit, Stroke};
use crate::dig::fall::Fall;
use crate::generate::plan::Plan;
use crate::generate::spec::Spec;
use crate::lattice::grid::{TILE_CELLS, TileCoord, VoxelBox};
use crate::schema::suggestion;
use crate::world::edits::{Action, BRICK_EDGE, ChunkCoord, Footprint};
use crate::world::field::Generated;

/// Work is counted in units of about a microsecond: in a slice, for a brick, and for a block of
/// the generated field.
const SLICE: usize = 150;
const BRICK_COST: usize = 12;
const BLOCK_COST: usize = 2;

/// Applies records one after another.
///
/// ```
/// use speleo_engine::spec::{Spec, StratumDef, WorldDef};
/// use speleo_engine::{Brush, Edit, Editor, InstructionSet, Ledger, Record};
///
/// # let mut world = WorldDef::default();
/// # world.strata.push(StratumDef::default());
/// # world.strata[0].name = "caves".into();
/// let fresh = Ledger::new(Spec::new(world)?, InstructionSet::best());
/// let mut editor = Editor::new(fresh.clone());
/// let dig = Edit::carve(Brush::upright_box([0.0, 0.0, -900.0], [1.0; 3]));
/// assert_eq!(editor.apply(&Record::Edit(dig))?.volume, [("rock".into(), 8.0)]);
/// editor.apply(&Record::Undo)?;
/// assert_eq!(editor.ledger().snapshot().hash(), fresh.snapshot().hash());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Editor {
    /// It is between two states while a record is in progress.
    ledger: Ledger,
    generated: Generated,
    work: Work,
    spent_work: usize,
    changed: BTreeMap<ChunkCoord, Footprint>,
    /// Noted brick by brick, since a chunk's footprint around a slanted brush reaches more.
    tiles: AHashSet<TileCoord>,
}

enum Work {
    None,
    Brushing(Box<Stroke>, Box<Draft>),
    Falling(Box<Fall>, Box<Draft>),
    /// With the number of bricks put back.
    Undoing(Arc<UndoStep>, usize),
}

/// An edit in progress.
struct Draft {
    before: Ledger,
    loosen: Option<f64>,
    effect: Effect,
    /// The first point of each brick that it has changed.
    bricks: Vec<IVec3>,
}

impl Editor {
    /// Starts from a ledger.
    pub fn new(ledger: Ledger) -> Self {
        let generated = Generated::new(&ledger.snapshot);
        let (changed, tiles) = Default::default();
        Self { ledger, generated, work: Work::None, spent_work: 0, changed, tiles }
    }

    /// The state after the last record that ended.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// What its records have changed, one box for each chunk.
    pub fn footprints(&self) -> impl Iterator<Item = Footprint> {
        self.changed.values().copied()
    }

    /// The tiles of every level whose meshes read what changed, in no set order.
    pub fn tiles(&self) -> impl Iterator<Item = TileCoord> {
        self.tiles.iter().copied()
    }

    /// Roughly the microseconds of work so far. It is counted, so it is the same on every machine.
    pub fn work_done(&self) -> usize {
        self.spent_work + BLOCK_COST * self.generated.evaluated
    }

    /// Applies a whole record.
    pub fn apply(&mut self, record: &Record) -> Result<Effect, RecordError> {
        self.begin(record)?;
        Ok(std::iter::repeat_with(|| self.advance()).flatten().next().expect("it never ends"))
    }

    /// Starts a record, after the last one has ended. A refusal changes nothing.
    pub fn begin(&mut self, record: &Record) -> Result<(), RecordError> {
        self.spent_work += BRICK_COST;
        match record {
            Record::Edit(edit) => self.begin_edit(edit.rounded()?)?,
            Record::Undo => {
                let step = self.ledger.history.pop().ok_or(RecordError::NothingToUndo)?;
                let Spent { count, cubic_centimetres } = &mut self.ledger.spent;
                *count = count.saturating_sub(1);
                *cubic_centimetres = cubic_centimetres.saturating_sub(step.cubic_centimetres);
                self.work = Work::Undoing(step, 0);
            }
            &Record::Harvest(id) => {
                self.ledger
                    .snapshot
                    .harvested
                    .insert(id)
                    .then_some(())
                    .ok_or(RecordError::AlreadyHarvested(id))?;
            }
            Record::Reconfigure(spec) => self.reconfigure(spec)?,
        }
        Ok(())
    }

    /// Works out one missing piece of the plan that an edit needs, near where it has got to. Returns
    /// false if there was none. It does not count as [work](Self::work_done).
    pub fn prepare(&self) -> bool {
        let Work::Brushing(stroke, _) = &self.work else { return false };
        stroke.place().is_some_and(|first| {
            self.ledger.snapshot.plan.prepare(VoxelBox::around(first, 2 * TILE_CELLS))
        })
    }

    /// Does a slice of the record, and returns its effect once it has ended.
    pub fn advance(&mut self) -> Option<Effect> {
        let end = self.work_done() + SLICE;
        while self.work_done() < end {
            if let Some(effect) = self.step() {
                self.ledger.sequence += 1;
                return Some(Effect { sequence: self.ledger.sequence, ..effect });
            }
        }
        None
    }

    fn begin_edit(&mut self, edit: Edit) -> Result<(), RecordError> {
        let (snapshot, spent) = (&self.ledger.snapshot, self.ledger.spent);
        if let Some(name) =
            edit.material.as_deref().filter(|name| snapshot.rock_number(name).is_none())
        {
            let hint = suggestion(name, snapshot.plan.rocks().iter().map(|name| &**name));
            return Err(RecordError::NoSuchRock { name: name.to_owned(), hint });
        }
        let charge = (edit.brush.volume() * 1e6).round() as u64;
        let spent = Spent {
            count: spent.count.saturating_add(1),
            cubic_centimetres: spent.cubic_centimetres.saturating_add(charge),
        };
        let limits = &snapshot.plan.spec().def().edits;
        for (key, limit, needed) in [
            ("max_radius", limits.max_radius.metres(), edit.brush.radius()),
            ("max_count", limits.max_count.into(), spent.count as f64),
            ("max_volume", limits.max_volume, spent.cubic_metres()),
        ] {
            if limit > 0.0 && needed > limit {
                return Err(RecordError::OverBudget { key, limit, needed });
            }
        }
        let loosen = edit.loosen.filter(|_| edit.action == Action::Carve);
        let draft = Draft {
            before: self.ledger.clone(),
            loosen,
            effect: Effect::default(),
            bricks: Vec::new(),
        };
        self.work = Work::Brushing(Stroke::new(snapshot, edit).into(), draft.into());
        self.ledger.spent = spent;
        Ok(())
    }

    fn reconfigure(&mut self, spec: &Spec) -> Result<(), RecordError> {
        let snapshot = &mut self.ledger.snapshot;
        snapshot.accepts(spec).then_some(()).ok_or(RecordError::VoxelSizeChange)?;
        snapshot.plan = Arc::new(Plan::new(spec.clone()));
        self.ledger.history.trim(spec.def().edits.undo_depth as usize);
        self.spent_work = self.work_done() + 10 * SLICE;
        self.generated = Generated::new(&self.ledger.snapshot);
        Ok(())
    }

    fn step(&mut self) -> Option<Effect> {
        let Self { ledger: Ledger { snapshot, .. }, generated, spent_work, changed, tiles, .. } =
            self;
        let levels = 0..=snapshot.scale().top_level();
        let mut note = |voxels: VoxelBox| {
            tiles.extend(levels.clone().flat_map(|level| Footprint(voxels).tiles(level).tiles()));
            let footprint = changed.entry(ChunkCoord::of(voxels.min)).or_insert(Footprint(voxels));
            *footprint = footprint.union(Footprint(voxels));
            voxels.min & !(BRICK_EDGE - 1)
        };
        self.work = match std::mem::replace(&mut self.work, Work::None) {
            Work::None => return Some(Effect::default()),
            Work::Brushing(mut stroke, mut draft) => match stroke.next_brick() {
                Some(first) => {
                    *spent_work += BRICK_COST;
                    draft.bricks.extend(stroke.apply(first, snapshot, generated).map(note));
                    Work::Brushing(stroke, draft)
                }
                None => {
                    *spent_work += 1;
                    let Some(volume) = stroke.measure(&draft.before.snapshot, snapshot, generated)
                    else {
                        self.work = Work::Brushing(stroke, draft);
                        return None;
                    };
                    draft.effect.volume = volume;
                    let Some(width) = draft.loosen else { return Some(self.end_edit(*draft)) };
                    Work::Falling(
                        Fall::new(&draft.before.snapshot, snapshot, stroke.rim, width).into(),
                        draft,
                    )
                }
            },
            Work::Falling(mut fall, mut draft) => {
                *spent_work += 1;
                let mut removed = |voxels| {
                    *spent_work += BRICK_COST;
                    draft.bricks.push(note(voxels));
                };
                if fall.step(snapshot, generated, &mut removed) {
                    draft.effect.pieces = fall.pieces.into_iter().map(Arc::new).collect();
                    return Some(self.end_edit(*draft));
                }
                Work::Falling(fall, draft)
            }
            Work::Undoing(step, done) => {
                let Some(placed) = step.bricks.get(done) else { return Some(Effect::default()) };
                *spent_work += 1;
                snapshot.edits.replace(placed.first(), placed.brick.clone());
                note(VoxelBox { min: placed.first(), max: placed.first() + (BRICK_EDGE - 1) });
                Work::Undoing(step, done + 1)
            }
        };
        None
    }

    fn end_edit(&mut self, Draft { before, effect, mut bricks, .. }: Draft) -> Effect {
        bricks.sort_unstable_by_key(|&first| (ChunkCoord::of(first), first.to_array()));
        bricks.dedup();
        let old = |first: IVec3| PlacedBrick::new(first, before.snapshot.edits.brick(first));
        self.ledger.history.push(Arc::new(UndoStep {
            cubic_centimetres: self.ledger.spent.cubic_centimetres - before.spent.cubic_centimetres,
            bricks: bricks.into_iter().map(old).collect(),
        }));
        self.ledger.history.trim(before.snapshot.plan.spec().def().edits.undo_depth as usize);
        effect
    }
}
