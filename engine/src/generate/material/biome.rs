//! Splits a stratum's plane into warped Voronoi cells, and gives each to a biome by its climate.

use std::sync::Arc;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::{DVec2, IVec2, IVec3, Vec2};

use crate::density::Points;
use crate::density::memo::Memo;
use crate::density::noise::Noise;
use crate::generate::setting::Setting;
use crate::generate::spec::MAX_STRATUM_ENTRIES;
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;
use crate::lattice::simd::{WIDE_ROUNDER, clamp, kernel, load, splat};
use crate::schema::{Length, Range, noise};

/// A point looks at the sites of this many cells on each side of its own.
const WINDOW: i32 = 2;
/// The parts along a cell's edge. Each has its own short list of sites.
const PARTS: i32 = 4;

/// The sites that contend for each part, by the slot and the part.
pub(crate) type SiteMemo = Memo<(usize, IVec2), Vec<Site>, 1>;

pub(crate) struct BiomeMap {
    slot: usize,
    memo: Arc<SiteMemo>,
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
pub(crate) struct Site {
    /// In cells, from the corner of the window's middle cell.
    place: Vec2,
    biome: u8,
    climate: [f64; 2],
}

/// The biomes at one point, by their places in the stratum's list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mix {
    pub owner: usize,
    /// The nearest other biome, if one is within two cells.
    pub neighbor: Option<usize>,
    /// From 0 inside the owner to 0.5 on the border.
    pub neighbor_weight: f32,
    /// The relief and moisture at the owner's site.
    pub climate: [f64; 2],
}

/// The same in 16 columns.
pub(crate) struct Mixes {
    pub owners: [i32; 16],
    /// The owner, where there is no other.
    pub neighbors: [i32; 16],
    pub neighbor_weights: [f32; 16],
    /// For each biome: 1 where it is the owner, and elsewhere from 0 inside to 1 on its border.
    pub weights: [[f32; 16]; MAX_STRATUM_ENTRIES],
    /// The owner's place among the sites of the column's part.
    sites: [i32; 16],
}

