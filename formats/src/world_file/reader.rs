//! Copies what a file gives into a definition by reflection, and remembers where each key was.

use std::collections::{HashMap, HashSet};

use speleo_engine::spec::reflect::{Collection, FIRST_VERSION, Node, Slot, Table, key_path};
use speleo_engine::spec::{Fault, Length, MAX_NAME_BYTES, MAX_VALUES, most_entries, suggestion};

use super::color;
use super::given::{Given, Kind};
use super::homes::{Homes, Place, SELECTORS};

/// No more unknown keys are looked for past this many faults.
const MAX_FINDINGS: usize = 10_000;

/// A fault in a file.
pub(crate) struct Finding {
    pub fault: Fault,
    /// In bytes from the file's start. For a fault within a text, that of its opening quote.
    pub offset: usize,
    /// The fault, worded for whoever wrote the file.
    pub message: String,
}

#[derive(Default)]
pub(crate) struct Reader {
    pub findings: Vec<Finding>,
    /// The byte offset of every value that the file gives, by its path.
    offsets: HashMap<String, usize>,
    /// That of each text's opening quote.
    quotes: HashMap<String, usize>,
    /// The paths whose values could not be read. Their defaults are not worth a second fault.
    unread: HashSet<String>,
    /// Each stratum's name, by its path.
    strata: HashMap<String, String>,
    /// The keys of the tables so far, less those that need not be stored. A world has more values than that.
    keys: usize,
    /// The table that is being read.
    place: Place,
    /// Worked out at the first unknown key.
    homes: Option<Homes>,
}

