//! Narrow tubes along the lines where two noises are both zero.

use super::Network;
use crate::archetype::Setting;
use crate::field::{Domain, Gate, REACH, Value};
use crate::noise::{Noise, NoiseCursor};
use crate::spec::noise;

/// The rounding where a worm meets the network, and where it ends, in metres.
const BLEND: f32 = 1.0;

pub(super) struct Worms {
    /// Zero on nearly level sheets, and on nearly upright ones. Both change by about 1 a metre.
    noises: [Noise; 2],
    radius: f32,
    range: Option<f32>,
}

impl Worms {
    pub fn new(keys: &Network, setting: &Setting) -> Option<Self> {
        if !keys.worms || keys.worm_strength <= keys.rock_density {
            return None;
        }
        let (size, flatten) = (keys.worm_wavelength.metres(), keys.worm_flatten);
        let noises = [(0, 1.0 / flatten), (1, 1.0)].map(|(index, stretch)| {
            let def = noise(size * stretch, size * 2.0);
            Noise::stretched(setting.dice.of("worms").nth(index), setting.scale, &def, 1, stretch)
        });
        // Capped below the flat noise's amplitude, past which its sheets would fill all space.
        let opening = 5.0 * keys.worm_threshold * (1.0 - keys.rock_density / keys.worm_strength);
        let radius = (size * opening / (1.0 + opening * flatten)) as f32;
        Some(Self { noises, radius, range: Self::range(keys) })
    }

    fn range(keys: &Network) -> Option<f32> {
        Some(keys.worm_range.metres() as f32).filter(|&range| keys.worms && range > 0.0)
    }

    /// How deep into rock the network's density must be exact.
    pub fn reach(keys: &Network) -> f32 {
        REACH + BLEND + 0.1 + Self::range(keys).unwrap_or(0.0)
    }

    pub fn patch(&self) -> WormPatch {
        let noises = self.noises.each_ref().map(Noise::cursor);
        WormPatch { noises, radius: self.radius, range: self.range, gate: Gate::default() }
    }
}

pub(super) struct WormPatch {
    noises: [NoiseCursor; 2],
    radius: f32,
    range: Option<f32>,
    gate: Gate,
}

impl WormPatch {
    pub fn fades(&self) -> bool {
        self.range.is_some()
    }

    /// Negative where the network is too far to be seen, and too near to fade the worms.
    #[inline(always)]
    pub fn need_for<V: Value>(&self, network: V, roughness: f32) -> V {
        let widest = self.radius + roughness * 0.5;
        (network + REACH)
            .max(self.range.map_or(V::constant(-1.0), |range| -network + (widest + BLEND - range)))
    }

    #[inline(always)]
    pub fn carve<D: Domain>(&mut self, at: &D, network: D::Value, wall: D::Value) -> D::Value {
        let caves = network.clamp(-REACH, REACH);
        if !at.is_open(&self.gate) {
            return caves;
        }
        let [level, upright] = &mut self.noises;
        let mut worms = wall * 0.5 + self.radius - at.noise(level).hypot(at.noise(upright));
        if let Some(range) = self.range {
            worms = worms.smooth_min(network + range, BLEND);
        }
        // Falls away fast outside, so that most blocks of the network need no worms.
        worms = worms.rising(|depth| if depth < -0.75 { 4.0 * depth + 2.25 } else { depth });
        at.close_below_zero(&mut self.gate, worms + BLEND - caves);
        caves.smooth_max(worms, BLEND)
    }
}
