//! `speleo soak`

mod bots;
mod stats;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;
use speleo::{Budget, MAX_VIEWERS};
use xxhash_rust::xxh3::xxh3_64;

use crate::Status;
use crate::console::{Format, hex, progress, write_file};
use crate::flags::{WorldFlags, parse_budget};
use crate::run::{Driver, FrameFlags, Request, is_violation};
use bots::Bots;
use stats::{Stats, milliseconds, peak_rss_mib};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    world: WorldFlags,
    /// The frames to run.
    #[arg(long, value_name = "N", default_value_t = 2400, value_parser = clap::value_parser!(u64).range(..=1 << 32))]
    frames: u64,
    /// Give each frame this many milliseconds.
    #[arg(long, value_name = "X", default_value = "4", allow_hyphen_values = true, value_parser = parse_budget)]
    budget_ms: Duration,
    /// Give each frame a fixed amount of work, not of time.
    #[arg(long, conflicts_with = "budget_ms")]
    lockstep: bool,
    /// The bots. Every second one is collision-only.
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u64).range(1..=MAX_VIEWERS as u64))]
    viewers: u64,
    /// Count a peak memory above this many mebibytes as a violation.
    #[arg(long, value_name = "N")]
    max_rss_mib: Option<u32>,
    /// Where to write the `run` script that repeats a violation.
    #[arg(long, value_name = "FILE", default_value = "soak-violation.jsonl")]
    repro: PathBuf,
    #[command(flatten)]
    frame_flags: FrameFlags,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let budget = (!args.lockstep).then_some(args.budget_ms);
    let mut driver =
        Driver::new(&args.world, &args.frame_flags, budget.map_or(Budget::Lockstep, Budget::Time))?;
    let bots = Bots::new(args.world.spec()?, args.viewers, args.world.simd);
    let script = || (0..args.frames).flat_map(|frame| bots.requests(frame)).chain(Bots::epilogue());

    let mut stats = Stats::default();
    let violation = play(args, &mut driver, script(), &mut stats)?;
    let view = driver.world.handle().view();
    let hash = hex(xxh3_64(
        [view.snapshot().hash(), driver.world.resident_hash()].map(u64::to_le_bytes).as_flattened(),
    ));
    let (threads, simd, memory) = (driver.world.threads(), args.world.simd.name(), peak_rss_mib());
    driver.finish()?;

    let pace = budget
        .map_or("lockstep".to_owned(), |budget| format!("{} ms budget", milliseconds(budget)));
    let mut text = format!(
        "{} frames, {} viewers, {threads} threads, {simd}, {pace}\n\n{stats}\n",
        stats.frames, args.viewers
    );
    text += &memory.map_or(String::new(), |mib| format!("memory   {mib:.0} MiB at the peak\n"));
    text += &format!("hash     {hash}\n\n");
    let mut json = stats.to_json();
    (json["threads"], json["simd"], json["budget_ms"]) =
        (json!(threads), json!(simd), json!(budget.map(milliseconds)));
    (json["peak_rss_mib"], json["hash"], json["violations"]) =
        (json!(memory), json!(hash), json!([]));

    let Some((requests, violation)) = violation else {
        args.format.print(&json, &(text + "no violations"))?;
        return Ok(Status::Done);
    };
    let written = write_file(&args.repro, |file| {
        script().take(requests).try_for_each(|r| writeln!(file, "{}", r.to_line()))
    });
    let repeat =
        written.map_or_else(|error| format!("{error:#}"), |()| replay_command(args, budget));
    text += &format!("VIOLATION in frame {}: {violation}\nto repeat it: {repeat}", stats.frames);
    (json["violations"], json["repeat"]) = (json!([violation]), json!(repeat));
    args.format.print(&json, &text)?;
    Ok(Status::CheckFailed)
}

/// Stops at the first violation, and returns it with the number of requests that led to it.
fn play(
    args: &Args,
    driver: &mut Driver,
    script: impl Iterator<Item = Request>,
    stats: &mut Stats,
) -> anyhow::Result<Option<(usize, String)>> {
    let bar = progress(args.frames, "frames");
    for (played, request) in (1..).zip(script) {
        let reply = match driver.answer(&request) {
            Err(error) if is_violation(&error) => return Ok(Some((played, format!("{error:#}")))),
            reply => reply?,
        };
        match request {
            Request::Frames { .. } => stats.add(driver.world.report()),
            Request::Carve(_) | Request::Fill(_) => stats.edits += 1,
            Request::Reconfigure { .. } => stats.reconfigures += 1,
            Request::Audit { .. } => {
                stats.audits += 1;
                stats.rebuilt += reply["rebuilt"].as_u64().unwrap_or(0);
                if let Some((peak, limit)) = peak_rss_mib()
                    .zip(args.max_rss_mib)
                    .filter(|&(peak, limit)| peak > limit.into())
                {
                    return Ok(Some((
                        played,
                        format!("memory peaked at {peak:.0} MiB, above the limit of {limit}"),
                    )));
                }
            }
            _ => continue,
        }
        bar.set_position(stats.frames);
    }
    Ok(None)
}

fn replay_command(args: &Args, budget: Option<Duration>) -> String {
    let seed = args.world.seed.map_or(String::new(), |seed| format!(" --seed {seed}"));
    let budget =
        budget.map_or(String::new(), |budget| format!(" --budget-ms {}", milliseconds(budget)));
    let (world, caps, script) =
        (quoted(&args.world.world), args.frame_flags.caps(), quoted(&args.repro));
    format!("speleo run{seed}{budget}{caps} --script={script} -- {world}")
}

/// For a POSIX shell.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c));
    if is_plain { text.into_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
