//! Gives planned changes their tasks, puts those in the graph, and collects their results.

use std::sync::Arc;

use hecs::Entity;
use speleo_engine::{BuiltTile, Seams, Snapshot, TileCoord};
use speleo_jobs::JobId;

use super::Stream;
use super::components::{Anticipated, Building, Built, Change, Edited, Failed, Growing, Item};
use super::publish::show_props;
use crate::work::{CellWork, FieldSource, FinerTile, GraphBuilder, Phase, Task, TileWork};
use crate::{FrameReport, Subject, View};

/// Starts what this barrier has planned. The finest tiles come first, since seams read them.
pub(crate) fn start_builds(stream: &mut Stream, view: &View) {
    let mut due = std::mem::take(&mut stream.due);
    due.sort_by_key(|item| item.tile().map(|tile| tile.level));
    for item in due.drain(..) {
        let was_building = stream.has::<Building>(item) || stream.has::<Growing>(item);
        let is_building = match item {
            _ if stream.copy::<Change>(item) != Some(Change::Show) => false,
            Item::Tile(tile) => start_tile(stream, view, tile),
            Item::Cell(cell) => {
                stream.insert(item, Growing(CellWork::task(view.snapshot(), cell)));
                true
            }
        };
        if let Some(group) = stream.groups.owner(item).filter(|_| is_building && !was_building) {
            let entity = stream.index[&item];
            group.builds.push(entity);
        }
    }
    stream.due = due;
}

/// Returns false if the tile is already built, or building, as it should be.
fn start_tile(stream: &mut Stream, view: &View, tile: TileCoord) -> bool {
    let (item, seams) = (Item::Tile(tile), stream.seams(tile));
    if stream.current_task(tile).is_some_and(|building| building.seams == seams) {
        return false;
    }
    let (base, sequence) = (stream.current_build(tile), view.sequence());
    stream.remove::<Building>(item);
    if let Some(tile) = base.clone().filter(|base| base.seams() == seams) {
        stream.insert(item, Built { tile, sequence });
        return false;
    }
    let anticipated =
        stream.remove::<Anticipated>(item).filter(|early| early.1 == seams && base.is_none());
    let task = anticipated.map(|early| early.0).unwrap_or_else(|| {
        let (field, finer) =
            (FieldSource::Known(view.snapshot().clone()), finer_tiles(stream, tile, seams));
        Task::new(
            Some(Subject::Tile(tile)),
            TileWork { tile, seams, field, base, finer, phase: Phase::New },
        )
    });
    stream.insert(item, Building { task, seams, sequence });
    true
}

fn finer_tiles(stream: &Stream, tile: TileCoord, seams: Seams) -> Vec<(TileCoord, FinerTile)> {
    let source = |finer| {
        let building =
            || stream.current_task(finer).map(|building| FinerTile::Building(building.task));
        Some((finer, building().or_else(|| stream.current_build(finer).map(FinerTile::Built))?))
    };
    seams.finer_tiles(tile).filter_map(source).collect()
}

/// The tasks of the groups that show edits, or else of the others, oldest first.
pub(crate) fn builds(stream: &Stream, urgent: bool) -> impl Iterator<Item = Entity> {
    let groups = stream.groups.all.values().filter(move |group| group.is_urgent == urgent);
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
        group.builds.retain(|&entity| match view.get_mut(entity) {
            Some((&item, Some(building), _)) => {
                building.task.result().inspect(|_| tiles.push(item)).is_none()
            }
            Some((&item, _, Some(Growing(task)))) => {
                task.result().inspect(|_| cells.push(item)).is_none()
            }
            _ => false,
        });
    }
    for &item in &tiles {
        let Some(Building { task, sequence, .. }) = stream.remove(item) else { continue };
        let Some(tile) = task.output().cloned() else {
            stream.insert(item, Failed);
            stream.plan_change(item, Change::Remove);
            continue;
        };
        report.tiles_built += 1;
        report.triangles_built += tile.mesh().map_or(0, |mesh| mesh.triangle_count() as u64);
        stream.insert(item, Built { tile, sequence });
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
    tiles.len() + cells.len()
}

impl Stream {
    /// The jobs in flight for a tile, if no edit has touched it since they began.
    fn current_task(&self, tile: TileCoord) -> Option<Building> {
        let building = self.get::<Building>(Item::Tile(tile))?;
        self.has_seen_edits(tile, building.sequence).then(|| Building::clone(&building))
    }

    /// The latest finished build of a tile, with whatever seams, if no edit has touched it since.
    fn current_build(&self, tile: TileCoord) -> Option<Arc<BuiltTile>> {
        match self.get::<Built>(Item::Tile(tile)) {
            Some(built) => {
                self.has_seen_edits(tile, built.sequence).then(|| Arc::clone(&built.tile))
            }
            None => self.shown(tile).filter(|_| !self.has::<Edited>(Item::Tile(tile))),
        }
    }

    pub(super) fn has_seen_edits(&self, tile: TileCoord, sequence: u64) -> bool {
        self.copy::<Edited>(Item::Tile(tile)).is_none_or(|edited| edited.0 <= sequence)
    }
}
