//! The smooth union of the shapes that reach one region.
//!
//! At each point only the two deepest solids are blended. That makes the result independent of
//! their order, and leaving out a shape that is far behind the deepest changes no bit.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::{Balls, Blending, Probe, Shape, ShapeSet};
use crate::field::{GROUP_EDGE, Group, OVERVIEW, Points, Region};
use crate::simd::{Block, Bounds, Sheet, kernel, load, smooth_max, splat};

/// Metres of allowance in every comparison, for rounded positions and rounded arithmetic.
pub(super) const SLACK: f32 = 0.03;

/// The depth of no shape at all.
const FAR: f32 = -1e6;

struct Local {
    /// In voxels from the region's origin.
    anchor: Vec3,
    solid: u32,
    slope: f32,
    shape: Shape,
}

/// A shape, and a bit for each lane in which it may matter.
#[derive(Clone, Copy)]
struct Candidate {
    shape: u32,
    lanes: u64,
}

pub(crate) struct Union {
    region: Region,
    blending: Blending,
    shapes: Vec<Local>,
    /// Each bounded group's list, whose lanes are blocks, and the overview's, whose lanes are groups.
    candidates: Vec<Candidate>,
    /// Where each of those lists is, by its group's lane.
    spans: [Option<[u32; 2]>; 64],
    /// The lanes in which each list has any shape.
    reached: [u64; 64],
    /// Scratch: each candidate's upper bounds.
    highs: Vec<[[f32; 16]; 3]>,
}

impl Union {
    pub fn new(region: &Region, blending: Blending) -> Self {
        Self {
            region: *region,
            blending,
            shapes: Vec::new(),
            candidates: Vec::new(),
            spans: [None; 64],
            reached: [0; 64],
            highs: Vec::new(),
        }
    }

    pub fn of(region: &Region, set: &ShapeSet) -> Self {
        let mut union = Self::new(region, set.blending);
        union.gather(set);
        union
    }

