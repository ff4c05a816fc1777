//! The last resort for a vertex that must go from the border and could not be merged: it moves a little
//! way into the tile, and one more triangle fills the notch.

use glam::{IVec3, Vec3};

use super::fan::MIN_FACING;
use super::points::in_cells;
use crate::build::mesh::Vertex;
use crate::lattice::grid::{TILE_CELLS, VoxelBox};
use crate::lattice::simd::ROUNDER;

/// It moves to a whole number of these steps along a cell, like the tile's own vertices.
const STEPS: f32 = 256.0;
/// How far it may move, as shares of the tolerance, the best first.
const SHARES: [f32; 4] = [1.0, 0.5, 1.5, 0.25];
/// The least length of a cross product, in square cells. Physics engines keep it at the smallest voxel.
const MIN_CROSS: f32 = 1e-4;

/// Triangles, and whether each is sky.
pub(super) type Triangles = Vec<([u32; 3], bool)>;

pub(super) struct Tucker<'a> {
    pub vertices: &'a mut [Vertex],
    pub triangles: &'a mut Triangles,
    pub cell_size: f32,
    pub tolerance: f32,
}

impl Tucker<'_> {
    pub fn tuck_all(&mut self, mut left: Vec<u32>) {
        // The triangles that matter go last, where the new ones will join them.
        let mut is_left = vec![false; self.vertices.len()];
        left.iter().for_each(|&vertex| is_left[vertex as usize] = true);
        let mut is_near = is_left.clone();
        let touches = |marks: &[bool], corners: [u32; 3]| {
            corners.iter().any(|&vertex| marks[vertex as usize])
        };
        for (corners, _) in self.triangles.iter().filter(|(corners, _)| touches(&is_left, *corners))
        {
            corners.iter().for_each(|&vertex| is_near[vertex as usize] = true);
        }
        let near: Triangles =
            self.triangles.extract_if(.., |(corners, _)| touches(&is_near, *corners)).collect();
        let first = self.triangles.len();
        self.triangles.extend(near);
        // One whose neighbours on the border have an edge already waits for one of those to go.
        for _ in 0..left.len() {
            left.retain(|&vertex| !self.tuck(vertex, first));
        }
        debug_assert!(left.is_empty(), "a vertex stayed on the border");
    }

    /// Its triangles are among those from `first` on. Returns false if it must wait.
    fn tuck(&mut self, vertex: u32, first: usize) -> bool {
        let (mut rim, mut is_sky) = (Vec::new(), false);
        for &(corners, sky) in &self.triangles[first..] {
            if let Some(place) = corners.iter().position(|&corner| corner == vertex) {
                rim.push([corners[(place + 1) % 3], corners[(place + 2) % 3]]);
                is_sky = sky;
            }
        }
        let end = |side: usize| {
            rim.iter()
                .map(|edge| edge[side])
                .find(|&end| rim.iter().all(|edge| edge[1 - side] != end))
        };
        let (Some(after), Some(before)) = (end(0), end(1)) else { return false };
        let joins_them = |corners: &[u32; 3]| corners.contains(&after) && corners.contains(&before);
        if self.triangles[first..].iter().any(|(corners, _)| joins_them(corners)) {
            return false;
        }
        rim.push([before, after]);
        let position = self.best_position(vertex, &rim);
        self.vertices[vertex as usize].position = (position * self.cell_size).into();
        self.triangles.push(([vertex, before, after], is_sky));
        true
    }

    /// It tries along each edge, and then all around.
    fn best_position(&self, vertex: u32, rim: &[[u32; 2]]) -> Vec3 {
        let (from, side) = (self.position(vertex), TILE_CELLS as f32);
        let inward = from.map(|at| f32::from(at == 0.0) - f32::from(at == side));
        let along_edges = rim.iter().map(|edge| self.position(edge[0]) - from);
        let around = VoxelBox { min: IVec3::NEG_ONE, max: IVec3::ONE }.points();
        let ways: Vec<Vec3> = along_edges
            .filter(|way| way.dot(inward) > 0.0)
            .chain(
                around
                    .map(|way| way.as_vec3() * side)
                    .filter(|way| way.dot(inward) >= 0.0 && *way != Vec3::ZERO),
            )
            .collect();
        let mut best = (f32::MIN, from + inward / STEPS);
        for (share, &way) in
            SHARES.into_iter().flat_map(|share| ways.iter().map(move |way| (share, way)))
        {
            let steps = (from
                + way * (share * self.tolerance / way.length_squared().sqrt()).min(0.5))
                * STEPS;
            let to = (steps + ROUNDER - ROUNDER).clamp(Vec3::ONE, Vec3::splat(side * STEPS - 1.0))
                / STEPS;
            let facing =
                rim.iter().map(|&edge| self.facing(vertex, to, edge)).fold(f32::MAX, f32::min);
            let metres = <[f32; 3]>::from(to * self.cell_size);
            if facing > best.0 && self.vertices.iter().all(|other| other.position != metres) {
                best = (facing, to);
            }
            if best.0 >= MIN_FACING {
                break;
            }
        }
        best.1
    }

    /// How well a triangle's normal agrees with its vertices', from -1 to 1. A sliver gets less.
    fn facing(&self, vertex: u32, at: Vec3, [a, b]: [u32; 2]) -> f32 {
        let cross = (self.position(a) - at).cross(self.position(b) - at);
        let normals =
            [vertex, a, b].map(|corner| Vec3::from(self.vertices[corner as usize].unit_normal()));
        match cross.length_squared().sqrt() {
            ..MIN_CROSS => -2.0,
            length => cross.dot(normals.iter().sum()) / (3.0 * length),
        }
    }

    fn position(&self, vertex: u32) -> Vec3 {
        in_cells(&self.vertices[vertex as usize], self.cell_size)
    }
}
