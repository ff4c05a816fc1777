//! An earlier output, which a sweep goes on from.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use same_file::Handle;
use serde::Deserialize;
use speleo_formats::{MAX_TEXT_BYTES, is_utf16};

use crate::outputs::cannot_write;

/// How every line starts. A last line that starts so and is not JSON was cut short.
const OPENING: &[u8] = b"{\"seed\":";

pub struct Journal {
    file: File,
    path: PathBuf,
    is_standard_output: bool,
}

/// What is read back from a line.
#[derive(Deserialize)]
struct Line {
    seed: i128,
    passed: bool,
    hash: String,
    frames: u64,
}

impl Journal {
    /// Also returns whether each seed in the file passed. `hash_of` gives a seed's world hash.
    pub fn open(
        path: &Path,
        frames: u64,
        hash_of: impl Fn(u64) -> String,
    ) -> anyhow::Result<(Self, BTreeMap<i128, bool>)> {
        ensure!(path.is_file() || !path.exists(), "{} is not a plain file", path.display());
        let Some(file) = open_as_only_writer(path).with_context(cannot_write(path))? else {
            bail!(
                "another sweep or program is writing {}; give each shard a file of its own",
                path.display()
            );
        };
        let is_standard_output =
            Handle::stdout().is_ok_and(|out| Handle::from_path(path).is_ok_and(|own| own == out));
        let mut journal = Self { file, path: path.to_owned(), is_standard_output };
        let earlier = journal.read(frames, hash_of);
        Ok((journal, earlier.with_context(|| format!("cannot resume from {}", path.display()))?))
    }

    /// Leaves the file ready for the next line, but changes nothing unless all of it is sound.
    fn read(
        &mut self,
        frames: u64,
        hash_of: impl Fn(u64) -> String,
    ) -> anyhow::Result<BTreeMap<i128, bool>> {
        let (mut reader, mut earlier) = (BufReader::new(&self.file), BTreeMap::new());
        ensure!(!is_utf16(reader.fill_buf()?), "it is UTF-16; save it as UTF-8");
        let (mut length, mut is_ended) = (0, true);
        for number in 1.. {
            let mut bytes = Vec::new();
            if reader.by_ref().take(MAX_TEXT_BYTES as u64).read_until(b'\n', &mut bytes)? == 0 {
                break;
            }
            let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
            let is_last = !bytes.ends_with(b"\n") && reader.fill_buf()?.is_empty();
            match serde_json::from_slice::<Line>(text) {
                _ if text.trim_ascii().is_empty() => {}
                Ok(line) => {
                    ensure!(
                        line.hash == hash_of(line.seed as u64),
                        "line {number} is of another world"
                    );
                    ensure!(
                        line.frames == frames,
                        "line {number} has --frames {}, not {frames}",
                        line.frames
                    );
                    earlier.insert(line.seed, line.passed);
                }
                Err(error)
                    if is_last
                        && error.is_eof()
                        && text.iter().zip(OPENING).all(|(a, b)| a == b) =>
                {
                    self.file.set_len(length)?;
                    break;
                }
                Err(_) => bail!("line {number} is not a line of a sweep"),
            }
            (length, is_ended) = (length + bytes.len() as u64, !is_last);
        }
        self.file.seek(SeekFrom::End(0))?;
        if !is_ended {
            self.file.write_all(b"\n")?;
        }
        Ok(earlier)
    }

    pub fn append(&mut self, line: &str) -> anyhow::Result<()> {
        self.file.write_all(format!("{line}\n").as_bytes()).with_context(cannot_write(&self.path))
    }

    /// With `>> FILE`, printing a line too would write it twice.
    pub fn is_standard_output(&self) -> bool {
        self.is_standard_output
    }
}

/// `None` if another sweep has the file. Anyone may still read it.
#[cfg(not(windows))]
fn open_as_only_writer(path: &Path) -> io::Result<Option<File>> {
    let file = File::options().read(true).append(true).create(true).open(path)?;
    // Some network file systems have no locks, which is no reason to stop.
    let is_taken = matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock));
    Ok((!is_taken).then_some(file))
}

/// Windows enforces a lock on readers too, so the file is opened with no share for other writers
/// instead. A file that is open for appending could not be cut short.
#[cfg(windows)]
fn open_as_only_writer(path: &Path) -> io::Result<Option<File>> {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    options.read(true).write(true).create(true).share_mode(FILE_SHARE_READ);
    match options.open(path) {
        Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => Ok(None),
        opened => opened.map(Some),
    }
}
