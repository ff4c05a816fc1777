//! JSON that is read strictly, and written the same way every time.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// Unlike `serde_json`, it refuses a key that is given twice.
pub(crate) fn parse(text: &str) -> Result<Value, String> {
    let parsed = serde_json::from_str(text).map(|Strict(value)| value);
    parsed.map_err(|error| format!("is not valid JSON: {error}"))
}

/// A whole number has no fraction, so that it is written as `64` and not as `64.0`.
pub(crate) fn number(number: f64) -> Value {
    let is_whole = number.fract() == 0.0 && number.abs() < 1e15;
    if is_whole { (number as i64).into() } else { number.into() }
}

/// Sorted keys, no white space, and the shortest plain decimals that read back the same.
pub(crate) fn canonical(value: &Value) -> String {
    match value {
        Value::Object(keys) => {
            let mut keys: Vec<_> = keys.iter().collect();
            keys.sort_by_key(|&(name, _)| name);
            let keys = keys.iter().map(|&(name, value)| member(name, ":", canonical(value)));
            format!("{{{}}}", keys.collect::<Vec<_>>().join(","))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(canonical).collect::<Vec<_>>().join(","))
        }
        // Adding zero turns -0 into 0.
        _ => match value.as_f64().filter(|_| value.is_f64()) {
            Some(number) => (number + 0.0).to_string(),
            None => value.to_string(),
        },
    }
}

/// Indented, but with each short list or object on one line.
pub(crate) fn readable(value: &Value, indent: &str) -> String {
    const MAX_LINE: usize = 80;
    let inner = format!("{indent}  ");
    let (ends, parts): (_, Vec<String>) = match value {
        Value::Object(keys) => {
            let members =
                keys.iter().map(|(name, item)| member(name, ": ", readable(item, &inner)));
            (['{', '}'], members.collect())
        }
        Value::Array(items) => {
            (['[', ']'], items.iter().map(|item| readable(item, &inner)).collect())
        }
        _ => return canonical(value),
    };
    let ([open, close], line) = (ends, parts.join(", "));
    if line.len() <= MAX_LINE {
        format!("{open}{line}{close}")
    } else {
        format!("{open}\n{inner}{}\n{indent}{close}", parts.join(&format!(",\n{inner}")))
    }
}

fn member(name: &str, colon: &str, value: String) -> String {
    format!("{}{colon}{value}", Value::from(name))
}

struct Strict(Value);

impl<'de> Deserialize<'de> for Strict {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StrictVisitor).map(Self)
    }
}

struct StrictVisitor;

macro_rules! visit_scalars {
    ($($method:ident($type:ty)),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for StrictVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    visit_scalars!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| source.next_element().transpose());
        items.map(|item| item.map(|Strict(value)| value)).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut keys = Map::new();
        while let Some(name) = source.next_key::<String>()? {
            if keys.contains_key(&name) {
                return Err(A::Error::custom(format!("the key {name:?} is given twice")));
            }
            keys.insert(name, source.next_value::<Strict>()?.0);
        }
        Ok(keys.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn canonical_text_ignores_order_spacing_and_the_spelling_of_numbers() {
        let text = r#"{ "b": [64.0, 1e-5, -0.0, 0.10, 18446744073709551615], "a": {"é\"": null}, "B": true }"#;
        let expected = r#"{"B":true,"a":{"é\"":null},"b":[64,0.00001,0,0.1,18446744073709551615]}"#;
        assert_eq!(canonical(&parse(text).unwrap()), expected);
    }
}
