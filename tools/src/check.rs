//! `speleo check`

use glam::{DVec2, DVec3};
use serde_json::{Value, json};
use speleo::{Route, Snapshot, Verdict};

use crate::Status;
use crate::console::{Format, point};
use crate::flags::WorldFlags;

/// Enough for the longest route that the keys allow at the finest voxels.
pub const DEFAULT_BUDGET: usize = 100_000_000;
/// A walker that is stopped has its next goal within this many metres.
const LOOK_AHEAD: f64 = 6.0;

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
    let finding = report(&args.world.snapshot()?, args.max_spots)?;
    args.format.print(&finding.json, &finding.text)?;
    Ok(if finding.passed { Status::Done } else { Status::CheckFailed })
}

/// The walk, and the warnings of the spec and of its features.
pub fn report(snapshot: &Snapshot, budget: usize) -> anyhow::Result<Finding> {
    let (mut finding, mut warnings) =
        (walk_route(snapshot, budget)?, snapshot.plan().spec().warnings());
    warnings.extend(snapshot.feature_warnings());
    finding.text.insert_str(0, &warning_lines(&warnings));
    finding.json["warnings"] = warnings.into();
    Ok(finding)
}

pub fn warning_lines(warnings: &[String]) -> String {
    warnings.iter().map(|warning| format!("warning: {warning}\n")).collect()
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

    let (result, mut text) = match verdict {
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
    let is_edge = result == "blocked" && is_blocked_by_edge(snapshot, &route, at, budget)?;
    if is_edge {
        let edge = &snapshot.plan().spec().def().edge;
        let reach = route.points.iter().map(|&point| from_axis(point)).fold(0.0, f64::max);
        let enough = (reach + edge.thickness.metres() + LOOK_AHEAD).ceil();
        text += &format!(
            " by `edge`: the route goes {reach:.0} m from the Z axis, so raise `edge.radius` from {} \
             to {enough}",
            edge.radius.metres()
        );
    }
    if route.submerged > 0.0 {
        text += &format!("\nthe walker's head is under water for {:.1} m of it", route.submerged);
    }
    let json = json!({
        "result": result, "at": at, "stratum": stratum.map(|stratum| &stratum.def.name),
        "route_length": length, "submerged": route.submerged, "cause": is_edge.then_some("edge"),
    });
    Ok(Finding { json, text, passed: result == "connected" })
}

/// Whether the walker was stopped in the rim of a bounded world, and not by an edit there.
fn is_blocked_by_edge(
    snapshot: &Snapshot,
    route: &Route,
    at: [f64; 3],
    budget: usize,
) -> anyhow::Result<bool> {
    let spec = snapshot.plan().spec();
    let (radius, thickness) = (spec.def().edge.radius.metres(), spec.def().edge.thickness.metres());
    if radius == 0.0 || from_axis(at) + LOOK_AHEAD < radius - thickness {
        return Ok(false);
    }
    let unedited = Snapshot::new(spec.clone(), snapshot.instruction_set());
    if unedited.hash() == snapshot.hash() {
        return Ok(true);
    }
    let is_here = |stop: [f64; 3]| DVec3::from(stop).distance(at.into()) < LOOK_AHEAD;
    Ok(matches!(unedited.walk(&route.points, budget)?, Verdict::Blocked(stop) if is_here(stop)))
}

fn from_axis([x, y, _]: [f64; 3]) -> f64 {
    DVec2::new(x, y).length()
}
