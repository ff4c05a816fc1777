//! What commands print.

use std::io::{self, Write};

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

#[derive(clap::Args)]
pub struct Format {
    /// Print one JSON object and nothing else.
    #[arg(long)]
    json: bool,
}

impl Format {
    pub fn print(&self, json: &Value, text: &str) -> anyhow::Result<()> {
        if self.json { print_line(&json.to_string()) } else { print_line(text.trim_end()) }
    }
}

/// Unlike `println!`, it does not panic on a closed pipe.
pub fn print_line(line: &str) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "{line}").and_then(|()| out.flush()).context("cannot write to standard output")
}

/// A line on standard error.
pub fn warn(message: &str) {
    // If even this cannot be written, there is nobody to tell.
    let _ = writeln!(io::stderr(), "{message}");
}

/// It draws on standard error, and only if that is a terminal.
pub fn progress(length: u64, unit: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}")
        .expect("the template is valid");
    ProgressBar::new(length)
        .with_style(style)
        .with_message(unit)
        .with_finish(indicatif::ProgressFinish::AndClear)
}

pub fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}

pub fn point([x, y, z]: [f64; 3]) -> String {
    format!("({x:.2}, {y:.2}, {z:.2})")
}
