//! `speleo run`

mod changes;
mod driver;
mod lines;
mod parse;
mod paths;
mod queries;
mod reply;
mod request;
mod stroke;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, anyhow};
use serde_json::json;
use speleo::audit::Violation;
use speleo::{Budget, Recovery};
use speleo_formats::MAX_TEXT_BYTES;

use crate::console::{print_line, warn};
use crate::flags::{WorldFlags, parse_budget};
use crate::{Status, interrupt};
pub use driver::{Driver, FrameFlags};
use lines::{Line, Lines};
pub use paths::{Kind, MoverFields, Search};
pub use reply::{Reply, features_json};
pub use request::{Member, Point, Request};
pub use stroke::{Capsule, Cuboid, Plane, Roughness, Sphere, Stamp, Stroke};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    world: WorldFlags,
    /// Keep the world in this folder: a new save from WORLD, or one to go on with.
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Open what is sound of a save that has lost flushed records, or has damaged places.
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

/// The thread that handles signals takes the driver out to close it. So the lock is never held
/// while the run waits for its input or output.
type SharedDriver = Mutex<Option<Driver>>;

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let lines = Lines::open(args.script.as_deref()).with_context(|| cannot_read(args))?;
    let driver = Arc::new(Mutex::new(Some(start(args)?)));
    if args.save.is_some() {
        let driver = Arc::clone(&driver);
        interrupt::before_dying(move || close(&driver));
    }
    let status = serve(args, lines, &driver).inspect_err(|_| close(&driver))?;
    Ok(status.max(end(&driver, Driver::finish)?))
}

fn start(args: &Args) -> anyhow::Result<Driver> {
    let recovery = if args.salvage { Recovery::Salvage } else { Recovery::Strict };
    let world = args
        .save
        .as_ref()
        .map_or_else(|| args.world.source(), |folder| args.world.saved_in(folder, recovery))?;
    if let Some(folder) = args.world.save_folder().filter(|_| args.save.is_none()) {
        let folder = folder.display();
        warn(&format!(
            "{folder} is only read, so edits will not be kept; pass --save {folder} to keep them"
        ));
    }
    let mut outputs = args.world.outputs();
    args.script.iter().for_each(|script| outputs.spare(script));
    let budget = args.budget_ms.map_or(Budget::Lockstep, Budget::Time);
    let mut driver = Driver::new(world, args.world.config(), &args.frames, outputs, budget)?;
    driver.mesh_access = args.world.mesh_access();
    if args.peer {
        driver.add_peer()?;
    }
    Ok(driver)
}

/// Answers each line, to the end of the input.
fn serve(args: &Args, mut lines: Lines, driver: &SharedDriver) -> anyhow::Result<Status> {
    let mut status = Status::Done;
    while let Some(line) = lines.read().with_context(|| cannot_read(args))? {
        let request = match line {
            Line::Text(text) => Request::parse(&text),
            Line::TooLong => {
                Err(anyhow!("the line is longer than the limit of {} MiB", MAX_TEXT_BYTES >> 20))
            }
        };
        let reply = request.and_then(|request| {
            let mut driver = driver.lock().unwrap_or_else(PoisonError::into_inner);
            driver.as_mut().context("the run was interrupted")?.answer(&request)
        });
        interrupt::halt_if_come();
        print_line(&match reply {
            Ok(reply) => serde_json::to_string(&reply)?,
            Err(error) => {
                let own = if is_violation(&error) { Status::CheckFailed } else { Status::BadInput };
                status = status.max(own);
                json!({"ok": false, "error": format!("{error:#}")}).to_string()
            }
        })?;
    }
    Ok(status)
}

/// Ends the world, unless that has been done, and reports the queued requests that were refused.
fn end(
    driver: &SharedDriver,
    how: fn(Driver) -> anyhow::Result<Vec<String>>,
) -> anyhow::Result<Status> {
    // Held throughout, so that a signal waits until the save is written.
    let mut driver = driver.lock().unwrap_or_else(PoisonError::into_inner);
    let refused = driver.take().map(how).transpose()?.unwrap_or_default();
    refused.iter().for_each(|reason| warn(&format!("a queued request was refused: {reason}")));
    Ok(if refused.is_empty() { Status::Done } else { Status::BadInput })
}

/// Keeps the edits of a run that cannot go on.
fn close(driver: &SharedDriver) {
    if let Err(error) = end(driver, Driver::close) {
        warn(&format!("the last edits were not saved: {error:#}"));
    }
}

fn cannot_read(args: &Args) -> String {
    format!("cannot read {}", args.script.as_deref().unwrap_or("standard input".as_ref()).display())
}

/// Whether an error is Speleo's fault, not the request's.
pub fn is_violation(error: &anyhow::Error) -> bool {
    error.is::<Violation>() || error.is::<speleo::FrameError>()
}
