//! The rock types in one box of a stratum: its veins, and then the features that paint over them.

use super::{Instance, Role};
use crate::density::Points;
use crate::density::formula::Formula;
use crate::generate::material::Geology;
use crate::generate::plan::Plan;
use crate::generate::spec::FeatureAction;
use crate::lattice::extent::Extent;
use crate::lattice::grid::VoxelBox;

pub(crate) struct RockMap<'a> {
    geology: &'a Geology,
    /// Each wins over those before it.
    paints: Vec<Paint<'a>>,
}

struct Paint<'a> {
    instance: Instance,
    formula: &'a Formula,
    rock: u8,
    /// It paints the points of `reach` at which its formula is under `limit`.
    limit: f32,
    reach: VoxelBox,
}

impl Plan {
    /// It holds for the points of a slot that are in `voxels`.
    pub(crate) fn rock_map(&self, slot: usize, voxels: VoxelBox) -> RockMap<'_> {
        let scale = self.spec.scale();
        let paint = |instance: Instance| {
            let def = instance.def(self);
            // A vertex takes the type of its nearest point, which may be just outside a fill.
            let is_fill = def.action == FeatureAction::Fill;
            let coat =
                if is_fill { 0.6 * scale.voxel_size() + def.blend.metres() / 4.0 } else { 0.0 };
            let rock = self.rocks.iter().position(|known| Some(&**known) == def.rock.as_deref());
            let Extent { min, max } = instance.bounds.grown(coat).within_world();
            Paint {
                formula: instance.formula(self),
                rock: rock.unwrap_or(0) as u8,
                limit: (coat / instance.placement.scale) as f32,
                reach: scale.enclose(min, max),
                instance,
            }
        };
        let area = Extent { min: scale.metres(voxels.min), max: scale.metres(voxels.max) };
        let paints = self.instances(Role::Rock, area).into_iter().map(paint).collect();
        RockMap { geology: self.geology(slot), paints }
    }
}

impl RockMap<'_> {
    /// The one type that it has everywhere, if it has no other.
    pub fn only_rock(&self) -> Option<u8> {
        (!self.geology.has_veins() && self.paints.is_empty()).then_some(self.geology.bedrock)
    }

    /// The rock at one height in each column.
    #[inline(always)]
    pub fn rocks(&self, points: &Points, heights: &[i32; 16]) -> [u8; 16] {
        let mut rocks = self.geology.unpainted_rocks(points, heights);
        if !self.paints.is_empty() {
            self.paint(points, heights, &mut rocks);
        }
        rocks
    }

    fn paint(&self, points: &Points, heights: &[i32; 16], rocks: &mut [u8; 16]) {
        let mut hull = points.hull();
        (hull.min.z, hull.max.z) =
            heights.iter().fold((i32::MAX, i32::MIN), |(min, max), &z| (min.min(z), max.max(z)));
        for paint in self.paints.iter().filter(|paint| paint.reach.overlaps(hull)) {
            let values = paint.formula.scattered(&paint.instance.placement, points, heights);
            for (rock, value) in rocks.iter_mut().zip(values) {
                *rock = if value < paint.limit { paint.rock } else { *rock };
            }
        }
    }
}
