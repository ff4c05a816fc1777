//! Samples to triangles.
//!
//! Each face of a cell is contoured alone, so two cells always agree on the face between them.
//! The segments join into loops, and each loop becomes a fan. A cell beside finer ones follows the
//! same rule with its faces and edges split.

mod body;
mod contour;
mod edges;
mod mesher;
mod paint;
mod part;
mod plain;
mod pool;
mod seam;
mod seams;
mod stand_ins;
mod stencil;
mod sweep;
mod table;
mod vertex;

use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::lattice::grid::TileCoord;
pub(crate) use body::{Body, Remainder};
pub(crate) use mesher::Mesher;
pub(crate) use part::SeamPart;
pub(crate) use plain::PlainVertices;
use pool::Buffer;
pub use pool::MeshPool;
pub use seams::Seams;
pub(crate) use stand_ins::stand_ins;
use stand_ins::{BOX_CORNERS, BOX_INDICES};
pub(crate) use table::cell_triangles;
pub use vertex::Vertex;
pub(crate) use vertex::{CORNER_MARGIN, EDGE_STEPS, crossing_share};

/// The most vertices of a mesh that has [16-bit indices](Mesh::short_indices). No index is then 65,535,
/// which graphics APIs keep for restarting a strip.
pub const MAX_SHORT_VERTICES: usize = u16::MAX as usize;

/// The surface in one tile. It has at least one triangle.
#[derive(Clone, Debug)]
pub struct Mesh {
    tile: TileCoord,
    origin: [f64; 3],
    /// The vertices, and then the indices, which end so many words in.
    buffer: Buffer,
    vertex_words: usize,
    words: usize,
    /// Where the sky starts in `indices`.
    sky: usize,
    /// The boxes that stand in for thin fills. Their vertices come last, and their indices first.
    boxes: usize,
    bounds: [[f32; 3]; 2],
    /// Found when it is first asked for.
    hash: OnceLock<u64>,
}

/// The triangles that follow the field.
#[derive(Clone, Copy, Default)]
pub(crate) struct Surface<'a> {
    pub vertices: &'a [Vertex],
    pub indices: &'a [u32],
    /// Where the sky starts in `indices`.
    pub sky: usize,
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        (self.tile, self.origin, self.sky, self.vertices(), self.indices())
            == (other.tile, other.origin, other.sky, other.vertices(), other.indices())
    }
}

impl Mesh {
    /// The indices are the two lists joined. `None` if there are none.
    fn new(
        tile: TileCoord,
        origin: [f64; 3],
        body: &mut Body,
        [plain, fans]: [&[u32]; 2],
        pool: Option<&Arc<MeshPool>>,
    ) -> Option<Self> {
        let count = Some(plain.len() + fans.len()).filter(|&count| count > 0)?;
        let vertices: &[u32] = bytemuck::cast_slice(&body.vertices);
        let (vertex_words, words) = (vertices.len(), vertices.len() + count);
        let mut buffer = MeshPool::joined(pool, &[vertices, plain, fans]);
        let indices = &mut buffer.words_mut()[vertex_words..words];
        let sky = if body.sky.is_empty() {
            count
        } else {
            body.sky.resize(body.vertices.len().div_ceil(16), 0);
            paint::sort_sky(indices, &body.sky)
        };
        let bounds = Vertex::bounds(&body.vertices);
        Some(Self {
            tile,
            origin,
            buffer,
            vertex_words,
            words,
            sky,
            boxes: 0,
            bounds,
            hash: OnceLock::new(),
        })
    }

    /// A surface, and the corners of [`stand_ins`]. There must be a triangle.
    fn of_parts(
        (tile, origin): (TileCoord, [f64; 3]),
        surface: Surface,
        corners: &[Vertex],
        pool: Option<&Arc<MeshPool>>,
    ) -> Self {
        let firsts = (surface.vertices.len() as u32..).step_by(BOX_CORNERS);
        let boxes = corners.len() / BOX_CORNERS;
        let sides: Vec<_> =
            firsts.take(boxes).flat_map(|first| BOX_INDICES.map(|corner| first + corner)).collect();
        let [vertices, corners] = [surface.vertices, corners].map(bytemuck::cast_slice);
        let vertex_words = vertices.len() + corners.len();
        let buffer = MeshPool::joined(pool, &[vertices, corners, &sides, surface.indices]);
        let bounds = Vertex::bounds(bytemuck::cast_slice(&buffer.words()[..vertex_words]));
        let (words, sky) =
            (vertex_words + sides.len() + surface.indices.len(), sides.len() + surface.sky);
        Self {
            tile,
            origin,
            buffer,
            vertex_words,
            words,
            sky,
            boxes,
            bounds,
            hash: OnceLock::new(),
        }
    }

