//! The smooth union of the shapes that reach one region.
//!
//! At each point only the two deepest solids are blended. That makes the result independent of
//! their order, and leaving out a shape that is far behind the deepest changes no bit.

use std::ops::Range;

use fearless_simd::prelude::*;
use glam::Vec3;

use super::set::Placed;
use super::{Balls, Blending, Probe, Shape, ShapeSet, Slopes};
use crate::field::{GROUP_EDGE, Group, OVERVIEW, Points, Region};
use crate::grid::VoxelBox;
use crate::simd::{Block, Bounds, InstructionSet, kernel, load, smooth_max, splat};

/// Metres of allowance in every comparison, for rounded positions and rounded arithmetic.
pub(super) const SLACK: f32 = 0.03;

/// The depth of no shape at all.
const FAR: f32 = -1e6;

/// The lanes that groups can have.
const GROUP_LANES: usize = 16 * GROUP_EDGE as usize;
/// Room for this many spares most unions a second allocation.
const USUAL_SHAPES: usize = 14;

struct Local {
    /// In voxels from the region's origin.
    anchor: Vec3,
    solid: u32,
    slopes: Slopes,
    shape: Shape,
}

/// A shape, and a bit for each lane in which it may matter.
#[derive(Clone, Copy)]
struct Candidate {
    shape: u32,
    lanes: u64,
}

pub(crate) struct Union {
    voxels: VoxelBox,
    voxel_size: f32,
    blending: Blending,
    shapes: Vec<Local>,
    /// Once any group has been bounded.
    lists: Option<Box<Lists>>,
}

struct Lists {
    /// Each bounded group's list, whose lanes are blocks, and the overview's, whose lanes are groups.
    candidates: Vec<Candidate>,
    /// Where each of those lists is, by its group's lane.
    spans: [Option<[u32; 2]>; 64],
    /// For each group, the lanes in which any shape may matter.
    reached: [u64; 64],
    /// Scratch: each candidate's upper bounds.
    highs: Vec<[[f32; 16]; 3]>,
}

impl Union {
    pub fn new(region: &Region, blending: Blending) -> Self {
        let (voxels, voxel_size) = (region.voxels(), region.scale.voxel_size() as f32);
        Self { voxels, voxel_size, blending, shapes: Vec::new(), lists: None }
    }

    pub fn of(region: &Region, set: &ShapeSet) -> Self {
        let mut union = Self::new(region, set.blending);
        union.gather(set);
        union
    }

    /// Takes the shapes that reach the region, from a set with the same [`Blending`].
    pub fn gather(&mut self, set: &ShapeSet) {
        let (earlier, origin) =
            (self.shapes.last().map_or(0, |last| last.solid), self.voxels.min.as_dvec3());
        set.near(self.voxels, |&Placed { anchor, solid, slopes, shape, .. }| {
            if self.shapes.is_empty() {
                self.shapes.reserve(USUAL_SHAPES);
            }
            self.shapes.push(Local {
                anchor: (anchor - origin).as_vec3(),
                solid: earlier + solid,
                slopes,
                shape,
            });
        });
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
    /// is left out where it cannot change a depth that is above `floor`.
    pub fn bounds(&mut self, group: &Group, balls: &Balls, floor: &Block) -> Bounds {
        let mut lists = self.lists.take().unwrap_or_else(|| {
            let (candidates, highs) = (
                Vec::with_capacity(8 * self.shapes.len()),
                vec![[[0.0; 16]; 3]; self.shapes.len()],
            );
            Box::new(Lists { candidates, spans: [None; 64], reached: [u64::MAX; 64], highs })
        });
        let Lists { candidates, spans, reached, highs } = &mut *lists;
        let start = candidates.len();
        match spans[OVERVIEW] {
            Some([first, end]) => {
                candidates.extend_from_within(first as usize..end as usize);
                keep(candidates, start, 1 << group.lane);
            }
            None => candidates
                .extend((0..self.shapes.len() as u32).map(|shape| Candidate { shape, lanes: 0 })),
        }
        let bounds = self.narrow(group.corners.simd, &mut candidates[start..], highs, balls, floor);
        keep(candidates, start, group.live);
        spans[group.lane] = Some([start as u32, candidates.len() as u32]);
        let lanes = candidates[start..].iter().fold(0, |lanes, candidate| lanes | candidate.lanes);
        if group.lane == OVERVIEW {
            for (lane, reached) in reached.iter_mut().enumerate().take(GROUP_LANES) {
                *reached = (lanes >> lane & 1).wrapping_neg();
            }
        } else {
            reached[group.lane] = lanes;
        }
        self.lists = Some(lists);
        bounds
    }

    /// Whether any shape may matter in a group.
    #[inline(always)]
    pub fn reaches_group(&self, group: &Group) -> bool {
        self.reached(group.lane) != 0
    }

    /// Whether any shape may matter in the block that holds `points`.
    #[inline(always)]
    pub fn reaches(&self, points: &Points) -> bool {
        self.reached(points.lanes.0) >> points.lanes.1 & 1 != 0
    }

    #[inline(always)]
    fn reached(&self, group: usize) -> u64 {
        match &self.lists {
            Some(lists) => lists.reached[group],
            None => u64::from(!self.is_empty()).wrapping_neg(),
        }
    }

    /// The depth at `probe`, which was made from `points`.
    pub fn fill(&self, points: &Points, probe: &Probe) -> Block {
        kernel!(points.simd, simd => {
            // The deepest solid so far, the second deepest, and the one being evaluated.
            let [mut first, mut second, mut current] = [[splat(simd, FAR); 4]; 3];
            let mut solid = None;
            for shape in self.listed(points.lanes) {
                let local = &self.shapes[shape];
                let begins_solid = solid.replace(local.solid) != Some(local.solid);
                let depths = local.shape.depths(simd, probe, local.anchor, self.voxel_size);
                for sheet in 0..4 {
                    if begins_solid {
                        second[sheet] = second[sheet].max(first[sheet].min(current[sheet]));
                        first[sheet] = first[sheet].max(current[sheet]);
                    }
                    current[sheet] = if begins_solid { depths[sheet] } else { depths[sheet].max(current[sheet]) };
                }
            }
            let mut out = Block::ZERO;
            for sheet in 0..4 {
                let second = second[sheet].max(first[sheet].min(current[sheet]));
                let blended = smooth_max(first[sheet].max(current[sheet]), second, self.blending.blend);
                out.set(sheet, blended.max(-self.blending.reach));
            }
            out
        })
    }

    /// The shapes that may matter in a block of a group, as far as bounds have told.
    #[inline(always)]
    fn listed(&self, (group, block): (usize, usize)) -> Listed<'_> {
        let list = self.lists.as_ref().and_then(|lists| {
            let overview =
                lists.spans[OVERVIEW].filter(|_| group < GROUP_LANES).map(|span| (span, group));
            let ([start, end], lane) = lists.spans[group].map(|span| (span, block)).or(overview)?;
            Some((&lists.candidates[start as usize..end as usize], lane))
        });
        let (rest, lane) = list.unwrap_or_default();
        Listed {
            rest,
            lane,
            batch: &[],
            chosen: 0,
            all: 0..if list.is_some() { 0 } else { self.shapes.len() },
        }
    }

