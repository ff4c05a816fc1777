//! The height of the ground, and how far lips rise above it.

use std::array::from_fn;

use super::{Heights, Landscape};
use crate::density::noise::Noise;
use crate::density::{Points, Sheets, smooth_step};
use crate::generate::setting::Setting;
use crate::schema::noise;

/// Cliffs move the ground by at most this share of the elevation.
const CLIFF_SHARE: f32 = 0.15;

pub(super) struct Ground {
    keys: Landscape,
    /// The mean ground and the water line, above the stratum's bottom.
    level: f32,
    water: Option<f32>,
    warp: [Noise; 2],
    continents: Noise,
    mountains: Noise,
    detail: Noise,
    relief: Noise,
}

/// The ground before it is remapped, in 16 columns.
struct Raw {
    height: [f32; 16],
    /// The same without its mountains' and its detail's ups and downs.
    mean: [f32; 16],
    /// From 0 in plains to 1 in highlands.
    highland: [f32; 16],
}

impl Ground {
    pub fn new(keys: &Landscape, setting: &Setting) -> Self {
        let (dice, scale, height) = (setting.dice, setting.scale, setting.top - setting.bottom);
        let unit = |name: &str, size: f64, octaves: usize| {
            Noise::new(dice.of(name), scale, &noise(1, size), octaves)
        };
        let water = setting.def().water_level();
        Self {
            keys: keys.clone(),
            level: (keys.ground_level * height) as f32,
            water: (water > 0.0 && keys.beach_width.metres() > 0.0)
                .then_some((water * height) as f32),
            warp: [0, 1].map(|axis| Noise::new(dice.of("warp").nth(axis), scale, &keys.warp, 1)),
            continents: unit("continents", 1.5 * keys.elevation.wavelength.metres(), 2),
            mountains: unit("mountains", 2.0 * keys.mountain_wavelength.metres(), 3),
            detail: Noise::new(dice.of("detail"), scale, &keys.roughness, 3),
            relief: unit("relief", keys.relief_wavelength.metres(), 1),
        }
    }

    fn elevation(&self) -> f32 {
        self.keys.elevation.amplitude.metres() as f32
    }

    /// In columns moved by `shift` metres.
    fn raw(&self, points: &Points, shift: [f32; 2]) -> Raw {
        let moved = shift.map(|by| [by; 16]);
        // Half the amplitude, since the full one folds the land over itself at usual wavelengths.
        let bent = [0, 1]
            .map(|axis| self.warp[axis].level(points, &moved).map(|by| 0.5 * by + shift[axis]));
        let (continents, ridges) =
            (self.continents.level(points, &bent), self.mountains.level(points, &bent));
        let (detail, relief) =
            (self.detail.level(points, &moved), self.relief.level(points, &moved));
        let (mountain_share, effect) =
            (self.keys.mountain_strength as f32, self.keys.relief_strength as f32);

        let highland =
            relief.map(|relief| smooth_step(relief * self.keys.relief_contrast as f32, -1.0, 1.0));
        let half = 0.5 * self.elevation();
        let height = |lane: usize, crest: f32| {
            let land = smooth_step(continents[lane], -0.4, 0.5);
            let shape = continents[lane] * (1.0 - 0.5 * mountain_share)
                + 2.2 * mountain_share * crest * land;
            self.level + half * shape * (1.0 + effect * (1.4 * highland[lane] - 1.0))
        };
        // The crest is slightly rounded, so that it does not show the lattice.
        let crest = |ridge: f32| {
            (1.05 - (ridge * ridge + 0.004).sqrt()) * (1.05 - (ridge * ridge + 0.004).sqrt())
        };
        Raw {
            height: from_fn(|lane| height(lane, crest(ridges[lane])) + detail[lane]),
            mean: from_fn(|lane| height(lane, 0.5)),
            highland,
        }
    }

