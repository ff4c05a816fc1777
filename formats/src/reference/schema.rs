use serde_json::{Map, Value, json};
use speleo_engine::spec::most_entries;
use speleo_engine::spec::reflect::Limits;

use super::outline::{Field, Kind, Outline};

/// The JSON Schema (draft 7) of world files. Rules that span keys are left to the reader.
pub fn world_schema() -> String {
    let mut schema =
        json!({"$schema": "http://json-schema.org/draft-07/schema#", "title": "Speleo world"});
    merge(&mut schema, table(&Outline::of_world()));
    schema["required"] = json!(["strata"]);
    format!("{schema}\n")
}

fn merge(object: &mut Value, more: Value) {
    more.as_object().into_iter().flatten().for_each(|(name, value)| object[name] = value.clone());
}

fn table(outline: &Outline) -> Value {
    let mut schema = json!({"type": "object", "description": outline.doc, "properties": properties(&outline.fields)});
    let required = outline
        .fields
        .iter()
        .filter(|field| field.doc.starts_with("Required"))
        .map(|field| field.name);
    let required: Vec<_> = required.collect();
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    let Some((key, variants)) = &outline.variants else {
        schema["additionalProperties"] = json!(false);
        return schema;
    };
    let default =
        outline.fields.iter().find(|field| field.name == *key).map(|field| &field.default);
    schema["allOf"] = variants.iter().map(|(name, own)| {
        let mut condition = json!({"properties": {*key: {"pattern": any_case(name)}}});
        if default != Some(&json!(name)) {
            condition["required"] = json!([key]);
        }
        let names: Vec<_> = outline.fields.iter().chain(&own.fields).map(|field| field.name).collect();
        json!({"if": condition, "then": {"properties": properties(&own.fields), "propertyNames": {"enum": names}}})
    }).collect();
    schema
}

fn properties(fields: &[Field]) -> Map<String, Value> {
    let property = |field: &Field| {
        let mut schema = of_kind(&field.kind, field.name);
        schema["description"] = json!(field.doc);
        if field.has_default() {
            schema["default"] = field.default.clone();
        }
        (field.name.to_owned(), schema)
    };
    fields.iter().map(property).collect()
}

fn of_kind(kind: &Kind, key: &str) -> Value {
    let ranged = |name: &str, limits: &Option<Limits>| {
        limits.map_or(
            json!({"type": name}),
            |limits| json!({"type": name, "minimum": limits.min, "maximum": limits.max}),
        )
    };
    match kind {
        Kind::Length(limits) | Kind::Number(limits) => ranged("number", limits),
        Kind::Count(limits) => ranged("integer", limits),
        Kind::Seed => json!({"type": "integer"}),
        Kind::Flag => json!({"type": "boolean"}),
        Kind::Text => json!({"type": "string"}),
        Kind::Color(limits) => json!({"anyOf": [
            {"type": "array", "items": ranged("number", limits), "minItems": 3, "maxItems": 4},
            {"type": "string", "pattern": "^#([0-9a-fA-F]{2}){3,4}$"},
        ]}),
        // Editors complete from the first, and the second accepts any letter case.
        Kind::Choice(names) => json!({"anyOf": [{"enum": names}, {
            "type": "string", "pattern": names.iter().map(|name| any_case(name)).collect::<Vec<_>>().join("|"),
        }]}),
        Kind::Tuple(item, count, _) => {
            json!({"type": "array", "items": of_kind(item, key), "minItems": count, "maxItems": count})
        }
        Kind::Table(outline) => table(outline),
        Kind::List(item) => {
            let list = json!({"type": "array", "items": of_kind(item, key), "maxItems": most_entries(key)});
            if matches!(**item, Kind::Table(_)) {
                json!({"anyOf": [list, of_kind(item, key)]})
            } else {
                list
            }
        }
        Kind::Map(item) => {
            json!({"type": "object", "additionalProperties": of_kind(item, key), "maxProperties": most_entries(key)})
        }
    }
}

fn any_case(name: &str) -> String {
    let letters: String =
        name.chars().map(|letter| format!("[{letter}{}]", letter.to_ascii_uppercase())).collect();
    format!("^{letters}$")
}
