//! The carves and fills that reach one region.

use super::{Instance, Role};
use crate::density::formula::FormulaCursor;
use crate::density::{Density, Domain, Gate, Patch, Region, Value};
use crate::generate::plan::Plan;
use crate::generate::spec::FeatureAction;
use crate::lattice::extent::Extent;
use crate::lattice::grid::REACH;

/// A terrain, and the features that change it.
pub(in crate::generate::plan) struct Cuts {
    terrain: Box<dyn Patch>,
    /// Each wins over those before it.
    cuts: Vec<Cut>,
}

struct Cut {
    depth: FormulaCursor,
    /// 1 for a carve, and -1 for a fill.
    side: f32,
    blend: f32,
    /// Closed where it is too far away to change anything.
    gate: Gate,
}

impl Cuts {
    /// A terrain with all the features that reach a region.
    pub fn over(terrain: Box<dyn Patch>, plan: &Plan, region: &Region) -> Box<dyn Patch> {
        Self::of(terrain, plan, &plan.instances(Role::Density, Extent::of_region(region)))
    }

    pub(super) fn of(
        terrain: Box<dyn Patch>,
        plan: &Plan,
        instances: &[Instance],
    ) -> Box<dyn Patch> {
        let cut = |instance: &Instance| Cut {
            depth: FormulaCursor::depth(instance.formula(plan), instance.placement),
            side: if instance.def(plan).action == FeatureAction::Fill { -1.0 } else { 1.0 },
            blend: instance.def(plan).blend.metres() as f32,
            gate: Gate::default(),
        };
        if instances.is_empty() {
            return terrain;
        }
        Box::new(Self { terrain, cuts: instances.iter().map(cut).collect() })
    }
}

impl Density for Cuts {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        let mut density = at.patch(&mut *self.terrain).clamp(-REACH, REACH);
        for Cut { depth, side, blend, gate } in &mut self.cuts {
            if at.is_open(gate) {
                let most = 2.0 * REACH + *blend;
                let (before, depth) = (density * *side, at.patch(depth).clamp(-most, most));
                at.close_below_zero(gate, depth + *blend - before);
                density = before.smooth_max(depth, *blend).clamp(-REACH, REACH) * *side;
            }
        }
        density
    }
}
