//! A mesh's border, and the vertices that must go from it.
//!
//! The tile beyond a face must choose the same ones, and it may be of another level. So the choice
//! reads only the vertices in the square that the two share, in the finer one's cells, and in one
//! direction.

use glam::{Vec2, Vec3};

use super::input::Input;
use super::paths::{NONE, Paths, Stop};
use super::points::coat;
use crate::lattice::grid::TILE_CELLS;

const SIDE: f32 = TILE_CELLS as f32;
/// The share of the tolerance by which the border may move. The rest is for the triangles beside it.
const SHARE_OF_TOLERANCE: f32 = 0.9;
/// Nor by more cells than this, past which those triangles begin to fold.
const MOST_STRAY: f32 = 0.25;
/// Under this tolerance the border stays as it is, since a vertex could not be tucked in so little.
const LEAST_TOLERANCE: f32 = 0.05;

#[derive(Default)]
pub(super) struct Border {
    /// For each vertex, a bit for each face that it lies in: the three low ones, then the high ones.
    pub faces: Vec<u8>,
    /// The edges that have only one triangle, as they run in it.
    pub edges: Vec<[u32; 2]>,
    pub dropped: Vec<u32>,
    /// The edges in each square: four squares for each face, of which a whole face uses the first.
    squares: [Vec<[u32; 2]>; 24],
    /// Those of the present square, and for each vertex of the mesh its place among their stops.
    paths: Paths,
    places: Vec<u32>,
}

impl Border {
    #[inline(always)]
    pub fn load(&mut self, input: Input) {
        self.faces.clear();
        self.faces.extend(input.vertices.iter().map(|vertex| {
            let on =
                |side: f32| Vec3::from(vertex.position).cmpeq(Vec3::splat(side)).bitmask() as u8;
            on(0.0) | on(SIDE * input.cell_size) << 3
        }));
        self.find_edges(input);
        self.dropped.clear();
        if input.tolerance < LEAST_TOLERANCE {
            return;
        }
        self.sort_into_squares(input);
        self.places.clear();
        self.places.resize(input.vertices.len(), NONE);
        for square in 0..self.squares.len() {
            self.load_square(input, square);
            self.paths
                .thin((input.tolerance * SHARE_OF_TOLERANCE).min(MOST_STRAY), &mut self.dropped);
        }
    }

    #[inline(always)]
    fn find_edges(&mut self, input: Input) {
        let (faces, mut on_lines) = (&self.faces[..], Vec::new());
        self.edges.clear();
        for &[a, b, c] in input.triangles() {
            let [at_a, at_b, at_c] = [faces[a as usize], faces[b as usize], faces[c as usize]];
            if at_a & at_b | at_b & at_c | at_c & at_a == 0 {
                continue;
            }
            for (edge, shared) in
                [([a, b], at_a & at_b), ([b, c], at_b & at_c), ([c, a], at_c & at_a)]
            {
                if shared != 0 {
                    let [from, to] = [input.position(edge[0]), input.position(edge[1])];
                    let is_fixed = from.cmpeq(to) & from.cmpeq(from.as_ivec3().as_vec3());
                    let is_on_line = is_fixed.bitmask().count_ones() == 2;
                    if is_on_line { &mut on_lines } else { &mut self.edges }.push(edge);
                }
            }
        }
        // Only a seam has edges along the lattice's lines, and some of those have two triangles.
        on_lines.sort_unstable();
        let is_single = |&&[a, b]: &&[u32; 2]| on_lines.binary_search(&[b, a]).is_err();
        self.edges.extend(on_lines.iter().filter(is_single));
    }

    #[inline(always)]
    fn sort_into_squares(&mut self, input: Input) {
        self.squares.iter_mut().for_each(Vec::clear);
        for &[a, b] in &self.edges {
            let faces = self.faces[a as usize] & self.faces[b as usize];
            if !faces.is_power_of_two() {
                continue;
            }
            let (face, mut quarter) = (faces.trailing_zeros() as usize, 0);
            if input.split_faces & faces != 0 {
                let twice_middle = in_face(input.position(a) + input.position(b), face);
                quarter = twice_middle.cmpgt(Vec2::splat(SIDE)).bitmask() as usize;
            }
            // An edge runs one way in the tile below the face, and the other way above it.
            self.squares[4 * face + quarter].push(if face < 3 { [b, a] } else { [a, b] });
        }
    }

    #[inline(always)]
    fn load_square(&mut self, input: Input, square: usize) {
        let (face, stops) = (square / 4, &mut self.paths.stops);
        let scale = if input.split_faces >> face & 1 != 0 { 2.0 } else { 1.0 };
        let corner = Vec2::new((square & 1) as f32, (square >> 1 & 1) as f32) * SIDE;
        stops.clear();
        for &edge in &self.squares[square] {
            let [from, to] = edge.map(|number| {
                let (vertex, place) =
                    (&input.vertices[number as usize], &mut self.places[number as usize]);
                if *place == NONE {
                    *place = stops.len() as u32;
                    stops.push(Stop {
                        vertex: number,
                        at: in_face(input.position(number), face) * scale - corner,
                        normal: in_face(vertex.unit_normal().into(), face),
                        coat: coat(vertex),
                        weight: vertex.neighbor_weight,
                        next: NONE,
                        is_first: true,
                    });
                }
                *place
            });
            stops[from as usize].next = to;
            stops[to as usize].is_first = false;
        }
        stops.iter().for_each(|stop| self.places[stop.vertex as usize] = NONE);
    }
}

#[inline(always)]
fn in_face(vector: Vec3, face: usize) -> Vec2 {
    let parts = vector.to_array();
    Vec2::new(parts[(face + 1) % 3], parts[(face + 2) % 3])
}
