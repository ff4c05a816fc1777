//! Copies parsed TOML into a definition by reflection, and remembers where each key was.

use std::collections::{HashMap, HashSet};

use speleo_engine::spec::reflect::{Collection, Node, Slot, Table, key_path};
use speleo_engine::spec::{Fault, Length, MAX_ENTRIES, suggestion};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

#[derive(Default)]
pub(super) struct Reader {
    /// Each with its byte offset in the file.
    pub faults: Vec<(usize, String)>,
    /// The byte offset of every value that the file gives, by its path.
    offsets: HashMap<String, usize>,
    /// The paths whose values could not be read. Their defaults are not worth a second fault.
    unread: HashSet<String>,
    /// Each stratum's name, by its path.
    strata: HashMap<String, String>,
}

impl Reader {
    pub fn read_table(&mut self, source: &DeTable<'_>, table: &mut dyn Table, path: &str) {
        let mut known = Vec::new();
        table.visit(&mut |key| {
            known.push(key.name);
            // An unknown archetype has no keys to check its `params` against.
            let is_moot =
                key.name == "params" && self.unread.contains(&key_path(path, "archetype"));
            if let Some((name, value)) = source.get_key_value(key.name).filter(|_| !is_moot) {
                self.read(value, key.value, key_path(path, key.name), name.span().start);
            }
        });
        // Nor has an op of an unknown or missing kind.
        if known == ["kind"] {
            return;
        }
        for name in source.keys().filter(|name| !known.contains(&name.get_ref().as_ref())) {
            let hint = suggestion(name.get_ref(), known.iter().copied());
            let place = self
                .stratum_of(path)
                .or_else(|| (!path.is_empty()).then(|| format!(" in `{path}`")));
            let (key, place) = (name.get_ref().escape_debug(), place.unwrap_or_default());
            self.faults.push((name.span().start, format!("unknown key `{key}`{place}{hint}")));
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
            self.add(offset, path, &fault.problem);
        }
    }

    fn read(
        &mut self,
        source: &Spanned<DeValue<'_>>,
        node: &mut dyn Node,
        path: String,
        offset: usize,
    ) {
        if let Err(problem) = self.assign(source, node.slot(), &path) {
            self.add(offset, &path, &problem);
            self.unread.insert(path.clone());
        }
        self.offsets.insert(path, offset);
    }

    fn assign(
        &mut self,
        source: &Spanned<DeValue<'_>>,
        slot: Slot<'_>,
        path: &str,
    ) -> Result<(), String> {
        let value = source.get_ref();
        match slot {
            Slot::Length(length) => *length = Length::from_metres(number(value)?),
            Slot::Number(target) => *target = number(value)?,
            Slot::Count(count) => *count = whole(value, 0, u32::MAX.into())? as u32,
            Slot::Integer(integer) => {
                *integer = whole(value, i32::MIN.into(), i32::MAX.into())? as i32
            }
            Slot::Seed(seed) => *seed = whole(value, i64::MIN.into(), u64::MAX.into())? as u64,
            Slot::Flag(flag) => {
                *flag = value.as_bool().ok_or_else(|| mismatch("true or false", value))?
            }
            Slot::Text(text) => {
                *text = value.as_str().ok_or_else(|| mismatch("text in quotes", value))?.to_owned();
                if let Some(stratum) =
                    path.strip_suffix(".name").filter(|path| path.starts_with("strata["))
                {
                    self.strata.insert(stratum.to_owned(), text.clone());
                }
            }
            Slot::Choice(choice) => {
                let all = format!("one of {}", choice.names().join(", "));
                let given = value.as_str().ok_or_else(|| mismatch(&all, value))?;
                let names = choice.names().iter().copied();
                let name = names.clone().find(|name| name.eq_ignore_ascii_case(given));
                choice.choose(name.ok_or_else(|| {
                    format!("must be {all}, not {given:?}{}", suggestion(given, names))
                })?);
            }
            Slot::Tuple { items, .. } => {
                let wanted = format!("a list of {} numbers", items.len());
                let given = value.as_array().ok_or_else(|| mismatch(&wanted, value))?;
                if given.len() != items.len() {
                    return Err(format!("must be {wanted}, not of {}", given.len()));
                }
                for (index, (source, item)) in given.iter().zip(items).enumerate() {
                    self.read(source, item, format!("{path}[{index}]"), source.span().start);
                }
            }
            Slot::Table(table) => self.read_table(as_table(value)?, table, path),
            Slot::List(list) => {
                let given = match value {
                    DeValue::Array(items) => items,
                    DeValue::Table(_) => std::slice::from_ref(source),
                    _ => return Err(mismatch("a list", value)),
                };
                make_room(list, given.len())?;
                for (index, source) in given.iter().enumerate() {
                    self.read(
                        source,
                        list.insert(""),
                        format!("{path}[{index}]"),
                        source.span().start,
                    );
                }
            }
            Slot::Map(map) => {
                make_room(map, as_table(value)?.len())?;
                for (name, source) in as_table(value)? {
                    self.read(
                        source,
                        map.insert(name.get_ref()),
                        key_path(path, name.get_ref()),
                        name.span().start,
                    );
                }
            }
            Slot::Optional(option) => {
                return self.assign(source, option.insert("").slot(), path);
            }
        }
        Ok(())
    }

