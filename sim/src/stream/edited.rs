//! Brings the host's meshes and props up to date with edits.
//!
//! Touching tiles that an edit changed must change in one frame, so they form a group. A tile that
//! is edited again while its group is building finishes that build, and then joins a new group.

use std::sync::Arc;

use speleo_engine::{Edit, Footprint, TileCoord};

use super::Stream;
use super::clumps::Clumps;
use super::components::{Anticipated, Building, Built, Change, Edited, Failed, Item, Shown};
use super::groups::Purpose;
use super::samples::{begin_batch, keep_samples};
use crate::Subject;
use crate::records::{AppliedBatch, BatchWork};
use crate::work::{FieldSource, Task, TileWork};

/// The most tiles that are built in the same graph as the edits that touch them.
const MAX_ANTICIPATED: usize = 128;
/// The tiles by which the viewers' changes may grow a group that shows edits: two splits.
const URGENT_GROWTH: usize = 56;
/// Past this many boxes of moved ground, a tile keeps one around them all.
const MAX_MOVED_BOXES: usize = 256;

/// Orders the tiles that a batch's edits are likely to touch, to follow it in the same frame. So are
/// those that lack an earlier edit, which would otherwise stay a frame behind a held drill for ever.
pub(crate) fn anticipate_edits<'a>(
    stream: &mut Stream,
    batch: &Arc<Task<BatchWork>>,
    edits: impl Iterator<Item = &'a Edit>,
) {
    begin_batch(stream);
    let (scale, mut room) = (stream.scale, MAX_ANTICIPATED);
    let levels = 0..=scale.top_level();
    let reached = edits
        .take(MAX_ANTICIPATED)
        .flat_map(|edit| levels.clone().map(|level| edit.tiles_in_reach(scale, level)));
    let likely = reached
        .filter(|tiles| tiles.count() <= MAX_ANTICIPATED as u64)
        .flat_map(|tiles| tiles.tiles());
    for tile in outdated_tiles(stream).into_iter().chain(likely) {
        let item = Item::Tile(tile);
        let is_free =
            |_: &_| room > 0 && !stream.has::<Change>(item) && !stream.has::<Anticipated>(item);
        let Some(seams) = stream.shown(tile).filter(is_free).map(|shown| shown.seams()) else {
            continue;
        };
        let field = FieldSource::After {
            batch: Arc::clone(batch),
            is_outdated: stream.has::<Edited>(item),
        };
        let work = TileWork {
            kept: keep_samples(stream, item),
            ..TileWork::new(tile, seams, field, stream.limits.tolerance)
        };
        stream.insert(item, Anticipated(Task::new(Some(Subject::Tile(tile)), work), seams));
        room -= 1;
    }
}

pub(crate) fn forget_anticipated(stream: &mut Stream) {
    for item in stream.items_with::<Anticipated>() {
        stream.remove::<Anticipated>(item);
    }
}

/// `before` is the change count from which the batch began. `revealed` are the withheld tiles that it
/// has brought into sight, which must come with its hole.
pub(crate) fn mark_edited(
    stream: &mut Stream,
    batch: &AppliedBatch,
    before: u64,
    revealed: &[TileCoord],
) {
    stream.edited_ground.extend(&batch.footprints);
    stream.harvested.extend(&batch.harvested);
    stream.are_edits_one_group |= !revealed.is_empty();
    let mut tiles = batch.tiles.clone();
    tiles.retain(|&tile| !stream.stays_withheld(tile) && revealed.binary_search(&tile).is_err());
    for &tile in tiles.iter().chain(revealed) {
        let item = Item::Tile(tile);
        let is_building = stream.has::<Building>(item) || stream.has::<Built>(item);
        if is_building || stream.has::<Shown>(item) {
            let first = || Edited { sequence: before, shown: before, moved_ground: Vec::new() };
            let mut edited = stream.remove(item).unwrap_or_else(first);
            edited.add(tile, batch);
            stream.insert(item, edited);
            stream.outbox.mark_outdated(tile);
        } else if stream.remove::<Failed>(item).is_some() {
            stream.requeue(item);
        }
        if let Some(group) = stream.groups.owner(item).filter(|_| is_building) {
            (group.is_sealed, group.purpose) = (true, Purpose::Edits);
        }
    }
}

impl Edited {
    fn add(&mut self, tile: TileCoord, batch: &AppliedBatch) {
        self.sequence = batch.log.change_count();
        let first = batch.moved_ground.partition_point(|&(other, _)| other < tile);
        let own = batch.moved_ground[first..].iter().take_while(|&&(other, _)| other == tile);
        self.moved_ground.extend(own.map(|&(_, ground)| (self.sequence, ground)));
        if self.moved_ground.len() > MAX_MOVED_BOXES {
            let all =
                self.moved_ground.drain(..).map(|(_, ground)| ground).reduce(Footprint::union);
            self.moved_ground.extend(all.map(|all| (self.sequence, all)));
        }
    }
}

/// Where the host's level-0 meshes lack an edit.
pub(crate) fn moved_ground(stream: &mut Stream) -> Option<Arc<[Footprint]>> {
    stream.any_has::<Edited>().then(|| {
        let tiles = stream.entities.query_mut::<&Edited>().into_iter();
        tiles.flat_map(|edited| &edited.moved_ground).map(|&(_, ground)| ground).collect()
    })
}

/// Gives each clump of edited tiles a group, once no sealed group has any of them.
pub(crate) fn group_edited(stream: &mut Stream) {
    for clump in outdated_clumps(stream).0 {
        let claims: Vec<_> = clump.iter().copied().map(Item::Tile).collect();
        let owners = stream.groups.owners_of(&claims);
        if stream.groups.obstacle(&owners, 0).is_none() {
            stream.groups.join(&owners, &claims);
            show_edits(stream, &clump);
            stream.are_edits_one_group = false;
        }
    }
}

/// Has the group that claims some edited tiles rebuild them.
pub(super) fn show_edits(stream: &mut Stream, tiles: &[TileCoord]) {
    let mut unplanned = tiles.iter().copied().map(Item::Tile).collect::<Vec<_>>();
    unplanned.retain(|&item| stream.has::<Edited>(item) && !stream.has::<Change>(item));
    unplanned.iter().for_each(|&item| stream.plan_change(item, Change::Show));
    let Some(group) = tiles.first().and_then(|&tile| stream.groups.owner(Item::Tile(tile))) else {
        return;
    };
    group.purpose = Purpose::Edits;
    if !unplanned.is_empty() {
        group.max_size = group.size + URGENT_GROWTH;
    }
}

/// In order.
fn outdated_tiles(stream: &mut Stream) -> Vec<TileCoord> {
    stream.items_with::<Edited>().into_iter().filter_map(Item::tile).collect()
}

/// The outdated tiles, in sets that must each change in one frame.
pub(super) fn outdated_clumps(stream: &mut Stream) -> Clumps {
    let tiles = outdated_tiles(stream);
    let are_one = stream.are_edits_one_group && !tiles.is_empty();
    if are_one { Clumps(vec![tiles]) } else { Clumps::new(&tiles) }
}
