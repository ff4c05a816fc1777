//! Finds a place in a string's value in the TOML that spells it.

/// The byte of `source`, which begins with a string's opening quote, that gives a line and a column of
/// the string's value. They count from 1.
pub(super) fn offset_of(source: &str, wanted: [usize; 2]) -> usize {
    let has_escapes = source.starts_with('"');
    let mut rest = match source.strip_prefix("\"\"\"").or(source.strip_prefix("'''")) {
        Some(body) => body.strip_prefix("\r\n").or(body.strip_prefix('\n')).unwrap_or(body),
        None => source.get(1..).unwrap_or(""),
    };
    let mut place = [1, 1];
    loop {
        let escape = rest.strip_prefix('\\').filter(|_| has_escapes);
        // A backslash at a line's end takes the blanks after it, and gives nothing.
        if let Some(blanks) = escape.filter(|after| after.starts_with(char::is_whitespace)) {
            rest = blanks.trim_start_matches([' ', '\t', '\r', '\n']);
            continue;
        }
        let (is_line_end, length) = match (escape.map(str::as_bytes), rest.chars().next()) {
            (Some([b'x', ..]), _) => (is_line_feed(rest.get(2..4)), 4),
            (Some([b'u', ..]), _) => (is_line_feed(rest.get(2..6)), 6),
            (Some([b'U', ..]), _) => (is_line_feed(rest.get(2..10)), 10),
            (Some(after), _) => (after.starts_with(b"n"), 2),
            (None, first) => (first == Some('\n'), first.map_or(1, char::len_utf8)),
        };
        match rest.get(length..).filter(|_| place < wanted) {
            Some(after) => rest = after,
            None => return source.len() - rest.len(),
        }
        place = if is_line_end { [place[0] + 1, 1] } else { [place[0], place[1] + 1] };
    }
}

fn is_line_feed(hex: Option<&str>) -> bool {
    hex.is_some_and(|hex| u32::from_str_radix(hex, 16) == Ok(10))
}
