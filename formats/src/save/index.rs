//! A state's list of its chunks, and of where their pages are.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use speleo_engine::{
    ChunkCoord, ChunkSummary, INDEX_BYTES_PER_CHUNK, Page, StoredChunk, StoredEdits,
};

use super::Allowance;
use super::envelope::{FormatError, damaged, decode, encode};
use super::pack::Extent;
use super::page::StoredPage;

/// A chunk. Its place counts from that of the one before, and its offset from the end of that one's page.
#[derive(Serialize, Deserialize)]
struct Entry {
    place: [i32; 3],
    hash: [u8; 8],
    dug: u64,
    bytes: u32,
    offset: i64,
    length: u32,
}

pub(super) fn encode_index(chunks: &[StoredChunk], extents: &[Extent]) -> Vec<u8> {
    let (mut last, mut end) = ([0i32; 3], 0u64);
    let entry = |(chunk, &Extent { offset, length }): (&StoredChunk, _)| {
        let ChunkSummary { coord: ChunkCoord(own), hash, dug, bytes } = chunk.summary();
        let place = [0, 1, 2].map(|axis| own[axis].wrapping_sub(last[axis]));
        let gap = offset.wrapping_sub(end).cast_signed();
        (last, end) = (own, offset.wrapping_add(length.into()));
        Entry { place, hash: hash.to_le_bytes(), dug, bytes, offset: gap, length }
    };
    encode(&chunks.iter().zip(extents).map(entry).collect::<Vec<_>>())
}

/// `page` gives the page at an extent, if there can be one.
pub(super) fn decode_index(
    bytes: &[u8],
    allowance: &mut Allowance,
    page: impl Fn(Extent) -> Option<StoredPage>,
) -> Result<StoredEdits, FormatError> {
    let (mut last, mut end) = ([0i32; 3], 0u64);
    let chunk = |Entry { place, hash, dug, bytes, offset, length }| {
        last = [0, 1, 2].map(|axis| last[axis].wrapping_add(place[axis]));
        let extent = Extent { offset: end.wrapping_add_signed(offset), length };
        end = extent.offset.wrapping_add(length.into());
        let page = page(extent).ok_or_else(|| damaged("it lacks the page of a chunk"))?;
        allowance.spend(INDEX_BYTES_PER_CHUNK + page.bytes())?;
        let summary =
            ChunkSummary { coord: ChunkCoord(last), hash: u64::from_le_bytes(hash), dug, bytes };
        Ok((summary, Arc::new(page) as Arc<dyn Page>))
    };
    decode::<Vec<Entry>>(bytes)?
        .into_iter()
        .map(chunk)
        .collect::<Result<_, _>>()
        .map(StoredEdits::Pages)
}
