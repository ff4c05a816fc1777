//! Finds the floor or the ceiling that a feature stands on.
//!
//! It looks at the stratum's own terrain and earlier features, since passages and the route are laid
//! out around the result.

use glam::{DVec3, IVec3};

use super::{Cuts, Instance, Role};
use crate::density::{Points, Region};
use crate::generate::plan::Plan;
use crate::generate::plan::overlay::overlaid;
use crate::generate::spec::{FeatureAction, FeatureAnchor};
use crate::lattice::extent::Extent;
use crate::lattice::simd::InstructionSet;

/// Voxels between the heights that are tried before the last.
const STRIDE: i32 = 2;

impl Plan {
    /// Whether a lattice point is rock in a slot's terrain and features, before anything is built there.
    pub(crate) fn is_rock_unbuilt(&self, slot: usize, voxel: IVec3) -> bool {
        let region =
            Region::dense(self.spec.scale(), InstructionSet::baseline(), voxel, IVec3::ONE, 1);
        let mut field = Cuts::over(overlaid(self, slot, &region), self, &region);
        field.fill(&Points::cube(&region, voxel, 0)).0[0][0] < 0.0
    }

    /// Where its anchor moves it to, if there is such a surface.
    pub(in crate::generate::plan) fn anchored_origin(&self, instance: &Instance) -> Option<DVec3> {
        let (origin, setting) = (instance.placement.origin, self.setting(instance.slot));
        let end = match instance.def(self).anchor {
            FeatureAnchor::None => return Some(origin),
            FeatureAnchor::Floor => setting.bottom,
            FeatureAnchor::Ceiling => setting.top,
        };
        let start = origin.with_z(origin.z.clamp(setting.bottom, setting.top));
        self.first_surface((instance.slot, instance.entry), start, end).map(|z| origin.with_z(z))
    }

    /// The first Z at which a straight line from `start` to the height `end` goes from air into rock.
    /// The features before `entry` count, but for scattered fills, which would pile up on each other.
    pub(in crate::generate::plan) fn first_surface(
        &self,
        (slot, entry): (usize, usize),
        start: DVec3,
        end: f64,
    ) -> Option<f64> {
        let (setting, scale) = (self.setting(slot), self.spec.scale());
        let (way, size) = (if end > start.z { 1 } else { -1 }, scale.voxel_size());
        // A voxel back, so that what starts on its surface stays there.
        let first = scale.nearest_voxel(start) - IVec3::Z * way;
        let span = ((end - start.z).abs() / size) as i32 + 2;
        let lowest = first.z.min(first.z + way * span) - 4 * STRIDE;
        let (blocks, pitch) = (IVec3::new(1, 1, 9), (span + 8 * STRIDE) / 9 + 1);
        let region =
            Region::dense(scale, InstructionSet::baseline(), first.with_z(lowest), blocks, pitch);

        let defs = &setting.def().features;
        let counts = |other: usize| {
            other < entry
                && (defs[other].scatter.is_none() || defs[other].action == FeatureAction::Carve)
        };
        let column = [lowest, region.voxels().max.z].map(|z| scale.metres(first.with_z(z)));
        let earlier = self.instances_of(
            slot,
            Role::Density,
            Extent { min: column[0], max: column[1] },
            counts,
        );
        let mut field = Cuts::of(overlaid(self, slot, &region), self, &earlier);
        let mut points = Points::cube(&region, first, 0);
        let is_sealed = setting.floor() > setting.bottom;
        // At four heights from `steps` along the line, `stride` apart.
        let mut densities = |steps: i32, stride: i32| {
            let heights = [0, 1, 2, 3].map(|index| first.z + way * (steps + index * stride));
            let sheet = |index: usize| if way > 0 { index } else { 3 - index };
            points.z = [0, 1, 2, 3].map(|index| heights[sheet(index)]);
            let values = field.fill(&points);
            [0, 1, 2, 3].map(|index| {
                let (z, density) =
                    (f64::from(heights[index]) * size, f64::from(values.0[sheet(index)][0]));
                if is_sealed {
                    density.min(z - setting.floor()).min(setting.roof() - z)
                } else {
                    density
                }
            })
        };
        let crossing = |values: [f64; 4]| {
            (0..3).find(|&index| values[index] >= 0.0 && values[index + 1] < 0.0)
        };

        let mut runs = (0..span).step_by(3 * STRIDE as usize);
        let air = runs
            .find_map(|steps| Some(steps + STRIDE * crossing(densities(steps, STRIDE))? as i32))?;
        let values = densities(air, 1);
        let index = crossing(values)?;
        let steps =
            f64::from(air) + index as f64 + values[index] / (values[index] - values[index + 1]);
        (steps <= f64::from(span)).then(|| (f64::from(first.z) + f64::from(way) * steps) * size)
    }
}
