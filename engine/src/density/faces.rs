//! Hands the blocks on a tile's face to the neighbour that has the same ones.
//!
//! A tile's samples are 9³ blocks, and the next tile's begin 8 blocks on. So with nothing handed
//! over, three blocks in ten would be evaluated again.

use std::sync::{Mutex, PoisonError};

use ahash::AHashMap;
use glam::IVec3;

use crate::density::densities::Densities;

/// The most that the faces of one plan take.
const MAX_BYTES: usize = 6 << 20;
/// What holding a face costs, beyond its blocks.
const ENTRY_BYTES: usize = 96;

/// Names a flat layer of 9 × 9 blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FaceCoord {
    /// Its first lattice point, and the voxels between its points.
    pub first: IVec3,
    pub step: i32,
    /// The axis that it lies across.
    pub axis: usize,
}

/// Who has a face's blocks among its samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sharer {
    /// The tile before it along its axis, and the one after.
    TileBefore,
    TileAfter,
    /// A coarser tile, whose seam stands in for one of those.
    Seam,
}

/// The generated field in one block of a face.
#[derive(Clone, Copy)]
pub(crate) struct FaceBlock {
    /// From the face's first block.
    pub index: [u8; 3],
    pub densities: Densities,
}

/// The faces that wait for a second tile. Owned by one plan, and a block's values depend only on
/// its place, so what is kept changes no result.
#[derive(Default)]
pub(crate) struct Faces(Mutex<Generations>);

/// When the newer fills half of [`MAX_BYTES`], the older is forgotten.
#[derive(Default)]
struct Generations {
    newer: AHashMap<FaceCoord, Face>,
    newer_bytes: usize,
    older: AHashMap<FaceCoord, Face>,
}

#[derive(Clone)]
struct Face {
    giver: Sharer,
    blocks: Box<[FaceBlock]>,
}

impl Face {
    fn bytes(&self) -> usize {
        size_of_val(&*self.blocks) + ENTRY_BYTES
    }
}

impl Faces {
    /// The blocks that another sharer gave. A seam leaves them for the tile that will replace it.
    pub fn take(&self, coord: FaceCoord, taker: Sharer) -> Option<Box<[FaceBlock]>> {
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let face = kept.newer.get(&coord).or_else(|| kept.older.get(&coord))?;
        match taker {
            _ if face.giver == taker => None,
            Sharer::Seam => Some(face.blocks.clone()),
            Sharer::TileBefore | Sharer::TileAfter => kept.remove(coord).map(|face| face.blocks),
        }
    }

    /// Keeps the blocks of a face that a sharer has evaluated.
    pub fn give(&self, coord: FaceCoord, giver: Sharer, blocks: &[FaceBlock]) {
        let face = Face { giver, blocks: blocks.into() };
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        kept.remove(coord);
        let mut forgotten = None;
        if kept.newer_bytes + face.bytes() > MAX_BYTES / 2 {
            let newer = std::mem::take(&mut kept.newer);
            forgotten = Some(std::mem::replace(&mut kept.older, newer));
            kept.newer_bytes = 0;
        }
        kept.newer_bytes += face.bytes();
        kept.newer.insert(coord, face);
        // They are freed once the lock is open again.
        drop(kept);
        drop(forgotten);
    }
}

impl Generations {
    fn remove(&mut self, coord: FaceCoord) -> Option<Face> {
        let newer = self.newer.remove(&coord).inspect(|face| self.newer_bytes -= face.bytes());
        newer.or_else(|| self.older.remove(&coord))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCK: FaceBlock =
        FaceBlock { index: [0; 3], densities: Densities { values: [0; 64], rock: 0 } };

    fn coord(x: i32) -> FaceCoord {
        FaceCoord { first: IVec3::X * x, step: 1, axis: 0 }
    }

    #[test]
    fn a_face_waits_for_the_tile_on_its_other_side() {
        let faces = Faces::default();
        faces.give(coord(0), Sharer::TileBefore, &[BLOCK]);
        assert!(faces.take(coord(0), Sharer::TileBefore).is_none());
        assert!(faces.take(coord(0), Sharer::Seam).is_some());
        assert!(faces.take(coord(0), Sharer::TileAfter).is_some());
        assert!(faces.take(coord(0), Sharer::TileAfter).is_none());
    }

    #[test]
    fn only_the_newest_faces_are_kept_within_the_limit() {
        let (faces, blocks) = (Faces::default(), [BLOCK; 81]);
        (0..2000).for_each(|x| faces.give(coord(x), Sharer::TileBefore, &blocks));
        let is_kept = |x: &i32| faces.take(coord(*x), Sharer::Seam).is_some();
        let kept: Vec<i32> = (0..2000).filter(is_kept).collect();
        assert!((MAX_BYTES / 3..MAX_BYTES).contains(&(kept.len() * size_of_val(&blocks))));
        assert_eq!(kept[0] as usize, 2000 - kept.len());
    }
}
