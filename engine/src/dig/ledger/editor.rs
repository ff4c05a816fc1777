//! Applies records to a private copy of a ledger, in slices.

use std::sync::Arc;

use super::draft::Draft;
use super::{Effect, Ledger, Record, RecordError, Spent, Touched, UndoStep};
use crate::dig::edit::{Edit, FinishedShare, Rules, SLICE};
use crate::generate::spec::Spec;
use crate::lattice::grid::VoxelBox;
use crate::world::edits::BRICK_EDGE;
use crate::world::field::Generated;

/// What any record costs, in about microseconds.
const RECORD_COST: usize = 12;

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
    /// The record in progress and the ledger before it, in case it meets damaged edits.
    begun: Option<(Record, Ledger)>,
    work_done: usize,
    touched: Touched,
}

enum Work {
    None,
    Editing(Box<Draft>),
    /// With the number of bricks put back.
    Undoing(Arc<UndoStep>, usize),
}

impl Editor {
    /// Starts from a ledger.
    pub fn new(ledger: Ledger) -> Self {
        let (generated, touched) = (Generated::new(&ledger.snapshot), Touched::default());
        Self { ledger, generated, work: Work::None, begun: None, work_done: 0, touched }
    }

    /// The state after the last record that ended.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// Goes on from another ledger. What it has touched and the work that it has done still count.
    pub fn restart_from(&mut self, ledger: Ledger) {
        (self.generated, self.work) = (Generated::new(&ledger.snapshot), Work::None);
        self.ledger = ledger;
    }

    /// Where its records have changed the world.
    pub fn into_touched(self) -> Touched {
        self.touched
    }

    /// Roughly the microseconds of work so far, where the generated field was at hand. It is counted,
    /// so it is the same on every machine.
    pub fn work_done(&self) -> usize {
        self.work_done
    }

    /// Applies a whole record.
    pub fn apply(&mut self, record: &Record) -> Result<Effect, RecordError> {
        self.begin(record)?;
        std::iter::repeat_with(|| self.advance()).flatten().next().expect("it never ends")
    }

    /// Starts a record, after the last one has ended. A refusal changes nothing.
    pub fn begin(&mut self, record: &Record) -> Result<(), RecordError> {
        self.work_done += RECORD_COST;
        self.ledger.check_read(record)?;
        self.begun = Some((record.clone(), self.ledger.clone()));
        match record {
            Record::Edit(edit) => self.begin_edits(vec![edit.rounded()?], Rules::Current)?,
            Record::Group(edits) => {
                self.begin_edits(Edit::rounded_group(edits)?, Rules::Current)?
            }
            Record::FirstEdit(edit) => self.begin_edits(vec![edit.rounded()?], Rules::First)?,
            Record::Undo => {
                let step = self.ledger.history.pop().ok_or(RecordError::NothingToUndo)?;
                let Spent { count, cubic_centimetres } = &mut self.ledger.spent;
                *count = count.saturating_sub(step.count);
                *cubic_centimetres = cubic_centimetres.saturating_sub(step.cubic_centimetres);
                self.work = Work::Undoing(step, 0);
            }
            &Record::Harvest(id) => {
                let is_new = self.ledger.snapshot.harvested.insert(id);
                is_new.then_some(()).ok_or(RecordError::AlreadyHarvested(id))?;
            }
            Record::Reconfigure(spec) => self.reconfigure(spec)?,
            &Record::Protect(id, brush) => self.ledger.protect(id, brush)?,
            &Record::Unprotect(id) => {
                let was_there = self.ledger.snapshot.zones.remove(id);
                was_there.then_some(()).ok_or(RecordError::NoSuchZone(id))?;
            }
        }
        Ok(())
    }

    /// Takes all the shares of the edit that it has just begun, in place of doing their work.
    pub fn take_shares(&mut self, shares: &[&FinishedShare]) {
        if let Work::Editing(draft) = &mut self.work {
            draft.take_shares(shares.iter().copied());
            self.work_done += shares.iter().map(|share| share.work).sum::<usize>();
        }
    }

    /// Works out one missing piece of the plan that an edit needs, near where it has got to. Returns
    /// false if there was none. It does not count as [work](Self::work_done).
    pub fn prepare(&mut self) -> bool {
        if let Work::Editing(draft) = &mut self.work { draft.prepare() } else { false }
    }

    /// Does a slice of the record, and returns its effect once it has ended. One that has met damaged
    /// edits is refused only then, and changes nothing.
    pub fn advance(&mut self) -> Option<Result<Effect, RecordError>> {
        let end = self.work_done + self.generated.evaluated + SLICE;
        while self.work_done + self.generated.evaluated < end {
            let Some(work) = self.step() else { return Some(self.end_record()) };
            self.work_done += work;
        }
        None
    }

    fn begin_edits(&mut self, edits: Vec<Edit>, rules: Rules) -> Result<(), RecordError> {
        let spent = self.ledger.spent_after(&edits)?;
        self.work = Work::Editing(Draft::new(self.ledger.clone(), edits, rules).into());
        self.ledger.spent = spent;
        Ok(())
    }

    fn reconfigure(&mut self, spec: &Spec) -> Result<(), RecordError> {
        let snapshot = &mut self.ledger.snapshot;
        snapshot.accepts(spec).then_some(()).ok_or(RecordError::VoxelSizeChange)?;
        *snapshot = snapshot.with_spec(spec.clone());
        self.ledger.history.trim(spec.def().edits.undo_depth as usize);
        self.work_done += 10 * SLICE;
        self.generated = Generated::new(&self.ledger.snapshot);
        Ok(())
    }

    /// Returns its work, or `None` if the record has none left.
    fn step(&mut self) -> Option<usize> {
        let snapshot = &mut self.ledger.snapshot;
        match &mut self.work {
            Work::None => None,
            Work::Editing(draft) => draft.step(snapshot, &mut self.generated, &mut self.touched),
            Work::Undoing(step, done) => {
                let placed = step.bricks.get(*done)?;
                let points = VoxelBox::cube(placed.first(), BRICK_EDGE);
                snapshot.edits.replace(points.min, placed.brick.clone());
                self.touched.add_points(points, snapshot.scale());
                self.touched.add_moved_ground(points.grown(1));
                *done += 1;
                Some(1)
            }
        }
    }

    fn end_record(&mut self) -> Result<Effect, RecordError> {
        let effect = match std::mem::replace(&mut self.work, Work::None) {
            Work::Editing(draft) => draft.finish(&mut self.ledger),
            Work::None | Work::Undoing(..) => Effect::default(),
        };
        if let Some((record, before)) = self.begun.take() {
            before.check_read(&record).inspect_err(|_| self.restart_from(before.clone()))?;
        }
        self.ledger.sequence += 1;
        Ok(Effect { sequence: self.ledger.sequence, ..effect })
    }
}
