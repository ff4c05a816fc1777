//! What became of each field.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use serde_json::Value;

/// It displays as text for a person, and serializes for a script. Each `path` is a JSON path in
/// the input.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The fields that the input gives.
    pub converted: Vec<Conversion>,
    /// The fields that it omits, which took their old defaults.
    pub defaulted: Vec<Conversion>,
    /// Dead controls that it gives.
    pub deprecated: Vec<Omission>,
    /// What it gives that has no counterpart, or is not in use.
    pub dropped: Vec<Omission>,
    /// What deserves a look.
    pub warnings: Vec<Warning>,
}

/// One field's way into metres.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Conversion {
    /// Where it is, or would be.
    pub path: String,
    /// Such as `owner` or `core_freq`.
    pub route: &'static str,
    /// Its value before.
    pub old: Value,
    /// Its value after; null for a name that is unset.
    pub new: Value,
    /// Where it went. `None` if it concerns streaming, or only decides about other fields.
    pub key: Option<String>,
}

/// A field that was not converted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Omission {
    /// Where it is.
    pub path: String,
    /// Its value.
    pub old: Value,
    /// Why.
    pub reason: String,
}

/// Something to look at.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Warning {
    /// Where.
    pub path: String,
    /// What, worded to follow the path.
    pub message: String,
}

impl Report {
    pub(super) fn len(&self) -> usize {
        self.converted.len()
            + self.defaulted.len()
            + self.dropped.len()
            + self.deprecated.len()
            + self.warnings.len()
    }
}

impl fmt::Display for Report {
    /// The longest lists come first, so that the warnings stay on the screen.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (title, list) in [("Defaulted", &self.defaulted), ("Converted", &self.converted)] {
            section(f, title, list, |Conversion { path, route, old, new, key }| {
                let key = key.as_ref().map_or("(report only)".to_owned(), |key| plain(key));
                format!("{route:11} {} {old} -> {key} {new}", plain(path))
            })?;
        }
        for (title, list) in [("Dropped", &self.dropped), ("Deprecated", &self.deprecated)] {
            section(f, title, list, |Omission { path, old, reason }| {
                let old = Some(format!(" {old}")).filter(|old| old.len() <= 80).unwrap_or_default();
                format!("{}{old}: {reason}", plain(path))
            })?;
        }
        section(f, "Warnings", &self.warnings, |Warning { path, message }| {
            format!("{}: {message}", plain(path))
        })?;

        let mut routes = BTreeMap::new();
        self.converted.iter().for_each(|field| *routes.entry(field.route).or_insert(0) += 1);
        let routes: Vec<_> =
            routes.iter().map(|(route, count)| format!("{route} {count}")).collect();
        write!(f, "converted {} ({}), ", self.converted.len(), routes.join(", "))?;
        write!(f, "defaulted {}, deprecated {}, ", self.defaulted.len(), self.deprecated.len())?;
        write!(f, "dropped {}, warnings {}", self.dropped.len(), self.warnings.len())
    }
}

fn section<T>(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    list: &[T],
    line: impl Fn(&T) -> String,
) -> fmt::Result {
    if list.is_empty() {
        return Ok(());
    }
    writeln!(f, "{title}:")?;
    list.iter().try_for_each(|item| writeln!(f, "  {}", line(item)))?;
    writeln!(f)
}

/// A path on one line, whatever the names in it hold.
pub(super) fn plain(path: &str) -> String {
    path.escape_debug().to_string()
}
