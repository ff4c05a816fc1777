//! Adds and retires predictions, and lays them again on a ledger that has changed, in slices.
//!
//! A prediction is made again only if the bricks around it are no longer those that it read. So a
//! record that confirms the oldest costs the others nothing.

use std::sync::Arc;

use super::draft::Draft;
use super::predictions::{MAX_PREDICTIONS, Made, Prediction, Predictions, setting, surroundings};
use super::{Effect, Ledger, RecordError, Touched};
use crate::dig::edit::{Edit, MAX_GROUP_POINTS, Rules, SLICE};
use crate::lattice::error::InputError;
use crate::world::field::Generated;
use crate::world::snapshot::Snapshot;

/// The predictions of a ledger, while records change that. The ledger must stay the same from one
/// [`advance`](Self::advance) to the next, until that returns true.
pub struct Predictor {
    /// The world that showed at the start.
    start: Snapshot,
    list: Vec<Prediction>,
    /// How many of those lie on the ledger as it last was, and its hash.
    laid: usize,
    ledger_hash: u64,
    /// One that comes after them all, and its effect once it is made.
    new: Option<(u64, Arc<[Edit]>)>,
    effect: Option<Effect>,
    running: Option<Box<Running>>,
    /// What predictions did that have come or gone since the start.
    changes: Vec<Arc<Made>>,
    work_done: usize,
}

/// A prediction that is being made.
struct Running {
    id: u64,
    edits: Arc<[Edit]>,
    before: Snapshot,
    after: Snapshot,
    draft: Draft,
    generated: Generated,
    touched: Touched,
}

impl Predictor {
    /// The predictions must be those of the ledger.
    pub fn new(ledger: &Ledger, predictions: &Predictions) -> Self {
        Self {
            start: predictions.snapshot().unwrap_or(&ledger.snapshot).clone(),
            list: predictions.list.to_vec(),
            laid: predictions.list.len(),
            ledger_hash: ledger.snapshot.hash(),
            new: None,
            effect: None,
            running: None,
            changes: Vec::new(),
            work_done: 0,
        }
    }

    /// As [`Editor::work_done`](super::Editor::work_done).
    pub fn work_done(&self) -> usize {
        self.work_done
    }

    /// Starts a prediction, after the last one has been made. It is refused if the ledger would refuse
    /// the edits as a group.
    pub fn begin(&mut self, ledger: &Ledger, id: u64, edits: &[Edit]) -> Result<(), RecordError> {
        let (mut edits, scale) = (Edit::rounded_group(edits)?, ledger.snapshot.scale());
        Edit::check_new_group(&edits, scale)?;
        ledger.spent_after(&edits)?;
        if self.list.len() == MAX_PREDICTIONS {
            return Err(RecordError::TooManyPredictions);
        }
        // One record can have them all made again.
        let all = self.list.iter().flat_map(|other| &*other.edits).chain(&edits);
        let what =
            "the number of lattice points in and within 7 voxels of all predictions' brushes";
        InputError::check(what, all.map(|edit| edit.points(scale)).sum(), 0.0, MAX_GROUP_POINTS)?;
        edits.iter_mut().for_each(|edit| edit.loosen = None);
        self.new = Some((id, edits.into()));
        Ok(())
    }

    /// What the prediction that was last begun did, once it has been made.
    pub fn take_effect(&mut self) -> Option<Effect> {
        self.effect.take()
    }

    /// Refuses an id that no prediction has.
    pub fn check_ids(&self, ids: &[u64]) -> Result<(), RecordError> {
        let unknown = ids.iter().find(|&&id| self.list.iter().all(|known| known.id != id));
        unknown.map_or(Ok(()), |&id| Err(RecordError::NoSuchPrediction(id)))
    }

    /// Takes some back.
    pub fn retire(&mut self, ids: &[u64]) {
        if let Some(first) = self.list.iter().position(|known| ids.contains(&known.id)) {
            let retired = self.list.extract_if(first.., |known| ids.contains(&known.id));
            self.changes.extend(retired.map(|known| known.made));
            self.laid = self.laid.min(first);
        }
    }

    /// As [`Editor::prepare`](super::Editor::prepare).
    pub fn prepare(&mut self) -> bool {
        self.running.as_mut().is_some_and(|running| running.draft.prepare())
    }