impl BiomeMap {
    pub fn new(setting: &Setting, memo: &Arc<SiteMemo>) -> Arc<Self> {
        let (keys, dice, scale) =
            (&setting.def().biome_map, setting.dice.of("biomes"), setting.scale);
        let slow = |name: &str, size: Length| {
            Noise::new(dice.of(name), scale, &noise(1, size.metres()), 1)
        };
        let likes: Vec<_> = setting.biomes().map(|biome| [biome.relief, biome.moisture]).collect();

        Arc::new(Self {
            slot: setting.slot,
            memo: Arc::clone(memo),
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
        BiomePatch { map: Arc::clone(self), parts: ahash::AHashMap::new(), last: None }
    }

    /// The sites around a part's cell that can be their biome's nearest somewhere in the part.
    fn contenders(&self, part: IVec2) -> Vec<Site> {
        let cell = part.div_euclid(IVec2::splat(PARTS));
        let middle = ((part - cell * PARTS).as_vec2() + 0.5) / PARTS as f32;
        let offsets =
            (-WINDOW..=WINDOW).flat_map(|y| (-WINDOW..=WINDOW).map(move |x| IVec2::new(x, y)));
        let sites = offsets.map(|offset| {
            let site = self.site(cell + offset);
            Site { place: site.place + offset.as_vec2(), ..site }
        });
        let (mut sites, mut least): (Vec<_>, _) =
            (sites.collect(), [f32::INFINITY; MAX_STRATUM_ENTRIES]);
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
    parts: ahash::AHashMap<IVec2, Arc<Vec<Site>>>,
    last: Option<IVec2>,
}

/// Further than any site, in cells squared.
const NO_SITE: f32 = 1e6;

impl BiomePatch {
    pub fn mix(&mut self, scale: Scale, voxel: IVec3) -> Mix {
        let mixes = self.mixes(&Points::single(scale, voxel));
        let sites = &self.parts[&self.last.expect("the point is in a part")];
        let [owner, neighbor] = [mixes.owners[0], mixes.neighbors[0]].map(|biome| biome as usize);
        Mix {
            owner,
            neighbor: (neighbor != owner).then_some(neighbor),
            neighbor_weight: mixes.neighbor_weights[0],
            climate: sites[mixes.sites[0] as usize].climate,
        }
    }

    pub fn mixes(&mut self, points: &Points) -> Mixes {
        let Self { map, parts: known, last } = self;
        kernel!(points.simd, simd -> Mixes => {
            let ([part_x, part_y], [x, y]) = map.locate(points);
            let (parts, x, y) = ([i32x16::load_array(simd, part_x), i32x16::load_array(simd, part_y)], load(simd, &x), load(simd, &y));
            let (far, zero) = (splat(simd, NO_SITE), i32x16::splat(simd, 0));
            let (mut squares, mut nearest, mut owners, mut sites) = ([far; MAX_STRATUM_ENTRIES], far, zero, zero);
            let mut pending = 0xFFFF_u64;
            while pending != 0 {
                let lane = pending.trailing_zeros() as usize;
                let part = *last.insert(IVec2::new(part_x[lane], part_y[lane]));
                let is_in_part = parts[0].simd_eq(part.x) & parts[1].simd_eq(part.y);
                pending &= !is_in_part.to_bitmask();
                for (index, site) in (0..).zip(known.entry(part).or_insert_with(|| map.sites_of(part)).iter()) {
                    let (dx, dy) = (x - site.place.x, y - site.place.y);
                    let square = is_in_part.select(dx * dx + dy * dy, far);
                    let (least, is_nearer) = (&mut squares[usize::from(site.biome) % MAX_STRATUM_ENTRIES], square.simd_lt(nearest));
                    (*least, nearest) = (least.min(square), nearest.min(square));
                    owners = is_nearer.select(zero + i32::from(site.biome), owners);
                    sites = is_nearer.select(zero + index, sites);
                }
            }
            let (distance, mut weights) = (nearest.sqrt(), [[0.0; 16]; MAX_STRATUM_ENTRIES]);
            let (mut second, mut neighbors, mut weight) = (far, owners, splat(simd, 0.0));
            for biome in 0..map.likes.len() {
                let t = clamp((squares[biome].sqrt() - distance) * (1.0 / map.blend), 0.0, 1.0);
                let own = 1.0 - t * t * (3.0 - (t + t));
                let is_second = squares[biome].simd_lt(second) & !owners.simd_eq(biome as i32);
                (second, weight) = (is_second.select(squares[biome], second), is_second.select(own, weight));
                neighbors = is_second.select(zero + biome as i32, neighbors);
                weights[biome] = own.to_array();
            }
            Mixes {
                owners: owners.to_array(),
                neighbors: neighbors.to_array(),
                neighbor_weights: (weight / (weight + 1.0)).to_array(),
                weights,
                sites: sites.to_array(),
            }
        })
    }
}

impl BiomeMap {
    /// Along X and Y: the part that each warped column is in, and its place in that part's cell.
    #[inline(always)]
    fn locate(&self, points: &Points) -> ([[i32; 16]; 2], [[f32; 16]; 2]) {
        let (mut parts, mut places) = ([[0; 16]; 2], [[0.0; 16]; 2]);
        let (size, per_metre) = (points.scale.voxel_size(), 1.0 / self.cell_size);
        for (axis, voxels) in [&points.x, &points.y].into_iter().enumerate() {
            let warp = self.warp[axis].level(points, &[[0.0; 16]; 2]);
            for lane in 0..16 {
                let cells = (f64::from(voxels[lane]) * size + f64::from(warp[lane])) * per_metre;
                parts[axis][lane] =
                    (cells * f64::from(PARTS) - 0.5 + WIDE_ROUNDER).to_bits() as i32;
                places[axis][lane] = (cells - f64::from(parts[axis][lane] >> PARTS.ilog2())) as f32;
            }
        }
        (parts, places)
    }

    fn sites_of(&self, part: IVec2) -> Arc<Vec<Site>> {
        self.memo.get((self.slot, part), |_| {
            let sites = self.contenders(part);
            let bytes = sites.capacity() * size_of::<Site>();
            (sites, bytes)
        })
    }
}
