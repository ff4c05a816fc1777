//! `speleo info`

use std::fmt::Write;

use serde_json::{Value, json};
use speleo::spec::Length;
use speleo::{Feature, Passage, Plan, Stratum};
use speleo_formats::legacy::parity;

use crate::Status;
use crate::check::warning_lines;
use crate::console::{Format, hex, point};
use crate::flags::WorldFlags;
use crate::run::features_json;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    world: WorldFlags,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let snapshot = args.world.snapshot()?;
    let (plan, spawn) = (snapshot.plan(), snapshot.spawn());
    let (seed, voxel_size, hash) =
        (plan.spec().def().seed, snapshot.scale().voxel_size(), hex(snapshot.hash()));

    let warnings = plan.spec().warnings();
    let mut text = warning_lines(&warnings);
    writeln!(text, "seed {seed}, voxel {voxel_size} m, hash {hash}\nspawn {}\n", point(spawn))?;
    writeln!(text, "slot  {:20} {:17} {:>8} {:>8}", "stratum", "archetype", "top", "bottom")?;
    for Stratum { slot, def, top, bottom, .. } in plan.strata() {
        let name = def.name.escape_debug().to_string();
        writeln!(text, "{slot:4}  {name:20} {:17} {top:8.2} {bottom:8.2}", def.archetype.name())?;
    }
    writeln!(text)?;
    for passage in plan.passages() {
        let (from, to) = (point(passage.departure()), point(passage.arrival()));
        writeln!(text, "{} from slot {}: {from} to {to}", passage.style.name(), passage.slot)?;
    }
    let features = snapshot.features();
    for Feature { def, slot, at, .. } in features.iter().filter(|it| !it.def.name.is_empty()) {
        writeln!(text, "{} {:?} in slot {slot}: {}", def.action.name(), def.name, point(*at))?;
    }

    let json = json!({
        "seed": seed, "voxel_size": voxel_size, "hash": hash, "spawn": spawn,
        "rocks": plan.rocks().iter().map(|name| &**name).collect::<Value>(),
        "strata": plan.strata().map(stratum_json).collect::<Value>(),
        "passages": plan.passages().map(passage_json).collect::<Value>(),
        "features": features_json(&features),
        "parity": parity_json(plan),
        "warnings": warnings,
    });
    args.format.print(&json, &text)?;
    Ok(Status::Done)
}

fn stratum_json(stratum @ Stratum { def, top, bottom, .. }: Stratum<'_>) -> Value {
    json!({
        "name": def.name, "archetype": def.archetype.name(), "top": top, "bottom": bottom,
        "title": def.title, "tags": def.tags, "water": stratum.water_height(),
    })
}

/// Integers by which two exports of one old world can be compared.
fn parity_json(plan: &Plan) -> Value {
    let bounds = plan.strata().map(|stratum| {
        json!([stratum.top, stratum.bottom].map(|z| Length::from_metres(z).micrometres()))
    });
    json!({"bounds_um": bounds.collect::<Value>(), "lengths_256": Value::from_iter(parity(plan.spec()))})
}

fn passage_json(passage: &Passage) -> Value {
    json!({"slot": passage.slot, "style": passage.style.name(), "main": passage.is_main, "from": passage.departure(), "to": passage.arrival()})
}
