//! A ledger with its latest records, as peers need them.

use std::sync::Arc;

use rpds::RedBlackTreeMapSync;
use speleo_engine::{InputError, Ledger};
use speleo_formats::save::{Body, Message, Misfit, catch_up, split};

/// The most records that are kept, and their most bytes. A peer that is further behind gets the
/// whole state.
const MAX_TAIL: (usize, usize) = (4096, 4 << 20);

/// It is cheap to clone.
#[derive(Clone)]
pub(crate) struct Book {
    pub ledger: Ledger,
    /// By sequence number, with no gap up to the ledger's.
    tail: RedBlackTreeMapSync<u64, Arc<[u8]>>,
    tail_bytes: usize,
    /// Whether it has records that came from no peer, which a peer's state would wipe out.
    pub has_own: bool,
}

impl Book {
    pub fn new(ledger: Ledger) -> Self {
        Self { ledger, tail: RedBlackTreeMapSync::default(), tail_bytes: 0, has_own: false }
    }

    /// `record` led to `ledger`.
    pub fn enter(&mut self, ledger: Ledger, record: Arc<[u8]>) {
        self.tail_bytes += record.len();
        self.tail.insert_mut(ledger.sequence(), record);
        self.ledger = ledger;
        while let Some((&oldest, record)) = self.tail.first()
            && (self.tail.size() > MAX_TAIL.0 || self.tail_bytes > MAX_TAIL.1)
        {
            self.tail_bytes -= record.len();
            self.tail.remove_mut(&oldest);
        }
    }

    /// Whether a peer's record is news. If not, it is a repeat.
    pub fn is_next(&self, message: &Message, bytes: &[u8]) -> Result<bool, Misfit> {
        let is_next = message.is_next(&self.ledger)?;
        let has_diverged = match message.body {
            Body::Record(_) => self.tail.get(&message.sequence).is_some_and(|own| **own != *bytes),
            Body::State(_) => is_next && self.has_own,
        };
        if has_diverged { Err(Misfit::Diverged(message.sequence)) } else { Ok(is_next) }
    }

    pub fn since(&self, sequence: u64) -> Result<Vec<Arc<[u8]>>, InputError> {
        let latest = self.ledger.sequence();
        InputError::check("`since`", sequence as f64, 0.0, latest as f64)?;
        if latest - sequence > self.tail.size() as u64 {
            return Ok(catch_up(&self.ledger));
        }
        Ok(self
            .tail
            .range(sequence + 1..)
            .flat_map(|(_, record)| split(Arc::clone(record)))
            .collect())
    }
}
