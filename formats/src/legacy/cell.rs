//! The text of one CSV cell, as Unreal or a spreadsheet writes it.

use serde_json::{Map, Value};

use crate::json;

/// Deeper than any struct of the table nests.
const MAX_DEPTH: usize = 16;

/// The error says what would do.
pub(super) fn number(text: &str) -> Result<Value, &'static str> {
    let digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    if let Some((whole, fraction)) = text.trim_start_matches(['-', '+']).split_once(',')
        && (1..=3).contains(&whole.len())
        && !whole.starts_with('0')
        && fraction.len() == 3
        && digits(whole)
        && digits(fraction)
    {
        return Err("a number whose comma cannot be read in two ways (write 1234 or 1.234)");
    }
    let number = text.replacen(',', ".", 1).replacen('\u{2212}', "-", 1).parse::<f64>().ok();
    number.filter(|number| number.is_finite()).map(json::number).ok_or("a plain number")
}

pub(super) fn flag(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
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
        let (word, after) = rest.split_at(rest.find([',', ')', '=']).unwrap_or(rest.len()));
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
