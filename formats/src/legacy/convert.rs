//! Walks an export by the table, and notes what became of each field.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use speleo_engine::spec::reflect::key_path;
use speleo_engine::spec::{Fault, suggestion};

use super::fields::{Field, Nesting, Route, Struct, key_under, value_at};
use super::object::{Located, Object, Problem};
use super::report::{Conversion, Omission, Report, Warning, plain};
use super::rules;
use super::units::Sizes;

/// The most lines in a report, which is as many as a world has values.
const MAX_FIELDS: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Converter<'a> {
    pub sizes: Sizes,
    /// The root's maps by their names, for references.
    pub maps: BTreeMap<&'static str, Object<'a>>,
    /// For the strates that have none of their own.
    pub material: Value,
    pub report: Report,
    pub problems: Vec<Problem>,
    /// The JSON path that each new key came from.
    pub origins: BTreeMap<String, String>,
}

/// The table that a struct fills.
pub(super) struct Target<'a> {
    pub keys: &'a mut Value,
    pub path: String,
    /// Only the keys that start with this are kept, without it.
    pub prefix: &'static str,
}

/// The new values of a struct's fields so far, by their old names.
pub(super) type Seen = BTreeMap<&'static str, Value>;

impl<'a> Target<'a> {
    pub fn new(keys: &'a mut Value, path: String) -> Self {
        if keys.is_null() {
            *keys = json!({});
        }
        Self { keys, path, prefix: "" }
    }
}

