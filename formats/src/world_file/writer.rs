//! Writes a definition with every key, so that no default matters when it is read.

use serde_json::{Map, Value};
use speleo_engine::spec::Spec;
use speleo_engine::spec::reflect::{Node, Slot};
use toml_edit::{DocumentMut, Item, Table};

use crate::json;

/// A world file that gives every key. It reads back as the same spec, if it is within the
/// 16 MiB that a file may have.
pub fn resolved_text(spec: &Spec) -> String {
    let keys = value_of(&mut spec.def().clone(), Value::from);
    DocumentMut::from(table_of(&keys.unwrap_or_default())).to_string()
}

/// The same keys as JSON, with whole numbers written whole.
pub(crate) fn json_of(node: &mut dyn Node) -> Value {
    value_of(node, json::number).unwrap_or_default()
}

/// A value as it is written on one line of TOML.
///
/// # Panics
/// If it holds a null, which TOML lacks.
pub(crate) fn inline_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Null => panic!("an absent value is left out, and not written"),
        Value::Bool(flag) => (*flag).into(),
        // TOML's integers are signed, and a seed is any 64 bits.
        Value::Number(number) => match number.as_i64().or(number.as_u64().map(u64::cast_signed)) {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or(f64::NAN).into(),
        },
        Value::String(text) => text.into(),
        Value::Array(items) => items.iter().map(inline_toml).collect(),
        Value::Object(keys) => keys.iter().map(|(name, item)| (name, inline_toml(item))).collect(),
    }
}

fn table_of(keys: &Value) -> Table {
    let item = |value: &Value| match value {
        Value::Object(_) => Item::Table(table_of(value)),
        Value::Array(items) if items.iter().any(Value::is_object) => {
            Item::ArrayOfTables(items.iter().map(table_of).collect())
        }
        _ => Item::Value(inline_toml(value)),
    };
    let keys = keys.as_object().into_iter().flatten();
    let mut table: Table = keys.map(|(name, value)| (name, item(value))).collect();
    // A table that holds only tables needs no heading.
    table.set_implicit(!table.is_empty());
    table
}

/// `None` for an optional value that is absent. `number` writes lengths and ratios.
fn value_of(node: &mut dyn Node, number: fn(f64) -> Value) -> Option<Value> {
    let inner = |node: &mut dyn Node| value_of(node, number);
    Some(match node.slot() {
        Slot::Length(length) => number(length.metres()),
        Slot::Number(value) => number(*value),
        Slot::Count(count) => (*count).into(),
        Slot::Integer(integer) => (*integer).into(),
        Slot::Seed(seed) => seed.cast_signed().into(),
        Slot::Flag(flag) => (*flag).into(),
        Slot::Text(text) => text.as_str().into(),
        Slot::Choice(choice) => choice.name().into(),
        Slot::Tuple { items, .. } => items.into_iter().filter_map(inner).collect(),
        Slot::Table(table) => {
            let mut keys = Map::new();
            table.visit_stored(&mut |key| {
                keys.extend(inner(key.value).map(|it| (key.name.into(), it)))
            });
            keys.into()
        }
        Slot::List(list) => list.entries().into_iter().filter_map(|(_, it)| inner(it)).collect(),
        Slot::Map(map) => {
            map.entries().into_iter().filter_map(|(name, it)| Some((name, inner(it)?))).collect()
        }
        Slot::Optional(option) => inner(option.entries().pop()?.1)?,
    })
}