    /// Cliffs, then terraces, layer lines and beaches.
    #[inline(always)]
    fn remap(&self, Raw { mut height, mean, highland }: Raw, slopes: &[f32; 16]) -> [f32; 16] {
        let keys = &self.keys;
        let (limit, gain, strength) = (
            CLIFF_SHARE * self.elevation(),
            keys.cliff_sharpness as f32,
            keys.cliff_strength as f32,
        );
        let steep = onset(slopes, keys.cliff_slope);
        for lane in 0..16 {
            height[lane] +=
                ((height[lane] - mean[lane]) * gain).clamp(-limit, limit) * strength * steep[lane];
        }
        let (spacing, depth) =
            (keys.layer_spacing.metres() as f32, keys.layer_depth.metres() as f32);
        let terraces = (
            keys.terrace_height.metres() as f32,
            0.5 - 0.42 * keys.terrace_hardness as f32,
            keys.terrace_strength as f32,
            highland,
        );
        for (step, riser, strength, mask) in
            [terraces, (spacing, 0.2, (2.0 * depth / spacing).min(1.0), [1.0; 16])]
        {
            if strength > 0.0 {
                height = from_fn(|lane| {
                    height[lane] + to_stair(height[lane], step, riser) * strength * mask[lane]
                });
            }
        }
        let (Some(water), width) = (self.water, keys.beach_width.metres() as f32) else {
            return height;
        };
        height.map(|height| {
            height
                - (height - water) * 0.7 * (1.0 - smooth_step((height - water).abs(), 0.0, width))
        })
    }

    fn greatest_lip(&self) -> f32 {
        (self.keys.overhang_height.metres() * self.keys.overhang_strength) as f32
    }
}

impl Heights for Ground {
    fn ranges(&self) -> [(f32, f32); 2] {
        let keys = &self.keys;
        let steps =
            keys.terrace_height.metres() * keys.terrace_strength / 2.0 + keys.layer_depth.metres();
        let extra = self.detail.amplitude()
            + steps as f32
            + CLIFF_SHARE * self.elevation() * keys.cliff_strength as f32;
        let half = 0.5 * self.elevation() * (1.0 + 0.4 * keys.relief_strength as f32);
        let peak = half * (1.0 + 1.7 * keys.mountain_strength as f32);
        [(self.level - half - extra, self.level + peak + extra), (0.0, self.greatest_lip())]
    }

    fn evaluate(&self, points: &Points) -> Sheets {
        let (keys, raw) = (&self.keys, self.raw(points, [0.0; 2]));
        let mut slopes = [0.0; 16];
        if keys.cliff_strength > 0.0 || keys.overhang_strength > 0.0 {
            let run = keys.cliff_sample.metres() as f32;
            // Three ways, so that a crest counts as steep; with two it would be left as a groove.
            let around = [[1.0, 0.0], [-0.5, 0.866], [-0.5, -0.866]]
                .map(|[x, y]| self.raw(points, [x * run, y * run]).height);
            slopes = from_fn(|lane| {
                (glam::Vec3::from(around.map(|heights| heights[lane])) - raw.height[lane]).length()
                    * 0.816
                    / run
            });
        }
        let (uphill, most) =
            ((keys.overhang_reach.metres() * keys.overhang_strength) as f32, self.greatest_lip());
        let steep = onset(&slopes, keys.overhang_slope);
        [self.remap(raw, &slopes), from_fn(|lane| (uphill * slopes[lane]).min(most) * steep[lane])]
    }
}

/// From 0 at a slope of `degrees` to 1 at a much steeper one. A slope is a rise over a run.
#[inline(always)]
fn onset(slopes: &[f32; 16], degrees: f64) -> [f32; 16] {
    let tangent = libm::tanf(degrees.min(85.0).to_radians() as f32);
    from_fn(|lane| smooth_step(slopes[lane], tangent, tangent + 0.7))
}

/// From a height to a soft staircase whose risers take twice `riser` of each step.
fn to_stair(height: f32, step: f32, riser: f32) -> f32 {
    let phase = height / step - (height / step).floor();
    (smooth_step(phase, 0.5 - riser, 0.5 + riser) - phase) * step
}
