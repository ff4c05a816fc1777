//! Boxes around what edits have changed.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::ChunkCoord;
use crate::lattice::grid::{Scale, TILE_CELLS, TileBox, VoxelBox};

/// The most boxes that [`Footprints`] keeps apart in one chunk.
const MAX_APART: usize = 4;

/// A box of lattice points that edits changed, or that props stand on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint(pub(crate) VoxelBox);

impl Footprint {
    /// The tiles of a level whose meshes read it.
    pub fn tiles(self, level: u8) -> TileBox {
        // A tile reads from one step before its first corner to one step past its last.
        let step = 1 << level;
        let read = VoxelBox { min: self.0.min - step - 1, max: self.0.max + step };
        let indices = read.in_cubes_of(TILE_CELLS * step);
        TileBox { level, min: indices.min.into(), max: indices.max.into() }
    }

    /// Whether the space between its points meets a box in metres. The box's own surface counts.
    pub fn meets(self, min: [f64; 3], max: [f64; 3], scale: Scale) -> bool {
        let (first, last) = (scale.metres(self.0.min), scale.metres(self.0.max));
        first.cmple(max.into()).all() && last.cmpge(min.into()).all()
    }

    /// A footprint that holds both.
    pub fn union(self, other: Self) -> Self {
        Self(self.0.union(other.0))
    }

    /// The same with so many more metres on every side.
    pub fn grown(self, metres: f64, scale: Scale) -> Self {
        let voxels = (metres / scale.voxel_size()).ceil() as i32;
        Self(VoxelBox { min: self.0.min - voxels, max: self.0.max + voxels })
    }

    /// Whether they share a point.
    pub fn overlaps(self, other: Self) -> bool {
        self.0.overlaps(other.0)
    }
}

/// Footprints that each lie in one chunk. Those that touch are joined, so two drills stay apart.
#[derive(Default)]
pub struct Footprints(BTreeMap<ChunkCoord, SmallVec<[Footprint; 2]>>);

impl Footprints {
    /// It must lie in one chunk.
    pub fn add(&mut self, mut new: Footprint) {
        let boxes = self.0.entry(ChunkCoord::of(new.0.min)).or_default();
        let touches = |new: Footprint, old: &Footprint| {
            old.0.overlaps(VoxelBox { min: new.0.min - 1, max: new.0.max + 1 })
        };
        while let Some(place) =
            boxes.iter().position(|old| touches(new, old) || boxes.len() == MAX_APART)
        {
            new = new.union(boxes.remove(place));
        }
        boxes.push(new);
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Chunk by chunk.
    pub fn iter(&self) -> impl Iterator<Item = Footprint> {
        self.0.values().flatten().copied()
    }
}
