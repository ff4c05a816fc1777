//! `speleo soak`

mod bots;
mod digs;
mod stats;
mod stock;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::ProgressBar;
use serde_json::{Value, json};
use speleo::spec::Spec;
use speleo::{Budget, Config, InstructionSet, MAX_VIEWERS, RecordError, Refusal, Source, View};
use xxhash_rust::xxh3::xxh3_64;

use crate::console::{Format, hex, progress};
use crate::flags::{WorldFlags, parse_budget};
use crate::outputs::{Outputs, check_outside_saves};
use crate::run::{Driver, FrameFlags, Reply, Request, is_violation};
use crate::timings::ms;
use crate::{Status, interrupt};
use bots::Bots;
use stats::{Stats, peak_rss_mib};
use stock::Stock;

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
    /// How far the bots see, in metres [default: 200].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(..=2048))]
    distance: Option<u16>,
    /// Give the cameras `sight`.
    #[arg(long)]
    sight: bool,
    /// Count a peak memory above this many mebibytes as a violation.
    #[arg(long, value_name = "N")]
    max_rss_mib: Option<u32>,
    /// Keep the soak's save in this new folder [default: a temporary one].
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    /// Where to write the `run` script that repeats a violation.
    #[arg(long, value_name = "FILE", default_value = "soak-violation.jsonl")]
    repro: PathBuf,
    #[command(flatten)]
    frame_flags: FrameFlags,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    anyhow::ensure!(
        args.max_rss_mib.is_none() || peak_rss_mib().is_some(),
        "--max-rss-mib needs Linux, since other systems' memory is not measured"
    );
    let budget = (!args.lockstep).then_some(args.budget_ms);
    let (source, config) = (args.world.source()?, args.world.config());
    let mut bots =
        Bots::new(source.snapshot().plan().spec().clone(), args.viewers, args.world.simd);
    (bots.distance, bots.sight) = (args.distance.map(f64::from), args.sight);
    let script = || bots.script(args.frames);
    let temporary = interrupt::make_temporary(
        || tempfile::Builder::new().prefix("speleo-soak-").tempdir(),
        |folder| Some(folder.path().to_owned()),
    );
    let folder = args
        .save
        .clone()
        .map_or_else(|| temporary.as_ref().map(|folder| folder.path().to_owned()), Ok);
    let folder = folder.map_err(|error| {
        anyhow::anyhow!("cannot make a temporary save folder; try --save: {error}")
    })?;
    check_outside_saves(&folder)?;
    let mut driver = Driver::new(
        source.saved_to(&folder)?,
        config,
        &args.frame_flags,
        args.world.outputs(),
        budget.map_or(Budget::Lockstep, Budget::Time),
    )?;
    driver.add_peer()?;

    let (mut stats, bar) = (Stats::default(), progress(args.frames, "frames"));
    let violation = play(&mut driver, script(), &mut stats, args.max_rss_mib, &bar)?;
    drop(bar);
    let (view, hash) = (driver.world.handle().view(), final_hash(&driver));
    let (threads, simd, memory) = (driver.world.threads(), args.world.simd.name(), peak_rss_mib());
    driver.finish()?;
    let violation = violation.or_else(|| Some((usize::MAX, check_save(&folder, &view).err()?)));

    let pace = budget.map_or("lockstep".to_owned(), |budget| format!("{} ms budget", ms(budget)));
    let mut text = format!(
        "{} frames, {} viewers, {threads} threads, {simd}, {pace}\n\n{stats}\n",
        stats.frames, args.viewers
    );
    text += &memory.map_or(String::new(), |mib| format!("memory   {mib:.0} MiB at the peak\n"));
    text += &format!("hash     {hash}\n\n");
    let mut json = stats.to_json();
    (json["threads"], json["simd"], json["budget_ms"]) =
        (json!(threads), json!(simd), json!(budget.map(ms)));
    (json["peak_rss_mib"], json["hash"], json["violations"]) =
        (json!(memory), json!(hash), json!([]));

    let Some((requests, violation)) = violation else {
        args.format.print(&json, &(text + "no violations"))?;
        return Ok(Status::Done);
    };
    let written = args.world.outputs().write(&args.repro, |file| {
        script().take(requests).try_for_each(|r| writeln!(file, "{}", r.to_line()))
    });
    let repeat =
        written.map_or_else(|error| format!("{error:#}"), |()| replay_command(args, budget));
    text += &format!("VIOLATION in frame {}: {violation}\nto repeat it: {repeat}", stats.frames);
    (json["violations"], json["repeat"]) = (json!([violation]), json!(repeat));
    args.format.print(&json, &text)?;
    Ok(Status::CheckFailed)
}

