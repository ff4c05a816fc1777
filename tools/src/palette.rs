//! Preview colours, from the world's rocks and biomes.

use glam::Vec3;
use speleo::spec::{Color, RockDef};
use speleo::{Plan, Vertex};

pub struct Palette {
    /// By the rock type's number.
    rocks: Vec<Vec3>,
    /// For each slot, its biomes' palettes and colours.
    biomes: Vec<Vec<(u32, Vec3)>>,
}

pub fn rgb([red, green, blue, _]: Color) -> Vec3 {
    Vec3::new(red as f32, green as f32, blue as f32)
}

/// What a map draws where there is nothing: air in a section, and no floor in a plan.
pub const BLANK: Vec3 = Vec3::splat(0.004);

/// On a map, even black rock is well clear of [`BLANK`].
pub fn lifted(rock: Vec3) -> Vec3 {
    rock * 0.92 + 0.045
}

/// Water on a map. It is brightened, but not so far that lava loses its hue.
pub fn liquid(color: Color) -> Vec3 {
    let bright = rgb(color) * 2.5;
    bright / (bright.max_element() / 1.5).max(1.0)
}

impl Palette {
    pub fn new(plan: &Plan) -> Self {
        let def = plan.spec().def();
        let rock = |name: &str| {
            rgb(def.rocks.get(name).map_or(RockDef::default().color, |rock| rock.color))
        };
        let biome = |name: &String| (def.biomes[name].palette, rgb(def.biomes[name].color));
        Self {
            rocks: plan.rocks().iter().map(|name| rock(name)).collect(),
            biomes: plan
                .strata()
                .map(|stratum| stratum.def.biomes.iter().map(biome).collect())
                .collect(),
        }
    }

    pub fn rock(&self, number: usize) -> Vec3 {
        self.rocks[number]
    }

    /// The rock's colour, under its biomes' where the ground is gentle.
    pub fn color(&self, vertex: &Vertex) -> Vec3 {
        let (rock, biomes) =
            (self.rock(vertex.rock.into()), &self.biomes[usize::from(vertex.stratum)]);
        let of = |palette: u8| {
            biomes.iter().find(|biome| biome.0 == u32::from(palette)).map_or(rock, |biome| biome.1)
        };
        let cover = of(vertex.palette)
            .lerp(of(vertex.neighbor_palette), f32::from(vertex.neighbor_weight) / 255.0);
        rock.lerp(cover, ((vertex.unit_normal()[2] - 0.68) * 6.0).clamp(0.0, 1.0))
    }
}
