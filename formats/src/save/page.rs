//! One chunk's bricks as stored bytes, in memory or in a save's file of pages.

use std::any::Any;
use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use speleo_engine::{ChunkBricks, Page, PlacedBrick, StoredChunk};

use super::Allowance;
use super::bricks::{PageReader, PageWriter};
use super::envelope::{FORMAT_VERSION, FormatError, damaged};
use super::pack::{Extent, Pack};

#[derive(Debug)]
pub(super) enum StoredPage {
    InMemory(Box<[u8]>),
    InPack(Arc<Pack>, Extent),
}

impl StoredPage {
    /// `None` if the chunk has not been stored since it last changed.
    pub fn of(chunk: &StoredChunk) -> Option<Arc<Self>> {
        (chunk.page()? as Arc<dyn Any + Send + Sync>).downcast().ok()
    }

    pub fn read(&self) -> io::Result<Cow<'_, [u8]>> {
        match self {
            Self::InMemory(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::InPack(pack, extent) => pack.read(*extent).map(Cow::Owned),
        }
    }
}

impl Page for StoredPage {
    fn load(&self) -> Result<ChunkBricks, String> {
        let bytes = self.read().map_err(|cause| format!("their page cannot be read ({cause})"))?;
        decode_page(&bytes)
    }

    fn bytes(&self) -> usize {
        if let Self::InMemory(bytes) = self { bytes.len() } else { 0 }
    }
}

/// A stored page is copied as it is, so damage in it stays damage.
pub(super) fn page_bytes(chunk: &StoredChunk) -> io::Result<Vec<u8>> {
    StoredPage::of(chunk)
        .map_or_else(|| Ok(encode_page(&chunk.bricks())), |page| Ok(page.read()?.into()))
}

/// Refuses bytes that do not give a chunk's bricks, with the cause.
pub(super) fn verify_page(chunk: &StoredChunk, bytes: &[u8]) -> Result<(), String> {
    chunk.verify(decode_page(bytes)?)
}

fn index_in_chunk(slot: usize) -> [i32; 3] {
    [slot, slot >> 2, slot >> 4].map(|index| index as i32 & 3)
}

fn encode_page(bricks: &ChunkBricks) -> Vec<u8> {
    let touched = bricks.iter().enumerate().filter(|(_, brick)| brick.is_some());
    let placed: Vec<_> = touched
        .map(|(slot, brick)| PlacedBrick { index: index_in_chunk(slot), brick: brick.clone() })
        .collect();
    PageWriter::default().write(&Vec::from_iter(&placed)).concat()
}

/// An error is worded to follow the name of the chunk's edits.
fn decode_page(bytes: &[u8]) -> Result<ChunkBricks, String> {
    let (mut bricks, mut allowance) = ([const { None }; 64], Allowance::for_storage());
    let fault = |problem: FormatError| format!("their page {problem}");
    let placed = PageReader::new(&mut allowance, FORMAT_VERSION).read(bytes).map_err(fault)?;
    for PlacedBrick { index: [x, y, z], brick } in placed {
        if (x | y | z) & !3 != 0 {
            return Err(fault(damaged("a brick is outside its chunk")));
        }
        bricks[(x | y << 2 | z << 4) as usize] = brick;
    }
    Ok(bricks)
}
