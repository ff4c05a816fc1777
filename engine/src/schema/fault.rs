//! What is wrong with a key, and where.

use std::fmt;

use super::length::Length;
use super::reflect;

/// One thing that is wrong with a definition.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The key, such as `strata[0].params.room_spacing`.
    pub path: String,
    /// What is wrong, worded to follow the key.
    pub problem: String,
    /// In a formula: the line and the column in its text, from 1.
    pub within: Option<[usize; 2]>,
}

impl Fault {
    #[doc(hidden)]
    pub fn new(path: impl Into<String>, problem: impl Into<String>) -> Self {
        Self { path: path.into(), problem: problem.into(), within: None }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` {}", self.path, self.problem)?;
        self.within
            .map_or(Ok(()), |[line, column]| write!(f, " (its line {line}, column {column})"))
    }
}

/// Collects faults, with paths relative to the table being checked.
#[derive(Default)]
pub(crate) struct Faults {
    prefix: String,
    pub found: Vec<Fault>,
}

impl Faults {
    pub fn add(&mut self, key: impl AsRef<str>, problem: impl Into<String>) {
        let path = match key.as_ref() {
            "" => self.prefix.clone(),
            key => reflect::key_path(&self.prefix, key),
        };
        self.found.push(Fault::new(path, problem));
    }

    /// At a line and a column of a key's text.
    pub fn add_within(&mut self, path: &str, place: [usize; 2], problem: String) {
        self.found.push(Fault { within: Some(place), ..Fault::new(path, problem) });
    }

    /// `kind` says what `name` should be one of.
    pub fn require_name<'a>(
        &mut self,
        key: String,
        name: &str,
        kind: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) {
        if name.is_empty() {
            self.add(key, "is required");
        } else if !known.clone().any(|known| known == name) {
            self.add(key, format!("names no {kind}: {name:?}{}", suggestion(name, known)));
        }
    }

    /// Refuses a size that would put too many shapes in reach of one point.
    pub fn require_at_most(
        &mut self,
        key: &str,
        size: Length,
        factor: f64,
        (other, spacing): (&str, Length),
    ) {
        let most = factor * spacing.metres();
        if size.metres() > most {
            self.add(
                key,
                format!("must be at most {factor} × `{other}`, {most}, not {}", size.metres()),
            );
        }
    }

    /// Checks each entry of a list.
    pub fn each<T>(&mut self, key: &str, list: &[T], mut check: impl FnMut(&T, &mut Self)) {
        for (index, entry) in list.iter().enumerate() {
            self.under(&format!("{key}[{index}]"), |faults| check(entry, faults));
        }
    }

    pub fn under(&mut self, key: &str, check: impl FnOnce(&mut Self)) {
        let inner = reflect::key_path(&self.prefix, key);
        let outer = std::mem::replace(&mut self.prefix, inner);
        check(self);
        self.prefix = outer;
    }
}

/// `; did you mean …?` if one of `known` is close to `unknown`, and otherwise nothing.
pub fn suggestion<'a>(unknown: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    // The comparison is quadratic, and nobody mistypes a name this long.
    let short = |name: &str| name.len() <= 64;
    let unknown = unknown.to_lowercase();
    let candidates = known.into_iter().filter(|name| short(name) && short(&unknown));
    let scored =
        candidates.map(|name| (strsim::jaro_winkler(&unknown, &name.to_lowercase()), name));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((score, name)) if score > 0.8 => format!("; did you mean `{name}`?"),
        _ => String::new(),
    }
}
