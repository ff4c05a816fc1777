//! `speleo season`

use std::fmt::Write as _;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use rayon::prelude::*;
use serde_json::{Value, json};
use speleo::Snapshot;
use speleo::spec::MAX_ENTRIES;
use speleo_engine::compose::{Composer, GridTooLarge, Metrics, Rejection, Season, Survey, survey};
use speleo_formats::Manifest;

use crate::Status;
use crate::console::{Format, hex, progress};
use crate::flags::WorldFlags;
use crate::outputs::{Force, cannot_write, resolved};
use crate::render::contact_sheet;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    world: WorldFlags,
    /// The JSON manifest to write.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    force: Force,
    /// The season's number, for the game.
    #[arg(long, value_name = "N", default_value_t = 1)]
    number: u32,
    /// How many strata it has [default: as many as the world].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_ENTRIES as i64))]
    slots: Option<u16>,
    /// Also draw a view of each stratum, in one PNG file.
    #[arg(long, value_name = "FILE")]
    sheet: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let is_apart = args.sheet.as_deref().map(resolved) != Some(resolved(&args.output));
    ensure!(is_apart, "--sheet and --output name the same file");
    let world = Snapshot::new(args.world.spec()?, args.world.simd);
    let outputs = args.world.outputs();
    let create =
        |path: &Path| outputs.create(path).and_then(|file| args.force.check(path).map(|()| file));
    let mut file = create(&args.output)?;
    let sheet =
        args.sheet.as_deref().map(|path| create(path).map(|file| (path, file))).transpose()?;

    let pool = args.world.batch_pool()?;
    let (season, rejected) = pool.install(|| compose(&world, args))?;
    // Composing takes long enough for a file to appear.
    args.sheet.iter().chain([&args.output]).try_for_each(|path| args.force.check(path))?;
    let manifest = Manifest::new(&args.output.to_string_lossy(), &season)?;
    let written = file.write_all(manifest.text.as_bytes()).and_then(|()| file.flush());
    written.with_context(cannot_write(&args.output))?;
    let snapshot = Snapshot::new(season.spec().clone(), args.world.simd);
    if let Some((path, mut file)) = sheet {
        let picture = pool.install(|| contact_sheet::draw(&snapshot, season.slots()))?;
        picture
            .write_png(&mut file)
            .and_then(|()| file.finish())
            .with_context(cannot_write(path))?;
    }
    file.finish().with_context(cannot_write(&args.output))?;

    let slots = season.slots().iter().map(|slot| {
        json!({
            "name": slot.stratum.name, "archetype": slot.stratum.archetype.name(),
            "reason": slot.reason, "boss": slot.boss, "metrics": metrics_json(&slot.metrics),
        })
    });
    let flaws = rejected.iter().map(|one| json!({"name": one.name, "flaw": one.flaw.to_string()}));
    let json = json!({
        "file": args.output.to_string_lossy(), "season": season.number(),
        "seed": season.spec().def().seed, "content_hash": manifest.content_hash,
        "hash": hex(snapshot.hash()), "candidates": season.spec().def().composer.candidates,
        "slots": slots.collect::<Value>(), "rejected": flaws.collect::<Value>(),
    });
    let wrote = format!("wrote {}, content hash {}", args.output.display(), manifest.content_hash);
    args.format.print(&json, &(describe(&season, &rejected)? + &wrote))?;
    Ok(Status::Done)
}

fn compose(world: &Snapshot, args: &Args) -> anyhow::Result<(Season, Vec<Rejection>)> {
    let slots = args.slots.map_or(world.plan().strata().len(), usize::from);
    let composer = Composer::new(world.plan().spec().clone(), slots, args.world.simd);
    let bar = progress(composer.trial_count() as u64, "strata measured");
    let trials = (0..composer.trial_count()).into_par_iter().map(|index| composer.trial(index));
    // Gathered first, so that the error is the same on any number of threads.
    let trials: Vec<_> = trials.inspect(|_| bar.inc(1)).collect();
    let trials = trials.into_iter().collect::<Result<_, _>>()?;
    Ok(composer.arrange(args.number, trials, |snapshot| {
        bar.inc_length(slots as u64);
        let surveys = survey_all(snapshot);
        bar.inc(slots as u64);
        surveys
    })?)
}

fn survey_all(snapshot: &Snapshot) -> Result<Vec<Survey>, GridTooLarge> {
    let slots = (0..snapshot.plan().strata().len()).into_par_iter();
    slots.map(|slot| survey(snapshot, slot)).collect::<Vec<_>>().into_iter().collect()
}

pub fn metrics_json(metrics: &Metrics) -> Value {
    json!({
        "air_fraction": metrics.air_fraction, "air_components": metrics.air_components,
        "largest_share": metrics.largest_share, "walkable_share": metrics.walkable_share,
        "feature_size": metrics.feature_size, "headroom": metrics.headroom,
    })
}

fn describe(season: &Season, rejected: &[Rejection]) -> anyhow::Result<String> {
    let mut text = format!(
        "slot  {:22} {:17} {:>6} {:>5} {:>8} {:>7} {:>8}  reason\n",
        "stratum", "archetype", "height", "air", "walkable", "feature", "headroom"
    );
    for (index, slot) in season.slots().iter().enumerate() {
        let (def, metrics) = (&slot.stratum, &slot.metrics);
        writeln!(
            text,
            "{index:4}  {:22} {:17} {:6.1} {:4.0}% {:7.0}% {:7.1} {:8.1}  {}{}",
            def.name.escape_debug().to_string(),
            def.archetype.name(),
            def.height.metres(),
            metrics.air_fraction * 100.0,
            metrics.walkable_share * 100.0,
            metrics.feature_size,
            metrics.headroom,
            slot.reason,
            if slot.boss { ", boss" } else { "" },
        )?;
    }
    writeln!(text)?;
    for Rejection { name, flaw, .. } in rejected {
        writeln!(text, "rejected {}: {flaw}", name.escape_debug())?;
    }
    Ok(text)
}
