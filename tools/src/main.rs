//! The `speleo` command.

mod check;
mod console;
mod difference;
mod export;
mod flags;
mod info;
mod init;
mod interrupt;
mod migrate;
mod outputs;
mod palette;
mod profile;
mod render;
mod run;
mod season;
mod soak;
mod sweep;
mod timings;

use std::process::ExitCode;

use anyhow::Context;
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
    /// Draw a lit view from inside a stratum, a section or a floor plan.
    Render(render::Args),
    /// Write a commented world file to start from.
    Init(init::Args),
    /// Write the JSON Schema of world files, for completion in editors.
    Schema(init::SchemaArgs),
    /// Validate a world, and walk its main route on the final field.
    Check(check::Args),
    /// Explain where a capture's frames went: stages, workers, and the worst frames' critical paths.
    Profile(profile::Args),
    /// Turn a VoxelForge export or data table into a world file in metres.
    Migrate(migrate::Args),
    /// Invent strata, choose a varied sequence of playable ones, and freeze it in a manifest.
    Season(season::Args),
    /// Check and measure a range of seeds, and print one JSON line for each.
    Sweep(sweep::Args),
}

/// How a command ended. An error is always bad input, or a file that cannot be used.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done = 0,
    CheckFailed = 1,
    BadInput = 2,
}

fn main() -> ExitCode {
    let result = run(Command::parse());
    interrupt::halt_if_come();
    let status = result.unwrap_or_else(|error| {
        console::warn(&format!("{error:#}"));
        Status::BadInput
    });
    ExitCode::from(status as u8)
}

fn run(command: Command) -> anyhow::Result<Status> {
    interrupt::watch().context("cannot handle signals")?;
    match command {
        Command::Soak(args) => soak::run(&args),
        Command::Run(args) => run::run(&args),
        Command::Export(args) => export::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Render(args) => render::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Schema(args) => init::write_schema(&args),
        Command::Check(args) => check::run(&args),
        Command::Profile(args) => profile::run(&args),
        Command::Migrate(args) => migrate::run(&args),
        Command::Season(args) => season::run(&args),
        Command::Sweep(args) => sweep::run(&args),
    }
}
