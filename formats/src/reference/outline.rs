//! Describes every key that a world file can have, by reflection over default values.

use serde_json::{Value, json};
use speleo_engine::spec::WorldDef;
use speleo_engine::spec::reflect::{FIRST_VERSION, Limits, Node, Slot, Table};

use crate::json::number;
use crate::world_file::is_color;

#[derive(Clone, PartialEq)]
pub(super) enum Kind {
    Length(Option<Limits>),
    Number(Option<Limits>),
    Count(Option<Limits>),
    Seed,
    Flag,
    Text,
    /// The limits of its parts.
    Color(Option<Limits>),
    Choice(&'static [&'static str]),
    /// The kind and the number of its items, and whether they are the ends of a range.
    Tuple(Box<Kind>, usize, bool),
    Table(Outline),
    List(Box<Kind>),
    Map(Box<Kind>),
}

#[derive(Clone, PartialEq)]
pub(super) struct Field {
    pub name: &'static str,
    pub doc: String,
    pub kind: Kind,
    /// Null if it has none.
    pub default: Value,
}

#[derive(Clone, PartialEq)]
pub(super) struct Outline {
    pub doc: &'static str,
    pub fields: Vec<Field>,
    /// If a choice decides which other keys there are: its name, and those keys for each value.
    pub variants: Option<(&'static str, Vec<(&'static str, Outline)>)>,
}

impl Field {
    /// Whether it has one to show. A table's keys show their own.
    pub fn has_default(&self) -> bool {
        let is_table = matches!(&self.kind, Kind::Table(outline) if !outline.is_noise());
        !self.default.is_null() && !is_table
    }
}

impl Outline {
    pub fn of_world() -> Self {
        Self::of(&mut WorldDef::default(), None)
    }

    pub fn is_noise(&self) -> bool {
        self.fields.iter().map(|field| field.name).eq(["amplitude", "wavelength"])
    }

    /// `table` is as a file finds it, with the defaults of its place.
    pub fn of(table: &mut dyn Table, limits: Option<Limits>) -> Self {
        // Left out of a stored text for having its declared default, it would read back as this one.
        table.visit_stored(&mut |key| {
            assert!(key.since == FIRST_VERSION, "the later key `{}` has two defaults", key.name);
        });
        let mut outline = Self::as_it_is(table, limits);
        for choice in outline.fields.clone() {
            let Kind::Choice(names) = choice.kind else { continue };
            let mut variants: Vec<_> = names
                .iter()
                .map(|&name| (name, Self::with(table, limits, choice.name, name)))
                .collect();
            let is_shared = |field: &Field| {
                field.name == choice.name
                    || variants.iter().all(|(_, own)| own.fields.contains(field))
            };
            let shared: Vec<Field> =
                outline.fields.iter().filter(|field| is_shared(field)).cloned().collect();
            for (_, own) in &mut variants {
                own.fields.retain(|field| shared.iter().all(|shared| shared.name != field.name));
            }
            Self::with(table, limits, choice.name, choice.default.as_str().unwrap_or(""));
            if variants.iter().any(|(_, own)| !own.fields.is_empty()) {
                (outline.fields, outline.variants) = (shared, Some((choice.name, variants)));
                break;
            }
        }
        outline
    }

    fn with(table: &mut dyn Table, limits: Option<Limits>, key: &str, name: &str) -> Self {
        table.visit(&mut |found| match found.value.slot() {
            Slot::Choice(choice) if found.name == key => choice.choose(name),
            _ => {}
        });
        Self::as_it_is(table, limits)
    }

    fn as_it_is(table: &mut dyn Table, limits: Option<Limits>) -> Self {
        let mut fields = Vec::new();
        table.visit(&mut |key| {
            let default = value_of(key.value);
            fields.push(Field {
                name: key.name,
                doc: match key.since {
                    FIRST_VERSION => key.doc.to_owned(),
                    since => format!("{} New in version {since}.", key.doc),
                },
                default,
                kind: match key.limits.or(limits) {
                    limits if is_color(key.name) => Kind::Color(limits),
                    limits => kind_of(key.value, limits),
                },
            });
        });
        Self { doc: table.doc(), fields, variants: None }
    }
}

/// Leaves the node's value as it was.
fn kind_of(node: &mut dyn Node, limits: Option<Limits>) -> Kind {
    let entry = |collection: &mut dyn speleo_engine::spec::reflect::Collection| {
        if let Some((_, first)) = collection.entries().into_iter().next() {
            return kind_of(first, limits);
        }
        let kind = kind_of(collection.insert(""), limits);
        collection.clear();
        kind
    };
    match node.slot() {
        Slot::Length(_) => Kind::Length(limits),
        Slot::Number(_) => Kind::Number(limits),
        Slot::Count(_) => Kind::Count(limits),
        Slot::Integer(_) => {
            Kind::Count(Some(Limits { min: i32::MIN.into(), max: i32::MAX.into() }))
        }
        Slot::Seed(_) => Kind::Seed,
        Slot::Flag(_) => Kind::Flag,
        Slot::Text(_) => Kind::Text,
        Slot::Choice(choice) => Kind::Choice(choice.names()),
        Slot::Tuple { mut items, ordered } => {
            Kind::Tuple(kind_of(items[0], limits).into(), items.len(), ordered)
        }
        Slot::Table(table) => Kind::Table(Outline::of(table, limits)),
        Slot::List(list) => Kind::List(entry(list).into()),
        Slot::Map(map) => Kind::Map(entry(map).into()),
        Slot::Optional(option) => entry(option),
    }
}

fn value_of(node: &mut dyn Node) -> Value {
    match node.slot() {
        Slot::Length(length) => number(length.metres()),
        Slot::Number(value) => number(*value),
        Slot::Count(count) => json!(count),
        Slot::Integer(integer) => json!(integer),
        Slot::Seed(seed) => json!(seed),
        Slot::Flag(flag) => json!(flag),
        Slot::Text(text) => json!((!text.is_empty()).then_some(text)),
        Slot::Choice(choice) => json!(Some(choice.name()).filter(|name| !name.is_empty())),
        Slot::Tuple { items, .. } => items.into_iter().map(value_of).collect(),
        Slot::Table(table) => {
            let mut fields = serde_json::Map::new();
            table.visit(&mut |key| drop(fields.insert(key.name.to_owned(), value_of(key.value))));
            fields.into()
        }
        Slot::List(_) | Slot::Map(_) | Slot::Optional(_) => Value::Null,
    }
}
