//! `speleo render`

mod camera;
pub mod contact_sheet;
mod floor_plan;
mod lakes;
mod marks;
mod picture;
mod raster;
mod section;
mod view;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use glam::DVec3;
use serde_json::json;
use speleo::spec::suggestion;
use speleo::{CellCoord, MAX_COORDINATE, Prop, Snapshot};
use speleo_engine::check_position;

use crate::Status;
use crate::console::{Format, point};
use crate::export::place_props;
use crate::flags::{SimplifyFlag, WorldFlags, parse_numbers};
use crate::outputs::{cannot_write, check_extension};
use marks::LEGEND;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    world: WorldFlags,
    /// The PNG file to write.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The stratum's name, or its slot from 0 at the top [default: 0, or all of them in a section].
    #[arg(long, value_name = "NAME|N")]
    stratum: Option<String>,
    /// Centre the picture on a point, or on the feature of that name.
    #[arg(long, value_name = "x,y,z|NAME", allow_hyphen_values = true, conflicts_with = "toward")]
    at: Option<String>,
    /// Draw an upright cut through the spine, along the passages.
    #[arg(long, conflicts_with_all = ["plan", "from", "toward", "cells"])]
    section: bool,
    /// Draw the stratum's floors from above.
    #[arg(long, conflicts_with_all = ["from", "toward"])]
    plan: bool,
    /// Where the camera is [default: the best view that a search finds].
    #[arg(long, value_name = "x,y,z", allow_hyphen_values = true, value_parser = parse_point, conflicts_with = "stratum")]
    from: Option<DVec3>,
    /// What it looks at [default: the deepest view from there].
    #[arg(long, value_name = "x,y,z", allow_hyphen_values = true, value_parser = parse_point, requires = "from")]
    toward: Option<DVec3>,
    #[command(flatten)]
    simplify: SimplifyFlag,
    /// The picture's width in pixels.
    #[arg(long, value_name = "N", default_value_t = 960, value_parser = clap::value_parser!(u16).range(16..=3840))]
    width: u16,
    #[command(flatten)]
    format: Format,
}

fn parse_point(text: &str) -> Result<DVec3, String> {
    let point = parse_numbers(text).ok_or("a point is three numbers with commas between them")?;
    check_position("a coordinate", point).map_err(|error| error.to_string())
}

/// A name comes before a number.
fn find_stratum(snapshot: &Snapshot, text: &str) -> anyhow::Result<usize> {
    let names: Vec<_> = snapshot.plan().strata().map(|stratum| stratum.def.name.as_str()).collect();
    let slot = names.iter().position(|name| *name == text).or(text.parse().ok());
    let slot = slot.with_context(|| {
        format!("--stratum names no stratum: {text:?}{}", suggestion(text, names.iter().copied()))
    })?;
    let last = names.len() - 1;
    ensure!(slot <= last, "--stratum must be from 0 to {last} in this world, not {slot}");
    Ok(slot)
}

/// The point and its slot. Of features with one name it is the first, in `slot` if that is given.
fn find_center(
    snapshot: &Snapshot,
    text: &str,
    slot: Option<usize>,
) -> anyhow::Result<(DVec3, usize)> {
    let mut features = snapshot.features();
    features.retain(|feature| slot.is_none_or(|slot| slot == feature.slot));
    if let Some(feature) = features.iter().find(|feature| feature.def.name == text) {
        return Ok((feature.at.into(), feature.slot));
    }
    let names = features.iter().map(|feature| feature.def.name.as_str());
    ensure!(
        text.contains(','),
        "--at names no placed feature: {text:?}{}",
        suggestion(text, names)
    );
    let at = parse_point(text).map_err(|error| anyhow::anyhow!("--at: {error}"))?;
    let holder = snapshot.plan().strata().filter(|stratum| stratum.top >= at.z).last();
    Ok((at, slot.or(holder.map(|stratum| stratum.slot)).unwrap_or(0)))
}

fn within_world(point: DVec3) -> DVec3 {
    point.clamp(DVec3::splat(-MAX_COORDINATE), DVec3::splat(MAX_COORDINATE))
}

/// Those of every cell that some boxes touch.
fn props_in(snapshot: &Snapshot, boxes: impl IntoIterator<Item = [DVec3; 2]>) -> Vec<Prop> {
    let over = |[min, max]: [DVec3; 2]| CellCoord::over(snapshot.plan(), min.into(), max.into());
    let cells: BTreeSet<_> = boxes.into_iter().flat_map(over).collect();
    place_props(snapshot, &Vec::from_iter(cells), [[f64::MIN; 3], [f64::MAX; 3]])
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let (snapshot, width) = (args.world.snapshot()?, usize::from(args.width));
    let named = args.stratum.as_ref().map(|text| find_stratum(&snapshot, text)).transpose()?;
    let center = args.at.as_ref().map(|text| find_center(&snapshot, text, named)).transpose()?;
    let (at, slot) = (center.map(|center| center.0), center.map(|center| center.1).or(named));
    let toward = args.toward.or(at);
    ensure!(
        args.from.is_none() || args.from != toward,
        "--toward and --at must differ from --from"
    );
    check_extension(&args.output, "png")?;
    let mut file = args.world.outputs().create(&args.output)?;

    let (stratum, middle) =
        (snapshot.plan().stratum(slot.unwrap_or(0)), at.unwrap_or_default().truncate());
    let (picture, caption) = args.world.batch_pool()?.install(|| -> anyhow::Result<_> {
        if args.section {
            let slots = slot.map_or(0..=snapshot.plan().strata().len() - 1, |slot| slot..=slot);
            Ok((
                section::draw(&snapshot, slots, middle.extend(0.0), width)?,
                format!("a section; {LEGEND}"),
            ))
        } else if args.plan {
            Ok((
                floor_plan::draw(&snapshot, stratum, middle, args.simplify.tolerance()?, width)?,
                format!("a plan of {:?}, paler where higher; {LEGEND}", stratum.def.name),
            ))
        } else {
            let camera = match at.filter(|_| args.from.is_none()) {
                Some(at) => camera::looking_at(&snapshot, at).with_context(|| {
                    format!("there is only rock around {}; try --section", point(at.into()))
                })?,
                None => camera::choose(&snapshot, stratum, args.from, toward),
            };
            let caption = format!(
                "from {} toward {}",
                point(camera.eye.into()),
                point((camera.eye + camera.forward * 10.0).into())
            );
            let mut config = args.world.config();
            config.simplify = args.simplify.cells;
            Ok((
                view::draw(
                    &snapshot,
                    &camera,
                    speleo::World::new(args.world.source()?, config)?,
                    width,
                )?,
                caption,
            ))
        }
    })?;
    picture
        .write_png(&mut file)
        .and_then(|()| file.finish())
        .with_context(cannot_write(&args.output))?;

    let json = json!({"file": args.output.to_string_lossy(), "width": picture.width, "height": picture.height, "caption": caption});
    args.format.print(&json, &format!("{}: {caption}", args.output.display()))?;
    Ok(Status::Done)
}
