//! The routes of single values.

use heck::ToSnakeCase;
use serde_json::{Map, Value};
use speleo_engine::spec::{Length, suggestion};

use super::cell;
use super::convert::Converter;
use super::fields::{Field, Route};
use super::object::{Located, Problem};
use super::units::Unit;
use crate::json;

/// The members of Unreal's small structs, in the order that Speleo lists them.
const COMPONENTS: [&[&str]; 3] =
    [&["R", "G", "B", "A"], &["X", "Y", "Z"], &["Roll", "Pitch", "Yaw"]];
const RENAMED: [(&str, &str); 3] =
    [("straight", "switchback"), ("cascading", "cascade"), ("hash_lattice", "lattice")];

impl Converter<'_> {
    /// A field's new value, which is null for a name that is unset. `default` tells its type.
    pub fn scalar(
        &mut self,
        field: &Field,
        old: &Located<'_>,
        default: &Value,
    ) -> Result<Value, Problem> {
        match (field.route, default) {
            (Route::Reference(map), _) => self.references(old, map, default),
            (_, Value::Object(defaults)) => self.components(field, old, defaults),
            (Route::Length(unit), _) => {
                let metres = unit.metres(self.number(old)?, self.sizes);
                Ok(self.length(old, unit, metres))
            }
            (Route::Frequency(unit), _) => {
                let mut frequency = self.number(old)?;
                if frequency <= 0.0 {
                    self.warn(
                        &old.path,
                        format!("is {frequency}, so the old default {default} is used"),
                    );
                    frequency = default.as_f64().expect("a frequency has a default");
                }
                Ok(self.length(old, unit, unit.metres(1.0, self.sizes) / frequency))
            }
            (Route::Slope, _) => {
                let degrees = libm::atan(self.number(old)?).to_degrees();
                Ok(json::number((degrees * 1e6).round() / 1e6))
            }
            (Route::Enum, _) => Ok(enum_name(old)?.into()),
            (_, Value::Bool(_)) => Ok(self.flag(old)?.into()),
            (_, Value::Number(_)) => self.exact_number(old),
            (_, Value::String(_)) => Ok(old.text()?.into()),
            (_, Value::Array(_)) => tags(old),
            (_, Value::Null) => Ok(old.name()?.into()),
        }
    }

    pub fn number(&self, old: &Located<'_>) -> Result<f64, Problem> {
        let number = self.exact_number(old)?.as_f64().filter(|number| number.abs() <= 1e9);
        number.ok_or_else(|| old.mismatch("a number within ±10^9"))
    }

    /// Keeps all the bits of a seed.
    pub fn exact_number(&self, old: &Located<'_>) -> Result<Value, Problem> {
        match old.value {
            Value::Number(number) if !number.is_f64() => Ok(old.value.clone()),
            Value::String(text) if self.is_text => {
                cell::number(text).map_err(|wanted| old.mismatch(wanted))
            }
            value => value.as_f64().map(json::number).ok_or_else(|| old.mismatch("a number")),
        }
    }

    pub fn flag(&self, old: &Located<'_>) -> Result<bool, Problem> {
        let spelled = || old.value.as_str().filter(|_| self.is_text).and_then(cell::flag);
        old.value.as_bool().or_else(spelled).ok_or_else(|| old.mismatch("true or false"))
    }

    fn length(&mut self, old: &Located<'_>, unit: Unit, exact: f64) -> Value {
        let (rounded, voxel) =
            (Length::from_metres(exact).metres(), Unit::Core.metres(1.0, self.sizes));
        let before = unit.voxel_256ths(exact, voxel);
        let after = unit.voxel_256ths(rounded, Length::from_metres(voxel).metres());
        if before != after {
            let message = format!("is {before}/256 voxels, but {after}/256 in whole micrometres");
            self.warn(&old.path, message);
        }
        json::number(rounded)
    }

    /// A colour, a vector or a rotation.
    fn components(
        &mut self,
        field: &Field,
        old: &Located<'_>,
        defaults: &Map<String, Value>,
    ) -> Result<Value, Problem> {
        let names = COMPONENTS.iter().find(|names| defaults.contains_key(names[0]));
        let (names, given) = (names.expect("the table has no other small struct"), old.object()?);
        self.warn_of_unknown(&given, names);
        let component = |name: &&str| {
            let default = Located { path: old.path.clone(), value: &defaults[*name] };
            self.scalar(field, given.get(name).unwrap_or(&default), default.value)
        };
        names.iter().map(component).collect()
    }

    /// One reference, a list of them, or a map to them.
    fn references(
        &mut self,
        old: &Located<'_>,
        map: &str,
        default: &Value,
    ) -> Result<Value, Problem> {
        let mut entry = |entry: &Located<'_>| {
            let name = self.resolve(entry, map).transpose();
            if name.is_none() {
                self.warn(&entry.path, "is unset, so it is skipped");
            }
            name
        };
        match default {
            Value::Array(_) => old.items()?.iter().filter_map(entry).collect(),
            Value::Object(_) => {
                let slots = old.object()?;
                let names = slots
                    .members()
                    .filter_map(|(slot, old)| Some(entry(old)?.map(|name| (slot, name))));
                names.collect()
            }
            _ => Ok(self.resolve(old, map)?.into()),
        }
    }

    /// The key in one of the root's maps that a reference stands for. `None` if it is unset.
    pub fn resolve(&self, old: &Located<'_>, map: &str) -> Result<Option<String>, Problem> {
        let Some(reference) = old.name()? else { return Ok(None) };
        let name = reference.trim_end_matches('\'').rsplit('.').next().unwrap_or(reference);
        // A data table has no maps to look in.
        let Some(known) = self.maps.get(map) else { return Ok(Some(name.to_owned())) };
        match known.entry(reference).or(known.entry(name)) {
            Some((key, _)) => Ok(Some(key.to_owned())),
            None => {
                let hint = suggestion(name, known.members().map(|(key, _)| key));
                Err(old.problem(format!("names nothing in `{map}`: {name:?}{hint}")))
            }
        }
    }
}

pub(super) fn enum_name(old: &Located<'_>) -> Result<String, Problem> {
    let name = old.value.as_str().ok_or_else(|| old.mismatch("the name of an enum's value"))?;
    let name = name.rsplit("::").next().unwrap_or(name).to_snake_case();
    Ok(RENAMED
        .iter()
        .find(|(old, _)| *old == name)
        .map_or(name.clone(), |(_, new)| (*new).to_owned()))
}

/// A list of names, or a tag container.
fn tags(old: &Located<'_>) -> Result<Value, Problem> {
    let items = match old.value {
        Value::Object(_) => {
            old.object()?.get("GameplayTags").map_or(Ok(Vec::new()), Located::items)?
        }
        _ => old.items()?,
    };
    let name = |tag: &Located<'_>| match tag.value {
        Value::Object(_) => tag.object()?.require("TagName")?.text().map(Value::from),
        _ => tag.text().map(Value::from),
    };
    items.iter().map(name).collect()
}
