//! How far one mesh of a tile is from another. Lengths are in cells, from the tile's first corner.

use glam::{IVec3, Vec3};

const SIDE: i32 = speleo::TILE_CELLS;
/// Greater distances are reported as this.
pub const REACH: f32 = 1.0;

pub type Triangle = [Vec3; 3];

/// From each vertex and each triangle's centre of one surface to the other.
pub fn distances(from: &[Triangle], to: &[Triangle]) -> Vec<f32> {
    let centres = from.iter().map(|corners| corners.iter().sum::<Vec3>() / 3.0);
    let mut points: Vec<Vec3> = from.as_flattened().iter().copied().chain(centres).collect();
    points.sort_unstable_by_key(|point| (number(cell(*point)), point.to_array().map(f32::to_bits)));
    points.dedup();

    // For each cell, the first point in it or after it.
    let mut starts = vec![0; SIDE.pow(3) as usize + 1];
    points.iter().for_each(|&point| starts[number(cell(point)) + 1] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);

    let mut nearest = vec![REACH; points.len()];
    for &[a, b, c] in to {
        let (low, high) = (cell(a.min(b).min(c) - REACH), cell(a.max(b).max(c) + REACH));
        let normal = (b - a).cross(c - a).normalize_or_zero();
        for (y, z) in (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| (y, z))) {
            let [first, last] = [low.x, high.x].map(|x| number(IVec3::new(x, y, z)));
            for at in starts[first]..starts[last + 1] {
                if (points[at] - a).dot(normal).abs() < nearest[at] {
                    nearest[at] = nearest[at].min(distance(points[at], [a, b, c], normal));
                }
            }
        }
    }
    nearest
}

fn distance(point: Vec3, [a, b, c]: Triangle, normal: Vec3) -> f32 {
    let edges = [(a, b - a), (b, c - b), (c, a - c)];
    if edges.iter().all(|&(from, edge)| edge.cross(point - from).dot(normal) > 0.0) {
        return (point - a).dot(normal).abs();
    }
    let to_edge = |(from, edge): (Vec3, Vec3)| {
        let share = (point - from).dot(edge) / edge.length_squared();
        point.distance(from + edge * share.clamp(0.0, 1.0))
    };
    edges.map(to_edge).into_iter().fold(f32::MAX, f32::min)
}

fn cell(point: Vec3) -> IVec3 {
    point.as_ivec3().clamp(IVec3::ZERO, IVec3::splat(SIDE - 1))
}

fn number(cell: IVec3) -> usize {
    ((cell.z * SIDE + cell.y) * SIDE + cell.x) as usize
}
