//! Names the keys in which two specs differ.

use speleo::resolved_text;
use speleo::spec::Spec;
use speleo_engine::spec::reflect::key_path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// More keys than this are counted but not named.
const MAX_NAMED: usize = 8;

/// Such as "`seed`, `strata[0].height`".
pub fn differing_keys(one: &Spec, other: &Spec) -> String {
    let texts = [one, other].map(resolved_text);
    let [one, other] = texts.each_ref().map(|text| {
        DeValue::Table(DeTable::parse(text).expect("a resolved spec is TOML").into_inner())
    });
    let mut keys = Vec::new();
    compare(&one, &other, "", &mut keys);
    let mut names: Vec<_> = keys.iter().take(MAX_NAMED).map(|key| format!("`{key}`")).collect();
    names.extend((keys.len() > MAX_NAMED).then(|| format!("and {} more", keys.len() - MAX_NAMED)));
    names.join(", ")
}

fn compare(one: &DeValue, other: &DeValue, path: &str, keys: &mut Vec<String>) {
    let is_same = match (one, other) {
        (DeValue::Table(own), DeValue::Table(theirs)) => {
            let added = theirs.keys().filter(|name| !own.contains_key(*name));
            for name in own.keys().chain(added) {
                let path = key_path(path, &name.get_ref().escape_debug().to_string());
                match [own, theirs].map(|table| table.get(name).map(Spanned::get_ref)) {
                    [Some(one), Some(other)] => compare(one, other, &path, keys),
                    _ => keys.push(path),
                }
            }
            return;
        }
        (DeValue::Array(own), DeValue::Array(theirs)) if own.len() == theirs.len() => {
            for (index, (one, other)) in own.iter().zip(theirs.iter()).enumerate() {
                compare(one.get_ref(), other.get_ref(), &format!("{path}[{index}]"), keys);
            }
            return;
        }
        (DeValue::String(own), DeValue::String(theirs)) => own == theirs,
        (DeValue::Integer(own), DeValue::Integer(theirs)) => own.as_str() == theirs.as_str(),
        (DeValue::Float(own), DeValue::Float(theirs)) => own.as_str() == theirs.as_str(),
        (DeValue::Boolean(own), DeValue::Boolean(theirs)) => own == theirs,
        _ => false,
    };
    if !is_same {
        keys.push(path.to_owned());
    }
}
