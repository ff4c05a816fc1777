use glam::IVec3;

use crate::lattice::grid::VoxelBox;

/// Which of a tile's 18 face and edge neighbours are split into finer tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seams(u32);

impl Seams {
    /// No neighbour is finer.
    pub const NONE: Self = Self(0);

    /// The offsets of the 18 neighbours that a mesh depends on.
    pub fn neighbors() -> impl Iterator<Item = [i32; 3]> {
        let offsets = VoxelBox::around(IVec3::ZERO, 1).points();
        offsets.filter(|offset| matches!(offset.abs().element_sum(), 1 | 2)).map(Into::into)
    }

    /// Asks of each neighbour's offset whether it is finer. It may be only one level finer.
    pub fn from_fn(mut is_finer: impl FnMut([i32; 3]) -> bool) -> Self {
        let finer = Self::neighbors().filter(|&offset| is_finer(offset));
        let faces_and_edges = Self(finer.map(|offset| bit(offset.into())).sum());
        // A finer face splits its four edges too, so the edges' own neighbours no longer matter.
        let implied =
            Self::neighbors().map(IVec3::from).filter(|&o| faces_and_edges.borders_finer_face(o));
        Self(implied.fold(faces_and_edges.0, |bits, offset| bits | bit(offset)))
    }

    /// Whether the face or edge of the tile in the direction of `offset` is sampled finely.
    pub(crate) fn splits(self, offset: IVec3) -> bool {
        self.0 & bit(offset) != 0
    }

    /// The split faces, and the split edges that are not part of one.
    pub(crate) fn parts(self) -> impl Iterator<Item = IVec3> {
        let split = Self::neighbors().map(IVec3::from).filter(move |&offset| self.splits(offset));
        split.filter(move |&offset| !self.borders_finer_face(offset))
    }

    fn borders_finer_face(self, offset: IVec3) -> bool {
        let is_edge = offset.abs().element_sum() == 2;
        is_edge && IVec3::AXES.iter().any(|&axis| self.splits(offset * axis))
    }
}

fn bit(offset: IVec3) -> u32 {
    1 << (offset + 1).dot(IVec3::new(1, 3, 9))
}
