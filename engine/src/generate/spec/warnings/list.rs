//! Collects warnings, and tells which keys of a table were set.

use std::collections::BTreeMap;

use crate::schema::reflect::{Node, Slot, Table, key_path, walk};
use crate::schema::{Length, stored};

/// Warnings so far, and the place of the table being looked at.
#[derive(Default)]
pub(super) struct Warnings {
    pub found: Vec<String>,
    /// The key of each.
    pub paths: Vec<String>,
    prefix: String,
    /// ` in stratum "name"`, or nothing.
    stratum: String,
}

/// The keys of one table that differ from their defaults.
pub(crate) struct SetKeys(pub Vec<&'static str>);

impl SetKeys {
    pub fn of<T: Table + Clone + Default>(table: &T) -> Self {
        Self::against(table, T::default())
    }

    pub fn against<T: Table + Clone>(table: &T, defaults: T) -> Self {
        let hashes = |mut table: T| {
            let mut hashes = Vec::new();
            table.visit(&mut |key| hashes.push((key.name, stored::hash(key.value))));
            hashes
        };
        let (mut own, defaults) = (hashes(table.clone()), hashes(defaults));
        own.retain(|key| !defaults.contains(key));
        Self(own.into_iter().map(|(name, _)| name).collect())
    }
}

impl Warnings {
    /// `problem` is worded to follow the key.
    pub fn add(&mut self, key: &str, problem: &str) {
        let path = if key.is_empty() { self.prefix.clone() } else { key_path(&self.prefix, key) };
        self.found.push(format!("`{}`{} {problem}", path.escape_debug(), self.stratum));
        self.paths.push(path);
    }

    /// Warns of each of `keys` that is set. A `*` at the end of one stands for any ending.
    pub fn unused(&mut self, set: &SetKeys, keys: &[&str], cause: &str) {
        for name in &set.0 {
            let is_it = |key: &&str| {
                key.strip_suffix('*').map_or(key == name, |stem| name.starts_with(stem))
            };
            if keys.iter().any(is_it) {
                self.add(name, &format!("has no effect {cause}"));
            }
        }
    }

    /// Warns of each noise in a table that has a wavelength of its own and no amplitude.
    pub fn silent_noises<T: Node + Clone>(&mut self, table: &T, defaults: T) {
        let lengths = |mut table: T| {
            let mut lengths = BTreeMap::new();
            walk(&mut table, &mut |path, _, slot| {
                if let Slot::Length(length) = slot {
                    lengths.insert(path.to_owned(), *length);
                }
            });
            lengths
        };
        let (own, defaults) = (lengths(table.clone()), lengths(defaults));
        for (path, length) in &own {
            let Some(noise) = path.strip_suffix(".wavelength") else { continue };
            let amplitude = format!("{noise}.amplitude");
            if own.get(&amplitude) == Some(&Length::default()) && defaults.get(path) != Some(length)
            {
                self.add(path, &format!("has no effect while `{amplitude}` is 0"));
            }
        }
    }

    pub fn under(&mut self, key: &str, look: impl FnOnce(&mut Self)) {
        let inner = key_path(&self.prefix, key);
        let outer = std::mem::replace(&mut self.prefix, inner);
        look(self);
        self.prefix = outer;
    }

    pub fn each<T>(&mut self, key: &str, list: &[T], mut look: impl FnMut(&T, &mut Self)) {
        for (index, entry) in list.iter().enumerate() {
            self.under(&format!("{key}[{index}]"), |warnings| look(entry, warnings));
        }
    }

    pub fn in_stratum(&mut self, name: &str, look: impl FnOnce(&mut Self)) {
        self.stratum = format!(" in stratum {name:?}");
        look(self);
        self.stratum.clear();
    }
}
