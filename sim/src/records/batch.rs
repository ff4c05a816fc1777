//! The job that applies a batch of requests.

use std::sync::Arc;

use speleo_engine::{
    Edit, Editor, Effect, Footprint, Predictor, PropId, Record, RecordError, TileCoord,
};
use speleo_formats::save::{Allowance, Author, Body, Message, encode_record};

use super::{RecordLog, Request, ShareWork};
use crate::work::{Scratch, Slice, Task, Work};
use crate::{Applied, Outcome, Refusal, Stage, Ticket};

pub(super) struct Batch {
    pub log: RecordLog,
    pub requests: Vec<(Ticket, Arc<Request>)>,
    /// It takes no further request after about this many microseconds of work.
    pub quota: usize,
    /// If its first record is a large edit, the tasks that make that. The graph runs them first.
    pub shares: Vec<Arc<Task<ShareWork>>>,
}

/// What a batch did.
pub(crate) struct AppliedBatch {
    pub log: RecordLog,
    /// For as many of its requests as it took.
    pub outcomes: Vec<Outcome>,
    /// The bytes of its records. `None` if a peer's state replaced the world.
    pub records: Option<Vec<Arc<[u8]>>>,
    pub work: usize,
    /// Whether the spec or the whole state is another, so that no mesh can be kept.
    pub replaces_world: bool,
    pub footprints: Vec<Footprint>,
    /// Boxes around the ground that has moved, by the level-0 tiles that read them.
    pub moved_ground: Vec<(TileCoord, Footprint)>,
    pub harvested: Vec<PropId>,
    /// The tiles of every level that read those footprints, in order.
    pub tiles: Vec<TileCoord>,
}

struct BatchProgress {
    editor: Editor,
    predictor: Predictor,
    has_changed_predictions: bool,
    /// Once it takes no more requests, the predictions are laid on what those have left.
    has_taken_all: bool,
    applied: AppliedBatch,
    /// The bytes of the record in progress.
    record: Option<Arc<[u8]>>,
    /// Of the request in progress: the records that it has begun, their effects, and what to go
    /// back to if a later one is refused.
    begun: usize,
    effects: Vec<Effect>,
    fallback: (RecordLog, Option<usize>),
}

pub(crate) struct BatchWork {
    batch: Batch,
    progress: Option<Box<BatchProgress>>,
}

impl BatchWork {
    pub(super) fn task(batch: Batch) -> Arc<Task<Self>> {
        Task::new(None, Self { batch, progress: None })
    }
}

impl Work for BatchWork {
    type Output = AppliedBatch;

    fn stages(&self) -> &'static [Stage] {
        &[Stage::Edit]
    }

    fn prepare(&mut self) -> bool {
        self.progress
            .as_mut()
            .is_some_and(|progress| progress.editor.prepare() || progress.predictor.prepare())
    }

    fn advance(&mut self, _: &Scratch) -> Slice<AppliedBatch> {
        let mut progress =
            self.progress.take().unwrap_or_else(|| BatchProgress::new(&self.batch).into());
        if progress.advance(&self.batch) {
            return Slice::Finished(progress.finish(&self.batch));
        }
        self.progress = Some(progress);
        Slice::More
    }
}

impl BatchProgress {
    fn new(Batch { log, .. }: &Batch) -> Self {
        let (outcomes, footprints, moved_ground, harvested, tiles) = Default::default();
        let records = Some(Vec::new());
        Self {
            editor: Editor::new(log.ledger.clone()),
            predictor: Predictor::new(&log.ledger, &log.predictions),
            has_changed_predictions: false,
            has_taken_all: false,
            applied: AppliedBatch {
                log: log.clone(),
                outcomes,
                records,
                work: 0,
                replaces_world: false,
                footprints,
                moved_ground,
                harvested,
                tiles,
            },
            record: None,
            begun: 0,
            effects: Vec::new(),
            fallback: (log.clone(), Some(0)),
        }
    }

    /// Does a slice. Returns true once the batch has ended.
    fn advance(&mut self, batch: &Batch) -> bool {
        self.has_taken_all = self.has_taken_all || self.take_requests(batch);
        self.has_taken_all && self.predictor.advance(&self.applied.log.ledger)
    }

    /// Does a slice. Returns true once the last request that it will take has ended.
    fn take_requests(&mut self, batch: &Batch) -> bool {
        let (ticket, request) = &batch.requests[self.applied.outcomes.len()];
        let Some(result) = self.advance_request(*ticket, request, batch).transpose() else {
            return false;
        };
        if result.is_err() {
            let (log, records) = self.fallback.clone();
            self.start_from(log);
            self.record = None;
            let kept = records.zip(self.applied.records.take());
            self.applied.records = kept.map(|(count, records)| records[..count].to_vec());
        }
        self.applied.outcomes.push(Outcome { ticket: *ticket, result });
        self.fallback = (self.applied.log.clone(), self.applied.records.as_ref().map(Vec::len));
        self.begun = 0;
        self.effects.clear();
        self.applied.outcomes.len() == batch.requests.len()
            || self.editor.work_done() + self.predictor.work_done() >= batch.quota
    }

