//! The triangles of a plain cell for each of the 256 patterns of rock at its corners.

use std::sync::LazyLock;

use glam::IVec3;

use super::contour::{self, CELL, Cell, Crossing, Loop};
use super::mesher::EdgeVertices;

/// No pattern has more triangles than a third of this.
const MAX_INDICES: usize = 15;

/// A pattern has bit `x + 2y + 4z` set where that corner is rock.
pub(super) static CASES: LazyLock<[Case; 256]> = LazyLock::new(|| std::array::from_fn(Case::new));

#[derive(Clone, Copy)]
pub(super) struct Case {
    /// Each edge's [slot](EdgeVertices::slot), from the cell's first corner.
    pub edges: [u16; MAX_INDICES],
    pub count: u8,
    /// Each edge's [code](edge_of).
    codes: [u8; MAX_INDICES],
}

/// A plain cell's triangles, as the first corner and the axis of three edges for each.
pub(crate) fn cell_triangles(pattern: usize) -> impl Iterator<Item = (IVec3, usize)> {
    let case = &CASES[pattern];
    case.codes[..case.count.into()].iter().map(|&code| edge_of(code.into()))
}

impl Case {
    fn new(pattern: usize) -> Self {
        let mut case = Self { edges: [0; MAX_INDICES], count: 0, codes: [0; MAX_INDICES] };
        contour::loops(&Pattern(pattern), |edges| {
            let turned =
                |start: usize| edges[start..].iter().chain(&edges[..start]).copied().collect();
            let fan = (0..edges.len()).map(turned).find(|fan: &Loop| {
                // A diagonal in a face could coincide with one of the neighbour's.
                fan[2..fan.len() - 1].iter().all(|&edge| !share_a_face(fan[0], edge))
            });
            let fan = fan.expect("every loop has a fan with no diagonal in a face");
            for edge in fan[1..].windows(2).flat_map(|pair| [fan[0], pair[0], pair[1]]) {
                let (corner, axis) = edge_of(edge);
                case.edges[usize::from(case.count)] = EdgeVertices::slot(corner, axis) as u16;
                case.codes[usize::from(case.count)] = edge as u8;
                case.count += 1;
            }
        });
        case
    }
}

/// An edge's code is its axis, plus 4 times its first corner.
fn edge_of(code: u32) -> (IVec3, usize) {
    (IVec3::new(code as i32 >> 2, code as i32 >> 3, code as i32 >> 4) & 1, code as usize & 3)
}

fn share_a_face(a: u32, b: u32) -> bool {
    let ((a, a_axis), (b, b_axis)) = (edge_of(a), edge_of(b));
    (0..3).any(|axis| axis != a_axis && axis != b_axis && a[axis] == b[axis])
}

struct Pattern(usize);

impl Cell for Pattern {
    fn is_split(&self, _: IVec3) -> bool {
        false
    }

    fn crossing(&self, from: IVec3, axis: usize, _: i32) -> Option<Crossing> {
        let corner = (from / CELL).dot(IVec3::new(1, 2, 4)) as usize;
        let [start, end] = [corner, corner + (1 << axis)].map(|corner| self.0 >> corner & 1 != 0);
        (start != end)
            .then_some(Crossing { vertex: (axis + 4 * corner) as u32, starts_in_rock: start })
    }
}
