//! Migration of VoxelForge exports, which are authored in voxels, chunks and centimetres.
//!
//! ```
//! use speleo_formats::legacy::{Options, migrate};
//!
//! let export = r#"{
//!     "CoreVoxelSizeCm": 25,
//!     "Settings": {"StrateLayoutChunkSizeMeters": 8, "TotalStrates": 1, "StratePool": ["Caves"]},
//!     "Strates": {"Caves": {"StrateHeightInChunks": 6}}
//! }"#;
//! let migration = migrate("export.json", export, &Options::default())?;
//! let spec = speleo_formats::parse_world("caves.toml", &migration.toml)?;
//! assert_eq!(spec.def().strata[0].height.metres(), 48.0);
//! # Ok::<(), speleo_formats::WorldFileError>(())
//! ```

mod convert;
mod csv_rows;
mod data_table;
mod fields;
mod object;
mod parity;
mod remarks;
mod report;
mod rules;
mod scalar;
mod season;
mod season_slot;
mod spreadsheet;
mod toml_text;
mod units;
mod unreal_text;
mod world;

use serde_json::Value;

use crate::{MAX_TEXT_BYTES, Manifest, WorldFileError, json};
pub use parity::parity;
pub use report::{Conversion, Omission, Report, Warning};

/// What an input does not say itself.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// For a data table: the struct that each row holds, such as `FMazeGenerationParams`.
    pub row_struct: Option<String>,
    /// For a data table: its world's Core voxel, in centimetres.
    pub core_voxel_cm: Option<f64>,
    /// For a data table: its world's layout chunk, in metres.
    pub layout_chunk_m: Option<f64>,
    /// For a world with a season: the manifest's path, from the world file's folder.
    pub manifest_path: String,
}

impl Default for Options {
    fn default() -> Self {
        let manifest_path = "season.json".to_owned();
        Self { row_struct: None, core_voxel_cm: None, layout_chunk_m: None, manifest_path }
    }
}

/// The outcome, not yet written anywhere.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Migration {
    /// A world file or, for a data table, one table a row.
    pub toml: String,
    /// The season that the world file names, if it has one.
    pub manifest: Option<Manifest>,
    /// What became of each field.
    pub report: Report,
}

/// Converts a world export or a data table. Each line of an error has `name` and a JSON path.
pub fn migrate(name: &str, text: &str, options: &Options) -> Result<Migration, WorldFileError> {
    let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
    let migration =
        dispatch(text, options).map_err(|lines| WorldFileError::listing(name, lines))?;
    if migration.toml.len() > MAX_TEXT_BYTES {
        let problem = format!("would become more than the limit of {} MiB", MAX_TEXT_BYTES >> 20);
        return Err(WorldFileError::listing(name, [problem]));
    }
    Ok(migration)
}

fn dispatch(text: &str, options: &Options) -> Result<Migration, Vec<String>> {
    let refuse = |problem: &str| Err(vec![problem.to_owned()]);
    if text.trim().is_empty() {
        return refuse("is empty");
    }
    if is_toml(text) {
        return refuse("is already migrated: it is TOML, in metres, and is not converted twice");
    }
    if !text.trim_start().starts_with(['{', '[']) {
        let is_wrapped = ["//", "/*", "```"].iter().any(|mark| text.trim_start().starts_with(mark));
        if is_wrapped && text.lines().any(|line| line.starts_with(['{', '['])) {
            return refuse("has a comment or a code fence around its JSON; remove that");
        }
        return data_table::of_csv(text, options);
    }
    let document = json::parse(text).map_err(|problem| vec![problem])?;
    let is_table = options.row_struct.is_some()
        || options.core_voxel_cm.is_some()
        || options.layout_chunk_m.is_some();
    match &document {
        Value::Array(rows) => data_table::of_json(rows, options),
        _ if document.get("schema").is_some() && document.get("slots").is_some() => refuse(
            "is already migrated: it is a Speleo season manifest, and is not converted twice",
        ),
        _ if document["format"] == season::FORMAT => refuse(
            "is a season without its world; put it in the world's export, under the key `Season`",
        ),
        _ if is_table => refuse(
            "is a world's export, which gives its own sizes; \
             --struct, --core-voxel-cm and --layout-chunk-m are for data tables",
        ),
        _ => world::migrate(&document, options),
    }
}

/// Parsing takes many times a text's memory, so the first statement is tried alone.
fn is_toml(text: &str) -> bool {
    const MAX_STATEMENT_BYTES: usize = 1 << 16;
    let parses = |text| toml::de::DeTable::parse(text).is_ok();
    let first = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'));
    let opens_a_list = |line: &str| line.ends_with("= [");
    first.is_some_and(|line| {
        line.len() <= MAX_STATEMENT_BYTES && (parses(line) || opens_a_list(line))
    }) && text.contains('=')
        && parses(text)
}
