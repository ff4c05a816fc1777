//! `flat_plain` and `crystal_chamber`: the air between two height functions, crossed by pillars.

use glam::{DVec3, Vec3Swizzles};

use crate::density::noise::{LumpCursor, Lumps, Noise, Swell};
use crate::density::shape::{Blending, Path, Union};
use crate::density::{Columns, Density, Domain, Patch, Points, Region, Sheets, Surface, Value};
use crate::generate::setting::Setting;
use crate::generate::spec::Hall;
use crate::generate::terrain::Terrain;
use crate::lattice::grid::REACH;
use crate::schema::noise;

/// The fillet where a pillar meets the floor and the roof, in metres.
const FILLET: f32 = 3.0;
/// A pillar's radius over that at its waist, at shares of its height.
const PROFILE: [(f64, f64); 5] = [(0.0, 1.6), (0.25, 1.15), (0.55, 1.0), (0.8, 1.25), (1.0, 1.9)];

impl Hall {
    pub(super) fn terrain(&self, setting: Setting) -> Box<dyn Terrain> {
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
