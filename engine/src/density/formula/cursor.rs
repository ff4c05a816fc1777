//! A formula over one region.

use std::ops::Range;
use std::sync::Arc;

use super::noise::{Octave, OctaveCursor};
use super::placement::{Offsets, Placement, Spans};
use super::tape::{Formula, Need};
use crate::density::domain::Patch;
use crate::density::region::{GROUP_LANES, Group, OVERVIEW, Points};
use crate::lattice::simd::{Block, Bounds, kernel};

/// Gives a placed formula's values times a factor. Bounding a group makes its blocks faster.
pub(crate) struct FormulaCursor {
    formula: Arc<Formula>,
    placement: Placement,
    factor: f32,
    /// Each of these is empty until it is needed.
    values: Vec<Block>,
    bounds: Vec<Bounds>,
    octaves: Vec<Option<OctaveCursor>>,
    /// The steps of all the groups that have been bounded, and where each group's are, by its lane.
    needs: Vec<Need>,
    groups: Vec<Range<u32>>,
    taken: Vec<Need>,
}

impl FormulaCursor {
    /// Gives the depth inside the shape, in world metres: positive inside it.
    pub fn depth(formula: &Arc<Formula>, placement: Placement) -> Self {
        let (values, bounds, octaves, needs, groups, taken) = Default::default();
        let (formula, factor) = (Arc::clone(formula), -placement.scale as f32);
        Self { formula, placement, factor, values, bounds, octaves, needs, groups, taken }
    }

    /// Whether any block has been spared a step.
    #[cfg(test)]
    pub(super) fn is_pruned(&self) -> bool {
        self.needs.iter().any(|need| need.only != [0; 2])
    }
}

/// The narrowest list that covers a block, and the block's lane in it.
#[inline(always)]
fn needs_of<'a>(
    formula: &'a Formula,
    (needs, groups): (&'a [Need], &[Range<u32>]),
    (group, lane): (usize, usize),
) -> (&'a [Need], usize) {
    let list = |group: usize| {
        let range = groups.get(group).filter(|range| !range.is_empty())?;
        Some(&needs[range.start as usize..range.end as usize])
    };
    match (list(group), list(OVERVIEW)) {
        (Some(own), _) if group < OVERVIEW => (own, lane),
        (_, Some(overview)) if group < OVERVIEW => (overview, group),
        _ => (&formula.whole, 0),
    }
}

#[inline(always)]
fn octave<'a>(
    cursors: &'a mut Vec<Option<OctaveCursor>>,
    octaves: &[Octave],
    index: usize,
) -> &'a mut OctaveCursor {
    if cursors.is_empty() {
        cursors.resize_with(octaves.len(), || None);
    }
    cursors[index].get_or_insert_with(|| octaves[index].cursor())
}

impl Patch for FormulaCursor {
    fn fill(&mut self, points: &Points) -> Block {
        let (formula, block) = (&*self.formula, (points.address.group, points.address.lane));
        if self.values.is_empty() {
            self.values = vec![Block::ZERO; formula.registers];
        }
        kernel!(points.simd, simd -> Block => {
            formula.run(
                simd,
                needs_of(formula, (&self.needs, &self.groups), block),
                &Offsets::new(&self.placement, points, &points.z),
                &mut self.values,
                #[inline(always)]
                |index, out| *out = octave(&mut self.octaves, &formula.octaves, index).at(points),
            );
            self.values[formula.result()] * self.factor
        })
    }

    fn bounds(&mut self, group: &Group) -> Bounds {
        let formula = &*self.formula;
        if self.bounds.is_empty() {
            self.bounds = vec![Bounds::between(0.0, 0.0); formula.registers];
            self.groups = vec![0..0; GROUP_LANES];
        }
        self.groups[group.lane] = 0..0;
        self.taken.clear();
        let bounds = kernel!(group.corners.simd, simd -> Bounds => {
            formula.bound(
                simd,
                needs_of(formula, (&self.needs, &self.groups), (group.lane, 0)),
                &Spans::of_group(&self.placement, group),
                &mut self.bounds,
                &mut self.taken,
                #[inline(always)]
                |index| octave(&mut self.octaves, &formula.octaves, index).at(group),
            );
            self.bounds[formula.result()] * self.factor
        });
        formula.prune(&mut self.taken, group.live);
        let first = self.needs.len() as u32;
        self.needs.extend(&self.taken);
        self.groups[group.lane] = first..self.needs.len() as u32;
        bounds
    }
}
