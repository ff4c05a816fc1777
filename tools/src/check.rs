//! `speleo check`

use glam::DVec3;
use serde_json::{Value, json};
use speleo::{Snapshot, Verdict};

use crate::Status;
use crate::console::{Format, point};
use crate::flags::WorldFlags;

/// Enough for the longest route that the keys allow at the finest voxels.
pub const DEFAULT_BUDGET: usize = 100_000_000;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    world: WorldFlags,
    /// The most spots to stand on before the answer is `unknown`.
    #[arg(long, value_name = "N", default_value_t = DEFAULT_BUDGET)]
    max_spots: usize,
    #[command(flatten)]
    format: Format,
}

pub struct Finding {
    pub json: Value,
    text: String,
    pub passed: bool,
}

pub fn run(args: &Args) -> anyhow::Result<Status> {
    let finding = walk_route(&args.world.snapshot()?, args.max_spots)?;
    args.format.print(&finding.json, &finding.text)?;
    Ok(if finding.passed { Status::Done } else { Status::CheckFailed })
}

/// The plan supplies only the guide. The walk and its last stratum are read from the field.
pub fn walk_route(snapshot: &Snapshot, budget: usize) -> anyhow::Result<Finding> {
    let route = snapshot.route();
    let steps = route.points.windows(2).map(|ends| DVec3::from(ends[0]).distance(ends[1].into()));
    // An empty `sum` is minus zero.
    let length = steps.fold(0.0, |length, step| length + step);
    let verdict = snapshot.walk(&route.points, budget)?;
    let at = match &verdict {
        Verdict::Connected(spots) => spots.last().copied().unwrap_or(snapshot.spawn()),
        Verdict::Blocked(at) | Verdict::Unknown(at) => *at,
        _ => snapshot.spawn(),
    };
    let stratum = snapshot.place(at)?.map(|place| place.stratum);
    let place = point(at)
        + &stratum.map_or(String::new(), |stratum| format!(" in stratum {:?}", stratum.def.name));
    let is_last = stratum.is_some_and(|stratum| stratum.slot + 1 == snapshot.plan().strata().len());

    let (result, text) = match verdict {
        Verdict::Connected(_) if is_last => {
            ("connected", format!("the route is walkable for all its {length:.0} m, to {place}"))
        }
        Verdict::Connected(_) if !route.is_complete => {
            ("incomplete", format!("the route ends at {place}, which has no switchback down"))
        }
        Verdict::Connected(_) | Verdict::Blocked(_) => {
            ("blocked", format!("the route is blocked at {place}"))
        }
        _ => ("unknown", format!("the search ran out of spots at {place}")),
    };
    let json = json!({"result": result, "at": at, "stratum": stratum.map(|stratum| &stratum.def.name), "route_length": length});
    Ok(Finding { json, text, passed: result == "connected" })
}