    /// Sets each candidate's lanes, and bounds the union in each ball.
    fn narrow(
        &self,
        simd: InstructionSet,
        candidates: &mut [Candidate],
        highs: &mut [[[f32; 16]; 3]],
        balls: &Balls,
        floor: &Block,
    ) -> Bounds {
        let Blending { blend, reach, .. } = self.blending;
        kernel!(simd, simd => {
            let mut bounds = Bounds::between(FAR, FAR);
            let [mut low, mut high, mut runner_up] = [[splat(simd, FAR); 3]; 3];
            for (candidate, own_high) in candidates.iter().zip(&mut *highs) {
                let local = &self.shapes[candidate.shape as usize];
                let own = local.shape.bounds(simd, balls, (local.anchor, self.voxel_size), local.slopes);
                for (sheet, [lower, upper]) in own.into_iter().enumerate() {
                    own_high[sheet] = upper.to_array();
                    low[sheet] = low[sheet].max(lower);
                    runner_up[sheet] = runner_up[sheet].max(high[sheet].min(upper));
                    high[sheet] = high[sheet].max(upper);
                }
            }
            let mut needed = low;
            for sheet in 0..3 {
                let matters = floor.get(simd, sheet).max(-reach) - (1.25 * blend + SLACK);
                needed[sheet] = matters.max(low[sheet] - blend);
                bounds.low.set(sheet, low[sheet].max(-reach));
                bounds.high.set(sheet, smooth_max(high[sheet], runner_up[sheet], blend).max(-reach));
            }
            for (candidate, own_high) in candidates.iter_mut().zip(&*highs) {
                candidate.lanes = 0;
                for sheet in 0..3 {
                    candidate.lanes |= load(simd, &own_high[sheet]).simd_ge(needed[sheet]).to_bitmask() << (16 * sheet);
                }
            }
            bounds
        })
    }
}

/// Of the candidates from `start` on, keeps those that have any of some lanes, without a branch.
fn keep(candidates: &mut Vec<Candidate>, start: usize, lanes: u64) {
    let mut kept = start;
    for index in start..candidates.len() {
        candidates[kept] = candidates[index];
        kept += usize::from(candidates[index].lanes & lanes != 0);
    }
    candidates.truncate(kept);
}

/// The candidates that have a lane, or else `all`. They are chosen 64 at a time, without a branch.
struct Listed<'a> {
    rest: &'a [Candidate],
    lane: usize,
    batch: &'a [Candidate],
    chosen: u64,
    all: Range<usize>,
}

impl Iterator for Listed<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.chosen == 0 {
            if self.rest.is_empty() {
                return self.all.next();
            }
            (self.batch, self.rest) = self.rest.split_at(self.rest.len().min(64));
            for candidate in self.batch.iter().rev() {
                self.chosen = self.chosen << 1 | candidate.lanes >> self.lane & 1;
            }
        }
        let index = self.chosen.trailing_zeros() as usize;
        self.chosen &= self.chosen - 1;
        Some(self.batch[index].shape as usize)
    }
}
