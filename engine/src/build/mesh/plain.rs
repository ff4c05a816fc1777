//! What seams still need of a plain mesh once it has been simplified.

use super::pool::{Buffer, MeshPool};
use super::{Mesh, Vertex};
use crate::lattice::grid::Scale;

/// All of its vertices, or at level 0, which has no seams of its own, those in its tile's faces.
pub(crate) struct PlainVertices {
    buffer: Buffer,
    words: usize,
}

impl PlainVertices {
    pub fn of(plain: &Mesh, scale: Scale) -> Self {
        let side = scale.tile_size(0) as f32;
        let is_in_face =
            |vertex: &&Vertex| vertex.position.iter().any(|&at| at == 0.0 || at == side);
        let in_faces: Option<Vec<Vertex>> = (plain.tile.level == 0)
            .then(|| plain.surface().vertices.iter().filter(is_in_face).copied().collect());
        let words = bytemuck::cast_slice(in_faces.as_deref().unwrap_or(plain.surface().vertices));
        Self {
            buffer: MeshPool::joined(plain.buffer.pool().as_ref(), &[words]),
            words: words.len(),
        }
    }

    pub fn get(&self) -> &[Vertex] {
        bytemuck::cast_slice(&self.buffer.words()[..self.words])
    }
}
