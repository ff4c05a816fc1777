//! `speleo sweep`

mod journal;
mod seeds;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::ensure;
use rayon::prelude::*;
use serde_json::{Value, json};
use speleo::spec::Spec;
use speleo::{InstructionSet, Snapshot};
use speleo_engine::compose::survey;

use crate::Status;
use crate::check::{DEFAULT_BUDGET, walk_route};
use crate::console::{hex, print_line, progress};
use crate::flags::WorldFlags;
use crate::season::metrics_json;
use journal::Journal;
use seeds::{Seeds, Shard};

#[derive(clap::Args)]
#[command(mut_arg("seed", |seed| seed.hide(true)))]
pub struct Args {
    #[command(flatten)]
    world: WorldFlags,
    /// From A up to but not including B.
    #[arg(long, value_name = "A..B", allow_hyphen_values = true)]
    seeds: Seeds,
    /// Only the seeds that leave the remainder I when divided by N.
    #[arg(long, value_name = "I/N", default_value = "0/1")]
    shard: Shard,
    /// Also soak each seed for this many lockstep frames.
    #[arg(long, value_name = "N", default_value_t = 0)]
    frames: u64,
    /// Skip the seeds that this earlier output has, and add the others to it. It may be new.
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

/// Lines go out in the order of their seeds, whichever is finished first.
struct Output {
    journal: Option<Journal>,
    /// By their place in that order.
    waiting: BTreeMap<usize, Value>,
    written: usize,
    all_passed: bool,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    ensure!(args.world.seed.is_none(), "a sweep takes --seeds A..B, not --seed");
    let spec = args.world.spec()?;
    let hash_of = |seed: u64| hex(Snapshot::new(spec.with_seed(seed), args.world.simd).hash());
    let open = |path: &PathBuf| {
        args.world.outputs().check(path)?;
        Journal::open(path, args.frames, hash_of)
    };
    let (journal, earlier) = args.resume.as_ref().map(open).transpose()?.unzip();
    let mut earlier = earlier.unwrap_or_default();
    earlier.retain(|&seed, _| args.seeds.contains(seed) && args.shard.contains(seed));

    let bar = progress(args.seeds.count_in(args.shard) - earlier.len() as u64, "seeds");
    let all_passed = earlier.values().all(|&passed| passed);
    let output = Mutex::new(Output { journal, waiting: BTreeMap::new(), written: 0, all_passed });
    let seeds = args.seeds.of(args.shard).filter(|seed| !earlier.contains_key(seed));
    args.world.batch_pool()?.install(|| {
        seeds.enumerate().par_bridge().try_for_each(|(place, seed)| {
            let line = examine(&spec, seed, args.world.simd, args.frames)?;
            bar.inc(1);
            bar.suspend(|| output.lock().expect("no writer panics").put(place, line))
        })
    })?;
    let all_passed = output.into_inner().expect("no writer panics").all_passed;
    Ok(if all_passed { Status::Done } else { Status::CheckFailed })
}

fn examine(spec: &Spec, seed: i128, simd: InstructionSet, frames: u64) -> anyhow::Result<Value> {
    let spec = spec.with_seed(seed as u64);
    let snapshot = Snapshot::new(spec.clone(), simd);
    let surveys = snapshot.plan().strata().map(|stratum| {
        let survey = survey(&snapshot, stratum.slot)?;
        Ok(json!({
            "name": stratum.def.name, "metrics": metrics_json(&survey.metrics),
            "flaw": survey.flaw.map(|flaw| flaw.to_string()),
        }))
    });
    let strata = surveys.collect::<anyhow::Result<Value>>()?;
    let check = walk_route(&snapshot, DEFAULT_BUDGET)?;
    let soak = (frames > 0).then(|| crate::soak::trial(spec, simd, frames)).transpose()?;
    let is_sound = soak.as_ref().is_none_or(|soak| soak["violations"] == json!([]));
    Ok(json!({
        "seed": seed, "passed": check.passed && is_sound, "hash": hex(snapshot.hash()), "frames": frames,
        "check": check.json, "soak": soak, "strata": strata,
    }))
}

impl Output {
    fn put(&mut self, place: usize, line: Value) -> anyhow::Result<()> {
        self.waiting.insert(place, line);
        while let Some(line) = self.waiting.remove(&self.written) {
            let text = line.to_string();
            if let Some(journal) = &mut self.journal {
                journal.append(&text)?;
            }
            if !self.journal.as_ref().is_some_and(Journal::is_standard_output) {
                print_line(&text)?;
            }
            self.all_passed &= line["passed"] == true;
            self.written += 1;
        }
        Ok(())
    }
}
