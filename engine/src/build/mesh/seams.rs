//! Which sides of a tile meet finer tiles.

use glam::IVec3;

use super::part::SeamPart;
use crate::lattice::grid::TileCoord;
use crate::lattice::simd::bits;

/// The [`bit`] of each face and edge: all 27 but the corners and the middle.
const NEIGHBORS: u32 = 0b010_111_010_111_101_111_010_111_010;
/// The bit of each face, and the nine bits on its side of the tile.
const FACES: [(u32, u32); 6] = [
    (1 << 4, 0o000_000_777),
    (1 << 22, 0o777_000_000),
    (1 << 10, 0o007_007_007),
    (1 << 16, 0o700_700_700),
    (1 << 12, 0o111_111_111),
    (1 << 14, 0o444_444_444),
];

/// Which of a tile's 18 face and edge neighbours are split into finer tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seams(u32);

impl Seams {
    /// No neighbour is finer.
    pub const NONE: Self = Self(0);

    /// The offsets of the 18 neighbours that a mesh depends on.
    pub fn neighbors() -> impl Iterator<Item = [i32; 3]> {
        Self(NEIGHBORS).offsets().map(Into::into)
    }

    /// Asks of each neighbour's offset whether it is finer. It may be only one level finer.
    pub fn from_fn(mut is_finer: impl FnMut([i32; 3]) -> bool) -> Self {
        let finer = Self::neighbors().filter(|&offset| is_finer(offset));
        let finer = Self(finer.map(|offset| bit(offset.into())).sum());
        // A finer face splits its four edges too, so the edges' own neighbours no longer matter.
        Self(finer.0 | finer.edges_of_faces())
    }

    /// The tiles of the next finer level that share a part of a tile's seams.
    pub fn finer_tiles(self, tile: TileCoord) -> impl Iterator<Item = TileCoord> {
        SeamPart::all(self).map(move |part| part.finer_tile(tile))
    }

    /// Toward each face and edge that is split.
    pub(super) fn offsets(self) -> impl Iterator<Item = IVec3> {
        bits(self.0.into()).map(|bit| IVec3::new(bit / 9, bit / 3 % 3, bit % 3) - 1)
    }

    /// Whether the face or edge of the tile in the direction of `offset` is sampled finely.
    pub(crate) fn splits(self, offset: IVec3) -> bool {
        self.0 & bit(offset) != 0
    }

    /// A bit for each face that is split: the low ones along X, Y and Z, and then the high ones.
    pub(crate) fn split_faces(self) -> u8 {
        let offsets = [-1, 1].into_iter().flat_map(|side| IVec3::AXES.map(|axis| axis * side));
        (0..).zip(offsets).map(|(face, offset)| u8::from(self.splits(offset)) << face).sum()
    }

    /// The split faces, and the split edges that are not part of one.
    pub(super) fn parts(self) -> impl Iterator<Item = IVec3> {
        Self(self.0 & !self.edges_of_faces()).offsets()
    }

    pub(super) fn has_part(self, offset: IVec3) -> bool {
        self.0 & !self.edges_of_faces() & bit(offset) != 0
    }

    /// The bits of the edges of the faces that are split.
    fn edges_of_faces(self) -> u32 {
        let split = FACES.into_iter().filter(|&(face, _)| self.0 & face != 0);
        split.fold(0, |edges, (face, side)| edges | side & NEIGHBORS & !face)
    }
}

fn bit(offset: IVec3) -> u32 {
    1 << (offset + 1).dot(IVec3::new(9, 3, 1))
}
