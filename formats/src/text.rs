use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

/// The largest world file, and the longest line of a script.
pub const MAX_TEXT_BYTES: usize = 16 << 20;

/// Reads a file of at most `limit` bytes as UTF-8, or as UTF-16 if its byte order mark says so.
pub fn read_text(path: &Path, limit: usize) -> io::Result<String> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe has no length, so it must be read to find that.
    if file.metadata()?.len() > limit as u64
        || file.take(limit as u64 + 1).read_to_end(&mut bytes)? > limit
    {
        return Err(invalid(too_large(limit)));
    }
    let (text, encoding, is_malformed) = UTF_8.decode(&bytes);
    // A zero byte is valid UTF-8, but no text has one.
    let is_stray = |letter| letter == '\0' || is_malformed && letter == char::REPLACEMENT_CHARACTER;
    let Some(offset) = text.find(is_stray) else { return Ok(text.into_owned()) };
    Err(invalid(format!(
        "is not {} text, from line {} on; save it as UTF-8 (from a spreadsheet, as \"CSV UTF-8\")",
        encoding.name(),
        1 + text[..offset].matches('\n').count()
    )))
}

/// Whether these bytes start with a byte order mark of UTF-16.
pub fn is_utf16(start: &[u8]) -> bool {
    Encoding::for_bom(start).is_some_and(|(encoding, _)| encoding != UTF_8)
}

/// Worded to follow a file's name. `limit` is in bytes.
pub(crate) fn too_large(limit: usize) -> String {
    format!("is larger than the limit of {} MiB", limit >> 20)
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}
