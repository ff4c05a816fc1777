//! Finds where two surfaces are close, so that simplifying cannot make them meet.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::points::{Point, STEPS};
use crate::build::mesh::Vertex;
use crate::lattice::grid::TILE_CELLS;

/// The share of a wall's thickness, or a gap's width, by which each side may move.
const SHARE_OF_THICKNESS: f32 = 0.35;
/// Where two normals are opposed, one of the lattice's axes meets them at least this squarely.
const LEAST_SQUARENESS: f32 = 0.4;

const SIDE: usize = TILE_CELLS as usize + 1;
const NONE: u16 = u16::MAX;

/// Lowers the limits of vertices that face each other along a line of the lattice. It relies on the
/// mesher's order, in which the vertices on a line come from low to high.
#[inline(always)]
pub(super) fn limit_thin_walls<S: Simd>(
    simd: S,
    vertices: &[Vertex],
    points: &[Point],
    limits: &mut [f32],
    limit: f32,
) {
    // For each line, the last vertex on it and how many steps along that is.
    let mut lines = [(NONE, i16::MIN); 3 * SIDE * SIDE];
    let reach = (limit * STEPS / (SHARE_OF_THICKNESS * LEAST_SQUARENESS)) as u32;
    for (index, point) in points.iter().enumerate() {
        let [x, y, z, _] = point.steps(simd).map(
            #[inline(always)]
            |steps| steps as usize,
        );
        let step = STEPS as usize;
        let between = usize::from(x % step != 0)
            | usize::from(y % step != 0) << 1
            | usize::from(z % step != 0) << 2;
        if !between.is_power_of_two() {
            continue;
        }
        let (axis, turned) = (between / 2, [x, y, z, x, y]);
        let line = (axis * SIDE + turned[axis + 1] / step) * SIDE + turned[axis + 2] / step;
        let (other, before) =
            std::mem::replace(&mut lines[line], (index as u16, turned[axis] as i16));
        let steps = (turned[axis] as i32).abs_diff(before.into());
        if steps < reach {
            let pair = [index, usize::from(other)];
            let [own, theirs] = pair.map(|vertex| Vec3::from(vertices[vertex].unit_normal()));
            // A line that grazes a floor also crosses it twice, but there the normals agree.
            if own.dot(theirs) < 0.0 {
                let thickness = steps as f32 / STEPS * (own[axis] - theirs[axis]).abs() / 2.0;
                for vertex in pair {
                    limits[vertex] = limits[vertex].min(SHARE_OF_THICKNESS * thickness);
                }
            }
        }
    }
}
