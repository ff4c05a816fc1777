//! `speleo run`

mod changes;
mod driver;
mod lines;
mod reply;
mod request;
mod stroke;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow};
use serde_json::{Value, json};
use speleo::audit::Violation;
use speleo::{Budget, Recovery};
use speleo_formats::MAX_TEXT_BYTES;

use crate::Status;
use crate::console::print_line;
use crate::flags::{WorldFlags, parse_budget};
pub use driver::{Driver, FrameFlags};
use lines::{Line, Lines};
pub use request::{Point, Request};
pub use stroke::{Capsule, Cuboid, Sphere, Stroke};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    world: WorldFlags,
    /// Keep the world in this folder: a new save from WORLD, or one to go on with.
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Open what is sound of a save whose journal has lost flushed records.
    #[arg(long, requires = "save")]
    salvage: bool,
    /// Mirror the world in a peer, and compare the two after every frame.
    #[arg(long)]
    peer: bool,
    /// Read requests from this file, not from standard input.
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Give each frame this many milliseconds [default: lockstep].
    #[arg(long, value_name = "X", allow_hyphen_values = true, value_parser = parse_budget)]
    budget_ms: Option<Duration>,
    #[command(flatten)]
    frames: FrameFlags,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let source = || {
        format!(
            "cannot read {}",
            args.script.as_deref().unwrap_or("standard input".as_ref()).display()
        )
    };
    let mut lines = Lines::open(args.script.as_deref()).with_context(source)?;
    let recovery = if args.salvage { Recovery::Salvage } else { Recovery::Strict };
    let world = args
        .save
        .as_ref()
        .map_or_else(|| args.world.source(), |folder| args.world.saved_in(folder, recovery))?;
    let budget = args.budget_ms.map_or(Budget::Lockstep, Budget::Time);
    let mut driver = Driver::new(world, args.world.config(), &args.frames, budget)?;
    if args.peer {
        driver.add_peer()?;
    }
    let mut status = Status::Done;
    while let Some(line) = lines.read().with_context(source)? {
        let request = match line {
            Line::Text(text) => Request::parse(&text),
            Line::TooLong => {
                Err(anyhow!("the line is longer than the limit of {} MiB", MAX_TEXT_BYTES >> 20))
            }
        };
        let mut reply = json!({"ok": true});
        match request.and_then(|request| driver.answer(&request)) {
            Ok(Value::Object(fields)) => {
                fields.into_iter().for_each(|(name, value)| reply[name] = value)
            }
            Ok(_) => {}
            Err(error) => {
                status = status.max(if is_violation(&error) {
                    Status::CheckFailed
                } else {
                    Status::BadInput
                });
                reply = json!({"ok": false, "error": format!("{error:#}")});
            }
        }
        print_line(&reply.to_string())?;
    }
    driver.finish()?;
    Ok(status)
}

/// Whether an error is Speleo's fault, not the request's.
pub fn is_violation(error: &anyhow::Error) -> bool {
    error.is::<Violation>() || error.is::<speleo::FrameError>()
}
