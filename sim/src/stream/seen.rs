//! Keeps [`Wanted::is_seen`] in step with the viewers' sights.

use ahash::AHashSet;
use speleo_engine::{CellCoord, Plan, SightChanges, TileBox, TileCoord};

use super::Stream;
use super::components::{Built, Item, Wanted};
use super::entity::is_withheld;

/// A cell is grown if any tile of this level around it can be seen.
const CELL_LEVEL: u8 = 2;

/// Fills in whether any of its viewers may see an item. A cell that none may is not wanted.
pub(super) fn with_sight(stream: &Stream, plan: &Plan, item: Item, wanted: Wanted) -> Wanted {
    let (viewers, mut seats) = (&stream.viewers, wanted.by.iter());
    match item {
        Item::Tile(tile) => {
            let covers = |seat| viewers.reach(seat).is_some_and(|reach| reach.covers(tile));
            Wanted { is_seen: seats.any(|seat| covers(seat) && viewers.sees(seat, tile)), ..wanted }
        }
        Item::Cell(_) if !wanted.is_by_sight => Wanted { is_seen: true, ..wanted },
        Item::Cell(cell) => {
            let is_seen = cell.outer_bounds(plan).is_none_or(|[min, max]| {
                let around = stream.scale.tiles_over(min, max, CELL_LEVEL);
                seats.any(|seat| around.tiles().any(|tile| viewers.sees(seat, tile)))
            });
            Wanted { is_seen, is_covered: is_seen, ..wanted }
        }
    }
}

/// The cells whose sight depends on a box of tiles.
pub(super) fn cells_around(plan: &Plan, tiles: TileBox) -> impl Iterator<Item = Item> {
    let tiles = tiles.at_level(tiles.level.max(CELL_LEVEL));
    let size = plan.spec().scale().tile_size(tiles.level);
    let min = tiles.min.map(|index| f64::from(index) * size);
    CellCoord::over(plan, min, tiles.max.map(|index| f64::from(index + 1) * size)).map(Item::Cell)
}

/// Takes in how a viewer's sight has changed. Returns the tiles that are withheld, or about to be, and
/// can now be seen.
pub(super) fn follow_sight(
    stream: &mut Stream,
    plan: &Plan,
    changes: &SightChanges,
) -> Vec<TileCoord> {
    let (mut tiles, mut subtrees) = (changes.tiles.clone(), changes.subtrees.clone());
    while let Some(tile) = subtrees.pop() {
        subtrees.extend(tile.children().filter(|_| stream.is_split(tile)));
        tiles.push(tile);
    }
    let around_cells = changes.tiles.iter().filter(|tile| tile.level == CELL_LEVEL);
    let around_cells =
        around_cells.chain(changes.subtrees.iter().filter(|tile| tile.level >= CELL_LEVEL));
    // A large cell is around many tiles, and reads as many when it is reconsidered.
    let mut done = AHashSet::new();
    for &tile in around_cells {
        if stream.viewers.any_has_cells_near(plan, tile) {
            let cells = cells_around(plan, tile.to_box()).filter(|&cell| done.insert(cell));
            cells.for_each(|cell| _ = reconsider(stream, plan, cell));
        }
    }
    tiles.retain(|&tile| reconsider(stream, plan, Item::Tile(tile)) && is_revealed(stream, tile));
    tiles
}

/// The same for every tile and cell.
pub(super) fn reconsider_all(stream: &mut Stream, plan: &Plan) {
    stream.items_with::<Wanted>().into_iter().for_each(|item| _ = reconsider(stream, plan, item));
}

/// Returns whether that changed anything.
fn reconsider(stream: &mut Stream, plan: &Plan, item: Item) -> bool {
    let Some(old) = stream.copy::<Wanted>(item).filter(|old| !old.by.is_empty()) else {
        return false;
    };
    let new = with_sight(stream, plan, item, old);
    if new != old {
        stream.set_wanted(item, new);
    }
    new != old
}

fn is_revealed(stream: &Stream, tile: TileCoord) -> bool {
    let Some(entity) = stream.entity(Item::Tile(tile)) else { return false };
    let will_be_withheld = entity.get::<&Built>().is_some_and(|built| built.tile.built().is_none());
    stream.wanted(Item::Tile(tile)).is_seen && (is_withheld(entity) || will_be_withheld)
}
