use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The largest world file, and the longest line of a script.
pub const MAX_TEXT_BYTES: usize = 16 << 20;

/// Reads a file of at most `limit` bytes as UTF-8 or UTF-16, with or without a byte order mark.
pub fn read_text(path: &Path, limit: usize) -> io::Result<String> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe has no length, so it must be read to find that.
    if file.metadata()?.len() > limit as u64
        || file.take(limit as u64 + 1).read_to_end(&mut bytes)? > limit
    {
        return Err(invalid(format!("is larger than the limit of {} MiB", limit >> 20)));
    }
    let text = match utf16_order(&bytes) {
        Some(unit) => utf16(&bytes, unit)?,
        None => String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = 1 + valid.iter().filter(|&&byte| byte == b'\n').count();
            invalid(format!("is not UTF-8 or UTF-16 text: line {line} has a byte that is neither"))
        })?,
    };
    Ok(text.strip_prefix('\u{FEFF}').map(str::to_owned).unwrap_or(text))
}

/// Whether text that starts with these bytes is UTF-16.
pub fn is_utf16(start: &[u8]) -> bool {
    utf16_order(start).is_some()
}

fn utf16_order(start: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match start {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => Some(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> io::Result<String> {
    let (pairs, rest) = bytes.as_chunks::<2>();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>();
    text.ok()
        .filter(|_| rest.is_empty())
        .ok_or_else(|| invalid("is damaged UTF-16 text".to_owned()))
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}
