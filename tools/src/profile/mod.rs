//! `speleo profile`: explains where a capture's frames went.

mod path;
mod stages;
mod summary;
mod timeline;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use speleo_formats::read_trace;

use crate::Status;
use crate::console::Format;
use crate::outputs::{Outputs, check_extension};
use summary::Summary;

#[derive(clap::Args)]
pub struct Args {
    /// A capture, from `--trace` or from a host's flight recorder.
    trace: PathBuf,
    /// Draw a frame's timeline: the worst one, unless `--frame` is given.
    #[arg(short, long, value_name = "FILE.svg")]
    output: Option<PathBuf>,
    /// Explain this frame in place of the worst.
    #[arg(long, value_name = "N")]
    frame: Option<u64>,
    /// How many of the worst frames to explain.
    #[arg(long, value_name = "N", default_value_t = 3, conflicts_with = "frame", value_parser = clap::value_parser!(u16).range(1..))]
    worst: u16,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let name = args.trace.display();
    let trace = read_trace(&args.trace).with_context(|| name.to_string())?;
    let mut frames: Vec<_> = trace.frames.iter().collect();
    if let Some(number) = args.frame {
        let (first, last) = (frames[0].number, frames[frames.len() - 1].number);
        frames.retain(|frame| frame.number == number);
        ensure!(!frames.is_empty(), "{name} has no frame {number}; it has {first} to {last}");
    }
    frames.sort_by_cached_key(|frame| std::cmp::Reverse(path::cost(frame)));
    let paths = frames.into_iter().take(args.worst.into()).map(path::CriticalPath::new);
    let summary = Summary::new(&trace, paths.collect());

    if let Some(output) = &args.output {
        check_extension(output, "svg")?;
        let picture = timeline::Timeline { path: &summary.worst[0], lanes: trace.lanes };
        Outputs::sparing(&args.trace).write(output, |file| write!(file, "{picture}"))?;
    }
    args.format.print(&summary.to_json(), &summary.to_string())?;
    Ok(Status::Done)
}

/// A capture's text, with nothing in it that a terminal or XML would act on or refuse.
fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{FFFE}' | '\u{FFFF}'),
        "\u{FFFD}",
    )
}
