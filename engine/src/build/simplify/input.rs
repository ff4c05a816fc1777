//! A plain mesh, and how to simplify it.

use glam::Vec3;

use super::points::in_cells;
use crate::build::mesh::Vertex;

#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub vertices: &'a [Vertex],
    pub indices: &'a [u32],
    /// Where the sky starts in `indices`.
    pub sky: usize,
    /// In metres.
    pub cell_size: f32,
    /// In cells.
    pub tolerance: f32,
    /// A bit for each face that meets finer tiles: the three low ones, and then the high ones.
    pub split_faces: u8,
}

impl Input<'_> {
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.indices.as_chunks().0
    }

    /// In cells.
    #[inline(always)]
    pub fn position(&self, vertex: u32) -> Vec3 {
        in_cells(&self.vertices[vertex as usize], self.cell_size)
    }

    /// Whether 16 bits can number it. Only a tile of sheer noise has more, and little that is flat.
    pub fn fits(&self) -> bool {
        self.vertices.len().max(self.triangles().len()) < usize::from(u16::MAX)
    }

    pub fn is_sky(&self, triangle: usize) -> bool {
        3 * triangle >= self.sky
    }
}
