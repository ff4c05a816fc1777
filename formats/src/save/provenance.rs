//! Where a world's records came from. It tells a peer's own records from its host's.

use serde::{Deserialize, Serialize};

/// A state keeps the fingerprints of at most this many records.
pub const MAX_FINGERPRINTS: usize = 1024;

/// The first three bytes of a record's checksum. A record holds the fingerprint of the one before
/// it, so two worlds with the same fingerprint at one sequence number have the same records up to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fingerprint([u8; 3]);

impl Fingerprint {
    /// `record` is sealed, or is just a sealed record's checksum.
    pub fn of(record: &[u8]) -> Self {
        let [a, b, c, _] = *record.last_chunk().expect("a sealed record ends in its checksum");
        Self([a, b, c])
    }
}

/// Says that the sender's record with a sequence number has a fingerprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    /// The record's.
    pub sequence: u64,
    /// The record's.
    pub fingerprint: Fingerprint,
}

/// Who made a world's latest record.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Author {
    /// A host, which therefore has all of this world's records. Also for a world with none.
    #[default]
    Host,
    /// It came with a copy, or from format version 1, so no host is known to have it.
    Unknown,
    /// This world, so it has records of its own.
    ThisWorld,
}

/// What a state says about its records.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// Of the latest record.
    pub author: Author,
    /// How often the world has started over; it wraps. A journal with fewer is out of date.
    pub restarts: u16,
    /// Of the last records, latest first.
    pub fingerprints: Vec<Fingerprint>,
}
