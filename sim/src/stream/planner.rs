//! Moves the tree toward what the viewers want, one sound change at a time, nearest first.

use std::collections::BTreeSet;
use std::sync::Arc;

use ahash::AHashMap;
use speleo_engine::{Plan, TileCoord};

use super::demand::Demand;
use super::tree::Tree;
use super::{Item, Reach};

/// The most tiles that one split or merge changes: a tile, its children and 18 neighbours.
const LARGEST_CHANGE: usize = 27;

/// No item sorts before it.
const FIRST_ITEM: Item = Item::Tile(TileCoord { level: 0, index: [i32::MIN; 3] });

/// A difference between the tree and the demand.
#[derive(Clone, Copy, PartialEq)]
enum Wish {
    Split(TileCoord),
    Merge(TileCoord),
    Show,
    Hide,
}

/// Wishes are granted in this order, and then by distance.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// Splits of space that shows nothing. They build nothing, and spare tiles a second build.
    Free,
    Collision,
    Scenery,
    Hide,
    Merge,
}

/// An urgency, a distance in centimetres, and the item, which breaks ties.
type Rank = (Urgency, u64, Item);

pub(super) struct Planner {
    pub demand: Demand,
    pub tree: Tree,
    wishes: BTreeSet<Rank>,
    ranks: AHashMap<Item, Rank>,
    granted: u64,
}

impl Planner {
    pub fn new(plan: Arc<Plan>, horizon: f64) -> Self {
        let tree = Tree::new(plan.spec().scale().top_level());
        Self {
            demand: Demand::new(plan, horizon),
            tree,
            wishes: BTreeSet::new(),
            ranks: AHashMap::new(),
            granted: 0,
        }
    }

    pub fn is_content(&self) -> bool {
        self.wishes.is_empty()
    }

    pub fn wish_count(&self) -> usize {
        self.wishes.len()
    }

    /// A viewer came, moved or left.
    pub fn replace(&mut self, old: Option<&Arc<Reach>>, new: Option<&Arc<Reach>>) {
        old.into_iter().for_each(|old| self.demand.remove(old));
        new.into_iter().for_each(|new| self.demand.add(new));

        let reaches = [old, new];
        let roots: BTreeSet<_> =
            reaches.iter().flatten().flat_map(|reach| reach.roots().tiles()).collect();

        let every = self.demand.horizon.is_finite();
        // Ground that is still wished for is ranked again, since the viewer may be nearer to it now.
        let first = (Urgency::Collision, 0, FIRST_ITEM);
        let lacks_ground = self.wishes.range(first..).next().is_some_and(|rank| rank.0 == first.0);
        self.review(roots.into_iter().collect(), |tile| {
            if let (Some(old), Some(new), false) = (old, new, every)
                && !(lacks_ground && new.collides_with(tile))
                && old.agrees_within(new, tile)
            {
                return None;
            }
            let [old, new] = reaches.map(|r| {
                r.map_or([false; 3], |r| [r.splits(tile), r.covers(tile), r.collides_with(tile)])
            });
            (old != [false; 3] || new != [false; 3]).then_some(every || old != new)
        });
        for (own, other) in [(old, new), (new, old)] {
            let cells = own.iter().flat_map(|own| own.cells_beyond(other.map(Arc::as_ref)));
            cells.for_each(|cell| self.examine(Item::Cell(cell)));
        }
    }

    /// Wants every tile again, however far.
    pub fn lift_horizon(&mut self) {
        self.demand.horizon = f64::INFINITY;
        self.review(self.demand.roots(), |_| Some(true));
    }

    /// Grants up to `count` wishes. Returns false if the next would take the draft past `limit`.
    pub fn draft(&mut self, limit: usize, count: usize) -> bool {
        for _ in 0..count {
            let Some(item) = self.next_item() else { break };
            let wish = self.wish(item);
            let size = if matches!(wish, Some(Wish::Split(_) | Wish::Merge(_))) {
                LARGEST_CHANGE
            } else {
                1
            };
            if self.tree.draft_size() > 0 && self.tree.draft_size().saturating_add(size) > limit {
                return false;
            }
            match wish {
                Some(Wish::Split(tile)) => self.split(self.tree.first_to_split(tile)),
                Some(Wish::Merge(tile)) => self.merge(self.tree.first_to_merge(tile)),
                Some(Wish::Show) => self.tree.show(item),
                Some(Wish::Hide) => drop(self.tree.hide(item)),
                None => {}
            }
            self.examine(item);
            self.granted += 1;
        }
        true
    }

