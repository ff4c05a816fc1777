//! Bytes into text.

use speleo_formats::read_text;

const TEXT: &str = "Name\nHöhle \u{FFFD}";

fn read(bytes: impl IntoIterator<Item = u8>) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, Vec::from_iter(bytes)).unwrap();
    read_text(file.path(), 1 << 20).map_err(|error| error.to_string())
}

#[test]
fn utf_8_and_marked_utf_16_give_the_same_text() {
    let marked = format!("\u{FEFF}{TEXT}");
    for text in [
        read(TEXT.bytes()),
        read(marked.bytes()),
        read(marked.encode_utf16().flat_map(u16::to_le_bytes)),
        read(marked.encode_utf16().flat_map(u16::to_be_bytes)),
    ] {
        assert_eq!(text.unwrap(), TEXT);
    }
}

#[test]
fn other_bytes_are_refused_with_their_line_and_a_way_out() {
    for (text, line) in [
        (read(*b"Name\nH\xF6hle"), 2),
        (read("Name".encode_utf16().flat_map(u16::to_le_bytes)), 1),
        (read(*b"\xFF\xFEN\0\n\0H"), 2),
    ] {
        let error = text.unwrap_err();
        assert!(error.contains(&format!("line {line} ")) && error.contains("CSV UTF-8"), "{error}");
    }
}
