//! Changes the octree of tiles, one sound step at a time.
//!
//! The tree is as it will be once every group is published. It is balanced: all 26 neighbours of a
//! split tile exist, so touching leaves are within one level. Above the world's top level it goes on
//! with tiles that are only ever split, so that even the widest view is opened up lazily.

use smallvec::{SmallVec, smallvec};
use speleo_engine::{Plan, Seams, TileCoord};

use super::Stream;
use super::clumps::Clumps;
use super::components::{Change, Item, Split, Wanted};
use super::edited::show_edits;
use super::groups::GroupId;
use super::queue::Place;
use super::want::assess;

/// A tile, its neighbours and its children.
const AROUND: usize = 27 + 8;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Show(TileCoord),
    Split(TileCoord),
    Merge(TileCoord),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    /// It split or merged tiles in a group, which the next step may join.
    Reshaped,
    /// It changed the tree where the host holds nothing.
    Free,
    /// It needs no other step with it, or else was left since it joins no group.
    Apart,
    Blocked(GroupId),
    /// It must wait for the next frame.
    Deferred,
}

/// Takes a step, unless a group that it cannot join is in the way.
pub(super) fn try_step(
    stream: &mut Stream,
    plan: &Plan,
    step: Step,
    outdated: &Clumps,
    must_join: bool,
) -> Verdict {
    if matches!(step, Step::Split(tile) if stream.entity(Item::Tile(tile)).is_none()) {
        // A review has yet to reach it.
        return Verdict::Deferred;
    }
    if must_join && matches!(step, Step::Show(_)) {
        return Verdict::Apart;
    }
    let changed = changed_by(stream, step);
    let is_going = |&tile: &TileCoord| stream.wanted(Item::Tile(tile)).place == Some(Place::Hide);
    if matches!(step, Step::Merge(_)) && changed.iter().any(is_going) {
        // Once they have gone it needs no group, and so holds up nothing.
        return Verdict::Deferred;
    }
    // A new mesh must not meet one that lacks an edit, so those go with it.
    let edited = outdated.touching(&changed);
    let mut claims = claimed_by(step);
    claims.extend(edited.iter().copied().map(Item::Tile));
    let owners = stream.groups.owners_of(&claims);
    if must_join && owners.is_empty() {
        return Verdict::Apart;
    }
    if let Some(group) = stream.groups.obstacle(&owners, changed.len().max(1)) {
        return Verdict::Blocked(group);
    }
    let is_free = changed.is_empty() && owners.is_empty();
    if !is_free {
        stream.groups.join(&owners, &claims).size += 1;
        show_edits(stream, &edited);
    }
    match step {
        Step::Show(_) => {}
        Step::Split(tile) => split(stream, plan, tile),
        Step::Merge(tile) => merge(stream, tile),
    }
    for item in changed.into_iter().map(Item::Tile) {
        let change = if stream.should_show(item) { Change::Show } else { Change::Remove };
        stream.plan_change(item, change);
    }
    match step {
        Step::Show(_) => Verdict::Apart,
        _ if is_free => Verdict::Free,
        _ => Verdict::Reshaped,
    }
}

fn claimed_by(step: Step) -> SmallVec<[Item; AROUND]> {
    match step {
        Step::Show(tile) => smallvec![Item::Tile(tile)],
        Step::Split(tile) | Step::Merge(tile) => {
            tile.children().chain(tile.to_box().grown(1).tiles()).map(Item::Tile).collect()
        }
    }
}

/// The tiles whose meshes come, go or get other seams.
fn changed_by(stream: &Stream, step: Step) -> SmallVec<[TileCoord; AROUND]> {
    let tile = match step {
        Step::Show(tile) => return smallvec![tile],
        Step::Split(tile) | Step::Merge(tile) => tile,
    };
    let is_held = |&tile: &TileCoord| stream.is_held(Item::Tile(tile));
    let mut changed: SmallVec<_> = tile.children().chain([tile]).collect();
    if !changed.iter().rev().any(is_held) {
        changed.clear();
    }
    let neighbors = Seams::neighbors().map(|offset| tile.neighbor(offset));
    changed.extend(neighbors.filter(|tile| is_held(tile) && !stream.stays_withheld(*tile)));
    changed
}

fn split(stream: &mut Stream, plan: &Plan, tile: TileCoord) {
    let (item, viewers) = (Item::Tile(tile), stream.wanted(Item::Tile(tile)).by);
    stream.insert(item, Split);
    stream.splits.insert(item);
    stream.requeue(item);
    tile.children().for_each(|child| assess(stream, plan, Item::Tile(child), viewers));
}

fn merge(stream: &mut Stream, tile: TileCoord) {
    stream.remove::<Split>(Item::Tile(tile));
    stream.splits.remove(&Item::Tile(tile));
    stream.requeue(Item::Tile(tile));
    tile.children().for_each(|child| stream.set_wanted(Item::Tile(child), Wanted::default()));
}

impl Stream {
    pub(super) fn is_split(&self, tile: TileCoord) -> bool {
        tile.level > 0 && self.splits.contains(&Item::Tile(tile))
    }

    pub(super) fn seams(&self, tile: TileCoord) -> Seams {
        if tile.level == 0 {
            Seams::NONE
        } else {
            Seams::from_fn(|offset| self.is_split(tile.neighbor(offset)))
        }
    }

    /// The tile itself if it can be split now, or else one that must be split first.
    pub(super) fn first_to_split(&self, tile: TileCoord) -> TileCoord {
        let margin = i32::from(tile.level < self.scale.top_level());
        let parents = tile.to_box().grown(margin).at_level(tile.level + 1).tiles();
        let is_root = tile.level == super::reach::root_level(self.scale);
        let unsplit = parents.take_while(|_| !is_root).find(|&parent| !self.is_split(parent));
        unsplit.map_or(tile, |parent| self.first_to_split(parent))
    }

    /// The tile itself if it can be merged now, or else one that must be merged first.
    pub(super) fn first_to_merge(&self, tile: TileCoord) -> TileCoord {
        let margin = i32::from(tile.level <= self.scale.top_level());
        let mut finer = tile.to_box().at_level(tile.level - 1).grown(margin).tiles();
        finer.find(|&other| self.is_split(other)).map_or(tile, |other| self.first_to_merge(other))
    }

    /// A neighbour that one of the tile's viewers wants split, and is not yet.
    pub(super) fn neighbor_to_split(&self, tile: TileCoord) -> Option<TileCoord> {
        let reaches = self
            .wanted(Item::Tile(tile))
            .by
            .without(self.unsettled())
            .iter()
            .filter_map(|seat| self.viewers.reach(seat));
        let mut wanted = reaches.flat_map(|reach| reach.splits_around(tile));
        wanted.find(|&neighbor| !self.is_split(neighbor))
    }
}
