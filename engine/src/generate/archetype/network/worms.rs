//! Narrow tubes along the lines where two noises are both zero.

use glam::DVec3;

use super::Network;
use crate::density::noise::{WaveCursor, Waves};
use crate::density::shape::{Path, ShapeSet, Union};
use crate::density::{Domain, Gate, Value};
use crate::generate::setting::Setting;
use crate::lattice::grid::REACH;
use crate::schema::noise;

/// The rounding where a worm meets the network, and where it ends, in metres.
const BLEND: f32 = 1.0;
/// This many metres outside their range, worms have fallen past the clamp and its rounding.
pub(super) const RANGE_REACH: f32 = 1.9;

pub(super) struct Worms {
    /// Zero on nearly level sheets, and on nearly upright ones. Both change by about 1 a metre.
    noises: [Waves; 2],
    radius: f32,
    /// From the network, in metres.
    range: Option<f64>,
}

impl Worms {
    pub fn new(keys: &Network, setting: &Setting) -> Option<Self> {
        if !keys.worms || keys.worm_strength <= keys.rock_density {
            return None;
        }
        let (size, flatten) = (keys.worm_wavelength.metres(), keys.worm_flatten);
        let noises = [(0, 1.0 / flatten), (1, 1.0)].map(|(index, stretch)| {
            let def = noise(size * stretch, size * 2.0);
            Waves::new(setting.dice.of("worms").nth(index), setting.scale, &def, stretch)
        });
        // Capped below the flat noise's amplitude, past which its sheets would fill all space.
        let opening = 5.0 * keys.worm_threshold * (1.0 - keys.rock_density / keys.worm_strength);
        let radius = (size * opening / (1.0 + opening * flatten)) as f32;
        Some(Self {
            noises,
            radius,
            range: Some(keys.worm_range.metres()).filter(|&range| range > 0.0),
        })
    }

    /// Adds the space around a rough line, of some radius, to where worms may be.
    pub fn add_range(
        &self,
        line: impl IntoIterator<Item = DVec3>,
        radius: f64,
        set: &mut ShapeSet,
    ) {
        if let Some(range) = self.range {
            Path::through(line, radius + range).add_tubes_to(set);
        }
    }

    /// `None` if no worm reaches the region of `range`.
    pub fn patch(&self, range: Union) -> Option<WormPatch> {
        let range = self.range.map(|_| range);
        range.as_ref().is_none_or(|range| !range.is_empty()).then(|| WormPatch {
            noises: WaveCursor::new(self.noises),
            radius: self.radius,
            range,
            near: Gate::default(),
            fading: Gate::default(),
        })
    }
}

pub(super) struct WormPatch {
    noises: WaveCursor<2>,
    radius: f32,
    range: Option<Union>,
    /// Closed where no worm is near, and where none is near the end of its range.
    near: Gate,
    fading: Gate,
}

impl WormPatch {
    #[inline(always)]
    pub fn reaches<D: Domain>(&self, at: &D) -> bool {
        at.is_open(&self.near) && self.range.as_ref().is_none_or(|range| at.reaches(range))
    }

    /// Call it only where they [reach](Self::reaches).
    #[inline(always)]
    pub fn carve<D: Domain>(&mut self, at: &D, network: D::Value, wall: D::Value) -> D::Value {
        let ([level, upright], caves) = (at.waves(&mut self.noises), network.clamp(-REACH, REACH));
        let mut worms = wall * 0.5 + self.radius - level.hypot(upright);
        if let Some(range) = self.range.as_mut().filter(|_| at.is_open(&self.fading)) {
            let inside = at.shapes(range, &at.plain_probe(D::Value::constant(0.0)));
            at.close_below_zero(&mut self.fading, worms + BLEND - inside);
            worms = worms.smooth_min(inside, BLEND);
        }
        // Falls away fast outside, so that most blocks of the network need no worms.
        worms = worms.rising(|depth| if depth < -0.75 { 4.0 * depth + 2.25 } else { depth });
        at.close_below_zero(&mut self.near, worms + BLEND - caves);
        caves.smooth_max(worms, BLEND)
    }
}
