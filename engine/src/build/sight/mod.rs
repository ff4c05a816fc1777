//! Proves which tiles no eye near a viewer can see.

mod beams;
mod lookout;
mod slab;
mod sweep;

use ahash::{AHashMap, AHashSet};
use glam::DVec3;

use crate::lattice::grid::TileCoord;
use crate::world::edits::Footprint;
use crate::world::solid_blocks::BlockLayers;
pub use lookout::{Lookout, SIGHT_DRIFT};
pub use sweep::{FaceSight, SightSweep};

/// What was seen stays until the viewer is this many metres from where it last saw that.
const KEPT_RANGE: f64 = 16.0;

/// All that can be seen from around one place, and the rock that hides the rest.
pub struct Sight {
    lookout: Lookout,
    /// The tiles in which anything may be seen, each with the place from which it last was.
    seen: AHashMap<TileCoord, DVec3>,
    /// The coarser tiles that hold any of them, up to `top_level`.
    above: AHashSet<TileCoord>,
    top_level: u8,
    /// The solid blocks that beams touched, in layers along each axis.
    walls: [AHashMap<TileCoord, BlockLayers>; 3],
}

impl Sight {
    /// From the sweeps of all six faces. It keeps what `before` saw from nearby. `top_level` is that
    /// of the coarsest tiles that it is asked about.
    pub fn new(
        lookout: Lookout,
        faces: &[&FaceSight],
        before: Option<&Self>,
        top_level: u8,
    ) -> Self {
        let at = DVec3::from(lookout.at);
        let kept = before.iter().flat_map(|before| &before.seen);
        let kept = kept.filter(|(_, from)| from.distance(at) <= KEPT_RANGE);
        let mut seen: AHashMap<_, _> = kept.map(|(&tile, &from)| (tile, from)).collect();
        let mut walls: [AHashMap<_, BlockLayers>; 3] = Default::default();
        for face in faces {
            for (&tile, found) in &face.tiles {
                let (mut open, mut wall) = (found.lit, found.lit);
                open.remove(&found.solid);
                wall.remove(&open);
                seen.extend(children_with(tile, &open, face.axis).map(|child| (child, at)));
                let walls = &mut walls[face.axis].entry(tile).or_default().0;
                walls.iter_mut().zip(wall.0).for_each(|(walls, wall)| *walls |= wall);
            }
        }
        let top_level = seen.keys().map(|tile| tile.level + 1).fold(top_level, u8::max);
        let mut above = AHashSet::new();
        for &(mut tile) in seen.keys() {
            while tile.level < top_level && above.insert(tile.parent()) {
                tile = tile.parent();
            }
        }
        Self { lookout, seen, above, top_level, walls }
    }

    /// What it was worked out for.
    pub fn lookout(&self) -> Lookout {
        self.lookout
    }

    /// False only if nothing in the tile can be seen.
    pub fn shows(&self, tile: TileCoord) -> bool {
        let coarser = |tile: &TileCoord| (tile.level < self.top_level).then(|| tile.parent());
        self.above.contains(&tile)
            || std::iter::successors(Some(tile), coarser).any(|tile| self.seen.contains_key(&tile))
    }

    /// In order: the tiles for which, or inside which, `before` may answer otherwise.
    pub fn changes_since(&self, before: Option<&Self>) -> SightChanges {
        let (no_tiles, no_parents) = Default::default();
        let (seen, above) = before.map_or((&no_tiles, &no_parents), |old| (&old.seen, &old.above));
        let come = self.seen.keys().filter(|tile| !seen.contains_key(tile));
        let gone = seen.keys().filter(|tile| !self.seen.contains_key(tile));
        let mut changes = SightChanges {
            subtrees: come.chain(gone).copied().collect(),
            tiles: self.above.symmetric_difference(above).copied().collect(),
        };
        changes.subtrees.sort_unstable();
        changes.tiles.sort_unstable();
        changes
    }

    /// Whether digging in a box may show more than it does.
    pub fn rests_on(&self, ground: Footprint) -> bool {
        let mut tiles = (0..=self.top_level).flat_map(|level| ground.tiles(level).tiles());
        tiles.any(|tile| {
            self.walls.iter().enumerate().any(|(axis, walls)| {
                let wall = walls.get(&tile);
                wall.is_some_and(|wall| wall.meets(&BlockLayers::touching(tile, ground.0, axis)))
            })
        })
    }
}

/// Where two sights differ.
pub struct SightChanges {
    /// For these tiles, and all inside them.
    pub subtrees: Vec<TileCoord>,
    /// For these alone.
    pub tiles: Vec<TileCoord>,
}

/// The children of a tile that have any of some blocks. A tile of level 0 stands for its own.
fn children_with(
    tile: TileCoord,
    blocks: &BlockLayers,
    axis: usize,
) -> impl Iterator<Item = TileCoord> {
    /// The blocks of a layer that are in its first four rows and columns.
    const QUARTER: u64 = 0x0F0F_0F0F;
    let halves =
        [&blocks.0[..4], &blocks.0[4..]].map(|half| half.iter().fold(0, |all, layer| all | layer));
    tile.children().filter(move |child| {
        let [layer, column, row] = [0, 1, 2].map(|next| child.index[(axis + next) % 3] & 1);
        match tile.level {
            0 => halves != [0; 2],
            _ => halves[layer as usize] & QUARTER << (4 * column + 32 * row) != 0,
        }
    })
}
