//! Splits a stratum's plane into warped Voronoi cells, and gives each to a biome by its climate.

use std::sync::Arc;

use glam::{DVec2, IVec2, Vec3Swizzles};

use crate::archetype::Setting;
use crate::dice::Dice;
use crate::field::{Points, smooth_step};
use crate::noise::Noise;
use crate::spec::reflect::table;
use crate::spec::{
    AtmosphereChanges, Color, DecorationDef, Landscape, Length, MAX_FEATURES, NoiseDef, Range, m,
    noise, range,
};

table! {
    /// A region with a character of its own.
    pub struct BiomeDef {
        /// Text for the game.
        title: String = String::new();
        /// Labels for the game.
        tags: Vec<String> = Vec::new();
        /// The relief that it likes.
        relief: Range<f64> = range(0.0, 1.0), in 0..=1;
        /// The moisture that it likes.
        moisture: Range<f64> = range(0.0, 1.0), in 0..=1;
        /// In `surface_world`, keys to use in place of all of the stratum's `params`.
        terrain: Option<Landscape> = None;
        /// Its material layer, which vertices carry.
        palette: u32 = 0, in 0..=255;
        /// Linear RGBA, for previews.
        color: Color = [0.5, 0.5, 0.5, 1.0], in 0..=100;
        /// Props to grow in place of the stratum's.
        decorations: Option<Vec<DecorationDef>> = None;
        /// Keys that replace those of the stratum's atmosphere.
        atmosphere: AtmosphereChanges = AtmosphereChanges::default();
        /// Replaces the stratum's `water.material`.
        water_material: Option<String> = None;
    }
}

table! {
    /// How a stratum's biomes share the plane.
    pub struct BiomeMapDef {
        /// The mean width of a cell.
        cell_size: Length = m(200), in 8..=16384;
        /// The width of the fade across a border; at most `cell_size` is used.
        border_blend: Length = m(30), in 0..=16384;
        /// Bends the borders.
        warp: NoiseDef = noise(62, 140), in 0..=1024;
        /// The size of the relief's features; best at 3 to 6 cells.
        relief_wavelength: Length = m(830), in 8..=65536;
        /// The size of the moisture's features; best at 3 to 6 cells.
        moisture_wavelength: Length = m(625), in 8..=65536;
        /// Pushes the relief toward 0 and 1.
        relief_contrast: f64 = 2.0, in 0.25..=4;
    }
}

/// A point looks at the sites of this many cells on each side of its own.
const WINDOW: i32 = 2;
/// The parts along a cell's edge. Each has its own short list of sites.
const PARTS: i32 = 4;

pub(crate) struct BiomeMap {
    dice: Dice,
    cell_size: f64,
    /// In cells.
    blend: f32,
    contrast: f64,
    warp: [Noise; 2],
    /// Relief and moisture.
    climate: [Noise; 2],
    /// What each of the stratum's biomes likes.
    likes: Vec<[Range<f64>; 2]>,
}

#[derive(Clone, Copy)]
struct Site {
    /// In cells, from the corner of the window's middle cell.
    place: glam::Vec2,
    biome: u8,
    climate: [f64; 2],
}

/// The biomes at one point, by their places in the stratum's list.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mix {
    pub owner: usize,
    /// The nearest other biome, if one is within two cells.
    pub neighbor: Option<usize>,
    /// 1 for the owner, and for another from 0 inside to 1 on its border.
    pub weights: [f32; MAX_FEATURES],
    /// The relief and moisture at the owner's site.
    pub climate: [f64; 2],
}

impl Mix {
    /// From 0 inside the owner to 0.5 on the border.
    pub fn neighbor_weight(&self) -> f32 {
        self.neighbor
            .map_or(0.0, |neighbor| self.weights[neighbor] / (1.0 + self.weights[neighbor]))
    }
}

impl BiomeMap {
    pub fn new(setting: &Setting) -> Arc<Self> {
        let (keys, dice, scale) =
            (&setting.def().biome_map, setting.dice.of("biomes"), setting.scale);
        let slow = |name: &str, size: Length| {
            Noise::new(dice.of(name), scale, &noise(1, size.metres()), 1)
        };
        let likes: Vec<_> = setting.biomes().map(|biome| [biome.relief, biome.moisture]).collect();

        Arc::new(Self {
            dice,
            cell_size: keys.cell_size.metres(),
            blend: (keys.border_blend.metres() / keys.cell_size.metres()).clamp(1e-6, 1.0) as f32,
            contrast: keys.relief_contrast,
            warp: [0, 1].map(|axis| Noise::new(dice.of("warp").nth(axis), scale, &keys.warp, 2)),
            climate: [
                slow("relief", keys.relief_wavelength),
                slow("moisture", keys.moisture_wavelength),
            ],
            likes,
        })
    }

