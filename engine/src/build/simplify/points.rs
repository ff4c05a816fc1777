//! A mesh's vertices as the simplifier reads them. Lengths are in cells, from the tile's first corner.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i32x4, i32x8};
use glam::Vec3;

use super::lanes::{Vectors, transpose};
use super::table::Table;
use crate::build::mesh::Vertex;
use crate::lattice::simd::ROUNDER;

/// Every vertex is a whole number of these steps along a cell, those of seams too.
pub(super) const STEPS: f32 = 512.0;
/// Two weights of the next biome are alike if they differ by no more. A whole blend is 128.
pub(super) const ALIKE_WEIGHTS: u8 = 32;

/// The weights that make one step of a [`Point`]'s paint.
const WEIGHT_STEP: u8 = 16;
const ALIKE_PAINTS: u8 = ALIKE_WEIGHTS / WEIGHT_STEP;
/// From the paints of one coat to the next's, so that none of them are alike.
const COAT_STEP: u8 = 128 / WEIGHT_STEP + ALIKE_PAINTS + 1;
const MAX_COATS: usize = (u8::MAX / COAT_STEP) as usize;
/// A stored normal's length, and what is added to each of its parts. The sum of three fits a byte.
const UNIT: i32 = 42;

/// A vertex in one load.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
pub(super) struct Point {
    position: [f32; 3],
    /// A byte for each part of its normal, and above those one for its paint.
    look: u32,
}

/// Eight of them.
#[derive(Clone, Copy)]
pub(super) struct Points<S: Simd> {
    pub positions: Vectors<S>,
    looks: i32x8<S>,
}

impl Point {
    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        self.position.into()
    }

    /// Its position in [`STEPS`], and a zero.
    #[inline(always)]
    pub fn steps<S: Simd>(&self, simd: S) -> [i32; 4] {
        let [x, y, z] = self.position;
        let position = f32x4::load_array(simd, [x, y, z, 0.0]);
        let rounded: i32x4<S> = (position * STEPS + ROUNDER).bitcast();
        (rounded - ROUNDER.to_bits() as i32).into()
    }
}

impl<S: Simd> Points<S> {
    #[inline(always)]
    pub fn splat(simd: S, point: &Point) -> Self {
        let looks = i32x8::splat(simd, point.look as i32);
        Self { positions: Vectors::splat(simd, point.position()), looks }
    }

    /// Those of the first eight vertices.
    #[inline(always)]
    pub fn gather(simd: S, table: &Table<Point>, vertices: &[u16]) -> Self {
        let mut rows = [f32x4::splat(simd, 0.0); 8];
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = f32x4::load_array_ref(simd, bytemuck::cast_ref(&table[vertices[lane]]));
        }
        let [x, y, z, looks] = transpose(rows);
        Self { positions: Vectors([x, y, z]), looks: looks.bitcast() }
    }

    /// Each lane takes the next one's point, and the last takes another.
    #[inline(always)]
    pub fn followed_by(self, last: &Point) -> Self {
        let ([x, y, z], [u, v, w]) = (self.positions.0, last.position);
        let positions = Vectors([x.slide::<1>(u), y.slide::<1>(v), z.slide::<1>(w)]);
        Self { positions, looks: self.looks.slide::<1>(last.look as i32) }
    }

    /// A bit for each lane in which the two are painted differently.
    #[inline(always)]
    pub fn unlike(self, other: Self) -> u32 {
        let difference = (self.looks >> 24 & 0xFF) - (other.looks >> 24 & 0xFF);
        difference.abs().simd_gt(i32::from(ALIKE_PAINTS)).to_bitmask() as u32
    }
}

/// Eight sums of three normals, a byte for each part.
#[derive(Clone, Copy)]
pub(super) struct Normals<S: Simd>(i32x8<S>);

impl<S: Simd> Normals<S> {
    #[inline(always)]
    pub fn of([a, b, c]: [Points<S>; 3]) -> Self {
        Self((a.looks & 0xFF_FFFF) + (b.looks & 0xFF_FFFF) + (c.looks & 0xFF_FFFF))
    }

    /// To within a few degrees.
    #[inline(always)]
    pub fn means(self) -> Vectors<S> {
        Vectors([mean_part(self.0), mean_part(self.0 >> 8), mean_part(self.0 >> 16)])
    }
}

#[inline(always)]
fn mean_part<S: Simd>(sums: i32x8<S>) -> f32x8<S> {
    ((sums & 0xFF) - 3 * UNIT).to_float::<f32x8<S>>() * (1.0 / (3 * UNIT) as f32)
}

/// Fills the rows of some vertices. `sky` has those of the sky's triangles.
///
/// The sky counts as a coat of its own. A vertex for whose coat there is no number gets a limit of zero.
#[inline(always)]
pub(super) fn load(
    vertices: &[Vertex],
    sky: &[u32],
    cell_size: f32,
    points: &mut [Point],
    limits: &mut [f32],
) {
    let mut is_sky = vec![false; if sky.is_empty() { 0 } else { vertices.len() }];
    sky.iter().for_each(|&vertex| is_sky[vertex as usize] = true);
    let (mut coats, mut last, mut number) = (Vec::new(), None, 0);
    for (index, ((vertex, point), limit)) in vertices.iter().zip(points).zip(limits).enumerate() {
        let own = coat(vertex) | u32::from(is_sky.get(index) == Some(&true)) << 24;
        if last.replace(own) != Some(own) {
            number = coats.iter().position(|&known| known == own).unwrap_or(coats.len());
            coats.extend((number == coats.len() && number < MAX_COATS).then_some(own));
        }
        let paint = match number {
            MAX_COATS => {
                *limit = 0.0;
                u8::MAX
            }
            _ => number as u8 * COAT_STEP + vertex.neighbor_weight.min(128) / WEIGHT_STEP,
        };
        point.position = in_cells(vertex, cell_size).into();
        let part = |axis: usize| {
            ((i32::from(vertex.normal[axis]) * UNIT + (UNIT << 15) + (1 << 14)) >> 15) as u32
        };
        point.look = part(0) | part(1) << 8 | part(2) << 16 | u32::from(paint) << 24;
    }
}

/// A vertex's position. It is exact, whatever the size of a voxel.
#[inline(always)]
pub(super) fn in_cells(vertex: &Vertex, cell_size: f32) -> Vec3 {
    (Vec3::from(vertex.position) * (STEPS / cell_size) + ROUNDER - ROUNDER) * (1.0 / STEPS)
}

/// All of a vertex's paint that is not blended.
#[inline(always)]
pub(super) fn coat(vertex: &Vertex) -> u32 {
    u32::from_le_bytes([vertex.rock, vertex.stratum, vertex.palette, 0])
}
