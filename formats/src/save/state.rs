//! A world's whole state as bytes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use speleo_engine::{
    Archive, GENERATOR_VERSION, InstructionSet, Ledger, PlacedBrick, PropId, Spent, StoredEdits,
    UndoStep,
};

use super::bricks::{PageReader, PageWriter};
use super::envelope::{
    FormatError, as_bytes, check_version, compress_spec, damaged, decode, decompress_spec, seal,
    unseal,
};
use super::index::{decode_index, encode_index};
use super::pack::{Extent, Pack};
use super::page::{StoredPage, page_bytes};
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
    /// The history's bricks. In version 1, all of the world's come before them.
    #[serde(borrow)]
    pages: Vec<&'a [u8]>,
}

#[derive(Serialize, Deserialize)]
struct Additions<'a> {
    /// For each step of the history, the edits that it takes back.
    counts: Vec<u64>,
    zones: Vec<(u64, Shape)>,
    #[serde(serialize_with = "as_bytes")]
    index: &'a [u8],
    #[serde(borrow)]
    home: Home<'a>,
}

/// Where the chunks' pages are.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) enum Home<'a> {
    Here(#[serde(serialize_with = "as_bytes")] &'a [u8]),
    /// In the save's file with this number.
    Pack(u64),
}

/// A state whose seal and layout are sound, with all that is costly still to be unpacked.
pub(super) struct Outline<'a> {
    version: u8,
    fields: Fields<'a>,
    /// Version 1 has neither.
    rest: Option<(Provenance, Additions<'a>)>,
}

/// The resolved spec, the edits, the harvested props, the zones, the budgets and the undo history,
/// compressed. A place whose page cannot be read is damaged in it too.
pub fn encode_state(state: &State) -> Vec<u8> {
    let (chunks, mut pages) = (Vec::from_iter(state.ledger.snapshot().stored_chunks()), Vec::new());
    let add = |chunk| {
        let (offset, bytes) = (pages.len() as u64, page_bytes(chunk).unwrap_or_default());
        pages.extend(&bytes);
        Extent { offset, length: bytes.len() as u32 }
    };
    let extents: Vec<_> = chunks.iter().map(add).collect();
    encode_with_index(state, &encode_index(&chunks, &extents), Home::Here(&pages))
}

pub(super) fn encode_with_index(
    State { ledger, provenance }: &State,
    index: &[u8],
    home: Home,
) -> Vec<u8> {
    let Archive { spec, origin, sequence, spent, harvested, zones, history } = ledger.to_archive();
    let bricks: Vec<_> = history.iter().flat_map(|step| &step.bricks).collect();
    let (spec, pages) = (compress_spec(&spec), PageWriter::default().write(&bricks));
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
        index,
        home,
    };
    seal(MAGIC, &(fields, provenance, additions))
}

/// The inverse of [`encode_state`]. Its chunks stay compressed until they are read.
pub fn decode_state(bytes: &[u8], allowance: &mut Allowance) -> Result<State, FormatError> {
    allowance.earn(bytes);
    Outline::read(bytes)?.unpack(None, allowance)
}

impl<'a> Outline<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let (version, content) = unseal(MAGIC, bytes)?;
        let (fields, rest): (Fields, _) = match version {
            1 => (decode(content)?, None),
            _ => decode(content).map(|(fields, first, second)| (fields, Some((first, second))))?,
        };
        check_version("generator", fields.generator, GENERATOR_VERSION)?;
        Ok(Self { version, fields, rest })
    }

    /// The origin, the sequence number and the hash that it claims.
    pub fn identity(&self) -> [u64; 3] {
        [self.fields.origin, self.fields.sequence, self.fields.hash]
    }

    pub fn provenance(&self) -> Option<&Provenance> {
        self.rest.as_ref().map(|(provenance, _)| provenance)
    }

    /// The number of the file that has its pages, if they are not in it.
    pub fn pack_number(&self) -> Option<u64> {
        if let Home::Pack(number) = self.rest.as_ref()?.1.home { Some(number) } else { None }
    }

    pub fn unpack(
        self,
        pack: Option<&Arc<Pack>>,
        allowance: &mut Allowance,
    ) -> Result<State, FormatError> {
        let Self { version, fields, rest } = self;
        let spec = decompress_spec(fields.spec, allowance)?;
        let entries = fields.history.len() + fields.harvested.len();
        allowance.spend(ENTRY_BYTES.saturating_mul(entries))?;
        let (mut reader, mut bricks) = (PageReader::new(allowance, version), Vec::new());
        for page in &fields.pages {
            bricks.extend(reader.read(page)?);
        }
        let (provenance, additions) = rest.unzip();
        let counts = additions.as_ref().map_or(vec![1; fields.history.len()], |a| a.counts.clone());
        let history = split_off_history(&fields.history, &counts, &mut bricks)?;
        let (edits, zones) = match additions {
            None => (StoredEdits::Bricks(bricks), Vec::new()),
            Some(additions) => (additions.edits(pack, allowance)?, additions.zones),
        };
        let mut spent = Spent::default();
        (spent.count, spent.cubic_centimetres) = fields.spent;
        let archive = Archive {
            spec,
            origin: fields.origin,
            sequence: fields.sequence,
            spent,
            harvested: fields
                .harvested
                .into_iter()
                .map(|id| PropId(u64::from_le_bytes(id)))
                .collect(),
            zones: zones.into_iter().map(|(id, shape)| (id, shape.brush())).collect(),
            history,
        };
        let ledger =
            Ledger::from_archive(archive, edits, InstructionSet::best()).map_err(damaged)?;
        if ledger.snapshot().hash() != fields.hash {
            return Err(damaged("its content does not give its hash"));
        }
        Ok(match provenance {
            Some(provenance) => State { ledger, provenance },
            None => ledger.into(),
        })
    }
}

impl Additions<'_> {
    fn edits(
        &self,
        pack: Option<&Arc<Pack>>,
        allowance: &mut Allowance,
    ) -> Result<StoredEdits, FormatError> {
        match (self.home, pack) {
            (Home::Here(pages), _) => {
                decode_index(self.index, allowance, |Extent { offset, length }| {
                    let page =
                        pages.get(usize::try_from(offset).ok()?..)?.get(..length as usize)?;
                    Some(StoredPage::InMemory(page.into()))
                })
            }
            (Home::Pack(_), Some(pack)) => decode_index(self.index, allowance, |extent| {
                Some(StoredPage::InPack(Arc::clone(pack), extent))
            }),
            (Home::Pack(_), None) => {
                Err(damaged("it is a save's `snapshot`, whose edits are in the rest of its folder"))
            }
        }
    }
}

/// The steps' bricks are the last of `bricks`.
fn split_off_history(
    steps: &[(u64, usize)],
    counts: &[u64],
    bricks: &mut Vec<PlacedBrick>,
) -> Result<Vec<Arc<UndoStep>>, FormatError> {
    if counts.len() != steps.len() {
        return Err(damaged("its history lacks the count of some step's edits"));
    }
    let mut history = Vec::new();
    for (&(cubic_centimetres, length), &count) in steps.iter().zip(counts).rev() {
        let start = bricks.len().checked_sub(length);
        let start = start.ok_or_else(|| damaged("it lacks bricks of its history"))?;
        history.push(Arc::new(UndoStep {
            count,
            cubic_centimetres,
            bricks: bricks.split_off(start),
        }));
    }
    history.reverse();
    Ok(history)
}
