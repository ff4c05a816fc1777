//! `flat_plain`: the air between two height functions, crossed by pillars.

use glam::{DVec3, Vec3Swizzles};

use super::{Params, Setting, Terrain};
use crate::field::{Density, Domain, Patch, REACH, Region, Value};
use crate::grid::VoxelBox;
use crate::noise::{Noise, NoiseCursor};
use crate::shape::{Blending, ShapeSet, Tube, Union};
use crate::spec::reflect::table;
use crate::spec::{Faults, Length, NoiseDef, Range, m, noise, range};

table! {
    /// The keys of a hall.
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
/// A pillar's radius at its ends, over that at its waist.
const FLARE: f64 = 1.5;

impl Params for Hall {
    fn terrain(&self, setting: Setting) -> Box<dyn Terrain> {
        let (dice, scale) = (setting.dice, setting.scale);
        let fluting = noise(self.column_radius.min.metres().min(4.0) / 5.0, 2.5);
        Box::new(HallTerrain {
            floor: Noise::new(dice.of("floor"), scale, &self.floor_roughness, 2),
            roof: Noise::new(dice.of("roof"), scale, &self.ceiling_roughness, 2),
            fluting: Noise::stretched(dice.of("fluting"), scale, &fluting, 2, 3.0),
            keys: self.clone(),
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
        let most = 4.0 * self.column_spacing.metres();
        if self.column_radius.max.metres() > most {
            faults.add("column_radius", format!("must be at most 4 × `column_spacing`, {most}"));
        }
    }
}

struct HallTerrain {
    keys: Hall,
    setting: Setting,
    floor: Noise,
    roof: Noise,
    fluting: Noise,
}

impl HallTerrain {
    fn levels(&self) -> [f64; 2] {
        [self.keys.floor_level, self.keys.ceiling_level].map(|share| self.setting.level(share))
    }

    fn pillars(&self, region: &Region) -> Union {
        let roughness = self.fluting.amplitude();
        let blending =
            Blending { blend: 1.0, roughness, warp: DVec3::ZERO, reach: REACH + FILLET + 0.1 };
        let spacing = self.keys.column_spacing.metres();
        let margin = blending.influence().x + self.keys.column_radius.max.metres() * FLARE;
        let (min, max) = region.metres();
        let cell = |corner: DVec3| (corner.xy() / spacing).floor().as_ivec2().extend(0);
        let [floor, roof] = self.levels();
        let foot = floor - f64::from(self.floor.amplitude());

        let mut set = ShapeSet::new(self.setting.scale, blending);
        for cell in (VoxelBox { min: cell(min - margin), max: cell(max + margin) }).points() {
            let dice = self.setting.dice.of("pillar").at(cell);
            if dice.chance(self.keys.column_density) {
                let height = dice.of("waist").between(0.4, 0.7) * (roof - foot) + foot;
                let waist = (dice.in_cell(cell.xy(), 0.8) * spacing).extend(height);
                let radius = dice.of("radius").metres(self.keys.column_radius);
                let half =
                    |end: f64| Tube::new(DVec3::Z * (end - height), [radius, radius * FLARE]);
                set.add_solid([foot, roof].map(|end| (waist, half(end).into())));
            }
        }
        Union::of(region, &set)
    }
}

impl Terrain for HallTerrain {
    fn patch(&self, region: &Region) -> Box<dyn Patch> {
        Box::new(HallPatch {
            levels: self.levels(),
            floor: self.floor.cursor(),
            roof: self.roof.cursor(),
            fluting: self.fluting.cursor(),
            pillars: self.pillars(region),
        })
    }

    fn footing(&self, near: DVec3) -> DVec3 {
        near.with_z(self.levels()[0] + self.floor.level_at(near.xy()))
    }
}

struct HallPatch {
    levels: [f64; 2],
    floor: NoiseCursor,
    roof: NoiseCursor,
    fluting: NoiseCursor,
    pillars: Union,
}

impl Density for HallPatch {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        let above_floor = at.height(self.levels[0]) - at.level(&mut self.floor);
        let below_roof = -(at.height(self.levels[1]) + at.level(&mut self.roof).abs());
        let hall = above_floor.min(below_roof).clamp(-REACH, REACH);
        if !at.reaches(&self.pillars) {
            return hall;
        }
        let zero = D::Value::constant(0.0);
        let probe = at.probe([&zero; 3], at.noise(&mut self.fluting), zero);
        hall.smooth_min(-at.shapes(&mut self.pillars, &probe), FILLET)
    }
}
