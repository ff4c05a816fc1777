//! Gives planned changes their tasks, puts those in the graph, and collects their results.

use std::sync::Arc;

use hecs::{Entity, EntityRef};
use speleo_engine::{BuiltTile, Snapshot, TileCoord};
use speleo_jobs::JobId;

use super::Stream;
use super::components::{
    Anticipated, Building, Built, Change, Content, Edited, Failed, Growing, Item, Samples, Shown,
};
use super::groups::Purpose;
use super::props::show_props;
use crate::work::{CellWork, FieldSource, FinerTile, GraphBuilder, Task, TileWork};
use crate::{FrameReport, Subject, View};

/// Starts what this barrier has planned. The finest tiles come first, since seams read them.
pub(crate) fn start_builds(stream: &mut Stream, view: &View) {
    let mut due = std::mem::take(&mut stream.due);
    due.sort_by_key(|item| item.tile().map(|tile| tile.level));
    for item in due.drain(..) {
        let is_coming = |entity: &EntityRef| {
            entity.get::<&Change>().is_some_and(|change| *change == Change::Show)
        };
        let Some(entity) = stream.entity(item).filter(is_coming) else { continue };
        let (id, was_building) =
            (entity.entity(), entity.has::<Building>() || entity.has::<Growing>());
        let has_started = match item {
            Item::Tile(tile) => start_tile(stream, view, tile),
            Item::Cell(cell) => {
                stream.insert(item, Growing(CellWork::task(view.snapshot(), cell)));
                true
            }
        };
        if has_started && !was_building {
            stream.groups.owner(item).expect("it was claimed").builds.push(id);
        }
    }
    stream.due = due;
}

/// Returns false if the tile is already built, or building, as it should be.
fn start_tile(stream: &mut Stream, view: &View, tile: TileCoord) -> bool {
    let (item, seams) = (Item::Tile(tile), stream.seams(tile));
    if !stream.wanted(item).is_seen {
        stream.remove::<Building>(item);
        stream.insert(item, Built { tile: Content::Withheld, sequence: view.log.change_count() });
        return false;
    }
    let entity = stream.entity(item).expect("it has a change");
    if current_task(entity).is_some_and(|building| building.seams == seams) {
        return false;
    }
    let (base, sequence, is_edited) =
        (current_build(entity), view.log.change_count(), entity.has::<Edited>());
    if let Some(tile) = base.as_ref().and_then(|base| base.with_seams(seams)).map(Arc::new) {
        stream.remove::<Building>(item);
        stream.insert(item, Built { tile: Content::Built(tile), sequence });
        return false;
    }
    let anticipated = is_edited
        .then(|| stream.remove::<Anticipated>(item))
        .flatten()
        .filter(|early| early.1 == seams);
    let task = anticipated.map(|early| early.0).unwrap_or_else(|| {
        let field = FieldSource::Known(view.snapshot().clone());
        let finer = match &base {
            Some(base) => sources(stream, base.finer_tiles(seams)),
            None => sources(stream, seams.finer_tiles(tile)),
        };
        let kept = stream.get::<Samples>(item).map(|samples| Arc::clone(&samples.slot));
        let work = TileWork {
            base,
            finer,
            kept,
            ..TileWork::new(tile, seams, field, stream.limits.tolerance)
        };
        Task::new(Some(Subject::Tile(tile)), work)
    });
    stream.insert(item, Building { task, seams, sequence });
    true
}

/// Those of some finer tiles that a seam can read.
fn sources(stream: &Stream, finer: impl Iterator<Item = TileCoord>) -> Vec<(TileCoord, FinerTile)> {
    let source = |finer| {
        let entity = stream.entity(Item::Tile(finer))?;
        let building = current_task(entity).map(|building| FinerTile::Building(building.task));
        Some((finer, building.or_else(|| current_build(entity).map(FinerTile::Built))?))
    };
    finer.filter_map(source).collect()
}

