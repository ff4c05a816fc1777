//! `speleo run`

mod driver;
mod lines;
mod reply;
mod request;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow};
use serde_json::{Value, json};
use speleo::Budget;
use speleo::audit::Violation;
use speleo_formats::MAX_TEXT_BYTES;

use crate::Status;
use crate::console::print_line;
use crate::flags::{WorldFlags, parse_budget};
pub use driver::{Driver, FrameFlags};
use lines::{Line, Lines};
pub use request::{Point, Request, Sphere, Stroke};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    world: WorldFlags,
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
    let mut driver = Driver::new(
        &args.world,
        &args.frames,
        args.budget_ms.map_or(Budget::Lockstep, Budget::Time),
    )?;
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
