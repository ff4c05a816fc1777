//! Long records, cut into parts that a network can carry.

use std::sync::Arc;

use speleo_engine::Ledger;

use super::wire::{Anchor, Payload, Wire, low_half};
use super::{
    Allowance, Body, Claim, FormatError, Message, Misfit, PackedState, State, encode_state,
};

/// No record that is handed out is longer. In Base64 it is still under 1 MiB.
pub const MAX_RECORD_BYTES: usize = 750_000;
/// More than a part's own fields take.
const PART_OVERHEAD: usize = 64;

/// The records that give a peer a whole world. `anchor` is for the record that the peer has reached,
/// and shows it that it will lose nothing.
pub fn catch_up(state: &State, anchor: Option<Claim>) -> Vec<Arc<[u8]>> {
    let (ledger, bytes) = (&state.ledger, encode_state(state));
    let anchor = anchor.map_or(Anchor::None, Anchor::At);
    split(Wire::new(ledger, ledger.sequence(), Payload::State(&bytes), anchor).to_bytes().into())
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

/// What one call brought from a peer.
#[derive(Debug, Default)]
pub struct Delivery {
    /// The whole records, in order.
    pub messages: Vec<Message>,
    /// For each part that completed no record: its sequence number, and its anchor.
    pub parts: Vec<(u64, Option<Claim>)>,
}

impl Delivery {
    /// The whole states in it.
    pub fn states(&self) -> impl Iterator<Item = &PackedState> {
        self.messages.iter().filter_map(|message| match &message.body {
            Body::State(state) => Some(&**state),
            Body::Record(_) => None,
        })
    }

    /// Unpacks them all, within one delivery's allowance.
    pub fn unpack(&self) -> Result<(), FormatError> {
        let mut allowance = Allowance::for_delivery();
        self.states().try_for_each(|state| state.unpack(&mut allowance).map(drop))
    }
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
    /// Decodes records and parts for a world.
    pub fn receive<E>(
        &mut self,
        records: &[impl AsRef<[u8]>],
        ledger: &Ledger,
    ) -> Result<Delivery, E>
    where
        E: From<FormatError> + From<Misfit>,
    {
        let (mut delivery, mut allowance) = (Delivery::default(), Allowance::for_delivery());
        for record in records.iter().map(AsRef::as_ref) {
            let wire = Wire::read(record)?;
            match self.push(record, &wire, ledger)? {
                Some(whole) => delivery.messages.push(Message::decode(whole, &mut allowance)?),
                None => delivery.parts.push((wire.sequence, wire.claim())),
            }
        }
        Ok(delivery)
    }

    /// Takes a record or a part, and returns a whole record if there is one now.
    fn push(
        &mut self,
        record: &[u8],
        wire: &Wire,
        ledger: &Ledger,
    ) -> Result<Option<Arc<[u8]>>, Misfit> {
        if wire.origin != low_half(ledger.origin()) {
            return Err(Misfit::OtherWorld);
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
            return Err(Misfit::MissingPart { expected: held + 1, found: index.saturating_add(1) });
        }
        self.parts.truncate(held as usize);
        self.parts.push(bytes.into());
        self.whole = whole;
        if index + 1 < count {
            return Ok(None);
        }
        self.completed = Some(whole);
        Ok(Some(joined(&std::mem::take(&mut self.parts))))
    }
}

/// In one allocation, since a frame thread may be waiting and new memory is slow.
fn joined(parts: &[Arc<[u8]>]) -> Arc<[u8]> {
    let length = parts.iter().map(|part| part.len()).sum();
    let mut whole: Arc<[u8]> = std::iter::repeat_n(0, length).collect();
    let mut rest = Arc::make_mut(&mut whole);
    for part in parts {
        let own;
        (own, rest) = rest.split_at_mut(part.len());
        own.copy_from_slice(part);
    }
    whole
}
