//! Values of an export, each with its JSON path.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;
use speleo_engine::spec::reflect::key_path;

use super::report::plain;
use super::unreal_text;

/// Something is wrong at a JSON path.
pub(super) struct Problem {
    pub path: String,
    pub message: String,
}

#[derive(Clone)]
pub(super) struct Located<'a> {
    pub path: String,
    pub value: &'a Value,
}

/// An object whose keys match in any letter case.
#[derive(Clone, Default)]
pub(super) struct Object<'a> {
    pub path: String,
    /// By their keys in lower case: each one's place in the file, and its key as written.
    members: BTreeMap<String, (usize, &'a str, Located<'a>)>,
}

impl<'a> Located<'a> {
    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem { path: self.path.clone(), message: message.into() }
    }

    pub fn mismatch(&self, wanted: &str) -> Problem {
        let found = match self.value {
            Value::Array(_) => "a list".to_owned(),
            Value::Object(_) => "an object".to_owned(),
            Value::String(text) if text.len() > 80 => "text".to_owned(),
            other => other.to_string(),
        };
        self.problem(format!("must be {wanted}, not {found}"))
    }

    pub fn text(&self) -> Result<&'a str, Problem> {
        self.value.as_str().ok_or_else(|| self.mismatch("text"))
    }

    /// A reference or an asset's path. `None` if it is unset.
    pub fn name(&self) -> Result<Option<&'a str>, Problem> {
        let name = if self.value.is_null() { "" } else { self.text()? };
        let path = unreal_text::object_path(name);
        Ok(Some(path).filter(|path| !path.is_empty() && !path.eq_ignore_ascii_case("None")))
    }

    /// The struct or the list that it spells, if it is text. Empty brackets give null.
    pub fn spelled_out(&self) -> Result<Option<Value>, Problem> {
        let unmatched = || self.problem("has brackets or quotes that do not match");
        self.value.as_str().map(|text| unreal_text::nested(text).ok_or_else(unmatched)).transpose()
    }

    /// Another value in its place.
    pub fn holding<'b>(&self, value: &'b Value) -> Located<'b> {
        Located { path: self.path.clone(), value }
    }

    pub fn items(&self) -> Result<Vec<Self>, Problem> {
        let items = self.value.as_array().ok_or_else(|| self.mismatch("a list"))?.iter();
        let locate = |(index, value)| Self { path: format!("{}[{index}]", self.path), value };
        Ok(items.enumerate().map(locate).collect())
    }

    pub fn object(&self) -> Result<Object<'a>, Problem> {
        let keys = self.value.as_object().ok_or_else(|| self.mismatch("an object"))?;
        let mut object = Object::empty(self.path.clone());
        for (index, (key, value)) in keys.iter().enumerate() {
            let member = Self { path: key_path(&self.path, key), value };
            if let Some((_, other, _)) = object.members.get(&key.to_lowercase()) {
                return Err(member.problem(format!("differs only in letter case from {other:?}")));
            }
            object.members.insert(key.to_lowercase(), (index, key, member));
        }
        Ok(object)
    }
}

impl<'a> Object<'a> {
    pub fn empty(path: String) -> Self {
        Self { path, members: BTreeMap::new() }
    }

    pub fn get(&self, key: &str) -> Option<&Located<'a>> {
        self.entry(key).map(|(_, member)| member)
    }

    /// With its key as written.
    pub fn entry(&self, key: &str) -> Option<(&'a str, &Located<'a>)> {
        self.members.get(&key.to_lowercase()).map(|(_, key, member)| (*key, member))
    }

    pub fn require(&self, key: &str) -> Result<&Located<'a>, Problem> {
        let message = "is required".to_owned();
        self.get(key).ok_or_else(|| Problem { path: key_path(&self.path, key), message })
    }

    pub fn take(&mut self, key: &str) -> Option<Located<'a>> {
        self.members.remove(&key.to_lowercase()).map(|(_, _, member)| member)
    }

    pub fn set(&mut self, key: &'a str, member: Located<'a>) {
        self.members.insert(key.to_lowercase(), (self.members.len(), key, member));
    }

    /// In the order of their keys, so that the order in the file changes no result.
    pub fn members(&self) -> impl ExactSizeIterator<Item = (&'a str, &Located<'a>)> {
        self.members.values().map(|(_, key, member)| (*key, member))
    }

    /// A member's place in the file.
    pub fn position(&self, key: &str) -> Option<usize> {
        self.members.get(&key.to_lowercase()).map(|&(index, ..)| index)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", plain(&self.path))?;
        }
        f.write_str(&self.message)
    }
}

impl From<Problem> for Vec<String> {
    fn from(problem: Problem) -> Self {
        vec![problem.to_string()]
    }
}
