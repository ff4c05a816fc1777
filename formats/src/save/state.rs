//! A world's whole state as bytes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use speleo_engine::{Archive, GENERATOR_VERSION, InstructionSet, Ledger, PropId, Spent, UndoStep};

use super::bricks::Pager;
use super::envelope::{
    FormatError, check_version, compress_spec, damaged, decompress_spec, seal, unseal,
};

const MAGIC: &[u8] = b"SPELEO-W";

#[derive(Serialize, Deserialize)]
struct State {
    generator: u16,
    origin: u64,
    sequence: u64,
    /// The world's hash, to prove that it was read as it was written.
    hash: u64,
    /// The edits charged, and their cubic centimetres.
    spent: (u64, u64),
    spec: Vec<u8>,
    harvested: Vec<[u8; 8]>,
    /// For each edit that can be undone, latest first: its cubic centimetres and its bricks.
    history: Vec<(u64, usize)>,
    /// The world's bricks, and then those of the history.
    pages: Vec<Vec<u8>>,
}

/// The resolved spec, the edits, the harvested props, the budgets and the undo history, compressed.
pub fn encode_state(ledger: &Ledger) -> Vec<u8> {
    let Archive { spec, origin, sequence, spent, harvested, bricks, history } = ledger.to_archive();
    let all: Vec<_> = bricks.iter().chain(history.iter().flat_map(|step| &step.bricks)).collect();
    let state = State {
        generator: GENERATOR_VERSION,
        origin,
        sequence,
        hash: ledger.snapshot().hash(),
        spent: (spent.count, spent.cubic_centimetres),
        spec: compress_spec(&spec),
        harvested: harvested.iter().map(|id| id.0.to_le_bytes()).collect(),
        history: history.iter().map(|step| (step.cubic_centimetres, step.bricks.len())).collect(),
        pages: Pager::default().write(&all),
    };
    seal(MAGIC, &state)
}

/// The inverse of [`encode_state`].
pub fn decode_state(bytes: &[u8]) -> Result<Ledger, FormatError> {
    let state: State = unseal(MAGIC, bytes)?;
    check_version("generator", state.generator, GENERATOR_VERSION)?;
    let spec = decompress_spec(&state.spec)?;
    let (mut pager, mut bricks, mut history) = (Pager::default(), Vec::new(), Vec::new());
    for page in &state.pages {
        bricks.extend(pager.read(page)?);
    }
    for &(cubic_centimetres, count) in state.history.iter().rev() {
        let start = bricks
            .len()
            .checked_sub(count)
            .ok_or_else(|| damaged("it lacks bricks of its history"))?;
        history.push(Arc::new(UndoStep { cubic_centimetres, bricks: bricks.split_off(start) }));
    }
    history.reverse();
    let mut spent = Spent::default();
    (spent.count, spent.cubic_centimetres) = state.spent;
    let archive = Archive {
        spec,
        origin: state.origin,
        sequence: state.sequence,
        spent,
        harvested: state.harvested.into_iter().map(|id| PropId(u64::from_le_bytes(id))).collect(),
        bricks,
        history,
    };
    let ledger = Ledger::from_archive(archive, InstructionSet::best()).map_err(damaged)?;
    if ledger.snapshot().hash() != state.hash {
        return Err(damaged("its content does not give its hash"));
    }
    Ok(ledger)
}
