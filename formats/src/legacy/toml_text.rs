//! Lays converted keys out as TOML for a person, with each length's old value beside it.

use std::collections::HashMap;

use serde_json::{Map, Value};
use speleo_engine::spec::reflect::key_path;
use toml_edit::{DocumentMut, Item, Key, Table};

use super::Report;
use super::scalar::as_typed;
use crate::world_file::inline_toml;

const LEGEND: &str = "\
# A comment gives the old field, its value and its route; * marks an old default.\n";
/// The routes that leave a number as it was, or take none.
const PLAIN_ROUTES: [&str; 4] = ["unconverted", "rule", "enum", "ref"];
/// Where a comment starts, unless its line is longer.
const COMMENT_COLUMN: usize = 37;

pub(super) fn world(keys: &Value, report: &Report, note: &str) -> String {
    let title = "# A Speleo world in metres and degrees, migrated from VoxelForge.\n";
    let is_noise = |keys: &Map<String, Value>| keys.contains_key("amplitude");
    let document = DocumentMut::from(Page::new(report, is_noise).table(keys, "", 0));
    format!("{title}{LEGEND}{note}\n{document}")
}

/// Keys are dotted, so that a row's lines can be pasted under any heading.
pub(super) fn rows(rows: &Map<String, Value>, report: &Report, struct_name: &str) -> String {
    let title =
        format!("# Rows of {struct_name} in metres and degrees, to paste into a world file.\n");
    let page = Page::new(report, |_| true);
    let tables: Table =
        rows.iter().map(|(name, keys)| (name, Item::Table(page.table(keys, name, 0)))).collect();
    format!("{title}{LEGEND}\n{}", DocumentMut::from(tables))
}

struct Page {
    /// By the new key's path.
    comments: HashMap<String, String>,
    /// Whether a table is written as dotted keys, and not under a heading.
    is_dotted: fn(&Map<String, Value>) -> bool,
}

impl Page {
    fn new(report: &Report, is_dotted: fn(&Map<String, Value>) -> bool) -> Self {
        let given = report.converted.iter().map(|field| (field, ""));
        let fields = given.chain(report.defaulted.iter().map(|field| (field, "*")));
        let fields = fields.filter(|(field, _)| !PLAIN_ROUTES.contains(&field.route));
        let comments = fields.filter_map(|(field, mark)| {
            // The path ends in a field of the table, so no text of the user's gets into a comment.
            let name = field.path.rsplit('.').next()?;
            let old = field.old.as_f64().or_else(|| field.old.as_str()?.trim().parse().ok());
            let old = old.map_or(String::new(), |old| format!(" {}", as_typed(old)));
            Some((field.key.clone()?, format!("{name}{old}{mark} ({})", field.route)))
        });
        Self { comments: comments.collect(), is_dotted }
    }

    /// `path` is its path in the report, and `indent` the width of the dotted keys before its own.
    fn table(&self, keys: &Value, path: &str, indent: usize) -> Table {
        let item = |(name, value): (&String, _)| {
            let key = Key::new(name);
            let width = indent + key.display_repr().chars().count();
            (key, self.item(value, &key_path(path, name), width))
        };
        keys.as_object().into_iter().flatten().map(item).collect()
    }

    fn item(&self, value: &Value, path: &str, key_width: usize) -> Item {
        match value {
            Value::Object(keys) if !keys.is_empty() => {
                let is_dotted = (self.is_dotted)(keys);
                let mut table = self.table(value, path, if is_dotted { key_width + 1 } else { 0 });
                table.set_dotted(is_dotted);
                // A table that holds only tables needs no heading.
                table.set_implicit(true);
                Item::Table(table)
            }
            Value::Array(items) if items.iter().any(Value::is_object) => {
                let entry = |(index, keys)| self.table(keys, &format!("{path}[{index}]"), 0);
                Item::ArrayOfTables(items.iter().enumerate().map(entry).collect())
            }
            _ => Item::Value(self.commented(inline_toml(value), path, key_width)),
        }
    }

    fn commented(&self, value: toml_edit::Value, path: &str, key_width: usize) -> toml_edit::Value {
        let ends =
            ["", "[0]", "[1]"].iter().filter_map(|end| self.comments.get(&format!("{path}{end}")));
        let comment = ends.map(String::as_str).collect::<Vec<_>>().join(", ");
        if comment.is_empty() {
            return value;
        }
        let width = key_width + " = ".len() + value.to_string().chars().count();
        let gap = " ".repeat(COMMENT_COLUMN.saturating_sub(width).max(1));
        value.decorated(" ", format!("{gap}# {comment}"))
    }
}
