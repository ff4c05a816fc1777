//! `formula`: the air is a shape that the world file gives.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DVec2, DVec3, IVec3, Vec3Swizzles};

use crate::density::formula::{Formula, FormulaCursor};
use crate::density::{Patch, Points, Region};
use crate::generate::setting::Setting;
use crate::generate::spec::FormulaCave;
use crate::generate::terrain::Terrain;

/// A footing is looked for on rings of 16 columns, with these radii in metres.
const RINGS: [f64; 12] = [0.0, 1.0, 2.0, 3.0, 4.5, 6.5, 9.0, 12.0, 16.0, 22.0, 32.0, 48.0];
/// Metres between the heights that are tried, unless the stratum would then have more than so many.
const STEP: f64 = 0.5;
const MAX_STEPS: f64 = 512.0;
/// A footing has this much air over it, in metres.
const HEADROOM: f64 = 2.0;
/// A metre up or down counts as this many along the level.
const CLIMB_COST: f64 = 0.5;

impl FormulaCave {
    pub(super) fn terrain(&self, setting: Setting) -> Box<dyn Terrain> {
        Box::new(FormulaTerrain { air: Arc::clone(setting.spec.formula(&self.air)), setting })
    }
}

struct FormulaTerrain {
    air: Arc<Formula>,
    setting: Setting,
}

impl FormulaTerrain {
    /// Every floor with headroom in 16 columns. The lower seal is a floor too.
    fn floors(&self, air: &mut FormulaCursor, columns: [DVec2; 16]) -> Vec<DVec3> {
        let ([low, high], scale) = (self.setting.interior(), self.setting.scale);
        let size = scale.voxel_size();
        let step = (STEP.max((high - low) / MAX_STEPS) / size).ceil() as i32;
        let voxels = columns.map(|column| scale.nearest_voxel(column.extend(low)));
        let mut points = Points::single(scale, voxels[0]);
        (points.x, points.y) = (voxels.map(|voxel| voxel.x), voxels.map(|voxel| voxel.y));

        // For each column, the density one step down, and the floor of the air that it is in.
        let (mut below, mut floors) = ([f32::MIN; 16], [None; 16]);
        let mut found = Vec::new();
        for first in (voxels[0].z..(high / size) as i32).step_by(4 * step as usize) {
            points.z = [0, 1, 2, 3].map(|sheet| first + sheet * step);
            for (densities, z) in air.fill(&points).0.into_iter().zip(points.z) {
                for (lane, density) in densities.into_iter().enumerate() {
                    let at = scale.metres(IVec3 { z, ..voxels[lane] });
                    if density < 0.0 || at.z > high {
                        floors[lane] = None;
                    } else if below[lane] < 0.0 {
                        let share = f64::from(density / (density - below[lane]));
                        floors[lane] = Some(at.z - share * f64::from(step) * size);
                    }
                    let floor = floors[lane].take_if(|floor| at.z - *floor >= HEADROOM);
                    found.extend(floor.map(|floor| at.with_z(floor)));
                }
                below = densities;
            }
        }
        found
    }

    fn cursor(&self) -> FormulaCursor {
        FormulaCursor::depth(&self.air, self.setting.placement())
    }
}

impl Terrain for FormulaTerrain {
    fn patch(&self, _: &Region) -> Box<dyn Patch> {
        Box::new(self.cursor())
    }

    fn footing(&self, near: DVec3) -> DVec3 {
        let cost =
            |floor: &DVec3| floor.xy().distance(near.xy()) + CLIMB_COST * (floor.z - near.z).abs();
        let (mut air, mut best) = (self.cursor(), None);
        for radius in RINGS {
            if best.is_some_and(|best| cost(&best) <= radius) {
                break;
            }
            let column =
                |index: usize| near.xy() + DVec2::from_angle(TAU * index as f64 / 16.0) * radius;
            let floors = best.into_iter().chain(self.floors(&mut air, std::array::from_fn(column)));
            best = floors.min_by(|a, b| cost(a).total_cmp(&cost(b)));
        }
        best.unwrap_or(near)
    }
}
