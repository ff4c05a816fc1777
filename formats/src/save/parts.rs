//! Long records, cut into parts that a network can carry.

use std::sync::Arc;

use speleo_engine::Ledger;

use super::wire::{Payload, Wire, low_half};
use super::{FormatError, Misfit, encode_state};

/// No record that is handed out is longer. In Base64 it is still under 1 MiB.
pub const MAX_RECORD_BYTES: usize = 750_000;
/// More than a part's own fields take.
const PART_OVERHEAD: usize = 64;

/// The records that give a peer a whole world.
pub fn catch_up(ledger: &Ledger) -> Vec<Arc<[u8]>> {
    let state = encode_state(ledger);
    split(Wire::new(ledger, ledger.sequence(), Payload::State(&state)).to_bytes().into())
}

/// A record as it is, or in parts if it is longer than [`MAX_RECORD_BYTES`].
pub fn split(record: Arc<[u8]>) -> Vec<Arc<[u8]>> {
    let long = Some(&record).filter(|record| record.len() > MAX_RECORD_BYTES);
    let Some((wire, &whole)) =
        long.and_then(|record| Wire::read(record).ok().zip(record.last_chunk()))
    else {
        return vec![record];
    };
    let slices = record.chunks(MAX_RECORD_BYTES - PART_OVERHEAD);
    let count = slices.len() as u32;
    let part = |(bytes, index)| {
        Wire { payload: Payload::Part { whole, index, count, bytes }, ..wire }.to_bytes().into()
    };
    slices.zip(0..).map(part).collect()
}

/// Joins parts. It is cheap to clone, so that a refusal can leave it as it was.
#[derive(Clone, Debug, Default)]
pub struct Assembler {
    /// The checksum of the record in progress, and its parts so far.
    whole: [u8; 4],
    parts: Vec<Arc<[u8]>>,
    /// The checksum of the last record that it completed.
    completed: Option<[u8; 4]>,
}

impl Assembler {
    /// Takes a record or a part for a world, and returns a whole record if there is one now.
    pub fn push<E>(&mut self, record: &[u8], ledger: &Ledger) -> Result<Option<Arc<[u8]>>, E>
    where
        E: From<FormatError> + From<Misfit>,
    {
        let wire = Wire::read(record)?;
        if wire.origin != low_half(ledger.origin()) {
            return Err(Misfit::OtherWorld.into());
        }
        let Payload::Part { whole, index, count, bytes } = wire.payload else {
            return Ok(Some(record.into()));
        };
        let held = if whole == self.whole { self.parts.len() as u32 } else { 0 };
        let is_old =
            wire.sequence <= ledger.sequence() || self.completed == Some(whole) && index > held;
        if is_old || index < held {
            return Ok(None);
        }
        if index > held {
            return Err(
                Misfit::MissingPart { expected: held + 1, found: index.saturating_add(1) }.into()
            );
        }
        self.parts.truncate(held as usize);
        self.parts.push(bytes.into());
        self.whole = whole;
        if index + 1 < count {
            return Ok(None);
        }
        self.completed = Some(whole);
        Ok(Some(std::mem::take(&mut self.parts).concat().into()))
    }
}
