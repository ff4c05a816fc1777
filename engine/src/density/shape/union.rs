//! The smooth union of the shapes that reach one region.
//!
//! At each point only the two deepest solids are blended. That makes the result independent of
//! their order, and leaving out a shape that is far behind the deepest changes no bit.

use fearless_simd::prelude::*;
use glam::Vec3;
use smallvec::SmallVec;

use super::lists::{Listed, Lists, make_room};

use super::set::Placed;
use super::{Balls, Blending, Probe, Shape, ShapeSet, Slopes};
use crate::density::region::{Group, LaneSet, Points, Region};
use crate::lattice::grid::VoxelBox;
use crate::lattice::simd::{Block, Bounds, InstructionSet, PerBlock, Stack, kernel};

/// Metres of allowance in every comparison, for rounded positions and rounded arithmetic.
pub(super) const SLACK: f32 = 0.03;

/// The depth of no shape at all.
const FAR: f32 = -1e6;

/// Bounding this many takes no allocation.
const USUAL_CANDIDATES: usize = 128;

struct Local {
    /// In voxels from the region's origin.
    anchor: Vec3,
    solid: u32,
    slopes: Slopes,
    shape: Shape,
}

pub(crate) struct Union {
    voxels: VoxelBox,
    voxel_size: f32,
    simd: InstructionSet,
    blending: Blending,
    shapes: Vec<Local>,
    /// Once any group has been bounded.
    lists: Option<Box<Lists>>,
}

impl Union {
    pub fn new(region: &Region, blending: Blending) -> Self {
        let (voxels, voxel_size) = (region.voxels(), region.scale.voxel_size() as f32);
        Self { voxels, voxel_size, simd: region.simd, blending, shapes: Vec::new(), lists: None }
    }

    pub fn of(region: &Region, set: &ShapeSet) -> Self {
        let mut union = Self::new(region, set.blending);
        union.gather(set);
        union
    }

    /// Takes the shapes that reach the region, from a set with the same [`Blending`].
    pub fn gather(&mut self, set: &ShapeSet) {
        if !set.may_change(self.voxels) {
            return;
        }
        let (earlier, origin) =
            (self.shapes.last().map_or(0, |last| last.solid), self.voxels.min.as_dvec3());
        // With no rounding, all may as well be one solid.
        let blends = self.blending.blend > 0.0;
        let mut take = |&Placed { anchor, solid, slopes, shape }: &Placed| {
            make_room(&mut self.shapes, 1);
            let solid = if blends { earlier + solid } else { 0 };
            self.shapes.push(Local { anchor: (anchor - origin).as_vec3(), solid, slopes, shape });
        };
        kernel!(self.simd, simd => set.near(simd, self.voxels, &mut take));
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    /// Its depth far from every shape.
    #[inline(always)]
    pub fn least(&self) -> f32 {
        -self.blending.reach
    }

    /// Bounds the depth over a group's blocks, and shortens their lists of shapes for `fill`. A shape
    /// is left out where it cannot change a depth that is above `floor`. Each group is bounded only once.
    pub fn bounds(&mut self, group: &Group, balls: &Balls, floor: &PerBlock) -> Bounds {
        let Blending { blend, reach, .. } = self.blending;
        let lists = self.lists.get_or_insert_with(|| Box::new(Lists::new()));
        kernel!(self.simd, simd -> Bounds => {
            let mut highs = SmallVec::<[Stack<_, 2>; USUAL_CANDIDATES]>::new();
            let mut shapes = SmallVec::<[u32; USUAL_CANDIDATES]>::new();
            let [mut low, mut high, mut runner_up] = [Stack::splat(simd, FAR); 3];
            for shape in Listed::new(simd, Some(lists), self.shapes.len(), (group.lane, 0)) {
                let Local { shape: own, anchor, slopes, .. } = &self.shapes[shape];
                let [lower, upper] = own.bounds(simd, balls, (*anchor, self.voxel_size), *slopes);
                low = low.max(lower);
                runner_up = runner_up.max(high.min(upper));
                high = high.max(upper);
                highs.push(upper);
                shapes.push(shape as u32);
            }
            let matters = Stack::load(simd, &floor.0, 0).at_least(-reach) - (1.25 * blend + SLACK);
            let needed = matters.max(low - blend);
            lists.set(group.lane, shapes.iter().zip(&highs).map(#[inline(always)] |(shape, high)| {
                let mut lanes = 0;
                for sheet in 0..2 {
                    lanes |= high.0[sheet].simd_ge(needed.0[sheet]).to_bitmask() << (16 * sheet);
                }
                (*shape, lanes as LaneSet & group.live)
            }));
            let high = high.smooth_max(runner_up, blend);
            Bounds { low: low.at_least(-reach).into(), high: high.at_least(-reach).into() }
        })
    }

    /// Whether any shape may matter in a group.
    #[inline(always)]
    pub fn reaches_group(&self, group: &Group) -> bool {
        self.reached(group.lane) != 0
    }

    /// Whether any shape may matter in the block that holds `points`.
    #[inline(always)]
    pub fn reaches(&self, points: &Points) -> bool {
        self.reached(points.address.group) >> points.address.lane & 1 != 0
    }

    #[inline(always)]
    fn reached(&self, group: usize) -> LaneSet {
        match &self.lists {
            Some(lists) => lists.reached[group],
            None => LaneSet::from(!self.is_empty()).wrapping_neg(),
        }
    }

    /// The depth at `probe`, which was made from `points`.
    #[inline(never)]
    pub fn fill(&self, points: &Points, probe: &Probe) -> Block {
        if probe.is_upright {
            kernel!(points.simd, simd -> Block => self.depth::<_, true>(simd, points, probe))
        } else {
            kernel!(points.simd, simd -> Block => self.depth::<_, false>(simd, points, probe))
        }
    }

    #[inline(always)]
    fn depth<S: Simd, const UPRIGHT: bool>(
        &self,
        simd: S,
        points: &Points,
        probe: &Probe,
    ) -> Block {
        let block = (points.address.group, points.address.lane);
        // The solid being evaluated, and the two deepest before it.
        let (mut solid, mut depth, mut deepest) = (None, Stack::splat(simd, FAR), None);
        for shape in Listed::new(simd, self.lists.as_deref(), self.shapes.len(), block) {
            let local = &self.shapes[shape];
            if solid.replace(local.solid).is_some_and(|before| before != local.solid) {
                deepest = Some(ranked(simd, deepest, depth));
                depth = Stack::splat(simd, FAR);
            }
            local.shape.deepen::<S, UPRIGHT>(
                simd,
                probe,
                (local.anchor, self.voxel_size),
                &mut depth,
            );
        }
        if deepest.is_some() {
            let [first, second] = ranked(simd, deepest, depth);
            depth = first.smooth_max(second, self.blending.blend);
        }
        depth.at_least(self.least()).into()
    }
}

/// The two deepest solids in each lane, once there is one more.
#[inline(always)]
fn ranked<S: Simd>(
    simd: S,
    before: Option<[Stack<S, 4>; 2]>,
    depth: Stack<S, 4>,
) -> [Stack<S, 4>; 2] {
    match before {
        Some([first, second]) => [first.max(depth), second.max(first.min(depth))],
        None => [depth, Stack::splat(simd, FAR)],
    }
}
