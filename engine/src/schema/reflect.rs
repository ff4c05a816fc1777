//! Reflection over a definition's keys.
//!
//! Each key is declared once, in a `table!`, with its default, limits and meaning. Reading,
//! validation, hashing and the tests that cover every key all walk that one declaration.

use std::collections::BTreeMap;

use super::length::Length;

/// The version of a key that declares none.
pub const FIRST_VERSION: u32 = 1;

/// The numbers that a key allows, ends included. Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
}

/// A value in a definition.
pub trait Node {
    /// The value, by kind.
    fn slot(&mut self) -> Slot<'_>;
}

/// The kinds of value.
pub enum Slot<'a> {
    /// Metres.
    Length(&'a mut Length),
    /// A ratio, a chance or an angle in degrees.
    Number(&'a mut f64),
    /// A whole number.
    Count(&'a mut u32),
    /// A whole number of either sign.
    Integer(&'a mut i32),
    /// Any 64 bits.
    Seed(&'a mut u64),
    /// On or off.
    Flag(&'a mut bool),
    /// A name or free text.
    Text(&'a mut String),
    /// One of a fixed set of names.
    Choice(&'a mut dyn Choice),
    /// A fixed number of values.
    Tuple {
        /// The values.
        items: Vec<&'a mut dyn Node>,
        /// Whether they are the ends of a range, and so may not descend.
        ordered: bool,
    },
    /// Fixed keys.
    Table(&'a mut dyn Table),
    /// Any number of values.
    List(&'a mut dyn Collection),
    /// Values under names of the user's choice.
    Map(&'a mut dyn Collection),
    /// A value that may be absent.
    Optional(&'a mut dyn Collection),
}

/// One key of a table.
pub struct Key<'a> {
    /// As written in a file.
    pub name: &'static str,
    /// What it means.
    pub doc: &'static str,
    /// They hold for every number under the key that has none of its own.
    pub limits: Option<Limits>,
    /// The version that brought it.
    pub since: u32,
    /// False for a key of a later version that has its default. Such a key is in no hash, no size
    /// and no stored text, so what was stored before it existed stays as it was.
    pub is_stored: bool,
    /// Its value.
    pub value: &'a mut dyn Node,
}

impl<'a> Key<'a> {
    /// A key that is as old as its table, with no limits of its own.
    pub fn new(name: &'static str, doc: &'static str, value: &'a mut dyn Node) -> Self {
        Self { name, doc, limits: None, since: FIRST_VERSION, is_stored: true, value }
    }
}

/// A value with fixed keys.
pub trait Table {
    /// Visits the keys in order. Setting one may change which keys a later one holds.
    fn visit(&mut self, visitor: &mut dyn FnMut(Key<'_>));
    /// Visits the keys that [are stored](Key::is_stored).
    fn visit_stored(&mut self, visitor: &mut dyn FnMut(Key<'_>)) {
        self.visit(&mut |key| {
            if key.is_stored {
                visitor(key);
            }
        });
    }
    /// What the table is.
    fn doc(&self) -> &'static str;
}

/// A value that is one of a fixed set of names.
pub trait Choice {
    /// The names, in lower case.
    fn names(&self) -> &'static [&'static str];
    /// The current one.
    fn name(&self) -> &'static str;
    /// Switches to one of [`names`](Self::names), and ignores any other.
    fn choose(&mut self, name: &str);
}

/// A list, a map or an optional value.
pub trait Collection {
    /// The entries in order, each with its index or name.
    fn entries(&mut self) -> Vec<(String, &mut dyn Node)>;
    /// Removes every entry.
    fn clear(&mut self);
    /// Adds an entry with default values. Only a map uses `name`.
    fn insert(&mut self, name: &str) -> &mut dyn Node;
}

/// Where a value is, such as `strata[0].params.room_radius[1]`.
pub fn key_path(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}

/// Visits every value under `root` with its path and limits, parents before their children.
pub fn walk(root: &mut dyn Node, visitor: &mut dyn FnMut(&str, Option<Limits>, Slot<'_>)) {
    walk_from(root, "", None, |_| true, visitor);
}

/// The same, less the keys that are not [stored](Key::is_stored) and all that is under them.
pub fn walk_stored(root: &mut dyn Node, visitor: &mut dyn FnMut(&str, Option<Limits>, Slot<'_>)) {
    walk_from(root, "", None, |key| key.is_stored, visitor);
}

fn walk_from(
    node: &mut dyn Node,
    path: &str,
    limits: Option<Limits>,
    is_wanted: fn(&Key<'_>) -> bool,
    visitor: &mut dyn FnMut(&str, Option<Limits>, Slot<'_>),
) {
    visitor(path, limits, node.slot());
    let children: Vec<(String, &mut dyn Node)> = match node.slot() {
        Slot::Table(table) => {
            return table.visit(&mut |key| {
                if is_wanted(&key) {
                    let (path, limits) = (key_path(path, key.name), key.limits.or(limits));
                    walk_from(key.value, &path, limits, is_wanted, visitor);
                }
            });
        }
        Slot::Tuple { items, .. } => {
            items.into_iter().enumerate().map(|(i, item)| (format!("{path}[{i}]"), item)).collect()
        }
        Slot::List(list) => renamed(list, |index| format!("{path}[{index}]")),
        Slot::Map(map) => renamed(map, |name| key_path(path, name)),
        Slot::Optional(option) => renamed(option, |_| path.to_owned()),
        _ => return,
    };
    for (path, child) in children {
        walk_from(child, &path, limits, is_wanted, visitor);
    }
}

fn renamed(
    collection: &mut dyn Collection,
    path: impl Fn(&str) -> String,
) -> Vec<(String, &mut dyn Node)> {
    collection.entries().into_iter().map(|(name, node)| (path(&name), node)).collect()
}

macro_rules! leaves {
    ($($type:ty => $kind:ident),*) => {$(
        impl Node for $type {
            fn slot(&mut self) -> Slot<'_> {
                Slot::$kind(self)
            }
        }
    )*};
}
leaves!(Length => Length, f64 => Number, u32 => Count, i32 => Integer, u64 => Seed, bool => Flag, String => Text);

impl<T: Node, const N: usize> Node for [T; N] {
    fn slot(&mut self) -> Slot<'_> {
        let items = self.iter_mut().map(|item| item as &mut dyn Node).collect();
        Slot::Tuple { items, ordered: false }
    }
}

impl<T: Node + Default> Node for Vec<T> {
    fn slot(&mut self) -> Slot<'_> {
        Slot::List(self)
    }
}

impl<T: Node + Default> Collection for Vec<T> {
    fn entries(&mut self) -> Vec<(String, &mut dyn Node)> {
        self.iter_mut().enumerate().map(|(i, item)| (i.to_string(), item as _)).collect()
    }

    fn clear(&mut self) {
        Vec::clear(self);
    }

    fn insert(&mut self, _: &str) -> &mut dyn Node {
        let index = self.len();
        self.push(T::default());
        &mut self[index]
    }
}

impl<T: Node + Default> Node for BTreeMap<String, T> {
    fn slot(&mut self) -> Slot<'_> {
        Slot::Map(self)
    }
}

impl<T: Node + Default> Collection for BTreeMap<String, T> {
    fn entries(&mut self) -> Vec<(String, &mut dyn Node)> {
        self.iter_mut().map(|(name, item)| (name.clone(), item as _)).collect()
    }

    fn clear(&mut self) {
        BTreeMap::clear(self);
    }

    fn insert(&mut self, name: &str) -> &mut dyn Node {
        self.entry(name.to_owned()).or_default()
    }
}

impl<T: Node + Default> Node for Option<T> {
    fn slot(&mut self) -> Slot<'_> {
        Slot::Optional(self)
    }
}

impl<T: Node + Default> Collection for Option<T> {
    fn entries(&mut self) -> Vec<(String, &mut dyn Node)> {
        self.iter_mut().map(|item| (String::new(), item as _)).collect()
    }

    fn clear(&mut self) {
        *self = None;
    }

    fn insert(&mut self, _: &str) -> &mut dyn Node {
        self.get_or_insert_default()
    }
}

/// Declares a struct of keys: `name: Type = default, in min..=max;`.
///
/// A key that is added to a released table ends in `, since 2`, or whichever version brings it. Its
/// default must change nothing. The keys of a new table are as old as the key that holds it, and
/// need no version.
///
/// `name + other` declares a field that is two keys: its own, and `other` from the method of that
/// name, whose keys depend on the first.
#[doc(hidden)]
#[macro_export]
macro_rules! table {
    (
        $(#[doc = $summary:literal])+
        pub struct $name:ident {$(
            $(#[doc = $doc:literal])+
            $key:ident $(+ $dependent:ident)?: $type:ty = $default:expr
            $(, in $min:literal..=$max:literal)? $(, since $since:literal)?;
        )*}
    ) => {
        $(#[doc = $summary])+
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[doc = $doc])+ pub $key: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }

        impl $crate::schema::reflect::Node for $name {
            fn slot(&mut self) -> $crate::schema::reflect::Slot<'_> {
                $crate::schema::reflect::Slot::Table(self)
            }
        }

        impl $crate::schema::reflect::Table for $name {
            fn doc(&self) -> &'static str {
                concat!($($summary),+).trim_start()
            }

            fn visit(&mut self, visitor: &mut dyn FnMut($crate::schema::reflect::Key<'_>)) {$(
                let since = $crate::schema::reflect::FIRST_VERSION $(.max($since))?;
                let is_stored = since == $crate::schema::reflect::FIRST_VERSION || {
                    let default: $type = $default;
                    self.$key != default
                };
                visitor($crate::schema::reflect::Key {
                    name: stringify!($key).trim_start_matches("r#"),
                    doc: concat!($($doc),+).trim_start(),
                    limits: None $(.or(Some($crate::schema::reflect::Limits {
                        min: f64::from($min),
                        max: f64::from($max),
                    })))?,
                    since,
                    is_stored,
                    value: &mut self.$key,
                });
                $(visitor($crate::schema::reflect::Key { since, is_stored, ..self.$key.$dependent() });)?
            )*}
        }
    };
}
pub use table;

/// Declares an enum of names: `Variant = "name",`.
macro_rules! choice {
    (
        $(#[$meta:meta])*
        pub enum $name:ident { $($(#[$variant_meta:meta])* $variant:ident = $text:literal,)* }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum $name { $($(#[$variant_meta])* $variant,)* }

        impl $name {
            /// Its name in a world file.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }

        impl $crate::schema::reflect::Node for $name {
            fn slot(&mut self) -> $crate::schema::reflect::Slot<'_> {
                $crate::schema::reflect::Slot::Choice(self)
            }
        }

        impl $crate::schema::reflect::Choice for $name {
            fn names(&self) -> &'static [&'static str] {
                &[$($text),*]
            }

            fn name(&self) -> &'static str {
                $name::name(*self)
            }

            fn choose(&mut self, name: &str) {
                match name {
                    $($text => *self = Self::$variant,)*
                    _ => {}
                }
            }
        }
    };
}
pub(crate) use choice;
