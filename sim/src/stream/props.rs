//! Which of a cell's props the host holds: those that edits have left and, under sight, that have ground.

use std::sync::Arc;

use speleo_engine::{CellCoord, Footprint, Prop, Snapshot, TileBox, TileCoord};

use super::Stream;
use super::components::{Item, Props, Shown};
use super::outbox::contains;
use super::reach::root_level;

pub(super) fn show_props(
    stream: &mut Stream,
    cell: CellCoord,
    grown: &Arc<[Prop]>,
    snapshot: &Snapshot,
) {
    let standing = stream.handed_out(cell, grown, snapshot);
    let ground = grown.iter().map(Prop::footprint).reduce(Footprint::union);
    let tiles = grown.iter().map(|prop| prop.tiles(stream.scale)).reduce(TileBox::union);
    stream.outbox.change_props(cell, None, Some(Arc::clone(&standing)));
    stream.outbox.held.props += grown.len();
    stream.insert(Item::Cell(cell), Props { standing, grown: Arc::clone(grown), ground, tiles });
}

/// Takes away the props that edits and harvests have removed, and brings back what an undo has.
pub(super) fn follow_edits(stream: &mut Stream, snapshot: &Snapshot, shows_edits: bool) {
    let edited = if shows_edits { std::mem::take(&mut stream.edited_ground) } else { Vec::new() };
    let harvested = std::mem::take(&mut stream.harvested);
    let hull = edited.iter().copied().reduce(Footprint::union);
    if hull.is_none() && harvested.is_empty() {
        return;
    }
    let is_edited = |ground: Footprint| {
        hull.is_some_and(|hull| hull.overlaps(ground))
            && edited.iter().any(|chunk| chunk.overlaps(ground))
    };
    renew_where(stream, snapshot, |props| {
        props.ground.is_some_and(is_edited)
            || harvested.iter().any(|&id| contains(&props.standing, id))
    });
}

/// Has props come and go with their ground, in the cells that only viewers with sight want.
pub(crate) fn follow_ground(stream: &mut Stream, snapshot: &Snapshot) {
    for cell in std::mem::take(&mut stream.cells_of_new_viewers) {
        renew(stream, cell, snapshot);
    }
    let mut tiles = std::mem::take(&mut stream.outbox.come_or_gone);
    let hull = tiles.iter().map(|tile| tile.to_box().at_level(0)).reduce(TileBox::union);
    if let Some(hull) = hull.filter(|_| stream.viewers.any_uses_sight()) {
        let has_changed = |own: TileBox| {
            own.intersection(hull).is_some() && tiles.iter().any(|&tile| own.overlaps(tile))
        };
        renew_where(stream, snapshot, |props| props.tiles.is_some_and(has_changed));
    }
    tiles.clear();
    stream.outbox.come_or_gone = tiles;
}

fn renew_where(stream: &mut Stream, snapshot: &Snapshot, is_due: impl Fn(&Props) -> bool) {
    let cells = stream.entities.query_mut::<(&Item, &Props)>().into_iter();
    let due = cells.filter(|(_, props)| is_due(props)).filter_map(|(item, _)| item.cell());
    due.collect::<Vec<_>>().into_iter().for_each(|cell| renew(stream, cell, snapshot));
}

fn renew(stream: &mut Stream, cell: CellCoord, snapshot: &Snapshot) {
    let Some(entity) = stream.entity(Item::Cell(cell)) else { return };
    let Some(mut props) = entity.get::<&mut Props>() else { return };
    let standing = stream.handed_out(cell, &props.grown, snapshot);
    let before = std::mem::replace(&mut props.standing, Arc::clone(&standing));
    drop(props);
    if !before.iter().map(|prop| prop.id).eq(standing.iter().map(|prop| prop.id)) {
        stream.outbox.change_props(cell, Some(before), Some(standing));
    }
}

impl Stream {
    /// Those of a cell's props that the host should hold.
    pub fn handed_out(
        &self,
        cell: CellCoord,
        grown: &Arc<[Prop]>,
        snapshot: &Snapshot,
    ) -> Arc<[Prop]> {
        let is_by_sight = self.wanted(Item::Cell(cell)).is_by_sight;
        let is_held = |prop: &&Prop| {
            prop.stands_in(snapshot) && (!is_by_sight || self.shows_any(prop.tiles(self.scale)))
        };
        if grown.iter().all(|prop| is_held(&prop)) {
            Arc::clone(grown)
        } else {
            grown.iter().filter(is_held).cloned().collect()
        }
    }

    /// Whether the host holds a tile in any of a box of level 0.
    fn shows_any(&self, tiles: TileBox) -> bool {
        let is_built =
            |tile| self.get::<Shown>(Item::Tile(tile)).map(|shown| shown.0.built().is_some());
        if tiles.min == tiles.max {
            let mut levels =
                (0..=self.scale.top_level()).flat_map(|level| tiles.at_level(level).tiles());
            return levels.find_map(is_built) == Some(true);
        }
        let mut open: Vec<TileCoord> = tiles.at_level(root_level(self.scale)).tiles().collect();
        while let Some(tile) = open.pop() {
            match is_built(tile) {
                Some(true) => return true,
                // The children of a tile that is being merged are still shown.
                None if self.entity(Item::Tile(tile)).is_some() && tile.level > 0 => {
                    open.extend(tile.children().filter(|&child| tiles.overlaps(child)));
                }
                _ => {}
            }
        }
        false
    }
}
