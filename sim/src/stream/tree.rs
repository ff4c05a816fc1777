//! The tiles and cells that the host will hold once every planned step is published.
//!
//! Tiles form octrees. A tile that is not split is a leaf, and a leaf may be shown or not. Split
//! tiles are balanced: all 26 neighbours of one exist, so touching leaves are within one level.

use ahash::{AHashMap, AHashSet};
use speleo_engine::{Seams, TileCoord};

use super::Item;

pub(super) struct Tree {
    top_level: u8,
    split: AHashSet<TileCoord>,
    /// With the seams that each was last ordered with.
    shown: AHashMap<Item, Seams>,
    /// What changed since the last step: in what order, and its entry in `shown` before.
    draft: AHashMap<Item, (u64, Option<Seams>)>,
    touches: u64,
}

impl Tree {
    pub fn new(top_level: u8) -> Self {
        Self {
            top_level,
            split: AHashSet::new(),
            shown: AHashMap::new(),
            draft: AHashMap::new(),
            touches: 0,
        }
    }

    pub fn is_root(&self, tile: TileCoord) -> bool {
        tile.level == self.top_level
    }

    pub fn exists(&self, tile: TileCoord) -> bool {
        self.is_root(tile) || self.is_split(tile.parent())
    }

    pub fn is_split(&self, tile: TileCoord) -> bool {
        tile.level > 0 && self.split.contains(&tile)
    }

    pub fn is_shown(&self, item: Item) -> bool {
        self.shown.contains_key(&item)
    }

    pub fn draft_size(&self) -> usize {
        self.draft.len()
    }

    /// The tile itself if it can be split now, or else one that must be split first.
    pub fn first_to_split(&self, tile: TileCoord) -> TileCoord {
        let parents = tile.to_box().grown(1).at_level(tile.level + 1).tiles();
        let unsplit =
            parents.take_while(|_| !self.is_root(tile)).find(|&parent| !self.is_split(parent));
        unsplit.map_or(tile, |parent| self.first_to_split(parent))
    }

    /// The tile itself if it can be merged now, or else one that must be merged first.
    pub fn first_to_merge(&self, tile: TileCoord) -> TileCoord {
        let mut finer = tile.to_box().at_level(tile.level - 1).grown(1).tiles();
        finer.find(|&other| self.is_split(other)).map_or(tile, |other| self.first_to_merge(other))
    }

    /// The caller shows and hides the tile and its children.
    pub fn set_split(&mut self, tile: TileCoord, is_split: bool) {
        if is_split {
            self.split.insert(tile)
        } else {
            self.split.remove(&tile)
        };
        for neighbor in Seams::neighbors().map(|offset| Item::Tile(tile.neighbor(offset))) {
            if self.is_shown(neighbor) {
                self.touch(neighbor);
            }
        }
    }

    pub fn show(&mut self, item: Item) {
        self.touch(item);
        self.shown.insert(item, Seams::NONE);
    }

    /// Returns whether it was shown.
    pub fn hide(&mut self, item: Item) -> bool {
        if !self.is_shown(item) {
            return false;
        }
        if self.touch(item).is_none() {
            self.draft.remove(&item);
        }
        self.shown.remove(&item).is_some()
    }

    /// Hides what the host has already given up.
    pub fn forget(&mut self, item: Item) {
        self.shown.remove(&item);
    }

    /// What must be built, with its seams, and what must go, most urgent first.
    pub fn take_draft(&mut self) -> Vec<(Item, Option<Seams>)> {
        let mut draft: Vec<_> = self.draft.drain().collect();
        draft.sort_by_key(|&(_, (order, _))| order);
        let changes = draft.into_iter().filter_map(|(item, (_, before))| {
            let after = self.shown.get_mut(&item).map(|seams| {
                if let Item::Tile(tile @ TileCoord { level: 1.., .. }) = item {
                    *seams = Seams::from_fn(|offset| self.split.contains(&tile.neighbor(offset)));
                }
                *seams
            });
            (after != before).then_some((item, after))
        });
        let changes = changes.collect();
        if self.shown.is_empty() && self.split.is_empty() {
            *self = Self::new(self.top_level);
        }
        changes
    }

    /// Returns its entry in `shown` when the draft began.
    fn touch(&mut self, item: Item) -> Option<Seams> {
        self.touches += 1;
        self.draft.entry(item).or_insert_with(|| (self.touches, self.shown.get(&item).copied())).1
    }
}
