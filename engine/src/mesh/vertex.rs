use bytemuck::{Pod, Zeroable};
use glam::{IVec3, Vec3};

use crate::tile::Samples;

/// Vertices lie on multiples of one over this along their edge, so they are exact in any tile.
pub(super) const EDGE_STEPS: i32 = 256;
/// The steps that keep a vertex from a corner. Physics engines drop the slivers that a closer one
/// makes.
const CORNER_MARGIN: i32 = 4;

/// A point of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In metres from the mesh's origin.
    pub position: [f32; 3],
    /// A unit vector toward the air.
    pub normal: [f32; 3],
}

/// Where the surface crosses an edge, in [`EDGE_STEPS`] from the first sample, and its normal.
#[inline(always)]
pub(super) fn crossing<const AXIS: usize>(samples: &Samples, from: IVec3) -> (IVec3, Vec3) {
    let (values, start, strides) = samples.locate(from);
    let end = start + strides[AXIS];
    let (a, b) = (f32::from(values[start]), f32::from(values[end]));
    let steps = (a / (a - b) * EDGE_STEPS as f32 + 0.5) as i32;
    let steps = steps.clamp(CORNER_MARGIN, EDGE_STEPS - CORNER_MARGIN);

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

impl Vertex {
    /// `place` is in steps of `step_size` metres, and `gradient` is not zero.
    #[inline(always)]
    pub(super) fn new(place: IVec3, step_size: f32, gradient: Vec3) -> Self {
        let normal = gradient * (1.0 / gradient.length_squared().sqrt());
        Self { position: (place.as_vec3() * step_size).into(), normal: normal.into() }
    }
}
