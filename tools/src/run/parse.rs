//! Reads a line straight into a request, with no tree of JSON values between.
//!
//! Serde's own tagged enums buffer every value, and lose the path to a faulty field. So one pass
//! finds `do`, and a second shows the line to serde as `{name: {the other fields}}`.

use std::fmt;

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, IntoDeserializer, MapAccess, Visitor};

use super::Request;

#[derive(Deserialize)]
struct Head {
    #[serde(rename = "do")]
    name: String,
}

impl Request {
    pub fn parse(line: &[u8]) -> anyhow::Result<Self> {
        let is_text = std::str::from_utf8(line).is_ok() && !line.contains(&0);
        ensure!(is_text, "the line is not UTF-8 text; save the script as UTF-8");
        serde_json::from_slice::<IgnoredAny>(line).context(if line.contains(&b'\r') {
            "the line is not JSON; end each line with a line feed, not a bare carriage return"
        } else {
            "the line is not JSON; give one whole request on each line"
        })?;
        ensure!(line.trim_ascii_start().starts_with(b"{"), "a request must be a JSON object");
        let Head { name } = serde_json::from_slice(line)
            .map_err(|_| anyhow!("a request needs one `do`, with its name as text"))?;
        let mut path = None;
        let visitor = RequestVisitor { name: &name, faulty_path: &mut path };
        serde_json::Deserializer::from_slice(line).deserialize_map(visitor).map_err(|error| {
            let (problem, place) =
                (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
            let problem = match problem.strip_suffix(&place).unwrap_or(&problem) {
                // The line is sound JSON, so a list of a fixed length went on.
                "trailing characters" => "invalid length: the list has too many elements",
                problem => problem,
            };
            match path.filter(|path| path != ".") {
                Some(path) => anyhow!("{path}: {problem}"),
                None => anyhow!("{}", problem.replacen("variant", "request", 1)),
            }
        })
    }
}

struct RequestVisitor<'a> {
    name: &'a str,
    faulty_path: &'a mut Option<String>,
}

impl<'de> Visitor<'de> for RequestVisitor<'_> {
    type Value = Request;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a request")
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Request, A::Error> {
        let named = Named { name: Some(self.name), fields: WithoutDo(fields) };
        serde_path_to_error::deserialize(MapAccessDeserializer::new(named)).map_err(|error| {
            *self.faulty_path = Some(error.path().to_string());
            error.into_inner()
        })
    }
}

/// A map with one entry, from a request's name to its fields.
struct Named<'a, A> {
    /// `None` once it has been read.
    name: Option<&'a str>,
    fields: WithoutDo<A>,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Named<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        self.name.take().map(|name| seed.deserialize(name.into_deserializer())).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        seed.deserialize(MapAccessDeserializer::new(&mut self.fields))
    }
}

struct WithoutDo<A>(A);

impl<'de, A: MapAccess<'de>> MapAccess<'de> for WithoutDo<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        while let Some(key) = self.0.next_key::<String>()? {
            if key != "do" {
                return seed.deserialize(key.into_deserializer()).map(Some);
            }
            self.0.next_value::<IgnoredAny>()?;
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.0.next_value_seed(seed)
    }
}
