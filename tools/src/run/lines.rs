//! A script's lines, none of which is held in memory past the limit.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use speleo_formats::{MAX_TEXT_BYTES, is_utf16, read_text};

/// A script in UTF-16 is converted whole, up to this size.
const MAX_UTF16_BYTES: usize = 256 << 20;

pub struct Lines(Box<dyn BufRead>);

pub enum Line {
    Text(Vec<u8>),
    TooLong,
}

impl Lines {
    /// Reads standard input if there is no path.
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        let Some(path) = path else { return Ok(Self(Box::new(io::stdin().lock()))) };
        let mut file = BufReader::new(File::open(path)?);
        if is_utf16(file.fill_buf()?) {
            return Ok(Self(Box::new(Cursor::new(read_text(path, MAX_UTF16_BYTES)?))));
        }
        Ok(Self(Box::new(file)))
    }

    /// The next line that is not blank.
    pub fn read(&mut self) -> io::Result<Option<Line>> {
        loop {
            let mut line = Vec::new();
            if self.0.by_ref().take(MAX_TEXT_BYTES as u64 + 2).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
            let is_whole = line.ends_with(b"\n") || line.len() <= MAX_TEXT_BYTES;
            if !is_whole {
                self.0.skip_until(b'\n')?;
            }
            let text = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line).trim_ascii();
            if !is_whole || text.len() > MAX_TEXT_BYTES {
                return Ok(Some(Line::TooLong));
            }
            if !text.is_empty() {
                return Ok(Some(Line::Text(text.to_vec())));
            }
        }
    }
}