impl Converter<'_> {
    /// `defaults` overrides the struct's own, member by member.
    pub fn convert(
        &mut self,
        layout: &Struct,
        old: &Object<'_>,
        defaults: &Value,
        mut target: Target<'_>,
    ) {
        if self.report.len() + self.problems.len() > MAX_FIELDS {
            return;
        }
        self.origins.entry(target.path.clone()).or_insert(old.path.clone());
        self.warn_of_unknown(
            old,
            &layout.fields.iter().map(|field| field.name).collect::<Vec<_>>(),
        );
        let mut seen = Seen::new();
        for field in &layout.fields {
            let given = old.get(field.name);
            if let Some(reason) = rules::reason_to_omit(field, &seen, &target) {
                given.into_iter().for_each(|given| self.omit(given, field.route, &reason));
                continue;
            }
            if field.route == Route::Manifest || given.is_none() && field.default.is_none() {
                continue;
            }
            let default = merged(field.default.clone().unwrap_or(json!(0)), &defaults[field.name]);
            let absent = Located { path: key_path(&old.path, field.name), value: &default };
            match self.member(field, given, &absent, &mut target) {
                Ok(new) => seen.extend(new.map(|new| (field.name, new))),
                Err(problem) => self.problems.push(problem),
            }
        }
        rules::finish(self, layout, old, &seen, target.keys);
    }

    /// Returns the new value of a field that holds no struct.
    fn member(
        &mut self,
        field: &Field,
        given: Option<&Located<'_>>,
        absent: &Located<'_>,
        target: &mut Target<'_>,
    ) -> Result<Option<Value>, Problem> {
        let is_compound = absent.value.is_object() || absent.value.is_array();
        let spelled =
            given.filter(|_| is_compound).map(Located::spelled_out).transpose()?.flatten();
        let given = match &spelled {
            None => given.cloned(),
            Some(value) => given.filter(|_| !value.is_null()).map(|given| given.holding(value)),
        };
        match field.route {
            Route::Nested(..) => self.nested(field, given.as_ref(), absent, target).map(|()| None),
            _ => self.field(field, given.as_ref(), absent, target).map(Some),
        }
    }

    /// Converts a field that holds no struct. `absent` is its default.
    pub fn field(
        &mut self,
        field: &Field,
        given: Option<&Located<'_>>,
        absent: &Located<'_>,
        target: &mut Target<'_>,
    ) -> Result<Value, Problem> {
        let old = given.unwrap_or(absent);
        let new = self.scalar(field, old, absent.value)?;
        rules::inspect(self, field, old, &new)?;
        let key = field.key.strip_prefix(target.prefix).filter(|key| !key.is_empty());
        let path = key.map(|key| key_under(&target.path, key));
        if let Some((key, path)) = key.zip(path.clone()).filter(|_| !new.is_null()) {
            *value_at(target.keys, key) = new.clone();
            self.origins.insert(path, old.path.clone());
        }
        let report = &mut self.report;
        (if given.is_some() { &mut report.converted } else { &mut report.defaulted }).push(
            Conversion {
                path: old.path.clone(),
                route: field.route_name,
                old: old.value.clone(),
                new: new.clone(),
                key: path,
            },
        );
        Ok(new)
    }

    fn nested(
        &mut self,
        field: &Field,
        given: Option<&Located<'_>>,
        absent: &Located<'_>,
        target: &mut Target<'_>,
    ) -> Result<(), Problem> {
        let Route::Nested(nesting, inner) = field.route else { return Ok(()) };
        let (inner, path) = (Struct::named(inner), key_under(&target.path, field.key));
        let old = given.unwrap_or(absent);
        self.origins.entry(path.clone()).or_insert(old.path.clone());
        match nesting {
            Nesting::One | Nesting::Params => {
                let object = given.map_or(Ok(Object::empty(old.path.clone())), Located::object)?;
                let mut target = Target::new(value_at(target.keys, field.key), path);
                target.prefix = nesting.prefix();
                self.convert(inner, &object, absent.value, target);
            }
            Nesting::List => {
                let mut entries = Vec::new();
                for item in old.items()? {
                    entries.extend(self.entry(inner, &item, format!("{path}[{}]", entries.len())));
                }
                if !old.items()?.is_empty() {
                    *value_at(target.keys, field.key) = entries.into();
                }
            }
            Nesting::Map => {
                for (name, item) in old.object()?.members() {
                    let keys = &mut value_at(target.keys, field.key)[name];
                    self.definition(inner, item, Target::new(keys, key_path(&path, name)));
                }
            }
            Nesting::Strata => {
                let (strates, mut strata) = (old.object()?, Vec::new());
                for (name, item) in rules::stacking_order(&strates, &target.keys["layout"]) {
                    let (mut keys, path) =
                        (json!({"name": name}), format!("{path}[{}]", strata.len()));
                    self.definition(inner, item, Target::new(&mut keys, path));
                    strata.push(keys);
                }
                *value_at(target.keys, field.key) = strata.into();
            }
        }
        Ok(())
    }

    pub fn definition(&mut self, layout: &Struct, old: &Located<'_>, target: Target<'_>) {
        let outcome = old.spelled_out().and_then(|spelled| {
            let object = match &spelled {
                None => old.object()?,
                Some(Value::Null) => Object::empty(old.path.clone()),
                Some(value) => old.holding(value).object()?,
            };
            self.convert(layout, &object, &Value::Null, target);
            Ok(())
        });
        self.problems.extend(outcome.err());
    }

    /// `None` if it is skipped.
    fn entry(&mut self, layout: &Struct, old: &Located<'_>, path: String) -> Option<Value> {
        let marks = (self.report.converted.len(), self.report.defaulted.len());
        let mut keys = Value::Null;
        if !old.value.is_null() {
            self.origins.insert(path.clone(), old.path.clone());
            self.definition(layout, old, Target::new(&mut keys, path));
        }
        let Some(lack) = rules::lack(layout, &keys) else { return Some(keys) };
        self.report.converted.truncate(marks.0);
        self.report.defaulted.truncate(marks.1);
        self.warn(&old.path, format!("{lack}, so it is skipped"));
        None
    }

    pub fn warn(&mut self, path: &str, message: impl Into<String>) {
        self.report.warnings.push(Warning { path: path.to_owned(), message: message.into() });
    }

    pub fn warn_of_unknown(&mut self, old: &Object<'_>, known: &[&str]) {
        for (name, member) in old.members() {
            if !known.iter().any(|known| known.eq_ignore_ascii_case(name)) {
                let hint = suggestion(name, known.iter().copied());
                self.warn(&member.path, format!("is not a known field{hint}"));
            }
        }
    }

    pub fn omit(&mut self, old: &Located<'_>, route: Route, reason: &str) {
        let report = &mut self.report;
        let list =
            if route == Route::Deprecated { &mut report.deprecated } else { &mut report.dropped };
        list.push(Omission {
            path: old.path.clone(),
            old: old.value.clone(),
            reason: reason.to_owned(),
        });
    }

    /// Blames faults of the new keys on the fields that they came from.
    pub fn blame(&mut self, faults: impl IntoIterator<Item = Fault>) {
        for Fault { path: key, problem, .. } in faults {
            // The export has one passage config, where a world has a list.
            let key = key.replace("passages[0]", "passages");
            let parents = key.rmatch_indices(['.', '[']).map(|(end, _)| key[..end].to_owned());
            let mut lineage = [key.clone(), format!("{key}[0]")].into_iter().chain(parents);
            let path = lineage.find_map(|key| self.origins.get(&key).cloned()).unwrap_or_default();
            let message = format!("becomes `{}`, which {problem}", plain(&key));
            self.problems.push(Problem { path, message });
        }
    }

    /// The problems so far, a line each.
    pub fn check(&self) -> Result<(), Vec<String>> {
        if self.report.len() > MAX_FIELDS {
            return Err(vec![format!(
                "has more than the limit of {MAX_FIELDS} fields, defaults included"
            )]);
        }
        if self.problems.is_empty() {
            Ok(())
        } else {
            Err(self.problems.iter().map(Problem::to_string).collect())
        }
    }

    pub fn into_report(mut self) -> Report {
        // A season converts a strate again for each slot.
        self.report.warnings.sort();
        self.report.warnings.dedup();
        self.report
    }
}

fn merged(own: Value, overrides: &Value) -> Value {
    match (own, overrides) {
        (own, Value::Null) => own,
        (Value::Object(mut own), Value::Object(overrides)) => {
            own.extend(overrides.clone());
            own.into()
        }
        _ => overrides.clone(),
    }
}
