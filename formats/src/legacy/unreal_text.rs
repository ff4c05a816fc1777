//! Values as Unreal spells them in text, be that a cell of CSV or a string of JSON.

use serde_json::{Map, Value};

/// Deeper than any struct of the table nests.
const MAX_DEPTH: usize = 16;

/// The macros that wrap a text for translation. The last argument of each is the text.
const TEXT_MACROS: [&str; 4] = ["NSLOCTEXT", "LOCTEXT", "INVTEXT", "TEXT"];

/// The text that a player reads. `None` if it is kept elsewhere, as in a string table.
pub(super) fn display_text(text: &str) -> Option<String> {
    let Some(open) = text.find('(') else { return Some(text.to_owned()) };
    let (name, arguments) = (text[..open].trim(), &text[open..]);
    if TEXT_MACROS.contains(&name) {
        Some(nested(arguments)?.as_array()?.last()?.as_str()?.to_owned())
    } else if name == "LOCTABLE" || name.starts_with("LOCGEN_") {
        None
    } else {
        Some(text.to_owned())
    }
}

/// A reference without its class and its quotes: `Class'"/Game/A.A"'` is `/Game/A.A`.
pub(super) fn object_path(reference: &str) -> &str {
    fn unquoted(text: &str) -> &str {
        text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
    }
    let reference = unquoted(reference.trim());
    let classed = reference.strip_suffix('\'').and_then(|rest| rest.split_once('\''));
    classed.map_or(reference, |(_class, path)| unquoted(path))
}

/// The last name of a path, with or without its object's: `/Game/A.A` and `/Game/A` are `A`.
pub(super) fn object_name(path: &str) -> &str {
    let marks: &[char] = if path.starts_with('/') { &['.', '/'] } else { &['.'] };
    path.rsplit(marks).next().unwrap_or(path)
}

pub(super) fn flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "y" | "on" | "1" => Some(true),
        "false" | "no" | "n" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// A struct such as `(R=1,G=0.5)` or a list such as `("a","b")`, with every single value as text.
/// It is null if the brackets are empty, and `None` if it is malformed.
pub(super) fn nested(text: &str) -> Option<Value> {
    let mut rest = text;
    value(&mut rest, 0).filter(|_| rest.trim().is_empty())
}

fn value(rest: &mut &str, depth: usize) -> Option<Value> {
    if depth > MAX_DEPTH {
        return None;
    }
    if skip(rest, '"') {
        return quoted(rest).map(Value::from);
    }
    if !skip(rest, '(') {
        let (word, after) = rest.split_at(word_length(rest)?);
        *rest = after;
        return Some(if word.trim().is_empty() { Value::Null } else { word.trim().into() });
    }
    let (mut items, mut members) = (Vec::new(), Map::new());
    while !skip(rest, ')') {
        let first = value(rest, depth + 1)?;
        if skip(rest, '=') {
            let member = value(rest, depth + 1)?;
            if !member.is_null() && members.insert(first.as_str()?.to_owned(), member).is_some() {
                return None;
            }
        } else {
            // In a list, empty brackets are a struct of defaults.
            items.push(if first.is_null() { Map::new().into() } else { first });
        }
        if !skip(rest, ',') && !rest.starts_with(')') {
            return None;
        }
    }
    match (items.is_empty(), members.is_empty()) {
        (true, true) => Some(Value::Null),
        (true, false) => Some(members.into()),
        (false, true) => Some(items.into()),
        (false, false) => None,
    }
}

/// A bare value can hold quotes and brackets of its own, as a reference or a macro does.
fn word_length(text: &str) -> Option<usize> {
    let (mut rest, mut depth) = (text, 0);
    while let Some(mark) = rest.find([',', ')', '=', '(', '"']) {
        let letter = rest.as_bytes()[mark];
        if depth == 0 && b",)=".contains(&letter) {
            return Some(text.len() - rest.len() + mark);
        }
        rest = &rest[mark + 1..];
        match letter {
            b'(' => depth += 1,
            b')' => depth -= 1,
            b'"' => _ = quoted(&mut rest)?,
            _ => {}
        }
    }
    Some(text.len())
}

/// Passes over white space, and over `mark` if that is next.
fn skip(rest: &mut &str, mark: char) -> bool {
    *rest = rest.trim_start();
    rest.strip_prefix(mark).map(|after| *rest = after).is_some()
}

/// From after the opening quote.
fn quoted(rest: &mut &str) -> Option<String> {
    let (mut text, mut letters) = (String::new(), rest.chars());
    loop {
        match letters.next()? {
            '"' => break,
            '\\' => text.push(match letters.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            }),
            letter => text.push(letter),
        }
    }
    *rest = letters.as_str();
    Some(text)
}
