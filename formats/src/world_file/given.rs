//! A parsed value, whether it came from TOML or from JSON.

use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::slips;

pub(crate) struct Given<'a> {
    /// The byte at which it or its key starts. JSON keeps none, and has 0.
    pub offset: usize,
    /// The byte at which the value itself starts, if it is TOML.
    pub start: Option<usize>,
    pub kind: Kind<'a>,
}

pub(crate) enum Kind<'a> {
    Flag(bool),
    /// `None` if it overflows.
    Integer(Option<i128>),
    Float(f64),
    Text(&'a str),
    List(Vec<Given<'a>>),
    Table(Vec<(&'a str, Given<'a>)>),
    /// What no key holds, as an error calls it.
    Other(&'static str),
}

impl<'a> Given<'a> {
    pub fn of_document(table: &'a DeTable<'_>) -> Self {
        let keys = table.iter().map(|(name, value)| {
            (name.get_ref().as_ref(), Self::of_toml(value, name.span().start))
        });
        Self { offset: 0, start: None, kind: Kind::Table(keys.collect()) }
    }

    fn of_toml(value: &'a Spanned<DeValue<'_>>, offset: usize) -> Self {
        let kind = match value.get_ref() {
            DeValue::Boolean(flag) => Kind::Flag(*flag),
            DeValue::Integer(digits) => {
                Kind::Integer(i128::from_str_radix(digits.as_str(), digits.radix()).ok())
            }
            DeValue::Float(digits) => Kind::Float(digits.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::String(text) => Kind::Text(text),
            DeValue::Array(items) => Kind::List(
                items.iter().map(|item| Self::of_toml(item, item.span().start)).collect(),
            ),
            DeValue::Table(table) => Self::of_document(table).kind,
            DeValue::Datetime(_) => Kind::Other("a datetime"),
        };
        Self { offset, start: Some(value.span().start), kind }
    }

    pub fn of_json(value: &'a Value) -> Self {
        let kind = match value {
            Value::Bool(flag) => Kind::Flag(*flag),
            Value::Number(number) if number.is_f64() => {
                Kind::Float(number.as_f64().unwrap_or(f64::NAN))
            }
            Value::Number(number) => Kind::Integer(number.as_i128()),
            Value::String(text) => Kind::Text(text),
            Value::Array(items) => Kind::List(items.iter().map(Self::of_json).collect()),
            Value::Object(keys) => Kind::Table(
                keys.iter().map(|(name, value)| (name.as_str(), Self::of_json(value))).collect(),
            ),
            Value::Null => Kind::Other("null"),
        };
        Self { offset: 0, start: None, kind }
    }
}

/// Each error is worded to follow a key.
impl<'a> Kind<'a> {
    pub fn mismatch(&self, wanted: &str) -> String {
        let found = match self {
            Self::Flag(_) => "a boolean",
            Self::Integer(_) => "an integer",
            Self::Float(_) => "a float",
            Self::Text(_) => "a string",
            Self::List(_) => "an array",
            Self::Table(_) => "a table",
            Self::Other(found) => found,
        };
        format!("must be {wanted}, not {found}")
    }

    fn not_numeric(&self, wanted: &str) -> String {
        let hint = if let Self::Text(text) = self { slips::quoted_number(text) } else { None };
        self.mismatch(wanted) + &hint.map_or(String::new(), |hint| format!("; {hint}"))
    }

    pub fn flag(&self) -> Result<bool, String> {
        if let Self::Flag(flag) = self { Ok(*flag) } else { Err(self.mismatch("true or false")) }
    }

    pub fn text(&self, wanted: &str) -> Result<&'a str, String> {
        if let Self::Text(text) = self { Ok(text) } else { Err(self.mismatch(wanted)) }
    }

    pub fn table(&self) -> Result<&[(&'a str, Given<'a>)], String> {
        if let Self::Table(keys) = self { Ok(keys) } else { Err(self.mismatch("a table")) }
    }

    pub fn number(&self) -> Result<f64, String> {
        let number = match *self {
            Self::Integer(integer) => integer.map(|integer| integer as f64),
            Self::Float(float) => Some(float),
            _ => return Err(self.not_numeric("a number")),
        };
        // Lengths are kept in micrometres, which a larger number would overflow.
        number
            .filter(|number| number.abs() <= 1e12)
            .ok_or_else(|| "must be a finite number within ±10^12".to_owned())
    }

    pub fn whole(&self, min: i128, max: i128) -> Result<i128, String> {
        let whole = match *self {
            Self::Integer(integer) => integer,
            Self::Float(_) => self.number().ok().filter(|n| n.fract() == 0.0).map(|n| n as i128),
            _ => return Err(self.not_numeric("a whole number")),
        };
        whole
            .filter(|whole| (min..=max).contains(whole))
            .ok_or_else(|| format!("must be a whole number from {min} to {max}"))
    }
}