    fn finish(mut self, batch: &Batch) -> AppliedBatch {
        let (work, touched) = (self.editor.work_done(), self.editor.into_touched());
        let log = &mut self.applied.log;
        let (predictions, touched) = self.predictor.finish(&log.ledger, touched);
        log.predictions = predictions;
        log.prediction_changes =
            batch.log.prediction_changes + u64::from(self.has_changed_predictions);
        let by_tile = |&ground: &Footprint| ground.tiles(0).tiles().map(move |tile| (tile, ground));
        let mut moved_ground: Vec<_> = touched.moved_ground().iter().flat_map(by_tile).collect();
        moved_ground.sort_by_key(|&(tile, _)| tile);
        let mut applied = AppliedBatch {
            work,
            footprints: touched.footprints().collect(),
            moved_ground,
            tiles: touched.tiles().iter().copied().collect(),
            ..self.applied
        };
        let [old, new] = [&batch.log, &applied.log].map(|log| log.ledger.snapshot().plan().spec());
        applied.replaces_world = applied.records.is_none() || old.hash() != new.hash();
        applied
    }

    /// `None` while there is more to do.
    fn advance_request(
        &mut self,
        ticket: Ticket,
        request: &Request,
        batch: &Batch,
    ) -> Result<Option<Applied>, Refusal> {
        if self.record.is_none() {
            match request {
                Request::Own(record) => {
                    let log = &self.applied.log;
                    // An earlier reconfigure may have changed the voxel size since it was accepted.
                    Edit::check_new_group(record.edits(), log.ledger.snapshot().scale())?;
                    let previous = log.fingerprint(log.ledger.sequence());
                    self.begin(record, encode_record(&log.ledger, previous, record).into())?;
                }
                Request::Predict(record) => return self.advance_prediction(ticket, record),
                Request::Retire(ids) => self.predictor.check_ids(ids)?,
                Request::Peer(delivery, retired) => {
                    if self.begun == 0 {
                        self.predictor.check_ids(retired)?;
                        self.applied.log.admit(delivery)?;
                        request.unpack()?;
                    }
                    if let Some(message) = delivery.messages.get(self.begun) {
                        self.begin_message(message)?;
                    }
                }
                Request::StartOver(state) => {
                    self.replace_with(self.applied.log.started_over(state))
                }
            }
            if self.begun == 0 && self.applied.outcomes.is_empty() {
                self.take_shares(batch);
            }
            self.begun += 1;
            if self.editor.prepare() {
                return Ok(None);
            }
        }
        if let Some(record) = &self.record {
            let Some(effect) = self.editor.advance().transpose()? else { return Ok(None) };
            let is_own = matches!(request, Request::Own(_));
            let author = if is_own { Author::ThisWorld } else { Author::Host };
            self.applied.log.push(self.editor.ledger().clone(), Arc::clone(record), author);
            self.applied.records.iter_mut().for_each(|records| records.push(Arc::clone(record)));
            self.effects.push(effect);
            self.record = None;
        }
        Ok(match request {
            Request::Own(_) => self.effects.pop().map(Applied::Record),
            Request::Peer(delivery, _) if self.begun < delivery.messages.len() => None,
            Request::Peer(_, retired) => {
                self.retire(retired);
                Some(self.applied_records())
            }
            Request::StartOver(_) => Some(self.applied_records()),
            Request::Retire(ids) => {
                self.retire(ids);
                Some(Applied::Retired)
            }
            Request::Predict(_) => unreachable!("it is no record"),
        })
    }

    fn applied_records(&mut self) -> Applied {
        let sequence = self.applied.log.ledger.sequence();
        Applied::Records { sequence, effects: std::mem::take(&mut self.effects) }
    }

    fn advance_prediction(
        &mut self,
        ticket: Ticket,
        record: &Record,
    ) -> Result<Option<Applied>, Refusal> {
        let ledger = &self.applied.log.ledger;
        if self.begun == 0 {
            self.predictor.begin(ledger, ticket.number(), record.edits())?;
            (self.begun, self.has_changed_predictions) = (1, true);
        }
        self.predictor.advance(ledger);
        let Some(effect) = self.predictor.take_effect() else { return Ok(None) };
        let checked = ledger.check_read(record).map_err(RecordError::from);
        checked.inspect_err(|_| self.predictor.retire(&[ticket.number()]))?;
        Ok(Some(Applied::Prediction(effect)))
    }

    fn retire(&mut self, ids: &[u64]) {
        self.predictor.retire(ids);
        self.has_changed_predictions |= !ids.is_empty();
    }

    /// If one has failed, the editor does the work itself.
    fn take_shares(&mut self, Batch { shares, .. }: &Batch) {
        let finished: Option<Vec<_>> = shares.iter().map(|share| share.output()).collect();
        finished.filter(|all| !all.is_empty()).inspect(|all| self.editor.take_shares(all));
    }

    fn begin(&mut self, record: &Record, bytes: Arc<[u8]>) -> Result<(), Refusal> {
        self.editor.begin(record)?;
        self.record = Some(bytes);
        if let Record::Harvest(id) = record {
            self.applied.harvested.push(*id);
        }
        Ok(())
    }

    fn begin_message(&mut self, message: &Message) -> Result<(), Refusal> {
        match (&message.body, self.applied.log.is_next(message)?) {
            (_, false) => {}
            (Body::Record(record), true) => self.begin(record, Arc::clone(&message.bytes))?,
            (Body::State(state), true) => {
                let state = state.unpack(&mut Allowance::for_delivery())?;
                self.replace_with(self.applied.log.caught_up(state));
            }
        }
        Ok(())
    }

    fn replace_with(&mut self, log: RecordLog) {
        self.start_from(log);
        self.applied.records = None;
    }

    fn start_from(&mut self, log: RecordLog) {
        self.editor.restart_from(log.ledger.clone());
        self.applied.log = log;
    }
}
