//! Where records have changed a world.

use std::collections::BTreeSet;

use crate::lattice::grid::{Scale, TileBox, TileCoord, VoxelBox};
use crate::world::edits::{Footprint, Footprints};
use crate::world::snapshot::Snapshot;

/// What must be built again after some records.
#[derive(Default)]
pub struct Touched {
    /// Each within one brick.
    boxes: Vec<VoxelBox>,
    points: Footprints,
    /// Noted brick by brick, since a chunk's footprint around a slanted brush reaches more.
    tiles: BTreeSet<TileCoord>,
    last_tiles: Vec<Option<TileBox>>,
    moved: Vec<Footprint>,
}

impl Touched {
    /// The points that have changed, in a few boxes for each chunk.
    pub fn footprints(&self) -> impl Iterator<Item = Footprint> {
        self.points.iter()
    }

    /// The tiles of every level whose meshes read those.
    pub fn tiles(&self) -> &BTreeSet<TileCoord> {
        &self.tiles
    }

    /// Boxes around all the ground that has moved, come or gone.
    pub fn moved_ground(&self) -> &[Footprint] {
        &self.moved
    }

    /// The points are within one brick.
    pub(super) fn add_points(&mut self, points: VoxelBox, scale: Scale) {
        self.boxes.push(points);
        let points = Footprint(points);
        self.points.add(points);
        self.last_tiles.resize(usize::from(scale.top_level()) + 1, None);
        for (level, last) in (0..).zip(&mut self.last_tiles) {
            let tiles = points.tiles(level);
            if last.replace(tiles) != Some(tiles) {
                self.tiles.extend(tiles.tiles());
            }
        }
    }

    /// Adds those of another's boxes in which two worlds have different bricks.
    pub(super) fn add_differing(&mut self, other: &Self, [old, new]: [&Snapshot; 2]) {
        let differs = |points: VoxelBox| old.edits.hash_in(points) != new.edits.hash_in(points);
        for &points in other.boxes.iter().filter(|&&points| differs(points)) {
            self.add_points(points, new.scale());
        }
        self.moved.extend(other.moved.iter().filter(|corners| differs(corners.0)));
    }

    pub(super) fn add_moved_ground(&mut self, corners: VoxelBox) {
        self.moved.push(Footprint(corners));
    }
}
