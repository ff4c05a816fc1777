//! The one rule that gives a cell's loops, for the table of plain cells and for split ones.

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
pub(super) trait Cell {
    /// Whether the face or edge with this middle is split.
    fn is_split(&self, middle: IVec3) -> bool;

    /// The crossing on the edge that runs `length` from `from` along an axis.
    fn crossing(&self, from: IVec3, axis: usize, length: i32) -> Option<Crossing>;
}

pub(super) type Loop = SmallVec<[u32; 16]>;

/// Each loop runs counter-clockwise as seen from the air.
pub(super) fn loops(cell: &impl Cell, mut visit: impl FnMut(Loop)) {
    let mut segments = SmallVec::<[(u32, u32); 32]>::new();
    for axis in 0..3 {
        let (normal, u, v) =
            (IVec3::AXES[axis], IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]);
        // From outside the cell, each pair of sides turns counter-clockwise.
        for (corner, u, v) in [(IVec3::ZERO, v, u), (normal * CELL, u, v)] {
            if cell.is_split(corner + u + v) {
                for quarter in [corner, corner + u, corner + v, corner + u + v] {
                    contour_square(cell, quarter, [u, v], 1, &mut segments);
                }
            } else {
                contour_square(cell, corner, [u, v], CELL, &mut segments);
            }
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
            visit(vertices);
        }
    }
}

/// Cuts off each run of rock along a square's rim, so air joins across an ambiguous face.
fn contour_square(
    cell: &impl Cell,
    corner: IVec3,
    [u, v]: [IVec3; 2],
    size: i32,
    segments: &mut SmallVec<[(u32, u32); 32]>,
) {
    // Each vertex on the rim, and whether the rim enters rock there.
    let mut rim = SmallVec::<[(u32, bool); 8]>::new();
    let mut at = corner;
    for direction in [u, v, -u, -v] {
        let length = if size == CELL && !cell.is_split(at + direction) { CELL } else { 1 };
        for _ in 0..size / length {
            let (next, axis) = (at + direction * length, direction.abs().max_position());
            if let Some(crossing) = cell.crossing(at.min(next), axis, length) {
                rim.push((crossing.vertex, crossing.starts_in_rock == (direction[axis] < 0)));
            }
            at = next;
        }
    }
    for (index, &(vertex, enters_rock)) in rim.iter().enumerate() {
        if enters_rock {
            segments.push((vertex, rim[(index + 1) % rim.len()].0));
        }
    }
}
