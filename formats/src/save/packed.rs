//! A host's whole state as it came, so that any thread can do the costly part of reading it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::state::Outline;
use super::{Allowance, Fingerprint, FormatError, State, decode_state};

/// The state in a message.
#[derive(Debug)]
pub struct PackedState {
    record: Arc<[u8]>,
    /// Where it is in `record`.
    range: Range<usize>,
    /// Of its latest record.
    pub(super) fingerprint: Option<Fingerprint>,
    unpacked: OnceLock<Result<State, FormatError>>,
}

impl PackedState {
    /// `state` must be a part of `record`.
    pub(super) fn new(record: &Arc<[u8]>, state: &[u8], outline: &Outline) -> Self {
        let start = state.as_ptr().addr() - record.as_ptr().addr();
        Self {
            record: Arc::clone(record),
            range: start..start + state.len(),
            fingerprint: outline.provenance().and_then(|own| own.fingerprints.first().copied()),
            unpacked: OnceLock::new(),
        }
    }

    /// Only the first call does the work.
    pub fn unpack(&self, allowance: &mut Allowance) -> Result<&State, FormatError> {
        let unpack = || decode_state(&self.record[self.range.clone()], allowance);
        self.unpacked.get_or_init(unpack).as_ref().map_err(Clone::clone)
    }
}