    pub fn patch(self: &Arc<Self>) -> BiomePatch {
        BiomePatch { map: Arc::clone(self), sites: ahash::AHashMap::new(), parts: Vec::new() }
    }

    fn site(&self, cell: IVec2) -> Site {
        let dice = self.dice.at(cell.extend(0));
        let place = dice.in_cell(cell, 0.8);
        let [relief, moisture] =
            self.climate.each_ref().map(|noise| noise.level_at(place * self.cell_size));
        let climate = [relief * self.contrast / 2.0, moisture]
            .map(|value| (0.5 + 0.6 * value).clamp(0.0, 1.0));
        let misfit = |biome: usize| {
            let outside = [0, 1].map(|i| {
                climate[i] - climate[i].clamp(self.likes[biome][i].min, self.likes[biome][i].max)
            });
            (DVec2::from(outside).length_squared().to_bits(), dice.nth(biome).bits())
        };
        let biome = (0..self.likes.len()).min_by_key(|&biome| misfit(biome)).unwrap_or(0) as u8;
        Site { place: (place - cell.as_dvec2()).as_vec2(), biome, climate }
    }
}

/// Evaluates a [`BiomeMap`], and keeps the sites that it has met.
pub(crate) struct BiomePatch {
    map: Arc<BiomeMap>,
    sites: ahash::AHashMap<IVec2, Site>,
    /// The last few parts asked about, each with its sites.
    parts: Vec<(IVec2, Vec<Site>)>,
}

impl BiomePatch {
    pub fn mixes(&mut self, points: &Points) -> [Mix; 16] {
        let [x, y] = self.map.warp.each_ref().map(|warp| warp.level(points, &[[0.0; 16]; 2]));
        std::array::from_fn(|lane| {
            let column =
                points.scale.metres(IVec2::new(points.x[lane], points.y[lane]).extend(0)).xy();
            self.mix((column + DVec2::new(x[lane].into(), y[lane].into())) / self.map.cell_size)
        })
    }

    /// The sites around a cell that can be their biome's nearest in the part of it around `middle`.
    fn contenders(&mut self, cell: IVec2, middle: glam::Vec2) -> Vec<Site> {
        let offsets =
            (-WINDOW..=WINDOW).flat_map(|y| (-WINDOW..=WINDOW).map(move |x| IVec2::new(x, y)));
        let sites = offsets.map(|offset| {
            let site =
                *self.sites.entry(cell + offset).or_insert_with(|| self.map.site(cell + offset));
            Site { place: site.place + offset.as_vec2(), ..site }
        });
        let (mut sites, mut least): (Vec<_>, _) = (sites.collect(), [f32::INFINITY; MAX_FEATURES]);
        for site in &sites {
            least[usize::from(site.biome)] =
                least[usize::from(site.biome)].min(site.place.distance(middle));
        }
        // A little more than the part's diagonal.
        sites.retain(|site| {
            site.place.distance(middle) <= least[usize::from(site.biome)] + 1.5 / PARTS as f32
        });
        sites
    }

    /// `place` is in cells.
    fn mix(&mut self, place: DVec2) -> Mix {
        let fine = place * f64::from(PARTS);
        let part = fine.as_ivec2() - IVec2::new((fine.x < 0.0).into(), (fine.y < 0.0).into());
        let cell = part.div_euclid(IVec2::splat(PARTS));
        let known = self.parts.iter().position(|(known, _)| *known == part).unwrap_or_else(|| {
            let sites =
                self.contenders(cell, ((part - cell * PARTS).as_vec2() + 0.5) / PARTS as f32);
            self.parts.truncate(7);
            self.parts.insert(0, (part, sites));
            0
        });

        let sites = &self.parts[known].1;
        let local = (place - cell.as_dvec2()).as_vec2();
        let (mut squares, mut nearest) =
            ([f32::INFINITY; MAX_FEATURES], (f32::INFINITY, &sites[0]));
        for site in sites {
            let (square, least) = (
                site.place.distance_squared(local),
                &mut squares[usize::from(site.biome) % MAX_FEATURES],
            );
            *least = if square < *least { square } else { *least };
            nearest = if square < nearest.0 { (square, site) } else { nearest };
        }
        let (owner, biomes) = (usize::from(nearest.1.biome), 0..self.map.likes.len());
        let distance = nearest.0.sqrt();
        let others = biomes.clone().filter(|&biome| biome != owner && squares[biome].is_finite());
        let neighbor = others.min_by_key(|&biome| squares[biome].to_bits());
        let mut weights = [0.0; MAX_FEATURES];
        for biome in biomes {
            weights[biome] =
                1.0 - smooth_step(squares[biome].sqrt() - distance, 0.0, self.map.blend);
        }
        Mix { owner, neighbor, weights, climate: nearest.1.climate }
    }
}
