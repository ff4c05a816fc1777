use std::f64::consts::SQRT_2;

use fearless_simd::Simd;
use glam::DVec3;

use super::boxes::{Boxes, RUN};
use super::probe::POSITION_STEPS;
use super::{Path, Shape, Slopes};
use crate::lattice::grid::{Scale, VoxelBox};
use crate::lattice::simd::bits;

/// How the shapes of a union are displaced and joined, in metres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Blending {
    /// The width of the rounding where two solids meet.
    pub blend: f32,
    /// The most that roughness adds to or takes from a depth.
    pub roughness: f32,
    /// The most that points are moved, along each axis, before they meet the shapes.
    pub warp: DVec3,
    /// The union's depth is never less than minus this.
    pub reach: f32,
}

impl Blending {
    /// For shapes that are met where they are, with no rounding between them.
    pub fn plain(roughness: f32, reach: f32) -> Self {
        Self { blend: 0.0, roughness, warp: DVec3::ZERO, reach }
    }

    /// No shape changes the union further outside its own box, in metres, while no ramp is
    /// steeper than [`Path::MAX_GRADE`].
    pub fn influence(&self) -> DVec3 {
        self.warp
            - f64::from(self.least_depth()) * DVec3::new(SQRT_2, SQRT_2, 1.0 + Path::MAX_GRADE)
    }

    /// A shape whose smooth depth is less than this cannot change the union.
    pub(super) fn least_depth(&self) -> f32 {
        -(self.reach + self.roughness + 1.25 * self.blend + super::union::SLACK)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Placed {
    /// In voxels, and a multiple of 1 / [`POSITION_STEPS`].
    pub anchor: DVec3,
    /// Counts from 1. Shapes of one solid do not blend with each other.
    pub solid: u32,
    pub slopes: Slopes,
    pub shape: Shape,
}

/// Shapes placed in the world.
#[derive(Clone, Debug)]
pub(crate) struct ShapeSet {
    shapes: Vec<Placed>,
    /// The lattice points that each can change, that each [`RUN`] of them can, and that all can. Shapes
    /// that were added together lie together.
    reaches: Boxes,
    runs: Boxes,
    reach: VoxelBox,
    pub(super) blending: Blending,
    scale: Scale,
}

impl ShapeSet {
    pub fn new(scale: Scale, blending: Blending) -> Self {
        Self {
            shapes: Vec::new(),
            reaches: Boxes::default(),
            runs: Boxes::default(),
            reach: VoxelBox::EMPTY,
            blending,
            scale,
        }
    }

    /// Adds a solid of one shape, with its anchor in metres.
    pub fn add(&mut self, anchor: DVec3, shape: impl Into<Shape>) {
        self.add_solid([(anchor, shape.into())]);
    }

    pub fn add_solid(&mut self, parts: impl IntoIterator<Item = (DVec3, Shape)>) {
        let solid = self.shapes.last().map_or(1, |last| last.solid + 1);
        for (anchor, shape) in parts {
            let hull = shape.hull();
            let pad = self.blending.warp - f64::from(self.blending.least_depth()) * hull.spread;
            let reach = self.scale.enclose(anchor + hull.min - pad, anchor + hull.max + pad);
            let anchor =
                (anchor / self.scale.voxel_size() * POSITION_STEPS).round() / POSITION_STEPS;

            self.reach = self.reach.union(reach);
            self.reaches.grow(self.shapes.len(), reach);
            self.runs.grow(self.shapes.len() / RUN, reach);
            self.shapes.push(Placed { anchor, solid, slopes: hull.slopes, shape });
        }
    }

    /// Frees its spare capacity, and returns the bytes that it takes.
    pub fn compact(&mut self) -> usize {
        self.shapes.shrink_to_fit();
        size_of::<Self>()
            + size_of_val(&*self.shapes)
            + self.reaches.compact()
            + self.runs.compact()
    }

    /// Visits the shapes that can change a box, in order.
    #[inline(always)]
    pub(super) fn near<S: Simd>(&self, simd: S, voxels: VoxelBox, mut visit: impl FnMut(&Placed)) {
        for runs in 0..self.runs.runs() {
            for run in bits(self.runs.overlapping(simd, runs, voxels)) {
                let run = runs * RUN + run as usize;
                for shape in bits(self.reaches.overlapping(simd, run, voxels)) {
                    visit(&self.shapes[run * RUN + shape as usize]);
                }
            }
        }
    }

    /// The lattice points that it can change.
    pub fn reach(&self) -> VoxelBox {
        self.reach
    }

    pub fn may_change(&self, voxels: VoxelBox) -> bool {
        self.reach.overlaps(voxels)
    }
}
