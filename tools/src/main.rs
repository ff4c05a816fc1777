//! The `speleo` command.

mod console;
mod export;
mod flags;
mod info;
mod run;
mod soak;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

/// Deep, diggable, smooth-voxel cave worlds.
///
/// Lengths are in metres and Z is up. The exit status is 0 when done, 1 when a check failed, and 2
/// for bad input.
#[derive(Parser)]
#[command(name = "speleo", version)]
enum Command {
    /// Send bots to travel, dig and reconfigure while invariants are checked, then report.
    Soak(soak::Args),
    /// Drive the frame loop with one JSON request a line.
    Run(run::Args),
    /// Mesh every tile that overlaps a box, into a GLB file.
    Export(export::Args),
    /// Show a world's resolved layout.
    Info(info::Args),
}

/// How a command ended. An error is always bad input, or a file that cannot be used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done = 0,
    CheckFailed = 1,
    BadInput = 2,
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Soak(args) => soak::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Info(args) => info::run(&args),
    };
    let status = result.unwrap_or_else(|error| {
        // If even this cannot be written, the status is all that is left to say.
        let _ = writeln!(std::io::stderr(), "{error:#}");
        Status::BadInput
    });
    ExitCode::from(status as u8)
}