/// A lockstep soak on one thread, with no save. The report holds nothing that depends on the clock.
pub fn trial(spec: Spec, simd: InstructionSet, frames: u64) -> anyhow::Result<Value> {
    let (mut config, bots) = (Config::default(), Bots::new(spec.clone(), 2, simd));
    (config.threads, config.simd) = (1, simd);
    let mut driver = Driver::new(
        spec.into(),
        config,
        &FrameFlags::default(),
        Outputs::default(),
        Budget::Lockstep,
    )?;
    driver.add_peer()?;
    let mut stats = Stats::default();
    let violation =
        play(&mut driver, bots.script(frames), &mut stats, None, &ProgressBar::hidden())?;
    let violations: Vec<_> = violation.into_iter().map(|(_, violation)| violation).collect();
    Ok(
        json!({"frames": stats.frames, "edits": stats.edits, "hash": final_hash(&driver), "violations": violations}),
    )
}

/// Stops at the first violation, and returns it with the number of requests that led to it.
fn play(
    driver: &mut Driver,
    script: impl Iterator<Item = Request>,
    stats: &mut Stats,
    max_rss_mib: Option<u32>,
    bar: &ProgressBar,
) -> anyhow::Result<Option<(usize, String)>> {
    let mut stock = Stock::default();
    for (played, request) in (1..).zip(script) {
        let reply = match driver.answer(&request).map(Reply::into_fields) {
            Err(error) if is_violation(&error) => return Ok(Some((played, format!("{error:#}")))),
            Err(error) if is_rule_of_the_world(&error) => {
                stats.refused += 1;
                Value::Null
            }
            reply => reply?,
        };
        match request {
            Request::Frames { .. } => stats.add(&driver.world),
            _ if request.as_edit().is_some() || matches!(request, Request::Group { .. }) => {
                stats.edits += 1;
                stock.add_edit(&reply);
            }
            Request::Survey { .. } => match stock.add_survey(&reply) {
                Some(violation) => return Ok(Some((played, violation))),
                None => continue,
            },
            Request::Undo { .. } => stats.undos += 1,
            Request::Harvest { .. } => stats.harvests += 1,
            Request::Reconfigure { .. } => stats.reconfigures += 1,
            Request::Audit { .. } => {
                stats.add_audit(&driver.world);
                stats.rebuilt += reply["rebuilt"].as_u64().unwrap_or(0);
                let memory = peak_rss_mib().zip(max_rss_mib);
                if let Some((peak, limit)) = memory.filter(|&(peak, limit)| peak > limit.into()) {
                    let violation =
                        format!("memory peaked at {peak:.0} MiB, above the limit of {limit}");
                    return Ok(Some((played, violation)));
                }
            }
            _ => continue,
        }
        bar.set_position(stats.frames);
    }
    Ok(None)
}

/// Bots know nothing of budgets, nor of what they have already taken.
fn is_rule_of_the_world(error: &anyhow::Error) -> bool {
    use RecordError::{AlreadyHarvested, NothingToUndo, OverBudget};
    matches!(
        error.downcast_ref(),
        Some(Refusal::Record(OverBudget { .. } | NothingToUndo | AlreadyHarvested(_)))
    )
}

fn final_hash(driver: &Driver) -> String {
    let hashes = [driver.world.handle().view().snapshot().hash(), driver.world.resident_hash()];
    hex(xxh3_64(hashes.map(u64::to_le_bytes).as_flattened()))
}

fn check_save(folder: &Path, last: &View) -> Result<(), String> {
    let saved = Source::read(folder).map_err(|error| error.to_string())?;
    let is_whole = saved.snapshot().hash() == last.snapshot().hash() && saved.notice().is_none();
    is_whole.then_some(()).ok_or_else(|| "the save differs from the world that wrote it".to_owned())
}

fn replay_command(args: &Args, budget: Option<Duration>) -> String {
    let seed = args.world.seed.map_or(String::new(), |seed| format!(" --seed {seed}"));
    let budget = budget.map_or(String::new(), |budget| format!(" --budget-ms {}", ms(budget)));
    let (world, caps, script) =
        (quoted(args.world.name()), args.frame_flags.caps(), quoted(&args.repro));
    let meshes = if args.world.meshes_anywhere { " --meshes-anywhere" } else { "" };
    format!("speleo run --peer{seed}{budget}{caps}{meshes} --script={script} -- {world}")
}

/// For a POSIX shell.
fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c));
    if is_plain { text.into_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
