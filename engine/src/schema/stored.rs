//! The hash and the size of a definition as it is stored. Neither changes when a version adds keys.

use xxhash_rust::xxh3::Xxh3;

use super::reflect::{Node, Slot, walk_stored};

/// What a definition takes when it is written out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    /// Its values, tables and lists included.
    pub values: usize,
    /// The bytes of its texts, of the paths of its tables and of its tiny numbers.
    pub bytes: usize,
}

/// Measures the stored keys.
pub fn size(root: &mut dyn Node) -> Size {
    let mut size = Size::default();
    walk_stored(root, &mut |path, _, slot| {
        size.values += 1;
        size.bytes += written_bytes(path, &slot);
    });
    size
}

/// Hashes each stored key's path and value. Saves and records are checked against it.
pub fn hash(root: &mut dyn Node) -> u64 {
    let mut hasher = Xxh3::new();
    walk_stored(root, &mut |path, _, slot| {
        let (number, text) = match slot {
            Slot::Length(length) => (length.micrometres() as u64, ""),
            // Adding zero turns -0 into 0.
            Slot::Number(number) => ((*number + 0.0).to_bits(), ""),
            Slot::Count(count) => (u64::from(*count), ""),
            Slot::Integer(integer) => (*integer as u64, ""),
            Slot::Seed(seed) => (*seed, ""),
            Slot::Flag(flag) => (u64::from(*flag), ""),
            Slot::Text(text) => (0, text.as_str()),
            Slot::Choice(choice) => (0, choice.name()),
            _ => (0, ""),
        };
        hasher.update(&number.to_le_bytes());
        for part in [path, text] {
            hasher.update(&(part.len() as u64).to_le_bytes());
            hasher.update(part.as_bytes());
        }
    });
    hasher.digest()
}

/// What a value can take as text, beyond what any key and number do.
fn written_bytes(path: &str, slot: &Slot<'_>) -> usize {
    let escaped = |text: &str| {
        let is_odd = |byte: &u8| byte.is_ascii_control() || b"\"\\".contains(byte);
        text.len() + 5 * text.bytes().filter(is_odd).count()
    };
    match slot {
        Slot::Text(text) => escaped(text),
        Slot::Table(_) => escaped(path),
        // It is written with all of its zeros.
        Slot::Number(number) if number.abs() < 1e-9 => number.to_string().len(),
        _ => 0,
    }
}
