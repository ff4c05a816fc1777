//! The triangles of a plain cell for each of the 256 patterns of rock at its corners.

use std::sync::LazyLock;

use glam::IVec3;

use super::contour::{CELL, Cell, Crossing, EDGES, Loop};
use crate::lattice::grid::cell_corner;

/// No pattern has more triangles than a third of this.
const MAX_INDICES: usize = 15;

/// A pattern has bit `x + 2y + 4z` set where that corner is rock.
pub(super) static CASES: LazyLock<[Case; 256]> = LazyLock::new(|| std::array::from_fn(Case::new));

/// The eight rows of edges along a row of cells: each one's offset along Y and Z, and its axis.
pub(super) const ROW_EDGES: [(i32, i32, usize); 8] =
    [(0, 0, 0), (1, 0, 0), (0, 1, 0), (1, 1, 0), (0, 0, 1), (0, 1, 1), (0, 0, 2), (1, 0, 2)];

/// A counter for each of the [`ROW_EDGES`] holds the number of its next crossing edge.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Case {
    /// For each index, the two bytes of its counter, and how far ahead of that it is.
    pub counters: [[u8; 16]; 2],
    pub ahead: [[u16; 8]; 2],
    /// What the cell adds to each counter.
    pub advance: [u16; 8],
    pub count: u8,
    /// Each index's [code](edge_of).
    codes: [u8; MAX_INDICES],
}

/// A plain cell's triangles, as the first corner and the axis of three edges for each.
pub(crate) fn cell_triangles(pattern: usize) -> impl Iterator<Item = (IVec3, usize)> {
    let case = &CASES[pattern];
    case.codes[..case.count.into()].iter().map(|&code| edge_of(code.into()))
}

impl Case {
    fn new(pattern: usize) -> Self {
        let crosses = |(y, z, axis)| crossing(pattern, IVec3::new(0, y, z), axis).is_some();
        let mut case =
            Self { advance: ROW_EDGES.map(|row| crosses(row).into()), ..Self::default() };
        let mut cell = Cell::new();
        for &(from, axis) in &*EDGES {
            crossing(pattern, from / CELL, axis)
                .into_iter()
                .for_each(|at| cell.cross(from, axis, at));
        }
        cell.loops(|edges| {
            let turned =
                |start: usize| edges[start..].iter().chain(&edges[..start]).copied().collect();
            let fan = (0..edges.len()).map(turned).find(|fan: &Loop| {
                // A diagonal in a face could coincide with one of the neighbour's.
                fan[2..fan.len() - 1].iter().all(|&edge| !share_a_face(fan[0], edge))
            });
            let fan = fan.expect("every loop has a fan with no diagonal in a face");
            for edge in fan[1..].windows(2).flat_map(|pair| [fan[0], pair[0], pair[1]]) {
                let (corner, axis) = edge_of(edge);
                let row = ROW_EDGES.iter().position(|&row| row == (corner.y, corner.z, axis));
                let (row, index) = (row.expect("every edge is in a row"), usize::from(case.count));
                case.counters.as_flattened_mut()[2 * index..][..2]
                    .copy_from_slice(&[2 * row as u8, 2 * row as u8 + 1]);
                case.ahead.as_flattened_mut()[index] = corner.x as u16 * case.advance[row];
                case.codes[index] = edge as u8;
                case.count += 1;
            }
        });
        case
    }
}

/// An edge's code is its axis, plus 4 times its first corner.
fn edge_of(code: u32) -> (IVec3, usize) {
    (cell_corner(code as i32 >> 2), code as usize & 3)
}

fn share_a_face(a: u32, b: u32) -> bool {
    let ((a, a_axis), (b, b_axis)) = (edge_of(a), edge_of(b));
    (0..3).any(|axis| axis != a_axis && axis != b_axis && a[axis] == b[axis])
}

/// Its vertex is the [code](edge_of) of its edge.
fn crossing(pattern: usize, from: IVec3, axis: usize) -> Option<Crossing> {
    let corner = from.dot(IVec3::new(1, 2, 4)) as usize;
    let [start, end] = [corner, corner + (1 << axis)].map(|corner| pattern >> corner & 1 != 0);
    (start != end).then_some(Crossing { vertex: (axis + 4 * corner) as u32, starts_in_rock: start })
}
