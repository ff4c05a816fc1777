//! The one rule that gives a cell's loops, for the table of plain cells and for split ones.

use std::sync::LazyLock;

use glam::IVec3;
use smallvec::SmallVec;

/// A cell's corners are two apart, so that split edges have a point in the middle.
pub(super) const CELL: i32 = 2;

/// A place where the surface crosses an edge.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub vertex: u32,
    /// Whether the edge's lower end is the one in rock.
    pub starts_in_rock: bool,
}

/// A cell to contour. Points are from its first corner, and run from 0 to [`CELL`].
pub(super) struct Cell {
    /// A bit for each half edge that has a crossing, and for each of those that start in rock.
    crossed: u128,
    starts_in_rock: u128,
    vertices: [u32; HALF_EDGES],
    /// For each axis, whether its lower and its upper face are cut into four.
    pub is_split: [[bool; 2]; 3],
}

/// The first corner and the axis of each of a cell's edges.
pub(super) static EDGES: LazyLock<[(IVec3, usize); 12]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let [u, v] = [1, 2].map(|turn| IVec3::AXES[(index / 4 + turn) % 3]);
        ((u * (index as i32 & 1) + v * (index as i32 >> 1 & 1)) * CELL, index / 4)
    })
});

const HALF_EDGES: usize = 3 * 27;

fn half_edge(from: IVec3, axis: usize) -> usize {
    from.dot(IVec3::new(1, 3, 9)) as usize + 27 * axis
}

/// The rim of a square, counter-clockwise from outside the cell.
struct Rim {
    /// Each half edge, and whether the rim runs against it.
    steps: Vec<(u8, bool)>,
    /// A bit for each.
    half_edges: u128,
}

/// For each axis and each of its faces: the whole face, and then its quarters.
static RIMS: LazyLock<[[[Rim; 5]; 2]; 3]> = LazyLock::new(|| {
    std::array::from_fn(|axis| {
        let [normal, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
        [(IVec3::ZERO, v, u), (normal * CELL, u, v)].map(|(corner, u, v)| {
            [(corner, CELL), (corner, 1), (corner + u, 1), (corner + v, 1), (corner + u + v, 1)]
                .map(|(corner, size)| Rim::new(corner, [u, v], size))
        })
    })
});

impl Rim {
    fn new(mut at: IVec3, [u, v]: [IVec3; 2], size: i32) -> Self {
        let mut rim = Self { steps: Vec::new(), half_edges: 0 };
        for direction in [u, v, -u, -v].into_iter().flat_map(|side| (0..size).map(move |_| side)) {
            let edge = half_edge(at.min(at + direction), direction.abs().max_position());
            rim.steps.push((edge as u8, direction.element_sum() < 0));
            rim.half_edges |= 1 << edge;
            at += direction;
        }
        rim
    }
}

pub(super) type Loop = SmallVec<[u32; 16]>;

impl Cell {
    pub fn new() -> Self {
        Self { crossed: 0, starts_in_rock: 0, vertices: [0; HALF_EDGES], is_split: [[false; 2]; 3] }
    }

    /// Puts a crossing on the edge, whole or half, that runs from a point along an axis.
    #[inline]
    pub fn cross(&mut self, from: IVec3, axis: usize, crossing: Crossing) {
        let edge = half_edge(from, axis);
        self.crossed |= 1 << edge;
        self.starts_in_rock |= u128::from(crossing.starts_in_rock) << edge;
        self.vertices[edge] = crossing.vertex;
    }

    /// Each loop runs counter-clockwise as seen from the air.
    pub fn loops(&self, mut visit: impl FnMut(&[u32])) {
        let mut segments = SmallVec::<[(u32, u32); 32]>::new();
        for (rims, &is_split) in RIMS.as_flattened().iter().zip(self.is_split.as_flattened()) {
            let squares = if is_split { &rims[1..] } else { &rims[..1] };
            for rim in squares.iter().filter(|rim| rim.half_edges & self.crossed != 0) {
                self.contour(rim, &mut segments);
            }
        }
        while let Some((first, mut next)) = segments.pop() {
            let mut vertices = Loop::from_elem(first, 1);
            while let Some(found) = segments.iter().position(|&(from, _)| from == next) {
                vertices.push(next);
                next = segments.swap_remove(found).1;
            }
            // Two crossings on one split edge enclose nothing.
            if vertices.len() > 2 {
                visit(&vertices);
            }
        }
    }

    /// Cuts off each run of rock along a rim, so air joins across an ambiguous face.
    fn contour(&self, rim: &Rim, segments: &mut SmallVec<[(u32, u32); 32]>) {
        let (mut crossed, mut count) = ([(0, false); 9], 0);
        for &step in &rim.steps {
            crossed[count] = step;
            count += (self.crossed >> step.0) as usize & 1;
        }
        crossed[count] = crossed[0];
        // The rim enters and leaves rock in turn.
        let (first, is_backward) = crossed[0];
        let enters_first = (self.starts_in_rock >> first & 1 != 0) == is_backward;
        for &[(enters, _), (leaves, _)] in crossed[usize::from(!enters_first)..=count].as_chunks().0
        {
            segments.push((self.vertices[usize::from(enters)], self.vertices[usize::from(leaves)]));
        }
    }
}
