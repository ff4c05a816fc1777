//! A save's file of pages. Bytes in it never change, so a view can read it for as long as it is held,
//! even once a newer file has taken its place.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use speleo_engine::StoredChunk;

use super::page::{StoredPage, page_bytes};

const PREFIX: &str = "pages-";
/// The pages that are in use move to a new file once the others take more than this share of their bytes.
const WASTE: u64 = 8;

/// Where a page is in its file, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Extent {
    pub offset: u64,
    pub length: u32,
}

#[derive(Debug)]
pub(super) struct Pack {
    /// The number in its name.
    pub number: u64,
    pub path: PathBuf,
    reader: Mutex<File>,
}

impl Pack {
    pub fn path_in(folder: &Path, number: u64) -> PathBuf {
        folder.join(format!("{PREFIX}{number}"))
    }

    pub fn number_of(name: &str) -> Option<u64> {
        name.strip_prefix(PREFIX)?.parse().ok()
    }

    pub fn open(folder: &Path, number: u64) -> io::Result<Arc<Self>> {
        let path = std::path::absolute(Self::path_in(folder, number))?;
        Ok(Arc::new(Self { number, reader: File::open(&path)?.into(), path }))
    }

    /// An empty one. It takes no name that is in use, since the snapshot on the disk may need that file.
    pub fn create(folder: &Path, after: Option<&Self>) -> io::Result<Arc<Self>> {
        let mut number = after.map_or(0, |pack| pack.number);
        loop {
            number = number.wrapping_add(1);
            match File::create_new(Self::path_in(folder, number)) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                created => return created.and_then(|_| Self::open(folder, number)),
            }
        }
    }

    /// If the file ends too soon, so do the bytes.
    pub fn read(&self, Extent { offset, length }: Extent) -> io::Result<Vec<u8>> {
        /// More than all but the most mottled chunks take.
        const LIKELY_BYTES: u32 = 1 << 20;
        let mut file = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let mut bytes = Vec::with_capacity(length.min(LIKELY_BYTES) as usize);
        file.seek(SeekFrom::Start(offset))?;
        (&mut *file).take(length.into()).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Whether the chunks that it holds should stay in it, and the others join them.
    pub fn is_worth_keeping(self: &Arc<Self>, chunks: &[StoredChunk]) -> bool {
        let kept = chunks.iter().filter_map(|chunk| self.extent_of(chunk));
        let (used, end) = kept.fold((0, 0), |(used, end), Extent { offset, length }| {
            (used + u64::from(length), offset.saturating_add(length.into()).max(end))
        });
        fs::metadata(&self.path).is_ok_and(|file| (end..=used + used / WASTE).contains(&file.len()))
    }

    /// Adds the chunks that it lacks, and syncs. Returns where each chunk is.
    pub fn add(self: &Arc<Self>, chunks: &[StoredChunk]) -> io::Result<Vec<Extent>> {
        let mut file = BufWriter::new(OpenOptions::new().write(true).open(&self.path)?);
        let mut end = file.seek(SeekFrom::End(0))?;
        let mut add = |chunk| {
            let bytes = page_bytes(chunk)?;
            file.write_all(&bytes)?;
            let extent = Extent { offset: end, length: bytes.len() as u32 };
            end += bytes.len() as u64;
            Ok(extent)
        };
        let extents =
            chunks.iter().map(|chunk| self.extent_of(chunk).map_or_else(|| add(chunk), Ok));
        let extents = extents.collect::<io::Result<_>>()?;
        file.into_inner()?.sync_all()?;
        Ok(extents)
    }

    /// Has the chunks load from where [`add`](Self::add) put them.
    pub fn adopt(self: &Arc<Self>, chunks: &[StoredChunk], extents: &[Extent]) {
        for (chunk, &extent) in chunks.iter().zip(extents) {
            if self.extent_of(chunk).is_none() {
                chunk.move_to(Arc::new(StoredPage::InPack(Arc::clone(self), extent)));
            }
        }
    }

    /// Deletes the folder's other files of pages. One that cannot go yet is left for the next time.
    pub fn remove_others(&self, folder: &Path) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let number = entry.file_name().to_str().and_then(Self::number_of);
            if number.is_some_and(|number| number != self.number) {
                _ = fs::remove_file(entry.path());
            }
        }
    }

    fn extent_of(self: &Arc<Self>, chunk: &StoredChunk) -> Option<Extent> {
        match &*StoredPage::of(chunk)? {
            StoredPage::InPack(pack, extent) if Arc::ptr_eq(pack, self) => Some(*extent),
            _ => None,
        }
    }
}
