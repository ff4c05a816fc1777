//! `speleo migrate`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde_json::json;
use speleo_formats::legacy::{Options, migrate};
use speleo_formats::{MAX_TEXT_BYTES, read_text};

use crate::Status;
use crate::console::Format;
use crate::outputs::{Force, Outputs, cannot_write};

#[derive(clap::Args)]
pub struct Args {
    /// A world's JSON export, or a data table in CSV or JSON.
    file: PathBuf,
    /// The TOML file to write. A season's manifest goes beside it, as NAME.season.json.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    force: Force,
    /// For a data table: the struct that each row holds, such as FMazeGenerationParams.
    #[arg(long = "struct", value_name = "NAME")]
    row_struct: Option<String>,
    /// For a data table: its world's Core voxel, in centimetres.
    #[arg(long, value_name = "CM", allow_hyphen_values = true)]
    core_voxel_cm: Option<f64>,
    /// For a data table: its world's layout chunk, in metres.
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    layout_chunk_m: Option<f64>,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let name = args.file.to_string_lossy();
    let text = read_text(&args.file, MAX_TEXT_BYTES).with_context(|| name.to_string())?;
    let manifest_path = args.output.with_extension("season.json");
    let manifest_name = manifest_path.file_name().and_then(|name| name.to_str());

    let mut options = Options::default();
    options.row_struct.clone_from(&args.row_struct);
    (options.core_voxel_cm, options.layout_chunk_m) = (args.core_voxel_cm, args.layout_chunk_m);
    options.manifest_path = manifest_name.unwrap_or_default().to_owned();
    let migration = migrate(&name, &text, &options)?;

    let manifest = migration.manifest.as_ref();
    ensure!(manifest.is_none() || manifest_name.is_some(), "the output's name must be UTF-8");
    let manifest_file = manifest.map(|manifest| (&*manifest_path, &*manifest.text));
    let files: Vec<_> =
        manifest_file.into_iter().chain([(&*args.output, &*migration.toml)]).collect();
    write_all(&files, args)?;

    let mut json = serde_json::to_value(&migration.report)?;
    json["file"] = json!(args.output.to_string_lossy());
    json["manifest"] = json!(manifest.map(|_| manifest_path.to_string_lossy()));
    json["content_hash"] = json!(manifest.map(|manifest| &manifest.content_hash));
    let names: Vec<_> = files.iter().rev().map(|(path, _)| path.to_string_lossy()).collect();
    args.format.print(&json, &format!("{}\nwrote {}", migration.report, names.join(" and ")))?;
    Ok(Status::Done)
}

/// No file takes its place until all are complete.
fn write_all(files: &[(&Path, &str)], args: &Args) -> anyhow::Result<()> {
    let outputs = Outputs::sparing(&args.file);
    files.iter().try_for_each(|(path, _)| outputs.check(path))?;
    let draft = |&(path, text): &(&Path, &str)| {
        args.force.check(path)?;
        let mut file = outputs.create(path)?;
        let written = file.write_all(text.as_bytes()).and_then(|()| file.flush());
        written.map(|()| file).with_context(cannot_write(path))
    };
    let drafts = files.iter().map(draft).collect::<anyhow::Result<Vec<_>>>()?;
    let mut drafts = drafts.into_iter().zip(files);
    drafts.try_for_each(|(file, (path, _))| file.finish().with_context(cannot_write(path)))
}
