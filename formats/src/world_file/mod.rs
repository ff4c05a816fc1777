//! World files and season manifests: text in, and a valid spec or every fault out.

mod color;
mod given;
mod homes;
mod manifest;
mod meshes;
mod quoted;
mod reader;
mod slips;
mod writer;

use std::io::ErrorKind;
use std::path::Path;

use speleo_engine::spec::{Fault, MAX_VALUES, Spec, WorldDef, suggestion};
use toml::de::DeTable;
use toml_parser::Source;
use toml_parser::lexer::TokenKind;

use crate::text::too_large;
use crate::{MAX_TEXT_BYTES, MeshAccess, preset, preset_names, read_text};
pub(crate) use color::is_color;
use given::Given;
#[cfg(feature = "legacy")]
pub(crate) use manifest::in_slots;
pub use manifest::{Manifest, parse_season};
use reader::Reader;
pub use writer::resolved_text;
pub(crate) use writer::{inline_toml, json_of};

/// More faults than this are counted but not listed.
const MAX_LISTED: usize = 100;

/// Why a world cannot be used. It displays one fault a line, as `file:line:column: problem`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .lines.join("\n"))]
pub struct WorldFileError {
    lines: Vec<String>,
}

impl WorldFileError {
    /// For faults that have no line.
    pub(crate) fn listing(name: &str, problems: impl IntoIterator<Item = String>) -> Self {
        let mut problems = problems.into_iter();
        let listed = problems.by_ref().take(MAX_LISTED);
        Self::and_more(
            name,
            listed.map(|problem| format!("{name}: {problem}")).collect(),
            problems.count(),
        )
    }

    fn and_more(name: &str, mut lines: Vec<String>, unlisted: usize) -> Self {
        lines.extend((unlisted > 0).then(|| format!("{name}: and {unlisted} more")));
        Self { lines }
    }
}

/// Opens a preset by its name, or else a world file or a season manifest by its path.
pub fn load_world(world: impl AsRef<Path>) -> Result<Spec, WorldFileError> {
    load_world_with(world, MeshAccess::default())
}

/// The same, with a choice of where its meshes may be.
pub fn load_world_with(
    world: impl AsRef<Path>,
    access: MeshAccess,
) -> Result<Spec, WorldFileError> {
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
    parse_world_with(&name, &text, access)
}

/// Reads the text of a world file or a season manifest. `name` stands for the file in errors, and
/// meshes and a `layout.season` are looked for beside it.
pub fn parse_world(name: &str, text: &str) -> Result<Spec, WorldFileError> {
    parse_world_with(name, text, MeshAccess::default())
}

/// The same, with a choice of where its meshes may be.
pub fn parse_world_with(
    name: &str,
    text: &str,
    access: MeshAccess,
) -> Result<Spec, WorldFileError> {
    let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
    if text.len() > MAX_TEXT_BYTES {
        return Err(report(name, text, vec![(0, too_large(MAX_TEXT_BYTES))]));
    }
    if text.trim().is_empty() {
        return Err(WorldFileError { lines: vec![format!("{name}: is empty")] });
    }
    // No TOML starts with a brace.
    if text.trim_start().starts_with('{') {
        return Ok(parse_season(name, text)?.spec().clone());
    }
    let (mut def, mut reader) = read_toml(name, text)?;
    let folder = Path::new(name).parent().unwrap_or(Path::new(""));
    meshes::load(&mut def, folder, access, &mut reader);
    let Some(season) = def.layout.season.take() else {
        return validate(def, &mut reader).ok_or_else(|| report_findings(name, text, reader));
    };
    faults_beside_season(def.clone()).iter().for_each(|fault| reader.add_invalid(fault));
    let path = folder.join(season);
    match read_text(&path, MAX_TEXT_BYTES) {
        Ok(manifest) if reader.findings.is_empty() => {
            let manifest = parse_season(&path.to_string_lossy(), &manifest)?;
            return Ok(manifest.spec().in_place_of(&def, |key| reader.has(key)));
        }
        Ok(_) => {}
        Err(error) => reader.add_invalid(&Fault::new(
            "layout.season",
            format!("names a manifest that cannot be read: {}: {error}", path.display()),
        )),
    }
    Err(report_findings(name, text, reader))
}