    /// Every other wish gives something up, so that memory returns however busy the viewers are.
    fn next_item(&self) -> Option<Item> {
        let first_release = (Urgency::Hide, 0, FIRST_ITEM);
        let release = self.wishes.range(first_release..).next().filter(|_| self.granted % 2 == 1);
        release.or(self.wishes.first()).map(|&(_, _, item)| item)
    }

    fn split(&mut self, tile: TileCoord) {
        let was_shown = self.tree.hide(Item::Tile(tile));
        for child in tile.children().map(Item::Tile) {
            if was_shown && self.demand.wants(child) {
                self.tree.show(child);
            }
        }
        self.finish_change(tile, true);
    }

    fn merge(&mut self, tile: TileCoord) {
        let shown_children =
            tile.children().filter(|&child| self.tree.hide(Item::Tile(child))).count();
        if shown_children > 0 && self.demand.wants(Item::Tile(tile)) {
            self.tree.show(Item::Tile(tile));
        }
        self.finish_change(tile, false);
    }

    fn finish_change(&mut self, tile: TileCoord, is_split: bool) {
        self.tree.set_split(tile, is_split);
        tile.children().chain([tile]).for_each(|tile| self.examine(Item::Tile(tile)));
    }

    /// Walks down from `roots`. `changed` gives `None` to skip a subtree, and otherwise whether the
    /// demand for the tile may have changed.
    fn review(&mut self, mut stack: Vec<TileCoord>, changed: impl Fn(TileCoord) -> Option<bool>) {
        while let Some(tile) = stack.pop() {
            let Some(changed) = changed(tile) else { continue };

            if changed || self.ranks.contains_key(&Item::Tile(tile)) {
                self.examine(Item::Tile(tile));
            }
            if self.tree.is_split(tile) {
                stack.extend(tile.children());
            }
        }
    }

    /// Brings an item's place in the queue of wishes up to date.
    pub fn examine(&mut self, item: Item) {
        let rank = self.wish(item).map(|wish| self.rank(item, wish));
        let old = match rank {
            Some(rank) => self.ranks.insert(item, rank),
            None => self.ranks.remove(&item),
        };
        if old != rank {
            old.map(|old| self.wishes.remove(&old));
            self.wishes.extend(rank);
        }
    }

    fn wish(&self, item: Item) -> Option<Wish> {
        if let Item::Tile(tile) = item {
            match (self.tree.is_split(tile), self.demand.splits(tile)) {
                _ if !self.tree.exists(tile) => return None,
                (true, true) => return None,
                (true, false) => return Some(Wish::Merge(tile)),
                (false, true) => return Some(Wish::Split(tile)),
                (false, false) => {}
            }
        }
        match (self.tree.is_shown(item), self.demand.wants(item)) {
            (false, true) => Some(Wish::Show),
            (true, false) => Some(Wish::Hide),
            _ => None,
        }
    }

    fn rank(&self, item: Item, wish: Wish) -> Rank {
        let centimetres =
            || self.demand.distance(item).map_or(u64::MAX, |metres| (metres * 100.0) as u64);
        match (wish, item) {
            (Wish::Hide, _) => (Urgency::Hide, 0, item),
            (Wish::Merge(_), _) => (Urgency::Merge, 0, item),
            (Wish::Split(_), _) if !self.tree.is_shown(item) => {
                (Urgency::Free, centimetres(), item)
            }
            (_, Item::Tile(tile)) if self.demand.collides_with(tile) => {
                (Urgency::Collision, centimetres(), item)
            }
            _ => (Urgency::Scenery, centimetres(), item),
        }
    }
}
