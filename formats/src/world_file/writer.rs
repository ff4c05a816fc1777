//! Writes a definition as TOML with every key, so that no default matters when it is read.

use speleo_engine::spec::Spec;
use speleo_engine::spec::reflect::{Node, Slot, Table};
use toml::Value;

/// A world file that gives every key. It reads back as the same spec, if it is within the
/// 16 MiB that a file may have.
pub fn resolved_text(spec: &Spec) -> String {
    table_of(&mut spec.def().clone()).to_string()
}

/// The same keys as JSON, with whole numbers written whole.
pub(crate) fn json_of(node: &mut dyn Node) -> serde_json::Value {
    value_of(node).map_or(serde_json::Value::Null, to_json)
}

fn to_json(value: Value) -> serde_json::Value {
    match value {
        Value::Float(number) => crate::json::number(number),
        Value::Array(items) => items.into_iter().map(to_json).collect(),
        Value::Table(keys) => {
            keys.into_iter().map(|(name, value)| (name, to_json(value))).collect()
        }
        other => serde_json::json!(other),
    }
}

fn table_of(table: &mut dyn Table) -> toml::Table {
    let mut keys = toml::Table::new();
    table.visit_stored(&mut |key| {
        keys.extend(value_of(key.value).map(|v| (key.name.to_owned(), v)))
    });
    keys
}

/// `None` for an optional value that is absent.
fn value_of(node: &mut dyn Node) -> Option<Value> {
    Some(match node.slot() {
        Slot::Length(length) => length.metres().into(),
        Slot::Number(number) => (*number).into(),
        Slot::Count(count) => (*count).into(),
        Slot::Integer(integer) => (*integer).into(),
        Slot::Seed(seed) => seed.cast_signed().into(),
        Slot::Flag(flag) => (*flag).into(),
        Slot::Text(text) => text.as_str().into(),
        Slot::Choice(choice) => choice.name().into(),
        Slot::Tuple { items, .. } => Value::Array(items.into_iter().filter_map(value_of).collect()),
        Slot::Table(table) => Value::Table(table_of(table)),
        Slot::List(list) => {
            Value::Array(list.entries().into_iter().filter_map(|(_, v)| value_of(v)).collect())
        }
        Slot::Map(map) => Value::Table(
            map.entries().into_iter().filter_map(|(k, v)| Some((k, value_of(v)?))).collect(),
        ),
        Slot::Optional(option) => value_of(option.entries().pop()?.1)?,
    })
}
