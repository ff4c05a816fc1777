//! What all the viewers want together.

use std::sync::Arc;

use ahash::AHashMap;
use glam::DVec3;
use speleo_engine::{CellCoord, Plan, Scale, TileCoord};

use super::Item;
use super::reach::{Reach, tile_bounds};

pub(super) struct Demand {
    plan: Arc<Plan>,
    scale: Scale,
    top_level: u8,
    /// The viewers that list props.
    listing: Vec<Arc<Reach>>,
    /// The viewers that want any tile in each top-level tile.
    by_root: AHashMap<TileCoord, Vec<Arc<Reach>>>,
    /// Tiles this many metres from every viewer are not wanted. The cap on memory lowers it.
    pub horizon: f64,
}

impl Demand {
    pub fn new(plan: Arc<Plan>, horizon: f64) -> Self {
        let scale = plan.spec().scale();
        Self {
            plan,
            scale,
            top_level: scale.top_level(),
            listing: Vec::new(),
            by_root: AHashMap::new(),
            horizon,
        }
    }

    pub fn add(&mut self, reach: &Arc<Reach>) {
        self.listing.extend(reach.lists_props().then(|| Arc::clone(reach)));
        for root in reach.roots().tiles() {
            self.by_root.entry(root).or_default().push(Arc::clone(reach));
        }
    }

    pub fn remove(&mut self, reach: &Arc<Reach>) {
        self.listing.retain(|other| !Arc::ptr_eq(other, reach));
        for root in reach.roots().tiles() {
            let reaches = self.by_root.entry(root).or_default();
            reaches.retain(|other| !Arc::ptr_eq(other, reach));
            if reaches.is_empty() {
                self.by_root.remove(&root);
            }
        }
    }

    pub fn roots(&self) -> Vec<TileCoord> {
        self.by_root.keys().copied().collect()
    }

    pub fn splits(&self, tile: TileCoord) -> bool {
        self.near_tile(tile).iter().any(|reach| reach.splits(tile))
    }

    pub fn collides_with(&self, tile: TileCoord) -> bool {
        self.near_tile(tile).iter().any(|reach| reach.collides_with(tile))
    }

    /// Metres to the nearest viewer that covers a tile or lists a cell. `None` if none does.
    pub fn distance(&self, item: Item) -> Option<f64> {
        match item {
            Item::Tile(tile) => {
                let bounds = tile_bounds(self.scale, tile);
                let covering = self.near_tile(tile).iter().filter(|reach| reach.covers(tile));
                covering.map(|reach| reach.distance_to(bounds)).reduce(f64::min)
            }
            Item::Cell(cell) => self.cell_distance(cell),
        }
    }

    pub fn wants(&self, item: Item) -> bool {
        self.distance(item)
            .is_some_and(|distance| matches!(item, Item::Cell(_)) || distance < self.horizon)
    }

    fn cell_distance(&self, cell: CellCoord) -> Option<f64> {
        let [min, max] = cell.bounds(&self.plan).map(DVec3::from);
        let listing = self.listing.iter().filter(|reach| reach.wants_cell(cell));
        listing.map(|reach| reach.distance_to((min, max))).reduce(f64::min)
    }

    fn near_tile(&self, tile: TileCoord) -> &[Arc<Reach>] {
        let root =
            TileCoord { level: self.top_level, index: tile.to_box().at_level(self.top_level).min };
        self.by_root.get(&root).map_or(&[], Vec::as_slice)
    }
}
