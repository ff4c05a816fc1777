//! Geometry on meshes by brute force, in world metres.

use glam::{DVec3, Vec3};
use speleo::{Mesh, Vertex};

#[derive(Clone, Copy)]
pub struct Triangle {
    pub corners: [DVec3; 3],
    pub vertices: [Vertex; 3],
}

pub fn triangles_of(mesh: &Mesh) -> Vec<Triangle> {
    let triangle = |indices: &[u32; 3]| {
        let vertices = indices.map(|index| mesh.vertices()[index as usize]);
        let place =
            |vertex: Vertex| DVec3::from(mesh.origin()) + Vec3::from(vertex.position).as_dvec3();
        Triangle { corners: vertices.map(place), vertices }
    };
    mesh.indices().as_chunks().0.iter().map(triangle).collect()
}

/// The nearest of some triangles to a point, if it is within `reach`, and its distance.
pub fn nearest(triangles: &[Triangle], point: DVec3, reach: f64) -> Option<(&Triangle, f64)> {
    let near =
        triangles.iter().filter(|triangle| triangle.overlaps([point - reach, point + reach]));
    let distances = near.map(|triangle| (triangle, triangle.distance(point)));
    distances.filter(|&(_, distance)| distance <= reach).min_by(|a, b| a.1.total_cmp(&b.1))
}

impl Triangle {
    /// As long as twice its area.
    pub fn cross(&self) -> DVec3 {
        let [a, b, c] = self.corners;
        (b - a).cross(c - a)
    }

    pub fn center(&self) -> DVec3 {
        self.corners.iter().sum::<DVec3>() / 3.0
    }

    pub fn edges(&self) -> [[DVec3; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }

    pub fn bounds(&self) -> [DVec3; 2] {
        let [a, b, c] = self.corners;
        [a.min(b).min(c), a.max(b).max(c)]
    }

    pub fn overlaps(&self, [min, max]: [DVec3; 2]) -> bool {
        let [low, high] = self.bounds();
        low.cmple(max).all() && high.cmpge(min).all()
    }

    /// Whether it faces away from its vertices' normals.
    pub fn is_folded(&self) -> bool {
        let normals = self.vertices.iter().map(|vertex| Vec3::from(vertex.unit_normal()));
        self.cross().dot(normals.sum::<Vec3>().as_dvec3()) <= 0.0
    }

    /// The weight of each corner in the point of its plane that is nearest to `point`.
    pub fn weights(&self, point: DVec3) -> [f64; 3] {
        let ([a, b, c], cross) = (self.corners.map(|corner| corner - point), self.cross());
        [b.cross(c), c.cross(a), a.cross(b)].map(|part| part.dot(cross) / cross.length_squared())
    }

    pub fn distance(&self, point: DVec3) -> f64 {
        if self.weights(point).iter().all(|&weight| weight >= 0.0) {
            return (point - self.corners[0]).dot(self.cross().normalize()).abs();
        }
        let to_edge = |[from, to]: [DVec3; 2]| {
            let share = (point - from).dot(to - from) / from.distance_squared(to);
            point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
        };
        self.edges().map(to_edge).into_iter().fold(f64::MAX, f64::min)
    }

    /// How far along a segment it passes through, from 0 to 1. Touching is not enough.
    pub fn crossing(&self, [from, to]: [DVec3; 2]) -> Option<f64> {
        let [start, end] =
            [from, to].map(|end| (end - self.corners[0]).dot(self.cross().normalize()));
        let share = start / (start - end);
        let is_through = start * end < 0.0 && start.abs().min(end.abs()) > 1e-7;
        let is_inside = || self.weights(from.lerp(to, share)).iter().all(|&weight| weight > 1e-9);
        (is_through && is_inside()).then_some(share)
    }
}
