//! Records as bytes, and the test of whether one fits a world.

use std::sync::Arc;

use speleo_engine::{Edit, Ledger, PropId, Record};

use super::envelope::{FormatError, compress_spec, damaged, decompress_spec};
use super::state::Outline;
use super::wire::{Anchor, Payload, Shape, Stroke, Tool, Wire, low_half};
use super::{Allowance, Claim, Fingerprint, PackedState};

/// A whole record from a peer or a journal.
#[derive(Clone, Debug)]
pub struct Message {
    origin: [u8; 4],
    hash: [u8; 4],
    /// The world's sequence number once it is applied.
    pub sequence: u64,
    /// What it says.
    pub body: Body,
    /// What it says of an earlier record of its sender's.
    pub anchor: Option<Claim>,
    /// As it was sealed.
    pub bytes: Arc<[u8]>,
}

/// What a message says.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly all messages are records")]
pub enum Body {
    /// One change.
    Record(Record),
    /// The whole world, for a peer that is too far behind.
    State(Arc<PackedState>),
}

/// Why a sound record does not fit a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Misfit {
    /// The two worlds began with different specs or generators.
    #[error(
        "the record is from another world, which began with another spec or seed; \
         start over from its host's state"
    )]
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
    /// The world has changed itself, and nothing that came shows that the host has the same records.
    #[error(
        "this world has records of its own, which the host is not known to have; \
         start over from the host to drop them"
    )]
    OwnRecords,
}

/// A record that `before` accepts, as bytes. `previous` is of the last record of `before`. If the
/// bytes are too long to send, [`split`](super::split) them.
pub fn encode_record(before: &Ledger, previous: Option<Fingerprint>, record: &Record) -> Vec<u8> {
    let spec;
    let payload = match record {
        Record::Edit(edit) => Payload::of_edit(edit),
        Record::Group(edits) => Payload::Group(edits.iter().map(Stroke::of).collect()),
        &Record::Protect(id, brush) => Payload::Protect(id, Shape::of(brush)),
        &Record::Unprotect(id) => Payload::Unprotect(id),
        Record::Undo => Payload::Undo,
        Record::Harvest(id) => Payload::Harvest(id.0.to_le_bytes()),
        Record::Reconfigure(new) => {
            spec = compress_spec(new);
            Payload::Reconfigure(&spec)
        }
        _ => unreachable!("every new record has a payload"),
    };
    let anchor = previous.map_or(Anchor::None, Anchor::Previous);
    Wire::new(before, before.sequence() + 1, payload, anchor).to_bytes()
}

impl Message {
    /// Reads a whole record. An [`Assembler`](super::Assembler) joins parts.
    pub fn decode(bytes: Arc<[u8]>, allowance: &mut Allowance) -> Result<Self, FormatError> {
        let wire = Wire::read(&bytes)?;
        let edit = if wire.is_version_1 { Record::FirstEdit } else { Record::Edit };
        let (anchor, Wire { origin, sequence, hash, payload, .. }) = (wire.claim(), wire);
        let record = match payload {
            Payload::Carve(shape, modifiers) => edit(Stroke(Tool::Carve, shape, modifiers).edit()),
            Payload::Fill(shape, modifiers) => edit(Stroke(Tool::Fill, shape, modifiers).edit()),
            Payload::Tool(stroke) => Record::Edit(stroke.edit()),
            Payload::Group(strokes) => {
                allowance.earn(&bytes);
                allowance.spend(size_of::<Edit>().saturating_mul(strokes.len()))?;
                Record::Group(strokes.into_iter().map(Stroke::edit).collect())
            }
            Payload::Protect(id, shape) => Record::Protect(id, shape.brush()),
            Payload::Unprotect(id) => Record::Unprotect(id),
            Payload::Undo => Record::Undo,
            Payload::Harvest(id) => Record::Harvest(PropId(u64::from_le_bytes(id))),
            Payload::Reconfigure(spec) => {
                allowance.earn(spec);
                Record::Reconfigure(decompress_spec(spec, allowance)?)
            }
            Payload::State(state) => {
                let outline = Outline::read(state)?;
                let [origin, sequence, hash] = outline.identity();
                let [origin, hash] = [origin, hash].map(low_half);
                let body = Body::State(PackedState::new(&bytes, state, &outline).into());
                return Ok(Self { origin, hash, sequence, body, anchor, bytes });
            }
            Payload::Part { .. } => {
                return Err(damaged("it is a part where a whole record belongs"));
            }
        };
        Ok(Self { origin, sequence, hash, body: Body::Record(record), anchor, bytes })
    }

    /// What it says of its sender's record with its own sequence number.
    pub fn claim(&self) -> Option<Claim> {
        let fingerprint = match &self.body {
            Body::Record(_) => Fingerprint::of(&self.bytes),
            Body::State(state) => state.fingerprint?,
        };
        Some(Claim { sequence: self.sequence, fingerprint })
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
