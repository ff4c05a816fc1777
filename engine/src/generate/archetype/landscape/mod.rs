//! `surface_world`: the air between a ground and a sky, each blended from those of the biomes.

mod ground;
mod sky;

use std::sync::Arc;

use glam::DVec3;

use crate::density::noise::{LumpCursor, Lumps};
use crate::density::{
    Columns, Density, Domain, Patch, Points, Region, Sheets, Surface, Texture, Value, smooth_step,
};
use crate::generate::material::{BiomeMap, BiomePatch, SiteMemo};
use crate::generate::setting::Setting;
use crate::generate::spec::Landscape;
use crate::generate::terrain::Terrain;
use crate::lattice::simd::Block;
use crate::schema::noise;
use ground::Ground;
use sky::Sky;

/// A [`Surface`] of one set of keys, above the stratum's bottom.
trait Heights: Send + Sync {
    fn ranges(&self) -> [(f32, f32); 2];
    fn evaluate(&self, points: &Points) -> Sheets;
}

impl Landscape {
    pub(super) fn terrain(&self, setting: Setting, sites: &Arc<SiteMemo>) -> Box<dyn Terrain> {
        let mut styles = vec![self];
        let style_of = setting.biomes().map(|biome| {
            styles.extend(&biome.terrain);
            if biome.terrain.is_some() { styles.len() - 1 } else { 0 }
        });
        let style_of: Vec<usize> = style_of.collect();
        let blend = |styles: &[&Landscape], make: &dyn Fn(&Landscape) -> Box<dyn Heights>| {
            let biomes = (styles.len() > 1).then(|| BiomeMap::new(&setting, sites));
            let styles = styles.iter().map(|keys| make(keys)).collect();
            Arc::new(Styles {
                styles,
                style_of: style_of.clone(),
                biomes,
                datum: setting.bottom,
                floor: (setting.floor() - setting.bottom) as f32,
            })
        };
        // One set of lips serves every biome: that of the first keys which have any.
        let lips = styles
            .iter()
            .find(|keys| keys.overhang_strength > 0.0 && keys.overhang_height.metres() > 0.0)
            .map(|keys| {
                let (def, stretch) = (
                    noise(1, keys.overhang_wavelength.metres()),
                    1.0 / keys.overhang_z_scale.max(0.01),
                );
                (
                    keys.overhang_height.metres(),
                    Lumps::new(setting.dice.of("lips"), setting.scale, &def, stretch),
                )
            });
        Box::new(LandscapeTerrain {
            ground: blend(&styles, &|keys| Box::new(Ground::new(keys, &setting))),
            sky: blend(
                if styles.iter().all(|keys| keys.has_same_sky(self)) {
                    &styles[..1]
                } else {
                    &styles
                },
                &|keys| Box::new(Sky::new(keys, &setting)),
            ),
            lips,
            setting,
        })
    }
}

/// One surface for the stratum's keys, and one for each biome that has its own.
struct Styles {
    styles: Vec<Box<dyn Heights>>,
    /// By biome.
    style_of: Vec<usize>,
    biomes: Option<Arc<BiomeMap>>,
    datum: f64,
    floor: f32,
}

struct Blended(Arc<Styles>, Option<BiomePatch>);

impl Blended {
    fn of(styles: &Arc<Styles>) -> Box<Self> {
        Box::new(Self(Arc::clone(styles), styles.biomes.as_ref().map(BiomeMap::patch)))
    }
}

impl Surface for Blended {
    fn datum(&self) -> f64 {
        self.0.datum
    }

    fn ranges(&self) -> [(f32, f32); 2] {
        let each = self.0.styles.iter().map(|style| style.ranges());
        let [(low, high), lips] = each
            .reduce(|a, b| [0, 1].map(|i| (a[i].0.min(b[i].0), a[i].1.max(b[i].1))))
            .unwrap_or_default();
        [(low.max(self.0.floor), high.max(self.0.floor)), lips]
    }

    fn evaluate(&mut self, points: &Points) -> Sheets {
        let Some(biomes) = &mut self.1 else { return self.0.styles[0].evaluate(points) };
        let (mixes, mut sums) = (biomes.mixes(points), [[0.0; 16]; 2]);
        for (index, style) in self.0.styles.iter().enumerate() {
            let (mut own, mut all) = ([0.0; 16], [0.0; 16]);
            for (&style, weights) in self.0.style_of.iter().zip(&mixes.weights) {
                for lane in 0..16 {
                    own[lane] += if style == index { weights[lane] } else { 0.0 };
                    all[lane] += weights[lane];
                }
            }
            let shares: [f32; 16] = std::array::from_fn(|lane| own[lane] / all[lane]);
            if shares.iter().any(|&share| share > 0.0) {
                for (sum, values) in sums.iter_mut().zip(style.evaluate(points)) {
                    *sum = std::array::from_fn(|lane| sum[lane] + values[lane] * shares[lane]);
                }
            }
        }
        sums
    }
}

struct LandscapeTerrain {
    ground: Arc<Styles>,
    sky: Arc<Styles>,
    /// Their height and their raggedness.
    lips: Option<(f64, Lumps<2>)>,
    setting: Setting,
}

impl Terrain for LandscapeTerrain {
    fn patch(&self, region: &Region) -> Box<dyn Patch> {
        Box::new(LandscapePatch {
            ground: self.setting.columns("ground", region, Blended::of(&self.ground)),
            sky: self.setting.columns("sky", region, Blended::of(&self.sky)),
            lips: self
                .lips
                .as_ref()
                .map(|(height, ragged)| Lips { height: *height, ragged: ragged.cursor() }),
        })
    }

    fn footing(&self, near: DVec3) -> DVec3 {
        let [height, _] = Blended::of(&self.ground)
            .evaluate(&Points::single(self.setting.scale, self.setting.scale.nearest_voxel(near)));
        near.with_z(self.ground.datum + f64::from(height[0].max(self.ground.floor)))
    }

    fn sky(&self) -> Option<Box<dyn Surface>> {
        Some(Blended::of(&self.sky))
    }
}

/// How far uphill the ground is read, as a share of the most: further as each lip rises, and back
/// to nothing on its top.
struct Lips {
    height: f64,
    ragged: LumpCursor<2>,
}

impl Texture for Lips {
    fn range(&self) -> (f32, f32) {
        (0.0, 1.0)
    }

    #[inline(always)]
    fn fill(&mut self, points: &Points) -> Block {
        let (ragged, phase) =
            (self.ragged.fill(points), points.cycle(self.height, std::convert::identity));
        let lean =
            |phase: f32| smooth_step(phase, 0.2, 0.8) * (1.0 - smooth_step(phase, 0.85, 1.0));
        (phase + ragged * 0.3).cyclic(lean) * ragged.smooth_step(-0.5, 0.3)
    }
}

struct LandscapePatch {
    ground: Columns,
    sky: Columns,
    lips: Option<Lips>,
}

impl Density for LandscapePatch {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        let (height, [mut ground, lip]) =
            (at.height(self.ground.datum()), at.columns(&mut self.ground));
        if let Some(lips) = self.lips.as_mut().filter(|_| !lip.is_zero()) {
            ground = ground + lip * at.texture(lips);
        }
        (height - ground).min(at.columns(&mut self.sky)[0] - height)
    }
}