impl Reader {
    fn read_table(&mut self, source: &[(&str, Given<'_>)], table: &mut dyn Table, path: &str) {
        let outer = self.place.selected;
        self.read_keys(source, table, path);
        self.place.selected = outer;
    }

    fn read_keys(&mut self, source: &[(&str, Given<'_>)], table: &mut dyn Table, path: &str) {
        let mut known = Vec::new();
        table.visit(&mut |key| {
            known.push(key.name);
            self.keys += usize::from(key.since == FIRST_VERSION);
            // An unknown archetype has no keys to check its `params` against.
            let is_moot =
                key.name == "params" && self.unread.contains(&key_path(path, "archetype"));
            if let Some((_, value)) = source.iter().find(|(name, _)| *name == key.name && !is_moot)
            {
                self.place.keys.push(key.name);
                self.read(value, key.value, key_path(path, key.name));
                self.place.keys.pop();
            }
            if SELECTORS.contains(&key.name)
                && let Slot::Choice(choice) = key.value.slot()
            {
                self.place.selected = Some((key.name, choice.name()));
            }
        });
        // Nor has an op of an unknown or missing kind.
        if known == ["kind"] {
            return;
        }
        let unknown = source.iter().filter(|(name, _)| !known.contains(name));
        for (name, value) in unknown.take(MAX_FINDINGS.saturating_sub(self.findings.len())) {
            let homes = self.homes.get_or_insert_with(Homes::of_world);
            let hint = homes.hint(name, &self.place, suggestion(name, known.iter().copied()));
            let place = self
                .stratum_of(path)
                .or_else(|| (!path.is_empty()).then(|| format!(" in `{path}`")));
            let (key, place) = (name.escape_debug(), place.unwrap_or_default());
            self.findings.push(Finding {
                fault: Fault::new(key_path(path, name), "is not a key"),
                offset: value.offset,
                message: format!("unknown key `{key}`{place}{hint}"),
            });
        }
    }

    /// Places a fault that validation found at its key, or else at the nearest table above it.
    pub fn add_invalid(&mut self, fault: &Fault) {
        let path = fault.path.as_str();
        let parents = path.rmatch_indices(['.', '[']).map(|(end, _)| &path[..end]);
        let lineage: Vec<&str> = std::iter::once(path).chain(parents).collect();
        if !lineage.iter().any(|&path| self.unread.contains(path)) {
            let offset =
                lineage.iter().find_map(|&path| self.offsets.get(path)).map_or(0, |&at| at);
            match (fault.within, self.quotes.get(path)) {
                (Some(_), Some(&quote)) => self.add(quote, fault.clone()),
                (Some([line, column]), None) => {
                    let problem = format!("{} (its line {line}, column {column})", fault.problem);
                    self.add(offset, Fault::new(path, problem));
                }
                (None, _) => self.add(offset, fault.clone()),
            }
        }
    }

    /// The same, and spares its key any further fault.
    pub fn refuse(&mut self, fault: &Fault) {
        self.add_invalid(fault);
        self.unread.insert(fault.path.clone());
    }

    /// Whether the file gives a key.
    pub fn has(&self, path: &str) -> bool {
        self.offsets.contains_key(path)
    }

    pub fn read(&mut self, given: &Given<'_>, node: &mut dyn Node, path: String) {
        if let Err(problem) = self.assign(given, node.slot(), &path) {
            self.add(given.offset, Fault::new(&path, problem));
            self.unread.insert(path.clone());
        }
        self.offsets.insert(path, given.offset);
    }

    fn assign(&mut self, given: &Given<'_>, slot: Slot<'_>, path: &str) -> Result<(), String> {
        let value = &given.kind;
        match slot {
            Slot::Length(length) => *length = Length::from_metres(value.number()?),
            Slot::Number(target) => *target = value.number()?,
            Slot::Count(count) => *count = value.whole(0, u32::MAX.into())? as u32,
            Slot::Integer(integer) => {
                *integer = value.whole(i32::MIN.into(), i32::MAX.into())? as i32
            }
            Slot::Seed(seed) => *seed = value.whole(i64::MIN.into(), u64::MAX.into())? as u64,
            Slot::Flag(flag) => *flag = value.flag()?,
            Slot::Text(text) => {
                *text = value.text("text in quotes")?.to_owned();
                self.quotes.extend(given.start.map(|start| (path.to_owned(), start)));
                if let Some(stratum) = path
                    .strip_suffix(".name")
                    .filter(|path| path.starts_with("strata[") && text.len() <= MAX_NAME_BYTES)
                {
                    self.strata.insert(stratum.to_owned(), text.clone());
                }
            }
            Slot::Choice(choice) => {
                let all = format!("one of {}", choice.names().join(", "));
                let given = value.text(&all)?;
                let names = choice.names().iter().copied();
                let name = names.clone().find(|name| name.eq_ignore_ascii_case(given));
                choice.choose(name.ok_or_else(|| {
                    format!("must be {all}, not {given:?}{}", suggestion(given, names))
                })?);
            }
            Slot::Tuple { items, .. } if color::is_color(path) => {
                self.read_color(given, items, path)?
            }
            Slot::Tuple { items, .. } => {
                let wanted = format!("a list of {} numbers", items.len());
                let Kind::List(given) = value else { return Err(value.mismatch(&wanted)) };
                if given.len() != items.len() {
                    return Err(miscounted(&wanted, items.len(), given));
                }
                for (index, (source, item)) in given.iter().zip(items).enumerate() {
                    self.read(source, item, format!("{path}[{index}]"));
                }
            }
            Slot::Table(table) => self.read_table(value.table()?, table, path),
            Slot::List(list) => {
                let items = match value {
                    Kind::List(items) => items,
                    Kind::Table(_) => std::slice::from_ref(given),
                    _ => return Err(value.mismatch("a list")),
                };
                make_room(list, items.len(), path)?;
                // Past the limit, the world is refused for what has been read already.
                let items = if self.keys > MAX_VALUES { &[] } else { items };
                for (index, item) in items.iter().enumerate() {
                    self.read(item, list.insert(""), format!("{path}[{index}]"));
                }
            }
            Slot::Map(map) => {
                make_room(map, value.table()?.len(), path)?;
                if value.table()?.iter().any(|(name, _)| name.len() > MAX_NAME_BYTES) {
                    return Err(format!("has a name of more than {MAX_NAME_BYTES} bytes"));
                }
                for (name, entry) in value.table()? {
                    self.read(entry, map.insert(name), key_path(path, name));
                }
            }
            Slot::Optional(option) => {
                return self.assign(given, option.insert("").slot(), path);
            }
        }
        Ok(())
    }

    /// With three parts it keeps its key's alpha, or is opaque if the key has no default.
    fn read_color(
        &mut self,
        given: &Given<'_>,
        mut parts: Vec<&mut dyn Node>,
        path: &str,
    ) -> Result<(), String> {
        let wanted = "a list of 3 or 4 numbers, or \"#rrggbb\"";
        if let Some(Slot::Number(alpha @ 0.0)) = parts.last_mut().map(|part| part.slot()) {
            *alpha = 1.0;
        }
        match &given.kind {
            Kind::List(items) if (3..=4).contains(&items.len()) => {
                for (index, (item, part)) in items.iter().zip(parts).enumerate() {
                    self.read(item, part, format!("{path}[{index}]"));
                }
            }
            Kind::List(items) => return Err(miscounted(wanted, parts.len(), items)),
            Kind::Text(text) => {
                let numbers =
                    color::from_hex(text).ok_or(format!("must be {wanted}, not {text:?}"))?;
                for (number, part) in numbers.into_iter().zip(parts) {
                    if let Slot::Number(part) = part.slot() {
                        *part = number;
                    }
                }
            }
            other => return Err(other.mismatch(wanted)),
        }
        Ok(())
    }

    fn add(&mut self, offset: usize, fault: Fault) {
        let (path, problem) = (fault.path.as_str(), &fault.problem);
        let place = self.stratum_of(path);
        let key = path.split_once('.').filter(|_| place.is_some()).map_or(path, |(_, key)| key);
        let message = format!("`{}`{} {problem}", key.escape_debug(), place.unwrap_or_default());
        self.findings.push(Finding { fault, offset, message });
    }

    /// ` in stratum "name"`, if the path is in one that has a name.
    fn stratum_of(&self, path: &str) -> Option<String> {
        let name = self.strata.get(path.split('.').next()?).filter(|name| !name.is_empty())?;
        Some(format!(" in stratum {name:?}"))
    }
}

fn miscounted(wanted: &str, most: usize, given: &[Given<'_>]) -> String {
    let are_whole = given.iter().all(|it| matches!(it.kind, Kind::Integer(_)));
    let hint = if are_whole && given.len() > most { "; for a fraction, use a point" } else { "" };
    format!("must be {wanted}, not of {}{hint}", given.len())
}

fn make_room(collection: &mut dyn Collection, count: usize, path: &str) -> Result<(), String> {
    collection.clear();
    let limit = most_entries(path);
    if count <= limit { Ok(()) } else { Err(format!("has {count} entries; the limit is {limit}")) }
}