    /// Does a slice. Returns true once every prediction lies on the ledger.
    pub fn advance(&mut self, ledger: &Ledger) -> bool {
        if std::mem::replace(&mut self.ledger_hash, ledger.snapshot.hash()) != self.ledger_hash {
            self.laid = 0;
        }
        let mut work = 0;
        while work < SLICE {
            if let Some(running) = &mut self.running {
                let Running { draft, after, generated, touched, .. } = &mut **running;
                let evaluated = generated.evaluated;
                let step = draft.step(after, generated, touched);
                self.work_done += step.unwrap_or(0);
                work += step.unwrap_or(0) + generated.evaluated - evaluated;
                if step.is_none() {
                    self.end_running(ledger);
                }
            } else if self.laid < self.list.len() {
                let step = self.lay_next(ledger);
                (work, self.work_done) = (work + step, self.work_done + step);
            } else if let Some((id, edits)) = self.new.take() {
                self.running = Some(Running::new(ledger, self.top(ledger), id, edits).into());
                if self.prepare() {
                    break;
                }
            } else {
                return true;
            }
        }
        false
    }

    /// After [`advance`](Self::advance) has returned true. From what the records since the start have
    /// touched, it gives where the world that shows has changed.
    pub fn finish(self, ledger: &Ledger, records: Touched) -> (Predictions, Touched) {
        if self.list.is_empty() && self.changes.is_empty() {
            return (Predictions::default(), records);
        }
        let (top, mut touched) = (self.top(ledger), Touched::default());
        for candidates in self.changes.iter().map(|made| &made.touched).chain([&records]) {
            touched.add_differing(candidates, [&self.start, &top]);
        }
        let snapshot = (!self.list.is_empty()).then_some(top);
        (Predictions { list: self.list.into(), snapshot }, touched)
    }

    /// The ledger's world with the predictions that have been laid on it.
    fn top(&self, ledger: &Ledger) -> Snapshot {
        let edits =
            self.list[..self.laid].last().map_or(&ledger.snapshot.edits, |last| &last.after);
        ledger.snapshot.with_predicted(edits.clone())
    }

    /// Lays one as it was, or else begins to make it again. Returns its work.
    fn lay_next(&mut self, ledger: &Ledger) -> usize {
        let mut top = self.top(ledger);
        let Prediction { id, edits, before, after, made } = &mut self.list[self.laid];
        let has_same_setting = made.setting == setting(&top);
        if has_same_setting && *before == top.edits.hash() {
            self.laid += 1;
            return 1;
        }
        let work = edits.len() + made.bricks.len() / 4;
        if has_same_setting && made.surroundings == surroundings(&top, edits) {
            *before = top.edits.hash();
            for &first in &made.bricks {
                top.edits.replace(first, after.brick(first));
            }
            *after = top.edits;
            self.laid += 1;
        } else {
            self.changes.push(Arc::clone(made));
            self.running = Some(Running::new(ledger, top, *id, Arc::clone(edits)).into());
        }
        work
    }

    fn end_running(&mut self, ledger: &Ledger) {
        let Some(running) = self.running.take() else { return };
        let Running { id, edits, before, after, draft, touched, .. } = *running;
        let (effect, bricks) = draft.into_result();
        let (setting, surroundings) = (setting(&before), surroundings(&before, &edits));
        let made = Arc::new(Made { setting, surroundings, bricks, touched });
        self.changes.push(Arc::clone(&made));
        let prediction =
            Prediction { id, edits, before: before.edits.hash(), after: after.edits, made };
        if let Some(old) = self.list.get_mut(self.laid) {
            *old = prediction;
        } else {
            self.list.push(prediction);
            self.effect = Some(Effect { sequence: ledger.sequence, ..effect });
        }
        self.laid += 1;
    }
}

impl Running {
    fn new(ledger: &Ledger, before: Snapshot, id: u64, edits: Arc<[Edit]>) -> Self {
        let on_top = Ledger { snapshot: before.clone(), ..ledger.clone() };
        Self {
            id,
            after: before.clone(),
            draft: Draft::new(on_top, edits.to_vec(), Rules::Current),
            generated: Generated::new(&before),
            touched: Touched::default(),
            edits,
            before,
        }
    }
}
