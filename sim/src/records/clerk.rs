//! The job that applies a batch of requests.

use std::sync::Arc;

use speleo_engine::{Editor, Effect, Footprint, PropId, Record, TileCoord};
use speleo_formats::save::{Author, Body, Message, encode_record};

use super::{RecordLog, Request};
use crate::{Applied, Outcome, Refusal, Ticket};

pub(crate) struct Batch {
    pub log: RecordLog,
    pub requests: Vec<(Ticket, Arc<Request>)>,
    /// It takes no further request after about this many microseconds of work.
    pub quota: usize,
}

/// What a batch did.
pub(crate) struct Entries {
    pub log: RecordLog,
    /// For as many of its requests as it took.
    pub outcomes: Vec<Outcome>,
    /// The bytes of its records. `None` if a peer's state replaced the world.
    pub records: Option<Vec<Arc<[u8]>>>,
    pub work: usize,
    pub has_new_plan: bool,
    pub footprints: Vec<Footprint>,
    pub harvested: Vec<PropId>,
    /// The tiles of every level that read those footprints, in order.
    pub tiles: Vec<TileCoord>,
}

pub(crate) struct Clerk {
    editor: Editor,
    entries: Entries,
    /// The bytes of the record in progress.
    record: Option<Arc<[u8]>>,
    /// Of the request in progress: the records that it has begun, their effects, and what to go
    /// back to if a later one is refused.
    begun: usize,
    effects: Vec<Effect>,
    fallback: (RecordLog, Option<usize>),
}

impl Clerk {
    pub fn new(Batch { log, .. }: &Batch) -> Self {
        let (outcomes, footprints, harvested, tiles) = Default::default();
        let records = Some(Vec::new());
        Self {
            editor: Editor::new(log.ledger.clone()),
            entries: Entries {
                log: log.clone(),
                outcomes,
                records,
                work: 0,
                has_new_plan: false,
                footprints,
                harvested,
                tiles,
            },
            record: None,
            begun: 0,
            effects: Vec::new(),
            fallback: (log.clone(), Some(0)),
        }
    }

    /// Works out one missing piece of the plan that the record in progress needs.
    pub fn prepare(&self) -> bool {
        self.editor.prepare()
    }

    /// Does a slice. Returns true once the batch has ended.
    pub fn advance(&mut self, batch: &Batch) -> bool {
        let (ticket, request) = &batch.requests[self.entries.outcomes.len()];
        let Some(result) = self.advance_request(request).transpose() else { return false };
        if result.is_err() {
            let (log, records) = self.fallback.clone();
            self.start_from(log);
            let kept = records.zip(self.entries.records.take());
            self.entries.records = kept.map(|(count, records)| records[..count].to_vec());
        }
        self.entries.outcomes.push(Outcome { ticket: *ticket, result });
        self.fallback = (self.entries.log.clone(), self.entries.records.as_ref().map(Vec::len));
        self.begun = 0;
        self.effects.clear();
        self.entries.outcomes.len() == batch.requests.len()
            || self.entries.work + self.editor.work_done() >= batch.quota
    }

    pub fn finish(mut self, batch: &Batch) -> Entries {
        self.start_from(self.entries.log.clone());
        let mut entries = self.entries;
        let snapshot = entries.log.ledger.snapshot();
        entries.has_new_plan = !std::ptr::eq(snapshot.plan(), batch.log.ledger.snapshot().plan());
        entries.tiles.sort_unstable();
        entries.tiles.dedup();
        entries
    }

    /// `None` while there is more to do.
    fn advance_request(&mut self, request: &Request) -> Result<Option<Applied>, Refusal> {
        if self.record.is_none() {
            match request {
                Request::Own(record) => {
                    let log = &self.entries.log;
                    let previous = log.fingerprint(log.ledger.sequence());
                    self.begin(record, encode_record(&log.ledger, previous, record).into())?;
                }
                Request::Peer(delivery) => {
                    if self.begun == 0 {
                        self.entries.log.admit(delivery)?;
                    }
                    if let Some(message) = delivery.messages.get(self.begun) {
                        self.begin_message(message)?;
                    }
                }
                Request::StartOver(state) => {
                    self.replace_with(self.entries.log.started_over(state))
                }
            }
            self.begun += 1;
            if self.editor.prepare() {
                return Ok(None);
            }
        }
        if let Some(record) = &self.record {
            let Some(effect) = self.editor.advance() else { return Ok(None) };
            let is_own = matches!(request, Request::Own(_));
            let author = if is_own { Author::ThisWorld } else { Author::Host };
            self.entries.log.push(self.editor.ledger().clone(), Arc::clone(record), author);
            self.entries.records.iter_mut().for_each(|records| records.push(Arc::clone(record)));
            self.effects.push(effect);
            self.record = None;
        }
        Ok(match request {
            Request::Own(_) => self.effects.pop().map(Applied::Record),
            Request::Peer(delivery) if self.begun < delivery.messages.len() => None,
            Request::Peer(_) | Request::StartOver(_) => Some(Applied::Records {
                sequence: self.entries.log.ledger.sequence(),
                effects: std::mem::take(&mut self.effects),
            }),
        })
    }

    fn begin(&mut self, record: &Record, bytes: Arc<[u8]>) -> Result<(), Refusal> {
        self.editor.begin(record)?;
        self.record = Some(bytes);
        if let Record::Harvest(id) = record {
            self.entries.harvested.push(*id);
        }
        Ok(())
    }

    fn begin_message(&mut self, message: &Message) -> Result<(), Refusal> {
        match (&message.body, self.entries.log.is_next(message)?) {
            (_, false) => {}
            (Body::Record(record), true) => self.begin(record, Arc::clone(&message.bytes))?,
            (Body::State(state), true) => self.replace_with(self.entries.log.caught_up(state)),
        }
        Ok(())
    }

    fn replace_with(&mut self, log: RecordLog) {
        self.start_from(log);
        self.entries.records = None;
    }

    fn start_from(&mut self, log: RecordLog) {
        let old = std::mem::replace(&mut self.editor, Editor::new(log.ledger.clone()));
        self.entries.footprints.extend(old.footprints());
        self.entries.tiles.extend(old.tiles());
        self.entries.work += old.work_done();
        self.entries.log = log;
    }
}
