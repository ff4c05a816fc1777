//! Words for the slips that people make in TOML, where the parser's own would mislead them.

/// Units of length that are not metres, and how many of each make one.
const OTHER_LENGTHS: [(&str, f64); 4] =
    [("mm", 1e3), ("cm", 1e2), ("km", 1e-3), ("ft", 1.0 / 0.3048)];
/// What may follow a number without changing it.
const OWN_UNITS: [&str; 9] =
    ["m", "metre", "metres", "meter", "meters", "°", "deg", "degree", "degrees"];

/// What is wrong with a text that the parser refused at a byte offset, with its `message`.
pub(super) fn explain(text: &str, offset: usize, message: &str) -> String {
    if text.contains("\"content_hash\":") {
        return "has text before the `{` that starts a season manifest; remove that".to_owned();
    }
    let before = text.get(..offset).unwrap_or(text);
    let start = before.rfind('\n').map_or(0, |end| end + 1);
    let (line, before) = (text[start..].lines().next().unwrap_or(""), &before[start..]);
    let after_last = |marks: &[char]| Some(line.get(before.rfind(marks)? + 1..)?.trim_start());

    let comma = after_last(&['=']).and_then(decimal_comma);
    let value =
        after_last(&['=', '[', ',']).and_then(|rest| rest.split([',', ']', '}', '#']).next());
    let own = comma.or_else(|| bare_value(value?.trim_end()));
    own.unwrap_or_else(|| format!("{message}{}", odd_mark(line).unwrap_or_default()))
}

/// How to write a number that was given as a string.
pub(super) fn quoted_number(text: &str) -> Option<String> {
    let text = text.trim();
    let is_plain = text.parse::<f64>().is_ok_and(f64::is_finite);
    let plain = is_plain.then(|| "drop the quotes".to_owned());
    plain.or_else(|| Some(decimal_comma(text).or_else(|| unit(text))? + ", with no quotes"))
}

/// Splits a text after the digits, signs and points that it starts with.
fn split_number(text: &str) -> (&str, &str) {
    let is_numeric = |letter: char| letter.is_ascii_digit() || "+-._".contains(letter);
    text.split_at(text.find(|letter| !is_numeric(letter)).unwrap_or(text.len()))
}

fn decimal_comma(text: &str) -> Option<String> {
    let (whole, rest) = split_number(text);
    let (fraction, _) = split_number(rest.strip_prefix(',')?);
    if whole.parse::<f64>().is_err() || !fraction.starts_with(|it: char| it.is_ascii_digit()) {
        return None;
    }
    let advice = if whole.contains('.') || fraction.contains('.') {
        "use a point before a fraction, and no mark for thousands; a list needs [ ]".to_owned()
    } else if fraction.len() == 3 && !whole.trim_start_matches('-').starts_with('0') {
        format!("write {whole}{fraction}, or use a point: {whole}.{fraction}")
    } else {
        format!("use a point: {whole}.{fraction}")
    };
    Some(format!("`{whole},{fraction}` has a comma; {advice}"))
}

fn unit(text: &str) -> Option<String> {
    let (digits, unit) = split_number(text);
    let (number, unit) = (digits.parse::<f64>().ok()?, unit.trim().to_lowercase());
    let other = OTHER_LENGTHS.iter().find(|(name, _)| *name == unit);
    let advice = if OWN_UNITS.contains(&&*unit) {
        format!("drop the unit, as lengths are in metres and angles in degrees: write {digits}")
    } else if let Some((_, in_a_metre)) = other {
        let metres = (number / in_a_metre * 1e6).round() / 1e6;
        format!("drop the unit, and give it in metres: write {metres}")
    } else if unit == "%" {
        format!("drop the unit, and give a share of 1: write {}", (number * 1e4).round() / 1e6)
    } else if (1..=12).contains(&unit.len()) && unit.chars().all(char::is_alphabetic) {
        "drop the unit, and give lengths in metres and angles in degrees; text needs quotes".into()
    } else {
        return None;
    };
    Some(format!("`{text}` has a unit; {advice}"))
}

/// A value with no quotes that is neither a number nor a flag of TOML's.
fn bare_value(text: &str) -> Option<String> {
    let flag = match &*text.to_lowercase() {
        "true" | "yes" | "on" => Some("true"),
        "false" | "no" | "off" => Some("false"),
        _ => None,
    };
    if let Some(flag) = flag {
        return (flag != text).then(|| format!("`{text}` is not TOML; write {flag}"));
    }
    let unsigned = text.trim_start_matches(['-', '+']);
    let has_leading_zero = matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]);
    if let Ok(number) = text.parse::<f64>() {
        let is_misspelt = unsigned.starts_with('.') || unsigned.ends_with('.') || has_leading_zero;
        return is_misspelt.then(|| format!("`{text}` is not TOML; write {number}"));
    }
    let (low, high) = text.split_once("..").or_else(|| text.rsplit_once(['-', '–'])).unzip();
    match [low, high].map(|end| end?.trim().parse::<f64>().ok()) {
        [Some(low), Some(high)] => Some(format!("`{text}` is not TOML; write [{low}, {high}]")),
        _ => unit(text),
    }
}

/// A mark that came from a word processor or from another language.
fn odd_mark(line: &str) -> Option<String> {
    if let Some(space) = line.chars().find(|it| it.is_whitespace() && !it.is_ascii()) {
        return Some(format!(
            "; the line has U+{:04X}, which is not a plain space",
            u32::from(space)
        ));
    }
    let code = line.split('#').next().unwrap_or("").trim();
    let hint = if code.contains(['“', '”', '„', '‘', '’']) {
        "the line has curly quotes; use straight ones"
    } else if code.contains(['\u{2212}', '–']) {
        "the line has a dash; use a plain `-` for a minus"
    } else if code.starts_with("//") || code.starts_with(';') || code.contains(" //") {
        "a comment starts with `#`"
    } else if code.starts_with("```") {
        "remove the code fence"
    } else if code.ends_with(';') {
        "drop the `;`"
    } else if code.contains(':') && !code.contains('=') {
        "write `=` in place of `:`"
    } else {
        return None;
    };
    Some(format!("; {hint}"))
}
