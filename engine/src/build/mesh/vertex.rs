use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, u32x16};
use glam::Vec3;

use crate::lattice::simd::{InstructionSet, ROUNDER, Sheet, clamp, kernel, splat};

/// Vertices lie on multiples of one over this along their edge, so they are exact in any tile.
pub(crate) const EDGE_STEPS: i32 = 256;
/// The steps that keep a vertex from a corner. Physics engines drop the slivers that a closer one
/// makes.
pub(crate) const CORNER_MARGIN: i32 = 4;

/// A point of a mesh, in 24 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In metres from the mesh's origin.
    pub position: [f32; 3],
    /// A unit vector toward the air, times 32,767.
    pub normal: [i16; 3],
    /// Its rock type's place in [`Plan::rocks`](crate::Plan::rocks).
    pub rock: u8,
    /// Its stratum's slot. In a gap, the slot above.
    pub stratum: u8,
    /// The palette of the biome that owns it; 0 without biomes.
    pub palette: u8,
    /// The surface's tilt, from 0 for level to 255 for upright.
    pub slope: u8,
    /// The nearest other biome's weight times 255, which is 128 on the border.
    pub neighbor_weight: u8,
    /// That biome's palette.
    pub neighbor_palette: u8,
}

/// Where the surface crosses edges with these densities at their ends, in whole [`EDGE_STEPS`].
#[inline(always)]
pub(super) fn crossing_steps<S: Simd>(a: Sheet<S>, b: Sheet<S>) -> Sheet<S> {
    let steps = a / (a - b) * EDGE_STEPS as f32 + ROUNDER - ROUNDER;
    clamp(steps, CORNER_MARGIN as f32, (EDGE_STEPS - CORNER_MARGIN) as f32)
}

/// The same for one edge, from 0 to 1.
pub(crate) fn crossing_share(a: f32, b: f32) -> f32 {
    kernel!(InstructionSet::baseline(), simd => crossing_steps(splat(simd, a), splat(simd, b))[0])
        / EDGE_STEPS as f32
}

impl Vertex {
    /// From positions and gradients.
    pub(crate) fn all(simd: InstructionSet, points: &[[Vec3; 2]]) -> Vec<Self> {
        let mut vertices = Vec::with_capacity(points.len());
        kernel!(simd, simd => for points in points.chunks(16) {
            let mut parts = [[splat(simd, 1.0); 3]; 2];
            for (lane, point) in points.iter().enumerate() {
                for part in 0..6 {
                    parts[part / 3][part % 3][lane] = point[part / 3][part % 3];
                }
            }
            vertices.extend_from_slice(&Self::sheet(parts[0], parts[1])[..points.len()]);
        });
        vertices
    }

    /// Sixteen, from the coordinates of their positions and of their gradients.
    #[inline(always)]
    pub(super) fn sheet<S: Simd>(positions: [Sheet<S>; 3], [x, y, z]: [Sheet<S>; 3]) -> [Self; 16] {
        let to_unit = 1.0 / (x * x + y * y + z * z).sqrt();
        // The arc cosine to within half a step, as a share of a right angle.
        let level = (z * to_unit).abs();
        let tilt = (1.0 - level).abs().sqrt() * (1.0 + level * (level * 0.0328 - 0.1295));
        let scale = to_unit * 32767.0;
        // The fields as little-endian words, so that each vertex takes six stores.
        let words: [u32x16<S>; 6] = [
            positions[0].bitcast(),
            positions[1].bitcast(),
            positions[2].bitcast(),
            low_half(x * scale) | low_half(y * scale) << 16,
            low_half(z * scale),
            low_half(tilt * 255.0) << 8,
        ];
        let mut vertices = [[0; 6]; 16];
        for (lane, vertex) in vertices.iter_mut().enumerate() {
            for word in 0..6 {
                vertex[word] = words[word][lane];
            }
        }
        const { assert!(cfg!(target_endian = "little")) };
        bytemuck::cast::<[[u32; 6]; 16], _>(vertices)
    }

    /// The lowest and highest corner of one or more positions.
    pub(super) fn bounds(vertices: &[Self]) -> [[f32; 3]; 2] {
        // A position and the spare word after it take one load.
        let words = bytemuck::cast_slice::<_, [f32; 6]>(vertices);
        kernel!(InstructionSet::baseline(), simd => {
            let first = f32x4::from_slice(simd, &words[0][..4]);
            let (mut min, mut max) = (first, first);
            for words in words {
                let position = f32x4::from_slice(simd, &words[..4]);
                (min, max) = (min.min(position), max.max(position));
            }
            [[min[0], min[1], min[2]], [max[0], max[1], max[2]]]
        })
    }

    /// The normal with a length of 1, to within 0.0001.
    #[inline]
    pub fn unit_normal(&self) -> [f32; 3] {
        let [x, y, z] = self.normal;
        (Vec3::new(x.into(), y.into(), z.into()) * (1.0 / 32767.0)).into()
    }
}

/// The nearest whole numbers, as 16 bits.
#[inline(always)]
fn low_half<S: Simd>(values: Sheet<S>) -> u32x16<S> {
    (values + ROUNDER).bitcast::<u32x16<S>>() & 0xFFFF
}
