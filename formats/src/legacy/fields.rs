//! The conversion table, read from `fields.txt`.

use std::sync::LazyLock;

use serde_json::Value;

use super::units::Unit;

pub(super) const ROOT: &str = "Root";
pub(super) const SETTINGS: &str = "UVoxelSettings";
pub(super) const STRATE: &str = "UVoxelStrateDefinition";
pub(super) const OP: &str = "UVoxelTerrainOpDefinition";

pub(super) static STRUCTS: LazyLock<Vec<Struct>> = LazyLock::new(|| {
    let sections = include_str!("fields.txt").split("\n[").skip(1);
    let parse = |section: &'static str| {
        let (name, rows) = section.split_once(']').expect("a struct's name is in brackets");
        Struct {
            name,
            fields: rows.lines().filter(|row| !row.trim().is_empty()).map(Field::new).collect(),
        }
    };
    sections.map(parse).collect()
});

pub(super) struct Struct {
    pub name: &'static str,
    pub fields: Vec<Field>,
}

pub(super) struct Field {
    pub name: &'static str,
    pub route: Route,
    /// As the report calls it.
    pub route_name: &'static str,
    pub key: &'static str,
    /// `None` for a number whose default is not known.
    pub default: Option<Value>,
    /// All must hold for it to be converted.
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Route {
    Length(Unit),
    /// From cycles a voxel to a wavelength.
    Frequency(Unit),
    Slope,
    /// From pitch, yaw and roll to angles about right-handed axes.
    Rotator,
    Copy,
    Enum,
    /// A name in this map of the root.
    Reference(&'static str),
    /// One or many of the struct of this name.
    Nested(Nesting, &'static str),
    /// The season, which has a step of its own.
    Manifest,
    Deprecated,
    Dropped,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nesting {
    One,
    /// One, of which only the `params.` keys are kept, without that prefix.
    Params,
    List,
    Map,
    /// A map that becomes a list of tables, each with its `name`.
    Strata,
}

pub(super) struct Condition {
    pub field: &'static str,
    /// Empty for a flag.
    pub values: Vec<&'static str>,
}

impl Struct {
    /// # Panics
    /// If the table has no such struct.
    pub fn named(name: &str) -> &'static Self {
        STRUCTS.iter().find(|known| known.name == name).expect("the table names its own structs")
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name.eq_ignore_ascii_case(name))
    }

    /// The field that a column is for. The editor shows `bCastShadow` as "Cast Shadow".
    pub fn headed(&self, heading: &str) -> Option<&Field> {
        let letters = letters_of(heading);
        let is_named = |field: &&Field| {
            let shown = field.name.strip_prefix('b').unwrap_or(field.name);
            [field.name, shown].iter().any(|name| name.eq_ignore_ascii_case(&letters))
        };
        self.fields.iter().find(is_named)
    }

    /// Whether any route in it, or in a struct that it holds, counts in a unit.
    pub fn needs(&self, unit: Unit) -> bool {
        self.fields.iter().any(|field| match field.route {
            Route::Length(own) | Route::Frequency(own) => own == unit,
            Route::Nested(_, inner) => Self::named(inner).needs(unit),
            _ => false,
        })
    }
}

impl Field {
    fn new(row: &'static str) -> Self {
        let mut columns = row.split('|').map(str::trim);
        let [name, route, key, default, conditions] =
            std::array::from_fn(|_| columns.next().unwrap_or(""));
        let (route_name, target) = route.split_once(' ').unwrap_or((route, ""));
        let route = match route_name {
            "owner" => Route::Length(Unit::Owner),
            "core" => Route::Length(Unit::Core),
            "chunk" => Route::Length(Unit::Chunk),
            "layout" => Route::Length(Unit::Layout),
            "cm" => Route::Length(Unit::Centimetre),
            "owner_freq" => Route::Frequency(Unit::Owner),
            "core_freq" => Route::Frequency(Unit::Core),
            "slope" => Route::Slope,
            "rotator" => Route::Rotator,
            "unconverted" | "rule" => Route::Copy,
            "enum" => Route::Enum,
            "ref" => Route::Reference(target),
            "struct" => Route::Nested(Nesting::One, target),
            "params" => Route::Nested(Nesting::Params, target),
            "list" => Route::Nested(Nesting::List, target),
            "map" => Route::Nested(Nesting::Map, target),
            "strata" => Route::Nested(Nesting::Strata, target),
            "manifest" => Route::Manifest,
            "deprecated" => Route::Deprecated,
            "dropped" => Route::Dropped,
            _ => unreachable!("the table has an unknown route in: {row}"),
        };
        let default = (!default.is_empty()).then(|| default.parse().expect("a default is JSON"));
        let conditions = conditions.split_whitespace().map(|condition| {
            let mut parts = condition.split(['=', ',']);
            Condition { field: parts.next().unwrap_or(""), values: parts.collect() }
        });
        Self { name, route, route_name, key, default, conditions: conditions.collect() }
    }

    /// A field outside the table, which goes unconverted.
    pub fn copied_to(key: &'static str) -> Self {
        Self { key, ..Self::new("| unconverted") }
    }

    pub fn is_numeric(&self) -> bool {
        self.default.as_ref().is_some_and(Value::is_number)
    }

    /// Whether a choice of `archetype` or of an op's `kind` is among those that it is for.
    pub fn is_for(&self, choice: &str) -> bool {
        self.conditions.iter().any(|condition| condition.values.contains(&choice))
    }
}

impl Nesting {
    /// What the keys that are kept start with.
    pub fn prefix(self) -> &'static str {
        if self == Self::Params { "params." } else { "" }
    }
}

impl Condition {
    /// `value` is that of its field, converted.
    pub fn holds(&self, value: &Value) -> bool {
        *value == true || self.values.iter().any(|wanted| value == wanted)
    }
}

/// A name's letters and digits, in lower case: all that its spellings share.
pub(super) fn letters_of(name: &str) -> String {
    name.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The value under a key of the table, such as `params.room_radius[0]`. It is made if need be.
pub(super) fn value_at<'a>(root: &'a mut Value, key: &str) -> &'a mut Value {
    steps(key).fold(root, |value, step| match step.parse::<usize>() {
        Ok(index) => {
            let mut items = value.as_array_mut().map(std::mem::take).unwrap_or_default();
            items.resize(items.len().max(index + 1), Value::Null);
            *value = items.into();
            &mut value[index]
        }
        Err(_) => &mut value[step],
    })
}

/// The same, if it is there.
pub(super) fn find_at<'a>(root: &'a Value, key: &str) -> Option<&'a Value> {
    steps(key).try_fold(root, |value, step| match step.parse::<usize>() {
        Ok(index) => value.get(index),
        Err(_) => value.get(step),
    })
}

fn steps(key: &str) -> impl Iterator<Item = &str> {
    key.split(['.', '[', ']']).filter(|step| !step.is_empty())
}

/// Where a key of the table is in a world, if its struct fills the table at `parent`.
pub(super) fn key_under(parent: &str, key: &str) -> String {
    if key.is_empty() {
        parent.to_owned()
    } else {
        speleo_engine::spec::reflect::key_path(parent, key)
    }
}
