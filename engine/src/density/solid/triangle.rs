//! A triangle among the points of a grid.

use glam::{I64Vec3, IVec3, Vec3};

/// Corners lie on a lattice this many times as fine as the grid, so that crossings are exact.
pub(super) const FINENESS: i32 = 256;

pub(super) struct Triangle {
    exact: [I64Vec3; 3],
    /// In cells: each corner, the edge from it, and one over that edge's squared length.
    edges: [(Vec3, Vec3, f32); 3],
    /// Of unit length, or zero if it has no area.
    normal: Vec3,
    /// For each edge, the way into the triangle.
    inward: [Vec3; 3],
}

impl Triangle {
    pub fn new(corners: [IVec3; 3]) -> Self {
        let exact = corners.map(|corner| corner.as_i64vec3());
        let cells = corners.map(|corner| corner.as_vec3() / FINENESS as f32);
        let edges = [0, 1, 2].map(|index| {
            let edge = cells[(index + 1) % 3] - cells[index];
            (cells[index], edge, 1.0 / edge.length_squared().max(1e-12))
        });
        let normal = (exact[1] - exact[0]).cross(exact[2] - exact[0]).as_vec3().normalize_or_zero();
        Self { exact, edges, normal, inward: edges.map(|(_, edge, _)| normal.cross(edge)) }
    }

    /// In cells.
    #[inline]
    pub fn distance_squared(&self, point: Vec3) -> f32 {
        let (mut nearest, mut is_over) = (f32::MAX, true);
        for (&(corner, edge, inverse), inward) in self.edges.iter().zip(self.inward) {
            let offset = point - corner;
            let along = (offset.dot(edge) * inverse).clamp(0.0, 1.0);
            nearest = nearest.min((offset - edge * along).length_squared());
            is_over &= offset.dot(inward) > 0.0;
        }
        let height = (point - self.edges[0].0).dot(self.normal);
        if is_over { height * height } else { nearest }
    }

    /// Whether it meets the grid's edge from a point to the next along an axis. Touching counts, so
    /// no edge slips between two triangles.
    pub fn meets(&self, point: IVec3, axis: usize) -> bool {
        let [a, b, c] = self.exact.map(|corner| corner - (point * FINENESS).as_i64vec3());
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        let area = |from: I64Vec3, to: I64Vec3| from[u] * to[v] - from[v] * to[u];
        let weights = I64Vec3::new(area(b, c), area(c, a), area(a, b));
        let weights = weights * weights.element_sum().signum();
        let (total, along) = (weights.element_sum(), I64Vec3::new(a[axis], b[axis], c[axis]));
        total > 0
            && weights.min_element() >= 0
            && (0..=total * i64::from(FINENESS)).contains(&weights.dot(along))
    }
}
