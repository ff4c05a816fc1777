//! One copy of a feature.

use std::sync::Arc;

use glam::{DQuat, DVec3, IVec2, IVec3};

use crate::density::Points;
use crate::density::formula::{Formula, Placement, rotation_of};
use crate::generate::plan::Plan;
use crate::generate::setting::Setting;
use crate::generate::spec::{FeatureAction, FeatureAnchor, FeatureDef, FeatureScatter};
use crate::lattice::dice::Dice;
use crate::lattice::extent::Extent;
use crate::lattice::simd::InstructionSet;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instance {
    pub slot: usize,
    /// Its feature's place in the stratum's list.
    pub entry: usize,
    pub placement: Placement,
    pub rotation: DQuat,
    /// Around its shape, in the world.
    pub bounds: Extent,
    /// Its own, and the same in every run.
    pub dice: Dice,
}

impl Instance {
    /// As it is written. `None` if its shape has no inside.
    pub(super) fn placed(setting: &Setting, entry: usize) -> Option<Self> {
        let def = &setting.def().features[entry];
        let origin = def.origin() + DVec3::Z * setting.bottom;
        Self::new(setting, entry, dice_of(setting, entry), (origin, def.rotation, def.scale))
    }

    /// The copy that a cell has by chance.
    pub(super) fn scattered(
        setting: &Setting,
        entry: usize,
        scatter: &FeatureScatter,
        cell: IVec2,
    ) -> Option<Self> {
        let (def, dice) =
            (&setting.def().features[entry], dice_of(setting, entry).at(cell.extend(0)));
        if !dice.chance(scatter.probability) {
            return None;
        }
        let [low, high] = heights(setting, def, scatter);
        let place = dice.in_cell(cell, scatter.jitter) * scatter.spacing.metres();
        let origin = place.extend(dice.of("height").between(low, high));
        let angles = [0, 1, 2].map(|axis| {
            def.rotation[axis]
                + scatter.random_rotation[axis] * dice.of("turn").nth(axis).signed() / 2.0
        });
        let scale = def.scale * dice.of("scale").between(scatter.scale.min, scatter.scale.max);
        Self::new(setting, entry, dice, (origin, angles, scale))
    }

    fn new(
        setting: &Setting,
        entry: usize,
        dice: Dice,
        (origin, angles, scale): (DVec3, [f64; 3], f64),
    ) -> Option<Self> {
        let rotation = rotation_of(angles);
        let placement = Placement::new(origin, rotation, scale);
        let bounds = Self::extent(setting, &setting.def().features[entry])?.placed(&placement);
        Some(Self { slot: setting.slot, entry, placement, rotation, bounds, dice })
    }

    /// That of a feature's shape. A prop is a point.
    pub(super) fn extent(setting: &Setting, def: &FeatureDef) -> Option<Extent> {
        match def.shape.as_ref().filter(|_| def.action != FeatureAction::Prop) {
            Some(name) => setting.spec.solid(name)?.extent,
            None => Some(Extent::default()),
        }
    }

    pub(super) fn moved_to(mut self, origin: DVec3) -> Self {
        let shift = origin - std::mem::replace(&mut self.placement.origin, origin);
        Self {
            bounds: Extent { min: self.bounds.min + shift, max: self.bounds.max + shift },
            ..self
        }
    }

    pub fn def<'a>(&self, plan: &'a Plan) -> &'a FeatureDef {
        &plan.spec().slot(self.slot).features[self.entry]
    }

    /// # Panics
    /// If it is a prop with no shape.
    pub fn formula<'a>(&self, plan: &'a Plan) -> &'a Arc<Formula> {
        let solid = self.def(plan).shape.as_ref().and_then(|name| plan.spec().solid(name));
        &solid.expect("a valid feature names a shape").formula
    }

    /// The metres outside its shape at some lattice points, for planning.
    pub fn distances(&self, plan: &Plan, voxels: &[IVec3]) -> Vec<f64> {
        let sheets = voxels.chunks(16).flat_map(|voxels| {
            let (points, heights) =
                Points::scattered(plan.spec().scale(), InstructionSet::baseline(), voxels);
            self.formula(plan)
                .scattered(&self.placement, &points, &heights)
                .into_iter()
                .take(voxels.len())
        });
        sheets.map(|value| f64::from(value) * self.placement.scale).collect()
    }
}

/// The lowest and highest Z at which a scattered copy starts.
pub(super) fn heights(setting: &Setting, def: &FeatureDef, scatter: &FeatureScatter) -> [f64; 2] {
    match (scatter.height, def.anchor) {
        (Some(range), _) => [range.min, range.max].map(|height| setting.bottom + height.metres()),
        (None, FeatureAnchor::Floor) => [setting.roof(); 2],
        (None, FeatureAnchor::Ceiling) => [setting.floor(); 2],
        (None, FeatureAnchor::None) => [setting.floor(), setting.roof()],
    }
}

/// Slots can share a seed, and props need ids of their own. Harvests name those, so a prop's does not
/// depend on the features that are not like it.
fn dice_of(setting: &Setting, entry: usize) -> Dice {
    let (dice, features) = (setting.dice.of("feature").nth(setting.slot), &setting.def().features);
    let own = &features[entry];
    if own.action != FeatureAction::Prop {
        return dice.nth(entry);
    }
    let is_alike = |other: &&FeatureDef| {
        (other.action, &other.name, &other.asset) == (own.action, &own.name, &own.asset)
    };
    let earlier = features[..entry].iter().filter(is_alike).count();
    dice.of(&own.name).of(own.asset.as_deref().unwrap_or_default()).nth(earlier)
}
