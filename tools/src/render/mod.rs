//! `speleo render`

mod camera;
pub mod contact_sheet;
mod floor_plan;
mod palette;
mod picture;
mod raster;
mod section;
mod view;

use std::path::PathBuf;

use anyhow::{Context, ensure};
use glam::DVec3;
use serde_json::json;
use speleo_engine::check_position;

use crate::Status;
use crate::console::{Format, point};
use crate::flags::{SimplifyFlag, WorldFlags, parse_numbers};
use crate::outputs::cannot_write;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    world: WorldFlags,
    /// The PNG file to write.
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The stratum's slot, from 0 at the top [default: 0, or all of them in a section].
    #[arg(long, value_name = "N")]
    stratum: Option<usize>,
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

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let snapshot = args.world.snapshot()?;
    let (slot, last, width) =
        (args.stratum.unwrap_or(0), snapshot.plan().strata().len() - 1, usize::from(args.width));
    ensure!(slot <= last, "--stratum must be from 0 to {last} in this world, not {slot}");
    ensure!(args.from.is_none() || args.from != args.toward, "--toward must differ from --from");
    let mut file = args.world.outputs().create(&args.output)?;

    let stratum = snapshot.plan().stratum(slot);
    let legend = "the route is yellow, other passages are pink, and the bar is 10 m";
    let (picture, caption) = args.world.batch_pool()?.install(|| -> anyhow::Result<_> {
        if args.section {
            let slots = args.stratum.map_or(0..=last, |slot| slot..=slot);
            Ok((section::draw(&snapshot, slots, width)?, format!("a section; {legend}")))
        } else if args.plan {
            Ok((
                floor_plan::draw(&snapshot, stratum, args.simplify.tolerance()?, width)?,
                format!("a plan of {:?}, paler where higher; {legend}", stratum.def.name),
            ))
        } else {
            let camera = camera::choose(&snapshot, stratum, args.from, args.toward);
            let caption = format!(
                "from {} toward {}",
                point(camera.eye.into()),
                point((camera.eye + camera.forward * 10.0).into())
            );
            let mut config = args.world.config();
            config.simplify = args.simplify.cells;
            Ok((view::draw(&snapshot, &camera, config, width)?, caption))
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
