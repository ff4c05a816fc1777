//! A ledger with its latest records, and the test of whether a host's records fit it.

use std::sync::Arc;

use rpds::RedBlackTreeMapSync;
use speleo_engine::{InputError, Ledger, Predictions, Snapshot};
use speleo_formats::save::{
    Author, Body, Claim, Delivery, Fingerprint, MAX_FINGERPRINTS, Message, Misfit, Provenance,
    State, catch_up, split,
};

/// The most records that are kept, and their most bytes. A peer that is further behind gets the
/// whole state.
const MAX_TAIL_RECORDS: usize = 4096;
const MAX_TAIL_BYTES: usize = 4 << 20;

/// It is cheap to clone.
#[derive(Clone)]
pub(crate) struct RecordLog {
    pub ledger: Ledger,
    /// A batch brings them up to date with the ledger as it ends.
    pub predictions: Predictions,
    /// The batches that have added or retired any.
    pub prediction_changes: u64,
    /// By sequence number, with no gap up to the ledger's.
    tail: RedBlackTreeMapSync<u64, Arc<[u8]>>,
    tail_bytes: usize,
    /// The sequence number that it was opened at, and the fingerprints from there back.
    opened_at: u64,
    opened_with: Arc<[Fingerprint]>,
    /// Of the latest record.
    author: Author,
    restarts: u16,
}

impl RecordLog {
    pub fn new(State { ledger, provenance }: State) -> Self {
        Self {
            opened_at: ledger.sequence(),
            opened_with: provenance.fingerprints.into(),
            ledger,
            predictions: Predictions::default(),
            prediction_changes: 0,
            tail: RedBlackTreeMapSync::default(),
            tail_bytes: 0,
            author: provenance.author,
            restarts: provenance.restarts,
        }
    }

    /// What it becomes by catching up to a host's state.
    pub fn caught_up(&self, host: &State) -> Self {
        let ledger =
            host.ledger.clone().with_instruction_set(self.ledger.snapshot().instruction_set());
        ledger.snapshot().set_edit_limit(self.ledger.snapshot().edit_limit());
        let log = Self::new(State { ledger, provenance: host.provenance.clone() });
        Self { author: Author::Host, restarts: self.restarts, ..log }
    }

    /// What it becomes by dropping all that it has for a host's state.
    pub fn started_over(&self, host: &State) -> Self {
        Self { restarts: self.restarts.wrapping_add(1), ..self.caught_up(host) }
    }

    /// Differs from that of every earlier log of the same world that had other records.
    pub fn revision(&self) -> (u16, u64) {
        (self.restarts, self.ledger.sequence())
    }

    /// The world that queries and meshes see.
    pub fn snapshot(&self) -> &Snapshot {
        self.predictions.snapshot().unwrap_or(self.ledger.snapshot())
    }

    /// Rises whenever that may have changed. With no predictions ever, it is the sequence number.
    pub fn change_count(&self) -> u64 {
        self.ledger.sequence() + self.prediction_changes
    }

    /// What a save holds.
    pub fn state(&self) -> State {
        let latest_first = (1..=self.ledger.sequence()).rev().take(MAX_FINGERPRINTS);
        let fingerprints = latest_first.map_while(|sequence| self.fingerprint(sequence)).collect();
        let provenance = Provenance { author: self.author, restarts: self.restarts, fingerprints };
        State { ledger: self.ledger.clone(), provenance }
    }

    /// `record` led to `ledger`.
    pub fn push(&mut self, ledger: Ledger, record: Arc<[u8]>, author: Author) {
        self.tail_bytes += record.len();
        self.tail.insert_mut(ledger.sequence(), record);
        (self.ledger, self.author) = (ledger, author);
        while let Some((&oldest, record)) = self.tail.first()
            && (self.tail.size() > MAX_TAIL_RECORDS || self.tail_bytes > MAX_TAIL_BYTES)
        {
            self.tail_bytes -= record.len();
            self.tail.remove_mut(&oldest);
        }
    }

    pub fn check_since(&self, sequence: u64) -> Result<(), InputError> {
        InputError::check("`since`", sequence as f64, 0.0, self.ledger.sequence() as f64)
    }

    pub fn since(&self, sequence: u64) -> Result<Vec<Arc<[u8]>>, InputError> {
        let latest = self.ledger.sequence();
        self.check_since(sequence)?;
        if latest - sequence > self.tail.size() as u64 {
            let claim =
                |sequence| Some(Claim { sequence, fingerprint: self.fingerprint(sequence)? });
            return Ok(catch_up(&self.state(), claim(sequence).or(claim(latest))));
        }
        Ok(self
            .tail
            .range(sequence + 1..)
            .flat_map(|(_, record)| split(Arc::clone(record)))
            .collect())
    }

    /// Of the record with a sequence number, unless that is too long ago.
    pub fn fingerprint(&self, sequence: u64) -> Option<Fingerprint> {
        match self.opened_at.checked_sub(sequence) {
            Some(age) => self.opened_with.get(usize::try_from(age).ok()?).copied(),
            None => self.tail.get(&sequence).map(|record| Fingerprint::of(record)),
        }
    }

    /// Whether a host's record is news. If not, it is a repeat.
    pub fn is_next(&self, message: &Message) -> Result<bool, Misfit> {
        let is_next = message.is_next(&self.ledger)?;
        // A host that lost its last records in a crash may replace them, since they are its own.
        let may_replace =
            is_next && self.author == Author::Host && matches!(message.body, Body::State(_));
        let mut claims = message.anchor.into_iter().chain(message.claim());
        if !may_replace && claims.any(|claim| self.agrees(claim) == Some(false)) {
            return Err(Misfit::Diverged(message.sequence));
        }
        Ok(is_next)
    }

    /// Refuses a delivery that would erase records which the host is not known to have, or would
    /// pass for a sign that this world is in step with the host.
    pub fn admit(&self, Delivery { messages, parts }: &Delivery) -> Result<(), Misfit> {
        if self.author == Author::Host {
            return Ok(());
        }
        let latest = self.ledger.sequence();
        let is_proof = |claim: Option<Claim>| {
            claim.is_some_and(|claim| claim.sequence == latest && self.agrees(claim) == Some(true))
        };
        let mut is_proven = false;
        for &(sequence, anchor) in parts {
            if anchor.is_some_and(|claim| self.agrees(claim) == Some(false)) {
                return Err(Misfit::Diverged(sequence));
            }
            is_proven |= is_proof(anchor);
        }
        let mut are_known_repeats = true;
        for message in messages {
            let is_next = self.is_next(message)?;
            // `is_next` has compared the world's hash with that of these two.
            let has_same_hash = match message.body {
                Body::Record(_) => is_next,
                Body::State(_) => message.sequence == latest,
            };
            is_proven |= has_same_hash || is_proof(message.anchor) || is_proof(message.claim());
            match (is_proven, is_next) {
                (true, _) => return Ok(()),
                (false, true) => return Err(Misfit::Diverged(message.sequence)),
                (false, false) => {}
            }
            are_known_repeats &= message.claim().and_then(|claim| self.agrees(claim)).is_some();
        }
        // A copy of a host's state must be able to follow that host before anything has happened.
        let may_be_the_hosts = self.author == Author::Unknown && are_known_repeats;
        if is_proven || may_be_the_hosts { Ok(()) } else { Err(Misfit::OwnRecords) }
    }

    /// `None` if it cannot tell.
    fn agrees(&self, claim: Claim) -> Option<bool> {
        self.fingerprint(claim.sequence).map(|own| own == claim.fingerprint)
    }
}