    fn add(&mut self, offset: usize, path: &str, problem: &str) {
        let place = self.stratum_of(path);
        let key = path.split_once('.').filter(|_| place.is_some()).map_or(path, |(_, key)| key);
        self.faults.push((
            offset,
            format!("`{}`{} {problem}", key.escape_debug(), place.unwrap_or_default()),
        ));
    }

    /// ` in stratum "name"`, if the path is in one that has a name.
    fn stratum_of(&self, path: &str) -> Option<String> {
        let name = self.strata.get(path.split('.').next()?).filter(|name| !name.is_empty())?;
        Some(format!(" in stratum {name:?}"))
    }
}

fn make_room(collection: &mut dyn Collection, count: usize) -> Result<(), String> {
    collection.clear();
    if count <= MAX_ENTRIES {
        Ok(())
    } else {
        Err(format!("has {count} entries; the limit is {MAX_ENTRIES}"))
    }
}

fn mismatch(wanted: &str, value: &DeValue<'_>) -> String {
    let kind = value.type_str();
    format!(
        "must be {wanted}, not {} {kind}",
        if kind.starts_with(['a', 'i']) { "an" } else { "a" }
    )
}

fn as_table<'a, 'i>(value: &'a DeValue<'i>) -> Result<&'a DeTable<'i>, String> {
    value.as_table().ok_or_else(|| mismatch("a table", value))
}

fn integer(value: &DeValue<'_>) -> Option<i128> {
    value
        .as_integer()
        .and_then(|integer| i128::from_str_radix(integer.as_str(), integer.radix()).ok())
}

fn number(value: &DeValue<'_>) -> Result<f64, String> {
    let number = match value {
        DeValue::Integer(_) => integer(value).map(|integer| integer as f64),
        DeValue::Float(float) => float.as_str().parse().ok(),
        _ => return Err(mismatch("a number", value)),
    };
    // Lengths are kept in micrometres, which a larger number would overflow.
    number
        .filter(|number| number.abs() <= 1e12)
        .ok_or_else(|| "must be a finite number within ±10^12".to_owned())
}

fn whole(value: &DeValue<'_>, min: i128, max: i128) -> Result<i128, String> {
    let whole = match value {
        DeValue::Integer(_) => integer(value),
        DeValue::Float(_) => number(value).ok().filter(|n| n.fract() == 0.0).map(|n| n as i128),
        _ => return Err(mismatch("a whole number", value)),
    };
    whole
        .filter(|whole| (min..=max).contains(whole))
        .ok_or_else(|| format!("must be a whole number from {min} to {max}"))
}
