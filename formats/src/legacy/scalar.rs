//! The routes of single values.

use serde_json::{Map, Value};
use speleo_engine::spec::reflect::Choice;
use speleo_engine::spec::{Anchor, Archetype, ConditionField, Length, Op, suggestion};

use super::convert::Converter;
use super::fields::{Field, Route, letters_of};
use super::object::{Located, Problem};
use super::units::Unit;
use super::unreal_text;
use crate::json;

/// The members of Unreal's small structs, in the order that Speleo lists them.
const COMPONENTS: [&[&str]; 3] =
    [&["R", "G", "B", "A"], &["X", "Y", "Z"], &["Roll", "Pitch", "Yaw"]];
const RENAMED: [(&str, &str); 3] =
    [("straight", "switchback"), ("cascading", "cascade"), ("hashlattice", "lattice")];
/// A 32-bit float is taken for a typed decimal of up to this many digits.
const TYPED_DIGITS: usize = 7;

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
            (_, Value::String(_)) => Ok(self.display_text(old)?.into()),
            (_, Value::Array(_)) => tags(old),
            (_, Value::Null) => Ok(old.name()?.into()),
        }
    }

    pub fn number(&self, old: &Located<'_>) -> Result<f64, Problem> {
        let number = self.exact_number(old)?.as_f64().filter(|number| number.abs() <= 1e9);
        number.ok_or_else(|| old.mismatch("a number within ±10^9"))
    }

    /// Keeps all the bits of a seed.
    fn exact_number(&self, old: &Located<'_>) -> Result<Value, Problem> {
        let (whole, float) = match old.value {
            Value::Number(number) => (number.as_i128(), number.as_f64()),
            Value::String(text) => (text.trim().parse().ok(), text.trim().parse().ok()),
            _ => (None, None),
        };
        let float = float.filter(|float| float.is_finite()).map(as_typed).map(json::number);
        let whole = whole.and_then(serde_json::Number::from_i128).map(Value::Number);
        whole.or(float).ok_or_else(|| old.mismatch("a plain number"))
    }

    pub fn flag(&self, old: &Located<'_>) -> Result<bool, Problem> {
        let spelled = || old.value.as_str().and_then(unreal_text::flag);
        old.value.as_bool().or_else(spelled).ok_or_else(|| old.mismatch("true or false"))
    }

    fn display_text(&mut self, old: &Located<'_>) -> Result<String, Problem> {
        let text = old.text()?;
        Ok(unreal_text::display_text(text).unwrap_or_else(|| {
            self.warn(
                &old.path,
                "is a macro whose text the export lacks, so it is copied as it is",
            );
            text.to_owned()
        }))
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
            let default = old.holding(&defaults[*name]);
            let old = given.get(name).unwrap_or(&default);
            let new = self.scalar(field, old, default.value)?;
            Ok(match new.as_f64().filter(|_| is_mirrored(field.route, name)) {
                Some(number) => json::number(-number),
                None => new,
            })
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
        let Some(path) = old.name()? else { return Ok(None) };
        let name = unreal_text::object_name(path);
        // A data table has no maps to look in.
        let Some(known) = self.maps.get(map) else { return Ok(Some(name.to_owned())) };
        match [old.text()?, path, name].into_iter().find_map(|key| known.entry(key)) {
            Some((key, _)) => Ok(Some(key.to_owned())),
            None => {
                let hint = suggestion(name, known.members().map(|(key, _)| key));
                Err(old.problem(format!("names nothing in `{map}`: {name:?}{hint}")))
            }
        }
    }
}

/// Unreal's Y is Speleo's -Y. That mirror reverses yaw and roll; and Unreal counts pitch and roll
/// the other way round to begin with. So roll alone keeps its sign.
fn is_mirrored(route: Route, component: &str) -> bool {
    component == "Y" || route == Route::Rotator && component != "Roll"
}

/// The decimal that a designer typed, which Unreal kept in 32 bits and may have written in 64.
pub(super) fn as_typed(number: f64) -> f64 {
    let shortest = format!("{:e}", number as f32);
    let digits = shortest.bytes().take_while(|&it| it != b'e').filter(u8::is_ascii_digit).count();
    let is_typed = number.fract() != 0.0 && (number as f32).is_normal() && digits <= TYPED_DIGITS;
    if is_typed { shortest.parse().unwrap_or(number) } else { number }
}

/// Speleo's name for a value, in whatever letter case and with whatever marks between its words.
pub(super) fn enum_name(old: &Located<'_>) -> Result<String, Problem> {
    let name = old.value.as_str().ok_or_else(|| old.mismatch("the name of an enum's value"))?;
    let letters = letters_of(name.rsplit([':', '.']).next().unwrap_or(name));
    // The other enums have only names of one word.
    let known =
        [Archetype::NAMES, Op::NAMES, Anchor::Lattice.names(), ConditionField::Relief.names()];
    let same = known.into_iter().flatten().copied().find(|known| letters_of(known) == letters);
    let renamed = RENAMED.iter().find(|(old, _)| *old == letters).map(|&(_, new)| new);
    Ok(same.or(renamed).map_or(letters, str::to_owned))
}

/// A list of names, or a tag container.
fn tags(old: &Located<'_>) -> Result<Value, Problem> {
    let items = match old.value {
        Value::Object(_) => {
            old.object()?.get("GameplayTags").map_or(Ok(Vec::new()), Located::items)?
        }
        _ => old.items()?,
    };
    items.iter().map(tag_name).collect()
}

fn tag_name(tag: &Located<'_>) -> Result<Value, Problem> {
    match tag.value {
        Value::Object(_) => tag.object()?.require("TagName")?.text().map(Value::from),
        Value::String(text) if text.starts_with('(') => tag
            .holding(&tag.spelled_out()?.unwrap_or_default())
            .object()
            .and_then(|members| members.require("TagName")?.text().map(Value::from)),
        _ => tag.text().map(Value::from),
    }
}
