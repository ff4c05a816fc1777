use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::{IVec3, Vec3};

use crate::field::ROUNDER;
use crate::simd::{InstructionSet, kernel, load};
use crate::tile::Samples;

/// Vertices lie on multiples of one over this along their edge, so they are exact in any tile.
pub(super) const EDGE_STEPS: i32 = 256;
/// The steps that keep a vertex from a corner. Physics engines drop the slivers that a closer one
/// makes.
const CORNER_MARGIN: i32 = 4;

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

/// Where the surface crosses an edge, in [`EDGE_STEPS`] from the first sample, and its normal.
#[inline(always)]
pub(super) fn crossing<const AXIS: usize>(samples: &Samples, from: IVec3) -> (IVec3, Vec3) {
    let (values, start, strides) = samples.locate(from);
    let end = start + strides[AXIS];
    let (a, b) = (f32::from(values[start]), f32::from(values[end]));
    let steps = crossing_steps(a, b);

    let share = steps as f32 / EDGE_STEPS as f32;
    let slope = |axis: usize| {
        if axis == AXIS {
            // The edge's own difference is never zero, so neither is the normal.
            return 2.0 * (b - a);
        }
        let difference = |at: usize| {
            (i32::from(values[at + strides[axis]]) - i32::from(values[at - strides[axis]])) as f32
        };
        difference(start) + (difference(end) - difference(start)) * share
    };
    (from * EDGE_STEPS + IVec3::AXES[AXIS] * steps, Vec3::new(slope(0), slope(1), slope(2)))
}

#[inline(always)]
fn crossing_steps(a: f32, b: f32) -> i32 {
    ((a / (a - b) * EDGE_STEPS as f32 + 0.5) as i32)
        .clamp(CORNER_MARGIN, EDGE_STEPS - CORNER_MARGIN)
}

/// How far along an edge with these densities at its ends the vertex lies, from 0 to 1.
pub(crate) fn crossing_share(a: f32, b: f32) -> f32 {
    crossing_steps(a, b) as f32 / EDGE_STEPS as f32
}

impl Vertex {
    /// From positions and gradients, sixteen at a time.
    pub(crate) fn all(simd: InstructionSet, points: &[[Vec3; 2]]) -> Vec<Self> {
        let mut vertices = Vec::with_capacity(points.len());
        kernel!(simd, simd => for points in points.chunks(16) {
            let mut gradients = [[1.0; 16]; 3];
            for (lane, [_, gradient]) in points.iter().enumerate() {
                [gradients[0][lane], gradients[1][lane], gradients[2][lane]] = gradient.to_array();
            }
            let [x, y, z] = [load(simd, &gradients[0]), load(simd, &gradients[1]), load(simd, &gradients[2])];
            let to_unit = 1.0 / (x * x + y * y + z * z).sqrt();
            // The arc cosine to within half a step, as a share of a right angle.
            let level = (z * to_unit).abs();
            let tilt = (1.0 - level).abs().sqrt() * (1.0 + level * (level * 0.0328 - 0.1295));
            let (slopes, scale) = ((tilt * 255.0 + ROUNDER).to_array(), to_unit * 32767.0);
            let [x, y, z] = [(x * scale + ROUNDER).to_array(), (y * scale + ROUNDER).to_array(), (z * scale + ROUNDER).to_array()];
            vertices.extend(points.iter().zip(0..16).map(|([position, _], lane)| Self {
                position: position.to_array(),
                normal: [x[lane].to_bits() as i16, y[lane].to_bits() as i16, z[lane].to_bits() as i16],
                slope: slopes[lane].to_bits() as u8,
                ..Self::zeroed()
            }));
        });
        vertices
    }

    /// The normal with a length of 1, to within 0.0001.
    pub fn unit_normal(&self) -> [f32; 3] {
        self.normal.map(|part| f32::from(part) * (1.0 / 32767.0))
    }
}
