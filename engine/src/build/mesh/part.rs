//! The parts of a seam: the squares and lines that a tile shares with one finer tile each.

use glam::{IVec3, Vec3};

use super::vertex::EDGE_STEPS;
use super::{Seams, Vertex};
use crate::lattice::grid::{Scale, TILE_CELLS, TileCoord, VoxelBox};

/// A quarter of a face, or half of an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SeamPart {
    /// Toward the face or the edge.
    offset: IVec3,
    /// Which half, 0 or 1, along each axis that `offset` leaves free.
    half: IVec3,
}

/// Where the surface crosses a half edge of a seam.
pub(crate) struct SeamCrossing {
    /// The edge's lower end, in half cells from the tile's first corner.
    pub from: IVec3,
    pub axis: usize,
    pub starts_in_rock: bool,
    pub vertex: Vertex,
}

impl SeamPart {
    pub fn all(seams: Seams) -> impl Iterator<Item = Self> {
        seams.parts().flat_map(|offset| {
            let halves = VoxelBox { min: IVec3::ZERO, max: 1 - offset.abs() }.points();
            halves.map(move |half| Self { offset, half })
        })
    }

    /// Whether it is one of [`all`](Self::all) the parts of some seams.
    pub fn is_in(self, seams: Seams) -> bool {
        seams.has_part(self.offset)
    }

    /// Its cells along each axis, in half cells of the tile: none across the face.
    pub fn cells(self) -> IVec3 {
        (1 - self.offset.abs()) * TILE_CELLS
    }

    /// Its first corner, in half cells from the tile's.
    pub fn corner(self) -> IVec3 {
        (self.offset + self.offset.abs() + self.half) * TILE_CELLS
    }

    /// The finer tile that has it on its own border.
    pub fn finer_tile(self, tile: TileCoord) -> TileCoord {
        let index = IVec3::from(tile.index) * 2 + self.finer_offset();
        TileCoord { level: tile.level - 1, index: index.into() }
    }

    /// Whether the finer tile's mesh has plain vertices here, if it has these seams of its own.
    pub fn is_whole_under(self, finer_seams: Seams) -> bool {
        let touches = |split: IVec3| split * self.offset.abs() == -self.offset;
        !finer_seams.offsets().any(touches)
    }

    /// The crossings, read off the plain vertices of the finer tile, which is of some `level`. They are
    /// just what sampling the field gives.
    pub fn crossings_of(
        self,
        finer: &[Vertex],
        level: u8,
        scale: Scale,
    ) -> impl Iterator<Item = SeamCrossing> {
        let side = TILE_CELLS * EDGE_STEPS;
        let step_size = (scale.tile_size(level) / f64::from(side)) as f32;
        let border = ((-self.offset).max(IVec3::ZERO) * side).as_vec3() * step_size;
        let across = self.offset.abs().max_position();
        let is_free = self.offset.cmpeq(IVec3::ZERO);
        let near = finer.iter().filter(move |v| v.position[across] == border[across]);
        let own = near.filter(move |v| (Vec3::from(v.position).cmpeq(border) | is_free).all());
        own.map(move |vertex| {
            let local = (Vec3::from(vertex.position) / step_size + 0.5).as_ivec3();
            let steps = local + self.finer_offset() * side;
            // A vertex keeps clear of its edge's ends, and its normal leans along the edge to the air.
            let axis = (steps % EDGE_STEPS).max_position();
            SeamCrossing {
                from: steps / EDGE_STEPS,
                axis,
                starts_in_rock: vertex.normal[axis] > 0,
                vertex: Vertex {
                    position: (steps.as_vec3() * step_size).into(),
                    normal: vertex.normal,
                    slope: vertex.slope,
                    ..bytemuck::Zeroable::zeroed()
                },
            }
        })
    }

    /// In finer tiles, from the tile's first corner.
    fn finer_offset(self) -> IVec3 {
        self.offset + self.offset.max(IVec3::ZERO) + self.half
    }
}
