//! World files: TOML in, and a valid spec or every fault out.

mod reader;
mod writer;

use std::io::ErrorKind;
use std::path::Path;

use speleo_engine::spec::{Spec, WorldDef, suggestion};
use toml::de::DeTable;

use crate::{MAX_TEXT_BYTES, preset, preset_names, read_text};
use reader::Reader;
pub use writer::resolved_text;

/// More faults than this are counted but not listed.
const MAX_LISTED: usize = 100;

/// Why a world cannot be used. It displays one fault a line, as `file:line:column: problem`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .lines.join("\n"))]
pub struct WorldFileError {
    lines: Vec<String>,
}

/// Opens a preset by its name, or else a world file by its path.
pub fn load_world(world: impl AsRef<Path>) -> Result<Spec, WorldFileError> {
    let (path, name) = (world.as_ref(), world.as_ref().to_string_lossy());
    if let Some(spec) = preset(&name) {
        return Ok(spec);
    }
    let text = read_text(path, MAX_TEXT_BYTES).map_err(|error| {
        let line = if error.kind() == ErrorKind::NotFound {
            let (all, hint) =
                (preset_names().collect::<Vec<_>>().join(", "), suggestion(&name, preset_names()));
            format!("{name}: no such file or preset (the presets are {all}){hint}")
        } else {
            format!("{name}: {error}")
        };
        WorldFileError { lines: vec![line] }
    })?;
    parse_world(&name, &text)
}

/// Reads a world file's text. `name` stands for the file in errors.
pub fn parse_world(name: &str, text: &str) -> Result<Spec, WorldFileError> {
    let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
    if text.len() > MAX_TEXT_BYTES {
        let problem = format!("is larger than the limit of {} MiB", MAX_TEXT_BYTES >> 20);
        return Err(report(name, text, vec![(0, problem)]));
    }
    parse_unlimited(name, text)
}

/// The same for text of any size, since a resolved spec can be longer than its source.
pub(crate) fn parse_unlimited(name: &str, text: &str) -> Result<Spec, WorldFileError> {
    let document = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let start =
            text.get(..offset).and_then(|before| before.rfind('\n')).map_or(0, |end| end + 1);
        let odd = text[start..]
            .lines()
            .next()
            .unwrap_or("")
            .chars()
            .find(|c| c.is_whitespace() && !c.is_ascii());
        let hint = odd.map_or(String::new(), |space| {
            format!("; the line has U+{:04X}, which is not a plain space", u32::from(space))
        });
        report(name, text, vec![(offset, format!("{}{hint}", error.message()))])
    })?;
    let mut def = WorldDef::default();
    let mut reader = Reader::default();
    reader.read_table(document.get_ref(), &mut def, "");
    match Spec::new(def) {
        Ok(spec) if reader.faults.is_empty() => return Ok(spec),
        Ok(_) => {}
        Err(error) => error.faults.iter().for_each(|fault| reader.add_invalid(fault)),
    }
    Err(report(name, text, reader.faults))
}

/// Each fault comes with its byte offset in `text`.
fn report(name: &str, text: &str, mut faults: Vec<(usize, String)>) -> WorldFileError {
    faults.sort_by_key(|&(offset, _)| offset);
    let locate = |(offset, problem): &(usize, String)| {
        let before = text.get(..*offset).unwrap_or(text);
        let line = 1 + before.matches('\n').count();
        let column = 1 + before.rsplit('\n').next().unwrap_or("").chars().count();
        format!("{name}:{line}:{column}: {problem}")
    };
    let mut lines: Vec<String> = faults.iter().take(MAX_LISTED).map(locate).collect();
    if faults.len() > MAX_LISTED {
        lines.push(format!("{name}: and {} more", faults.len() - MAX_LISTED));
    }
    WorldFileError { lines }
}