/// Reads TOML of any length, since a resolved spec can be longer than its source. The text may come
/// from a peer, so it opens no other file.
pub(crate) fn parse_unlimited(name: &str, text: &str) -> Result<Spec, WorldFileError> {
    let (def, mut reader) = read_toml(name, text)?;
    validate(def, &mut reader).ok_or_else(|| report_findings(name, text, reader))
}

/// Reads a definition's keys from JSON, and lists the values that are of the wrong kind.
#[cfg(any(test, feature = "legacy"))]
pub(crate) fn read_json(
    keys: &serde_json::Value,
    node: &mut dyn speleo_engine::spec::reflect::Node,
) -> Vec<Fault> {
    let mut reader = Reader::default();
    reader.read(&Given::of_json(keys), node, String::new());
    reader.findings.into_iter().map(|finding| finding.fault).collect()
}

/// Empty if it is valid.
pub(crate) fn faults_of(def: WorldDef) -> Vec<Fault> {
    Spec::new(def).err().map_or(Vec::new(), |error| error.faults)
}

/// The faults of a world whose season spares it from having strata and filling slots.
pub(crate) fn faults_beside_season(mut def: WorldDef) -> Vec<Fault> {
    def.layout.season = None;
    faults_of(def)
        .into_iter()
        .filter(|fault| !["strata", "layout"].contains(&&*fault.path))
        .collect()
}

fn validate(def: WorldDef, reader: &mut Reader) -> Option<Spec> {
    let spec = Spec::new(def);
    spec.as_ref()
        .err()
        .into_iter()
        .flat_map(|error| &error.faults)
        .for_each(|fault| reader.add_invalid(fault));
    spec.ok().filter(|_| reader.findings.is_empty())
}

fn read_toml(name: &str, text: &str) -> Result<(WorldDef, Reader), WorldFileError> {
    if let Some(offset) = overflow(text) {
        let problem = format!("has more than fits a world's limit of {MAX_VALUES} values");
        return Err(report(name, text, vec![(offset, problem)]));
    }
    let document = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        report(name, text, vec![(offset, slips::explain(text, offset, error.message()))])
    })?;
    let mut def = WorldDef::default();
    let mut reader = Reader::default();
    reader.read(&Given::of_document(document.get_ref()), &mut def, String::new());
    fill_veins_by_formula(&mut def, &reader);
    Ok((def, reader))
}

/// A vein with a `where` and no `share` fills all of it.
fn fill_veins_by_formula(def: &mut WorldDef, reader: &Reader) {
    for (stratum, def) in def.strata.iter_mut().enumerate() {
        for (index, vein) in def.veins.iter_mut().enumerate() {
            if vein.r#where.is_some()
                && !reader.has(&format!("strata[{stratum}].veins[{index}].share"))
            {
                vein.share = 1.0;
            }
        }
    }
}

/// Where a text has become longer than any world's. Parsing takes a hundred times the memory of its marks,
/// and this takes none.
fn overflow(text: &str) -> Option<usize> {
    use TokenKind::{Comma, Dot, Equals, LeftCurlyBracket, LeftSquareBracket};
    let mut marks = 0;
    let (_, last) = Source::new(text).lex().enumerate().find(|(index, token)| {
        marks += usize::from(matches!(
            token.kind(),
            Comma | Dot | Equals | LeftCurlyBracket | LeftSquareBracket
        ));
        marks > 4 * MAX_VALUES || *index > 16 * MAX_VALUES
    })?;
    Some(last.span().start())
}

fn report_findings(name: &str, text: &str, reader: Reader) -> WorldFileError {
    let placed = reader.findings.into_iter().map(|found| {
        let within =
            found.fault.within.map_or(0, |place| quoted::offset_of(&text[found.offset..], place));
        (found.offset + within, found.message)
    });
    report(name, text, placed.collect())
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
    let lines = faults.iter().take(MAX_LISTED).map(locate).collect();
    WorldFileError::and_more(name, lines, faults.len().saturating_sub(MAX_LISTED))
}
