//! `flat_plain` and `crystal_chamber`: the air between two height functions, crossed by pillars.

use glam::{DVec3, Vec3Swizzles};

use super::{Params, Setting, Terrain};
use crate::field::{
    Columns, Density, Domain, Patch, Points, REACH, Region, Sheets, Surface, Value,
};
use crate::noise::{LumpCursor, Lumps, Noise, Swell};
use crate::shape::{Blending, Path, Union};
use crate::spec::reflect::table;
use crate::spec::{Faults, Length, NoiseDef, Range, m, noise, range};

table! {
    /// One wide hall between a rolling floor and a roof of hanging forms, crossed by pillars.
    pub struct Hall {
        /// The mean floor, as a share of the stratum's height.
        floor_level: f64 = 0.25, in 0..=1;
        /// The roof, as a share of the stratum's height. It must be above the floor.
        ceiling_level: f64 = 0.6, in 0..=1;
        /// The swell of the ground.
        floor_roughness: NoiseDef = noise(1, 6), in 0..=64;
        /// The forms that hang from the roof.
        ceiling_roughness: NoiseDef = noise(1.5, 6), in 0..=64;
        /// The grid cell of pillars.
        column_spacing: Length = m(24), in 4..=4096;
        /// The chance of a pillar in a cell.
        column_density: f64 = 0.08, in 0..=1;
        /// A pillar's radius at its waist; at most 4 times the spacing.
        column_radius: Range<Length> = range(m(2), m(4)), in 0.25..=64;
    }
}

/// The fillet where a pillar meets the floor and the roof, in metres.
const FILLET: f32 = 3.0;
/// A pillar's radius over that at its waist, at shares of its height.
const PROFILE: [(f64, f64); 5] = [(0.0, 1.6), (0.25, 1.15), (0.55, 1.0), (0.8, 1.25), (1.0, 1.9)];

impl Hall {
    pub(super) fn with_spikes() -> Self {
        Self { ceiling_roughness: noise(4, 4), ..Self::default() }
    }
}

impl Params for Hall {
    fn terrain(&self, setting: Setting) -> Box<dyn Terrain> {
        let (dice, scale) = (setting.dice, setting.scale);
        let fluting = noise(self.column_radius.min.metres().min(4.0) / 3.5, 2);
        let (depth, size) =
            (self.ceiling_roughness.amplitude.metres(), self.ceiling_roughness.wavelength.metres());
        let roof = Roof {
            z: setting.level(self.ceiling_level),
            spikes: [(1.0, 1.0), (0.45, 0.43)].map(|(tall, wide)| {
                Noise::new(
                    dice.of("spikes").with((wide * 100.0) as u64),
                    scale,
                    &noise(0.8 * depth * tall, size * wide),
                    1,
                )
            }),
            lumps: Noise::new(dice.of("roof"), scale, &noise(0.4 * depth, 2.0 * size), 2),
            depth: depth as f32,
        };
        Box::new(HallTerrain {
            floor: Swell {
                z: setting.level(self.floor_level),
                noise: Noise::new(dice.of("floor"), scale, &self.floor_roughness, 4),
            },
            fluting: Lumps::new(dice.of("fluting"), scale, &fluting, 3.0),
            keys: self.clone(),
            roof,
            setting,
        })
    }

    fn check(&self, _: f64, faults: &mut Faults) {
        if self.floor_level >= self.ceiling_level {
            faults.add(
                "floor_level",
                format!("must be below `ceiling_level`, {}", self.ceiling_level),
            );
        }
        faults.require_at_most(
            "column_radius",
            self.column_radius.max,
            4.0,
            ("column_spacing", self.column_spacing),
        );
    }
}

/// Cones of two sizes on soft lumps. The deeper they hang for their width, the more they are spikes.
#[derive(Clone)]
struct Roof {
    z: f64,
    depth: f32,
    spikes: [Noise; 2],
    lumps: Noise,
}

impl Surface for Roof {
    fn datum(&self) -> f64 {
        self.z
    }

    fn ranges(&self) -> [(f32, f32); 2] {
        [(-self.depth, 0.0), (0.0, 0.0)]
    }

    fn evaluate(&mut self, points: &Points) -> Sheets {
        let ([large, small], lumps) = (
            self.spikes.each_ref().map(|noise| noise.cones(points)),
            self.lumps.level(points, &[[0.0; 16]; 2]),
        );
        [
            std::array::from_fn(|lane| {
                -(large[lane].max(small[lane]) + 0.25 * (lumps[lane] + self.lumps.amplitude()))
            }),
            [0.0; 16],
        ]
    }
}

struct HallTerrain {
    keys: Hall,
    setting: Setting,
    floor: Swell,
    roof: Roof,
    fluting: Lumps<2>,
}

impl HallTerrain {
    fn pillars(&self, region: &Region) -> Union {
        let keys = &self.keys;
        let blending = Blending {
            blend: 1.0,
            ..Blending::plain(self.fluting.amplitude(), REACH + FILLET + 0.1)
        };
        let grid = (
            keys.column_spacing.metres(),
            keys.column_density,
            2.3 * keys.column_radius.max.metres(),
        );
        let foot = self.floor.z - f64::from(self.floor.noise.amplitude());
        self.setting.scatter("pillars", region, grid, blending, |dice, place, set| {
            let radius = dice.of("radius").metres(keys.column_radius);
            let points = PROFILE.iter().enumerate().map(|(index, &(share, girth))| {
                let lean = dice.nth(index).heading() * 0.25 * radius;
                ((place + lean).extend(foot + (self.roof.z - foot) * share), radius * girth)
            });
            Path { points: points.collect() }.add_tubes_to(set);
        })
    }
}

impl Terrain for HallTerrain {
    fn patch(&self, region: &Region) -> Box<dyn Patch> {
        Box::new(HallPatch {
            floor: self.setting.columns("floor", region, Box::new(self.floor.clone())),
            roof: self.setting.columns("roof", region, Box::new(self.roof.clone())),
            fluting: self.fluting.cursor(),
            pillars: self.pillars(region),
        })
    }

    fn footing(&self, near: DVec3) -> DVec3 {
        near.with_z(self.floor.z + self.floor.noise.level_at(near.xy()))
    }
}

struct HallPatch {
    floor: Columns,
    roof: Columns,
    fluting: LumpCursor<2>,
    pillars: Union,
}

impl Density for HallPatch {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        let hall = at.above(&mut self.floor).min(-at.above(&mut self.roof)).clamp(-REACH, REACH);
        if !at.reaches(&self.pillars) {
            return hall;
        }
        let probe = at.plain_probe(at.texture(&mut self.fluting));
        hall.smooth_min(-at.shapes_above(&mut self.pillars, &probe, -hall - FILLET), FILLET)
    }
}
