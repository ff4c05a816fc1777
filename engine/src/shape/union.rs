//! The smooth union of the shapes that reach one region.
//!
//! At each point only the two deepest solids are blended. That makes the result independent of
//! their order, and leaving out a shape that is far behind the deepest changes no bit.

use fearless_simd::prelude::*;
use glam::Vec3;

use super::{Balls, Blending, Offsets, Probe, Shape, ShapeSet};
use crate::field::{GROUP_EDGE, Group, OVERVIEW, Points, Region};
use crate::simd::{Block, Bounds, Sheet, kernel, smooth_max, splat};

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
                for index in first as usize..end as usize {
                    lists.extend(
                        Some(lists[index]).filter(|shape| shape.lanes >> group.lane & 1 != 0),
                    );
                }
            }
            None => lists
                .extend((0..self.shapes.len() as u32).map(|shape| Candidate { shape, lanes: 0 })),
        }
        let bounds = self.narrow(&mut lists[start..], balls);
        self.spans[group.lane] = Some([start as u32, lists.len() as u32]);
        self.candidates = lists;
        bounds
    }

    /// Whether the depth may be above its least in a group.
    pub fn reaches_group(&self, group: &Group) -> bool {
        self.listed((OVERVIEW, group.lane)).next().is_some()
    }

    /// Whether the depth may be above its least in the block that holds `points`.
    pub fn reaches(&self, points: &Points) -> bool {
        self.listed(points.lanes).next().is_some()
    }

    /// The depth at `probe`, which was made from `points`.
    pub fn fill(&self, points: &Points, probe: &Probe) -> Block {
        let mut out = Block::ZERO;
        kernel!(points.simd, simd => {
            // The deepest solid so far, the second deepest, and the one being evaluated.
            let [mut first, mut second, mut current] = [Block::splat(FAR); 3];
            let mut shapes = self.listed(points.lanes).peekable();
            while let Some(local) = shapes.next() {
                let ends_solid = shapes.peek().is_none_or(|next| next.solid != local.solid);
                for sheet in 0..4 {
                    let depth = self.depth(simd, local, probe, sheet).max(current.get(simd, sheet));
                    current.set(sheet, if ends_solid { splat(simd, FAR) } else { depth });
                    if ends_solid {
                        let deepest = first.get(simd, sheet);
                        second.set(sheet, second.get(simd, sheet).max(deepest.min(depth)));
                        first.set(sheet, deepest.max(depth));
                    }
                }
            }
            for sheet in 0..4 {
                let (first, second) = (first.get(simd, sheet), second.get(simd, sheet));
                out.set(sheet, smooth_max(first, second, self.blending.blend).max(-self.blending.reach));
            }
        });
        out
    }

    /// The shapes that may matter in a block of a group, as far as bounds have told.
    #[inline(always)]
    fn listed(&self, (group, block): (usize, usize)) -> impl Iterator<Item = &Local> {
        let is_tied = |lane: usize| lane < 16 * GROUP_EDGE as usize;
        let (span, lane) = match self.spans[group] {
            Some(span) => (Some(span).filter(|_| is_tied(block)), block),
            None => (self.spans[OVERVIEW].filter(|_| is_tied(group)), group),
        };
        let (narrowed, all) = match span {
            Some([start, end]) => (&self.candidates[start as usize..end as usize], &[][..]),
            None => (&[][..], &self.shapes[..]),
        };
        let narrowed = narrowed.iter().filter(move |candidate| candidate.lanes >> lane & 1 != 0);
        narrowed.map(|candidate| &self.shapes[candidate.shape as usize]).chain(all)
    }

    #[inline(always)]
    fn depth<S: Simd>(&self, simd: S, local: &Local, probe: &Probe, sheet: usize) -> Sheet<S> {
        let size = self.region.scale.voxel_size() as f32;
        let [x, y, z] = &probe.position;
        local.shape.depth(Offsets {
            x: (x.get(simd, sheet) - local.anchor.x) * size,
            y: (y.get(simd, sheet) - local.anchor.y) * size,
            z: (z.get(simd, sheet) - local.anchor.z) * size,
            wall: probe.wall.get(simd, sheet),
            floor: probe.floor.get(simd, sheet),
        })
    }

    /// Sets each candidate's lanes, and bounds the union in each ball.
    fn narrow(&mut self, candidates: &mut [Candidate], balls: &Balls) -> Bounds {
        let Blending { blend, roughness, reach, .. } = self.blending;
        if candidates.is_empty() {
            return Bounds::between(-reach, -reach);
        }
        let mut highs = std::mem::take(&mut self.highs);
        highs.resize(highs.len().max(candidates.len()), [[0.0; 16]; 3]);
        let mut bounds = Bounds::between(FAR, FAR);
        candidates.iter_mut().for_each(|candidate| candidate.lanes = 0);
        kernel!(self.region.simd, simd => for sheet in 0..3 {
            let radius = balls.radius.get(simd, sheet) + SLACK;
            let [mut low, mut high, mut runner_up] = [splat(simd, FAR); 3];
            for (candidate, own_high) in candidates.iter().zip(&mut highs) {
                let local = &self.shapes[candidate.shape as usize];
                let center = self.depth(simd, local, &balls.centers, sheet);
                let upper = center + radius * local.slope;
                own_high[sheet] = upper.to_array();
                low = low.max(center - radius * local.slope);
                runner_up = runner_up.max(high.min(upper));
                high = high.max(upper);
            }
            // At one point, roughness moves all shapes the same way.
            let needed = (low - (roughness + blend)).max(self.blending.least_depth());
            for (candidate, own_high) in candidates.iter_mut().zip(&highs) {
                let matters = crate::simd::load(simd, &own_high[sheet]).simd_ge(needed);
                candidate.lanes |= matters.to_bitmask() << (16 * sheet);
            }
            bounds.low.set(sheet, (low - roughness).max(-reach));
            bounds.high.set(sheet, (smooth_max(high, runner_up, blend) + roughness).max(-reach));
        });
        self.highs = highs;
        bounds
    }
}
