//! The placed features that the route and passages keep away from where they can.

use glam::DVec3;

use super::Plan;
use super::features::{Instance, Role};
use crate::density::shape::subdivide;
use crate::generate::spec::FeatureAction;
use crate::lattice::extent::Extent;

/// A way that is less than this many metres over a lake would dam it.
const CLEARANCE: f64 = 3.0;
/// A shape that reaches less than this many metres over a floor is that floor.
const FLOOR_DEPTH: f64 = 0.5;

/// What is laid out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    /// It may cross carved space.
    Route,
    /// It would leave a ramp through carved space.
    Passage,
}

impl Plan {
    /// The metres of a line along a floor on which a corridor of `radius` meets an obstacle of a slot.
    pub(super) fn obstructed_length(
        &self,
        slot: usize,
        way: Way,
        line: &[DVec3],
        radius: f64,
    ) -> f64 {
        let defs = &self.spec.slot(slot).features;
        if defs.is_empty() {
            return 0.0;
        }
        let is_obstacle = |entry: usize| {
            let def = &defs[entry];
            def.scatter.is_none()
                && (way == Way::Passage || def.action != FeatureAction::Carve && !def.route)
        };
        let feet = subdivide(line, 1.0);
        let area = Extent::over(&feet).grown(2.0 * radius + CLEARANCE);
        let obstacles = [Role::Density, Role::Lake]
            .map(|role| self.instances_of(slot, role, area, is_obstacle));
        let obstacles = obstacles.iter().flatten().filter(|obstacle| !obstacle.bounds.is_endless());
        obstacles.map(|obstacle| self.feet_in(obstacle, &feet, radius)).sum::<usize>() as f64
    }

    fn feet_in(&self, obstacle: &Instance, feet: &[DVec3], radius: f64) -> usize {
        let (level, reach) = (obstacle.placement.origin.z, obstacle.bounds.grown(radius));
        let is_lake = obstacle.def(self).action == FeatureAction::Flood;
        // A ball stands for the corridor.
        let clear = if is_lake { radius } else { radius - FLOOR_DEPTH };
        let probe = |foot: &DVec3| match is_lake {
            true => (foot.z < level + CLEARANCE).then(|| foot.with_z(foot.z.min(level))),
            false => Some(*foot + DVec3::Z * radius),
        };
        let probes = feet.iter().filter_map(probe).filter(|&probe| reach.contains(probe));
        let voxels: Vec<_> = probes.map(|probe| self.spec.scale().nearest_voxel(probe)).collect();
        obstacle.distances(self, &voxels).into_iter().filter(|&distance| distance < clear).count()
    }
}