    /// Takes the shapes that reach the region, from a set with the same [`Blending`].
    pub fn gather(&mut self, set: &ShapeSet) {
        let voxels = self.region.voxels();
        if !set.may_change(voxels) {
            return;
        }
        let mut solid = self.shapes.last().map_or(0, |last| last.solid);
        for placed in &set.shapes {
            solid += u32::from(placed.begins_solid);
            if placed.reach.overlaps(voxels) {
                let anchor = (placed.anchor - self.region.origin.as_dvec3()).as_vec3();
                self.shapes.push(Local { anchor, solid, slope: placed.slope, shape: placed.shape });
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.shapes.is_empty()
    }

    /// Bounds the depth over a group's blocks, and shortens their lists of shapes for `fill`.
    pub fn bounds(&mut self, group: &Group, balls: &Balls) -> Bounds {
        let mut lists = std::mem::take(&mut self.candidates);
        let start = lists.len();
        match self.spans[OVERVIEW] {
            Some([first, end]) => {
                lists.extend_from_within(first as usize..end as usize);
                // Moves the keepers to the front without a branch.
                let mut kept = start;
                for index in start..lists.len() {
                    lists[kept] = lists[index];
                    kept += (lists[index].lanes >> group.lane & 1) as usize;
                }
                lists.truncate(kept);
            }
            None => lists
                .extend((0..self.shapes.len() as u32).map(|shape| Candidate { shape, lanes: 0 })),
        }
        let bounds = self.narrow(&mut lists[start..], balls);
        self.spans[group.lane] = Some([start as u32, lists.len() as u32]);
        self.reached[group.lane] =
            lists[start..].iter().fold(0, |lanes, candidate| lanes | candidate.lanes);
        self.candidates = lists;
        bounds
    }

    /// Whether the depth may be above its least in a group.
    pub fn reaches_group(&self, group: &Group) -> bool {
        self.reaches_lanes((OVERVIEW, group.lane))
    }

    /// Whether the depth may be above its least in the block that holds `points`.
    #[inline]
    pub fn reaches(&self, points: &Points) -> bool {
        self.reaches_lanes(points.lanes)
    }

    /// The depth at `probe`, which was made from `points`.
    pub fn fill(&self, points: &Points, probe: &Probe) -> Block {
        kernel!(points.simd, simd => {
            // The deepest solid so far, the second deepest, and the one being evaluated.
            let [mut first, mut second, mut current] = [[splat(simd, FAR); 4]; 3];
            let mut solid = None;
            for local in self.listed(points.lanes) {
                let begins_solid = solid.replace(local.solid) != Some(local.solid);
                let depths: [_; 4] = self.depths(simd, local, probe);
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

    /// The bounded group whose list covers a block of a group, and the block's lane in that list.
    #[inline(always)]
    fn list_of(&self, (group, block): (usize, usize)) -> Option<(usize, usize)> {
        let (list, lane) =
            if self.spans[group].is_some() { (group, block) } else { (OVERVIEW, group) };
        (self.spans[list].is_some() && lane < 16 * GROUP_EDGE as usize).then_some((list, lane))
    }

    #[inline(always)]
    fn reaches_lanes(&self, lanes: (usize, usize)) -> bool {
        !self.is_empty()
            && self.list_of(lanes).is_none_or(|(list, lane)| self.reached[list] >> lane & 1 != 0)
    }

    /// The shapes that may matter in a block of a group, as far as bounds have told.
    #[inline(always)]
    fn listed(&self, lanes: (usize, usize)) -> impl Iterator<Item = &Local> {
        let (span, lane) =
            self.list_of(lanes).map_or((None, 0), |(list, lane)| (self.spans[list], lane));
        let (narrowed, all) = match span {
            Some([start, end]) => (&self.candidates[start as usize..end as usize], &[][..]),
            None => (&[][..], &self.shapes[..]),
        };
        let narrowed = narrowed.iter().filter(move |candidate| candidate.lanes >> lane & 1 != 0);
        narrowed.map(|candidate| &self.shapes[candidate.shape as usize]).chain(all)
    }

    #[inline(always)]
    fn depths<S: Simd, const SHEETS: usize>(
        &self,
        simd: S,
        local: &Local,
        probe: &Probe,
    ) -> [Sheet<S>; SHEETS] {
        local.shape.depths(simd, probe, local.anchor, self.region.scale.voxel_size() as f32)
    }

    /// Sets each candidate's lanes, and bounds the union in each ball.
    fn narrow(&mut self, candidates: &mut [Candidate], balls: &Balls) -> Bounds {
        let Blending { blend, reach, .. } = self.blending;
        if candidates.is_empty() {
            return Bounds::between(-reach, -reach);
        }
        let mut highs = std::mem::take(&mut self.highs);
        highs.resize(highs.len().max(candidates.len()), [[0.0; 16]; 3]);
        let mut bounds = Bounds::between(FAR, FAR);
        kernel!(self.region.simd, simd => {
            let [mut low, mut high, mut runner_up] = [[splat(simd, FAR); 3]; 3];
            for (candidate, own_high) in candidates.iter().zip(&mut highs) {
                let local = &self.shapes[candidate.shape as usize];
                let centers: [_; 3] = self.depths(simd, local, &balls.centers);
                for sheet in 0..3 {
                    let change = (balls.radius.get(simd, sheet) + SLACK) * local.slope;
                    let upper = centers[sheet] + change;
                    own_high[sheet] = upper.to_array();
                    low[sheet] = low[sheet].max(centers[sheet] - change);
                    runner_up[sheet] = runner_up[sheet].max(high[sheet].min(upper));
                    high[sheet] = high[sheet].max(upper);
                }
            }
            let mut needed = low;
            for sheet in 0..3 {
                let (least, most) = (balls.roughness.low.get(simd, sheet), balls.roughness.high.get(simd, sheet));
                // At one point, roughness moves all shapes the same way.
                let outdone = low[sheet] - most.max(-least) - blend;
                needed[sheet] = outdone.max(-(reach + 1.25 * blend + SLACK) - most);
                bounds.low.set(sheet, (low[sheet] + least).max(-reach));
                bounds.high.set(sheet, (smooth_max(high[sheet], runner_up[sheet], blend) + most).max(-reach));
            }
            for (candidate, own_high) in candidates.iter_mut().zip(&highs) {
                candidate.lanes = 0;
                for sheet in 0..3 {
                    candidate.lanes |= load(simd, &own_high[sheet]).simd_ge(needed[sheet]).to_bitmask() << (16 * sheet);
                }
            }
        });
        self.highs = highs;
        bounds
    }
}
