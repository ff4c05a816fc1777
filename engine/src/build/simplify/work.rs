//! Takes one mesh through the steps of simplifying.

use bytemuck::Zeroable;
use memmap2::MmapMut;

use super::border::Border;
use super::input::Input;
use super::passes::Passes;
use super::surface::Surface;
use super::tuck::{Triangles, Tucker};
use super::{points, walls};
use crate::build::mesh::Vertex;
use crate::lattice::simd::{InstructionSet, kernel};

/// The number in the result of a vertex that is not in it.
const GONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Work {
    /// The [`Surface`].
    pages: Option<MmapMut>,
    border: Border,
    passes: Passes,
    /// Whether each vertex is in a triangle that no ring holds. Empty if none is.
    is_held: Vec<bool>,
    /// The triangles that are done. It begins with those that no ring holds.
    triangles: Triangles,
    /// For each plain vertex, its number in the result.
    numbers: Vec<u32>,
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl Work {
    pub fn begin(&mut self, simd: InstructionSet, input: Input) {
        let (count, triangles) = (input.vertices.len(), input.triangles());
        kernel!(simd, _simd => self.border.load(input));
        self.triangles.clear();
        if !input.fits() {
            let numbered = triangles.iter().enumerate();
            self.triangles
                .extend(numbered.map(|(number, &corners)| (corners, input.is_sky(number))));
            return;
        }
        let surface = surface(&mut self.pages);
        surface.points[count as u16] = Zeroable::zeroed();
        surface.cover.reset(count, triangles.len());
        kernel!(simd, simd => {
            let (points, limits) = (surface.points.first_mut(count), surface.limits.first_mut(count));
            limits.fill(input.tolerance);
            points::load(input.vertices, &input.indices[input.sky..], input.cell_size, points, limits);
            walls::limit_thin_walls(simd, input.vertices, points, limits, input.tolerance);
            surface.rings.load(simd, count, triangles, &self.border.edges);
        });

        self.is_held.clear();
        if surface.rings.lens.first(count).contains(&0) {
            self.is_held.resize(count, false);
            for (number, corners) in triangles.iter().enumerate() {
                if corners.iter().any(|&vertex| surface.rings.len(vertex as u16) == 0) {
                    corners.iter().for_each(|&vertex| self.is_held[vertex as usize] = true);
                    self.triangles.push((*corners, input.is_sky(number)));
                }
            }
        }
        let is_free = |vertex: u16| self.is_held.get(usize::from(vertex)) != Some(&true);
        self.passes.begin(&self.border.faces, &self.border.dropped, is_free);
    }

    /// Does a slice of the merges. Returns true once they are all done.
    pub fn advance(&mut self, simd: InstructionSet, input: Input) -> bool {
        let (passes, faces) = (&mut self.passes, &self.border.faces);
        !input.fits()
            || kernel!(simd, simd => passes.advance(simd, surface(&mut self.pages), faces))
    }

    /// The vertices, the indices, and where the sky starts in those.
    pub fn finish(&mut self, simd: InstructionSet, input: Input) -> (&[Vertex], &[u32], usize) {
        if input.fits() {
            let rings = &surface(&mut self.pages).rings;
            let add = |corners: [u16; 3], number: u16| {
                self.triangles.push((corners.map(u32::from), input.is_sky(number.into())));
            };
            kernel!(simd, simd => rings.for_each_triangle(simd, input.vertices.len(), add));
        }
        self.number_vertices(input);

        let dropped = self.border.dropped.iter().map(|&vertex| self.numbers[vertex as usize]);
        let left: Vec<u32> = dropped.filter(|&number| number != GONE).collect();
        if !left.is_empty() {
            let Input { cell_size, tolerance, .. } = input;
            let (vertices, triangles) = (&mut self.vertices[..], &mut self.triangles);
            Tucker { vertices, triangles, cell_size, tolerance }.tuck_all(left);
        }

        let part = |is_sky: bool| {
            let own = self.triangles.iter().filter(move |&&(_, sky)| sky == is_sky);
            own.flat_map(|&(corners, _)| corners)
        };
        self.indices.clear();
        self.indices.extend(part(false));
        let sky = self.indices.len();
        self.indices.extend(part(true));
        (&self.vertices, &self.indices, sky)
    }

    /// In the order of their first use, which suits a GPU's fetches.
    fn number_vertices(&mut self, input: Input) {
        self.numbers.clear();
        self.numbers.resize(input.vertices.len(), GONE);
        self.vertices.clear();
        for vertex in self.triangles.iter_mut().flat_map(|(corners, _)| corners) {
            let number = &mut self.numbers[*vertex as usize];
            if *number == GONE {
                *number = self.vertices.len() as u32;
                self.vertices.push(input.vertices[*vertex as usize]);
            }
            *vertex = *number;
        }
    }
}

fn surface(pages: &mut Option<MmapMut>) -> &mut Surface {
    let map = || MmapMut::map_anon(size_of::<Surface>()).expect("there is memory to simplify in");
    bytemuck::from_bytes_mut(pages.get_or_insert_with(map))
}