/// The tasks of the groups of one purpose, oldest first.
pub(crate) fn builds(stream: &Stream, purpose: Purpose) -> impl Iterator<Item = Entity> {
    let groups = stream.groups.all.values().filter(move |group| group.purpose == purpose);
    groups.flat_map(|group| &group.builds).copied()
}

pub(crate) fn schedule_builds(
    stream: &Stream,
    graph: &mut GraphBuilder,
    builds: impl Iterator<Item = Entity>,
) {
    let mut view = stream.entities.view::<(&Item, Option<&Building>, Option<&Growing>)>();
    for entity in builds {
        match view.get_mut(entity) {
            Some((&Item::Tile(tile), Some(building), _)) => {
                graph.add_reading(&building.task, &[], building.seams.finer_tiles(tile))
            }
            Some((_, _, Some(Growing(task)))) => graph.add(task, &[]),
            _ => None,
        };
    }
}

/// `edit` is the job whose snapshot they read, unless it has ended.
pub(crate) fn schedule_anticipated(
    stream: &mut Stream,
    graph: &mut GraphBuilder,
    edit: Option<JobId>,
) {
    for item in stream.items_with::<Anticipated>() {
        stream.get::<Anticipated>(item).map(|early| graph.add(&early.0, edit.as_slice()));
    }
}

/// Takes the results of the tasks that have ended, and counts those. A cell has no neighbour to wait
/// for, so it is shown at once.
pub(crate) fn collect_builds(
    stream: &mut Stream,
    snapshot: &Snapshot,
    report: &mut FrameReport,
) -> usize {
    let (mut tiles, mut cells) = (Vec::new(), Vec::new());
    let mut view = stream.entities.view_mut::<(&Item, Option<&Building>, Option<&Growing>)>();
    for group in stream.groups.all.values_mut() {
        group.builds.retain(|&mut entity| match view.get_mut(entity) {
            Some((&item, Some(Building { task, sequence, .. }), _)) => {
                let built = |tile: &Arc<BuiltTile>| Built {
                    tile: Content::Built(Arc::clone(tile)),
                    sequence: *sequence,
                };
                task.result()
                    .inspect(|result| tiles.push((item, entity, result.as_ref().ok().map(built))))
                    .is_none()
            }
            Some((&item, _, Some(Growing(task)))) => {
                task.result().inspect(|_| cells.push(item)).is_none()
            }
            _ => false,
        });
    }
    let ended = tiles.len() + cells.len();
    for (item, entity, built) in tiles {
        let Some(built) = built else {
            stream.insert(item, Failed);
            stream.plan_change(item, Change::Remove);
            continue;
        };
        report.tiles_built += 1;
        report.triangles_built += built.tile.mesh().map_or(0, |mesh| mesh.triangle_count() as u64);
        _ = stream.entities.exchange_one::<Building, _>(entity, built);
    }
    for &item in &cells {
        let (Item::Cell(cell), Some(Growing(task))) = (item, stream.remove(item)) else { continue };
        match task.output() {
            Some(grown) => show_props(stream, cell, grown, snapshot),
            None => stream.insert(item, Failed),
        }
        stream.remove::<Change>(item);
        stream.requeue(item);
    }
    ended
}

/// The jobs in flight for a tile, if no edit has touched it since they began.
fn current_task(entity: EntityRef) -> Option<Building> {
    let building = entity.get::<&Building>()?;
    has_seen_edits(entity, building.sequence).then(|| Building::clone(&building))
}

/// The latest finished build of a tile, with whatever seams, if no edit has touched it since.
fn current_build(entity: EntityRef) -> Option<Arc<BuiltTile>> {
    match entity.get::<&Built>() {
        Some(built) => {
            built.tile.built().filter(|_| has_seen_edits(entity, built.sequence)).cloned()
        }
        None => entity.get::<&Shown>()?.0.built().filter(|_| !entity.has::<Edited>()).cloned(),
    }
}

fn has_seen_edits(entity: EntityRef, sequence: u64) -> bool {
    entity.get::<&Edited>().is_none_or(|edited| edited.sequence <= sequence)
}
