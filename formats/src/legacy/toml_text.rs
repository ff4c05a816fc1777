//! Lays converted keys out as TOML for a person, with each length's old value beside it.

use std::collections::HashMap;

use serde_json::{Map, Value};
use speleo_engine::spec::reflect::key_path;
use toml_writer::{ToTomlKey, ToTomlValue};

use super::Report;
use crate::json;

const LEGEND: &str = "\
# A comment gives the old field, its value and its route; * marks an old default.\n";
/// The routes that leave a number as it was, or take none.
const PLAIN_ROUTES: [&str; 4] = ["unconverted", "rule", "enum", "ref"];

pub(super) fn world(keys: &Value, report: &Report, note: &str) -> String {
    let title = "# A Speleo world in metres and degrees, migrated from VoxelForge.\n";
    let mut page = Page::new(format!("{title}{LEGEND}{note}\n"), report, false);
    page.section("", "", "", keys);
    page.text
}

/// Keys are dotted, so that a row's lines can be pasted under any heading.
pub(super) fn rows(rows: &Map<String, Value>, report: &Report, struct_name: &str) -> String {
    let title =
        format!("# Rows of {struct_name} in metres and degrees, to paste into a world file.\n");
    let mut page = Page::new(title + LEGEND, report, true);
    for (name, keys) in rows {
        page.section(&format!("[{}]", name.to_toml_key()), &name.to_toml_key(), name, keys);
    }
    page.text
}

struct Page {
    text: String,
    /// By the new key's path.
    comments: HashMap<String, String>,
    is_dotted: bool,
}

/// A table or a list of tables that comes after its parent's lines.
struct Later<'a> {
    /// Its dotted key under that parent.
    key: String,
    path: String,
    value: &'a Value,
}

impl Page {
    fn new(text: String, report: &Report, is_dotted: bool) -> Self {
        let given = report.converted.iter().map(|field| (field, ""));
        let fields = given.chain(report.defaulted.iter().map(|field| (field, "*")));
        let fields = fields.filter(|(field, _)| !PLAIN_ROUTES.contains(&field.route));
        let comments = fields.filter_map(|(field, mark)| {
            // The path ends in a field of the table, so no text of the user's gets into a comment.
            let name = field.path.rsplit('.').next()?;
            let old = if field.old.is_number() {
                format!(" {}", json::canonical(&field.old))
            } else {
                String::new()
            };
            Some((field.key.clone()?, format!("{name}{old}{mark} ({})", field.route)))
        });
        Self { text, comments: comments.collect(), is_dotted }
    }

    /// `key` is the table's full dotted key, and `path` is its path in the report.
    fn section(&mut self, heading: &str, key: &str, path: &str, keys: &Value) {
        let (mut lines, mut later) = (String::new(), Vec::new());
        self.gather("", path, keys, &mut lines, &mut later);
        // A table that holds only tables needs no heading, unless it is an entry of a list.
        if !heading.is_empty() && (!lines.is_empty() || heading.starts_with("[[")) {
            self.text += &format!("\n{heading}\n");
        }
        self.text += &lines;
        for Later { key: own, path, value } in later {
            let key = key_path(key, &own);
            let Value::Array(entries) = value else {
                self.section(&format!("[{key}]"), &key, &path, value);
                continue;
            };
            for (index, entry) in entries.iter().enumerate() {
                self.section(&format!("[[{key}]]"), &key, &format!("{path}[{index}]"), entry);
            }
        }
    }

    fn gather<'a>(
        &self,
        prefix: &str,
        path: &str,
        keys: &'a Value,
        lines: &mut String,
        later: &mut Vec<Later<'a>>,
    ) {
        for (name, value) in keys.as_object().into_iter().flatten() {
            let (key, path) = (key_path(prefix, &name.to_toml_key()), key_path(path, name));
            match value {
                Value::Object(inner) if !inner.is_empty() => {
                    if self.is_dotted || inner.contains_key("amplitude") {
                        self.gather(&key, &path, value, lines, later);
                    } else {
                        later.push(Later { key, path, value });
                    }
                }
                Value::Array(items) if items.iter().any(Value::is_object) => {
                    later.push(Later { key, path, value });
                }
                _ => *lines += &self.line(format!("{key} = {}", inline(value)), &path),
            }
        }
    }

    fn line(&self, assignment: String, path: &str) -> String {
        let ends =
            ["", "[0]", "[1]"].iter().filter_map(|end| self.comments.get(&format!("{path}{end}")));
        let comment = ends.map(String::as_str).collect::<Vec<_>>().join(", ");
        if comment.is_empty() {
            assignment + "\n"
        } else {
            format!("{assignment:36} # {comment}\n")
        }
    }
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => text.to_toml_value(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        // TOML's integers are signed, and a seed is any 64 bits.
        _ => value
            .as_u64()
            .map_or_else(|| json::canonical(value), |bits| bits.cast_signed().to_string()),
    }
}
