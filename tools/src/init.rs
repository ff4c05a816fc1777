//! `speleo init` and `speleo schema`

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::json;
use speleo::spec::suggestion;
use speleo_formats::{preset_names, starter_file, world_schema};

use crate::Status;
use crate::console::Format;
use crate::outputs::{Force, Outputs};

#[derive(clap::Args)]
pub struct Args {
    /// The preset to start from: `default`, `mine`, or an archetype's name.
    #[arg(default_value = "default")]
    preset: String,
    /// The TOML file to write.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    force: Force,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Args)]
pub struct SchemaArgs {
    /// The JSON file to write.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let text = starter_file(&args.preset).with_context(|| {
        let all = preset_names().collect::<Vec<_>>().join(", ");
        format!(
            "there is no preset {:?} (the presets are {all}){}",
            args.preset,
            suggestion(&args.preset, preset_names())
        )
    })?;
    Outputs::default().check(&args.output)?;
    args.force.check(&args.output)?;
    write_text(&args.output, &text, &args.format)
}

pub fn write_schema(args: &SchemaArgs) -> anyhow::Result<Status> {
    write_text(&args.output, &world_schema(), &args.format)
}

fn write_text(path: &Path, text: &str, format: &Format) -> anyhow::Result<Status> {
    Outputs::default().write(path, |file| file.write_all(text.as_bytes()))?;
    format.print(&json!({"file": path.to_string_lossy()}), &format!("wrote {}", path.display()))?;
    Ok(Status::Done)
}
