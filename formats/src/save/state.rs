//! A world's whole state as bytes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use speleo_engine::{Archive, GENERATOR_VERSION, InstructionSet, Ledger, PropId, Spent, UndoStep};

use super::bricks::{PageReader, PageWriter};
use super::envelope::{
    FormatError, check_version, compress_spec, damaged, decode, decompress_spec, seal, unseal,
};
use super::wire::Shape;
use super::{Allowance, Author, Provenance};

const MAGIC: &[u8] = b"SPELEO-W";

/// About the memory of a harvested prop, or of an undo step without its bricks.
const ENTRY_BYTES: usize = 128;

/// A world, and where its records came from.
#[derive(Clone, Debug)]
pub struct State {
    /// The world.
    pub ledger: Ledger,
    /// Of its records.
    pub provenance: Provenance,
}

impl From<Ledger> for State {
    /// For a ledger whose records nothing is known of.
    fn from(ledger: Ledger) -> Self {
        let author = if ledger.sequence() == 0 { Author::Host } else { Author::Unknown };
        Self { ledger, provenance: Provenance { author, ..Provenance::default() } }
    }
}

/// All of version 1. From version 2, a [`Provenance`] and [`Additions`] follow.
#[derive(Serialize, Deserialize)]
struct Fields<'a> {
    generator: u16,
    origin: u64,
    sequence: u64,
    /// The world's hash, to prove that it was read as it was written.
    hash: u64,
    /// The edits charged, and their cubic centimetres.
    spent: (u64, u64),
    spec: &'a [u8],
    harvested: Vec<[u8; 8]>,
    /// For each edit that can be undone, latest first: its cubic centimetres and its bricks.
    history: Vec<(u64, usize)>,
    /// The world's bricks, and then those of the history.
    #[serde(borrow)]
    pages: Vec<&'a [u8]>,
}

#[derive(Serialize, Deserialize)]
struct Additions {
    /// For each step of the history, the edits that it takes back.
    counts: Vec<u64>,
    zones: Vec<(u64, Shape)>,
}

/// The resolved spec, the edits, the harvested props, the zones, the budgets and the undo history,
/// compressed.
pub fn encode_state(State { ledger, provenance }: &State) -> Vec<u8> {
    let Archive { spec, origin, sequence, spent, harvested, zones, bricks, history } =
        ledger.to_archive();
    let all: Vec<_> = bricks.iter().chain(history.iter().flat_map(|step| &step.bricks)).collect();
    let (spec, pages) = (compress_spec(&spec), PageWriter::default().write(&all));
    let fields = Fields {
        generator: GENERATOR_VERSION,
        origin,
        sequence,
        hash: ledger.snapshot().hash(),
        spent: (spent.count, spent.cubic_centimetres),
        spec: &spec,
        harvested: harvested.iter().map(|id| id.0.to_le_bytes()).collect(),
        history: history.iter().map(|step| (step.cubic_centimetres, step.bricks.len())).collect(),
        pages: pages.iter().map(Vec::as_slice).collect(),
    };
    let additions = Additions {
        counts: history.iter().map(|step| step.count).collect(),
        zones: zones.into_iter().map(|(id, brush)| (id, Shape::of(brush))).collect(),
    };
    seal(MAGIC, &(fields, provenance, additions))
}

/// The inverse of [`encode_state`].
pub fn decode_state(bytes: &[u8], allowance: &mut Allowance) -> Result<State, FormatError> {
    allowance.earn(bytes);
    let (version, content) = unseal(MAGIC, bytes)?;
    let (state, provenance, Additions { counts, zones }): (Fields, _, _) = match version {
        1 => {
            let fields: Fields = decode(content)?;
            let counts = vec![1; fields.history.len()];
            (fields, None, Additions { counts, zones: Vec::new() })
        }
        _ => decode(content).map(|(fields, provenance, rest)| (fields, Some(provenance), rest))?,
    };
    if counts.len() != state.history.len() {
        return Err(damaged("its history lacks the count of some step's edits"));
    }
    check_version("generator", state.generator, GENERATOR_VERSION)?;
    let spec = decompress_spec(state.spec, allowance)?;
    allowance.spend(ENTRY_BYTES.saturating_mul(state.history.len() + state.harvested.len()))?;
    let (mut reader, mut bricks, mut history) =
        (PageReader::new(allowance, version), Vec::new(), Vec::new());
    for page in &state.pages {
        bricks.extend(reader.read(page)?);
    }
    for (&(cubic_centimetres, length), count) in state.history.iter().zip(counts).rev() {
        let start = bricks
            .len()
            .checked_sub(length)
            .ok_or_else(|| damaged("it lacks bricks of its history"))?;
        history.push(Arc::new(UndoStep {
            count,
            cubic_centimetres,
            bricks: bricks.split_off(start),
        }));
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
        zones: zones.into_iter().map(|(id, shape)| (id, shape.brush())).collect(),
        bricks,
        history,
    };
    let ledger = Ledger::from_archive(archive, InstructionSet::best()).map_err(damaged)?;
    if ledger.snapshot().hash() != state.hash {
        return Err(damaged("its content does not give its hash"));
    }
    Ok(match provenance {
        Some(provenance) => State { ledger, provenance },
        None => ledger.into(),
    })
}
