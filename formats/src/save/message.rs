//! Records as bytes, and the test of whether one fits a world.

use speleo_engine::{Edit, Ledger, PropId, Record};

use super::decode_state;
use super::envelope::{FormatError, compress_spec, damaged, decompress_spec};
use super::wire::{Payload, Wire, edit_of, low_half};

/// A whole record from a peer or a journal.
#[derive(Clone, Debug)]
pub struct Message {
    origin: [u8; 4],
    hash: [u8; 4],
    /// The world's sequence number once it is applied.
    pub sequence: u64,
    /// What it says.
    pub body: Body,
}

/// What a message says.
#[derive(Clone, Debug)]
pub enum Body {
    /// One change.
    Record(Record),
    /// The whole world, for a peer that is too far behind.
    State(Ledger),
}

/// Why a sound record does not fit a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Misfit {
    /// The two worlds began with different specs or generators.
    #[error("the record is from another world")]
    OtherWorld,
    /// Records before it are missing.
    #[error("there is a gap: record {expected} must come next, not {found}")]
    #[non_exhaustive]
    Gap {
        /// The next sequence number.
        expected: u64,
        /// The record's.
        found: u64,
    },
    /// A long record's parts must all come, in order.
    #[error("there is a gap: part {expected} of a long record must come next, not part {found}")]
    #[non_exhaustive]
    MissingPart {
        /// The next part, from 1.
        expected: u32,
        /// The one that came.
        found: u32,
    },
    /// The worlds began alike and have had different changes.
    #[error("record {0} is from another world, which began like this one but has other changes")]
    Diverged(u64),
}

/// A record that `before` accepts, as bytes. If they are too long to send, [`split`](super::split)
/// them.
pub fn encode_record(before: &Ledger, record: &Record) -> Vec<u8> {
    let spec;
    let payload = match record {
        Record::Edit(edit) => Payload::of_edit(edit),
        Record::Undo => Payload::Undo,
        Record::Harvest(id) => Payload::Harvest(id.0.to_le_bytes()),
        Record::Reconfigure(new) => {
            spec = compress_spec(new);
            Payload::Reconfigure(&spec)
        }
        _ => unreachable!("every record has a payload"),
    };
    Wire::new(before, before.sequence() + 1, payload).to_bytes()
}

impl Message {
    /// Reads a whole record. An [`Assembler`](super::Assembler) joins parts.
    pub fn decode(bytes: &[u8]) -> Result<Self, FormatError> {
        let Wire { origin, sequence, hash, payload } = Wire::read(bytes)?;
        let record = match payload {
            Payload::Carve(shape, modifiers) => {
                Record::Edit(edit_of(Edit::carve, shape, modifiers))
            }
            Payload::Fill(shape, modifiers) => Record::Edit(edit_of(Edit::fill, shape, modifiers)),
            Payload::Undo => Record::Undo,
            Payload::Harvest(id) => Record::Harvest(PropId(u64::from_le_bytes(id))),
            Payload::Reconfigure(spec) => Record::Reconfigure(decompress_spec(spec)?),
            Payload::State(state) => {
                let state = decode_state(state)?;
                let (origin, hash) = (low_half(state.origin()), low_half(state.snapshot().hash()));
                return Ok(Self {
                    origin,
                    hash,
                    sequence: state.sequence(),
                    body: Body::State(state),
                });
            }
            Payload::Part { .. } => {
                return Err(damaged("it is a part where a whole record belongs"));
            }
        };
        Ok(Self { origin, sequence, hash, body: Body::Record(record) })
    }

    /// Refuses it if records are missing between a sequence number and it.
    pub fn check_gap(&self, latest: u64) -> Result<(), Misfit> {
        let (expected, found) = (latest + 1, self.sequence);
        if found > expected && matches!(self.body, Body::Record(_)) {
            Err(Misfit::Gap { expected, found })
        } else {
            Ok(())
        }
    }

    /// Whether it is news to a world. If not, it is a repeat.
    pub fn is_next(&self, ledger: &Ledger) -> Result<bool, Misfit> {
        if self.origin != low_half(ledger.origin()) {
            return Err(Misfit::OtherWorld);
        }
        self.check_gap(ledger.sequence())?;
        let (expected, found) = (ledger.sequence() + 1, self.sequence);
        let tells_of_now = found == expected - u64::from(matches!(self.body, Body::State(_)));
        if tells_of_now && self.hash != low_half(ledger.snapshot().hash()) {
            return Err(Misfit::Diverged(found));
        }
        Ok(found >= expected)
    }
}
