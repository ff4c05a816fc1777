//! The vertices of a tile that do not depend on its neighbours.

use super::Vertex;

/// A vertex for each lattice edge of a tile that crosses the surface, in the order of the edges.
#[derive(Clone, Default)]
pub(crate) struct Body {
    pub vertices: Vec<Vertex>,
    /// A bit for each that is sky, 16 to a word. Empty if none is.
    pub sky: Vec<u16>,
}

/// What a mesh lacks of the [`Body`] that it was made from.
#[derive(Clone, Default)]
pub(crate) struct Remainder {
    /// The body's vertices on edges that a seam splits, each after its number there.
    pub left_out: Vec<(u32, Vertex)>,
    /// How many of the mesh's vertices are the body's. They come first.
    pub shared: usize,
    pub sky: Vec<u16>,
}

impl Body {
    /// Takes out the vertices with some numbers, in ascending order.
    pub fn leave_out(&mut self, numbers: &[u32]) -> Remainder {
        let left_out = numbers.iter().map(|&number| (number, self.vertices[number as usize]));
        let (left_out, sky) = (left_out.collect(), std::mem::take(&mut self.sky));
        let (mut shared, mut start) = (0, 0);
        for end in numbers.iter().map(|&number| number as usize).chain([self.vertices.len()]) {
            copy_bits(&sky, start..end, &mut self.sky, shared);
            self.vertices.copy_within(start..end, shared);
            (shared, start) = (shared + end - start, end + 1);
        }
        self.vertices.truncate(shared);
        Remainder { left_out, shared, sky }
    }
}

impl Remainder {
    /// The body of a mesh with these `plain` vertices, in the memory of `vertices`.
    pub fn body(&self, plain: &[Vertex], mut vertices: Vec<Vertex>) -> Body {
        let mut shared = &plain[..self.shared.min(plain.len())];
        vertices.clear();
        for &(number, vertex) in &self.left_out {
            let (before, rest) = shared.split_at(number as usize - vertices.len());
            vertices.extend_from_slice(before);
            vertices.push(vertex);
            shared = rest;
        }
        vertices.extend_from_slice(shared);
        Body { vertices, sky: self.sky.clone() }
    }
}

/// Sets the bits of `to` from `at` on like a range of `from`'s. It does nothing if `from` is empty.
pub(super) fn copy_bits(from: &[u16], range: std::ops::Range<usize>, to: &mut Vec<u16>, at: usize) {
    if from.is_empty() {
        return;
    }
    to.resize((at + range.len()).div_ceil(16), 0);
    for (source, target) in range.zip(at..) {
        to[target / 16] |= (from[source / 16] >> (source % 16) & 1) << (target % 16);
    }
}