    /// The same with another surface, in the same kind of memory.
    pub(crate) fn with_surface(&self, surface: Surface) -> Self {
        let pool = self.buffer.pool();
        Self::of_parts((self.tile, self.origin), surface, self.stand_ins(), pool.as_ref())
    }

    /// All but its stand-ins.
    pub(crate) fn surface(&self) -> Surface<'_> {
        let (vertices, sides) = (self.vertices(), self.boxes * BOX_INDICES.len());
        Surface {
            vertices: &vertices[..vertices.len() - self.boxes * BOX_CORNERS],
            indices: &self.indices()[sides..],
            sky: self.sky - sides,
        }
    }

    pub(crate) fn stand_ins(&self) -> &[Vertex] {
        &self.vertices()[self.surface().vertices.len()..]
    }

    /// Its tile.
    pub fn tile(&self) -> TileCoord {
        self.tile
    }

    /// The tile's lowest corner in world metres. Positions are relative to it.
    pub fn origin(&self) -> [f64; 3] {
        self.origin
    }

    /// The lowest and the highest corner of its vertices, in metres from its origin.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        self.bounds
    }

    /// Whether it is for collision as well as drawing. Only level 0 is.
    pub fn is_collision(&self) -> bool {
        self.tile.level == 0
    }

    /// Its vertices.
    pub fn vertices(&self) -> &[Vertex] {
        bytemuck::cast_slice(&self.buffer.words()[..self.vertex_words])
    }

    /// Three for each triangle, counter-clockwise as seen from the air.
    pub fn indices(&self) -> &[u32] {
        &self.buffer.words()[self.vertex_words..self.words]
    }

    /// [`indices`](Self::indices) in 16 bits, to be written to a buffer of the host's. `None` if it has
    /// more than [`MAX_SHORT_VERTICES`].
    pub fn short_indices(&self) -> Option<impl ExactSizeIterator<Item = u16>> {
        let fits = self.vertices().len() <= MAX_SHORT_VERTICES;
        fits.then(|| self.indices().iter().map(|&index| index as u16))
    }

    /// [`indices`](Self::indices) in its two parts: the ground, and then the sky, which is the roof
    /// of a `surface_world`.
    pub fn ground_and_sky(&self) -> (&[u32], &[u32]) {
        self.indices().split_at(self.sky)
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.indices().len() / 3
    }

    /// The memory that its vertices and indices take.
    pub fn bytes(&self) -> usize {
        size_of::<u32>() * self.words
    }

    /// A hash of its place and content.
    pub fn hash(&self) -> u64 {
        *self.hash.get_or_init(|| {
            let parts = [
                bytemuck::bytes_of(&self.origin),
                bytemuck::cast_slice(self.vertices()),
                bytemuck::cast_slice(self.indices()),
            ];
            let seed = (self.sky as u64) << 8 | u64::from(self.tile.level);
            parts.iter().fold(seed, |seed, part| xxh3_64_with_seed(part, seed))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_indices_end_before_the_one_that_restarts_a_strip() {
        let short_indices = |count: u32| {
            let vertices = vec![bytemuck::Zeroable::zeroed(); count as usize];
            let surface = Surface { vertices: &vertices, indices: &[0, 1, count - 1], sky: 3 };
            let place = (TileCoord { level: 0, index: [0; 3] }, [0.0; 3]);
            Mesh::of_parts(place, surface, &[], None).short_indices().map(Vec::from_iter)
        };
        assert_eq!(short_indices(65_535), Some(vec![0, 1, 65_534]));
        assert_eq!(short_indices(65_536), None);
    }
}
