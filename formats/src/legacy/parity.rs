//! The way back: a world's lengths as the integers that VoxelForge would hold.

use serde_json::Value;
use speleo_engine::spec::Spec;
use speleo_engine::spec::reflect::key_path;

use super::fields::{Field, Nesting, ROOT, Route, Struct, find_at, key_under};
use crate::world_file::json_of;

/// Each length that has an old field, by its key, in 1/256 of a voxel: the world's own voxel for
/// the routes `core` and `core_freq`, and the owner voxel of 0.125 m for the others.
pub fn parity(spec: &Spec) -> Vec<(String, i64)> {
    let mut walk = Walk { core_voxel: spec.def().voxel_size.metres(), lengths: Vec::new() };
    walk.table(Struct::named(ROOT), &json_of(&mut spec.def().clone()), "", "");
    walk.lengths
}

struct Walk {
    core_voxel: f64,
    lengths: Vec<(String, i64)>,
}

impl Walk {
    /// The table has only the keys that start with `prefix`, without it.
    fn table(&mut self, layout: &Struct, keys: &Value, path: &str, prefix: &str) {
        let choice = keys["archetype"].as_str().or(keys["kind"].as_str());
        let applies = |field: &&Field| {
            field.conditions.is_empty() || choice.is_none_or(|choice| field.is_for(choice))
        };
        for field in layout.fields.iter().filter(applies) {
            let Some(key) = field.key.strip_prefix(prefix) else { continue };
            if let Some(value) = find_at(keys, key) {
                self.value(field.route, value, key_under(path, key));
            }
        }
    }

    fn value(&mut self, route: Route, value: &Value, path: String) {
        match (route, value) {
            // A vector, whose Y was mirrored.
            (Route::Length(_), Value::Array(items)) if items.len() == 3 => {
                for (index, (item, sign)) in items.iter().zip([1.0, -1.0, 1.0]).enumerate() {
                    let old = item.as_f64().map(|metres| sign * metres);
                    self.value(route, &old.into(), format!("{path}[{index}]"));
                }
            }
            (_, Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.value(route, item, format!("{path}[{index}]"));
                }
            }
            (Route::Length(unit) | Route::Frequency(unit), _) => {
                let length =
                    value.as_f64().map(|metres| unit.voxel_256ths(metres, self.core_voxel));
                self.lengths.extend(length.map(|length| (path, length)));
            }
            (Route::Nested(Nesting::Map, inner), Value::Object(entries)) => {
                for (name, entry) in entries {
                    self.table(Struct::named(inner), entry, &key_path(&path, name), "");
                }
            }
            (Route::Nested(nesting, inner), _) => {
                self.table(Struct::named(inner), value, &path, nesting.prefix());
            }
            _ => {}
        }
    }
}
