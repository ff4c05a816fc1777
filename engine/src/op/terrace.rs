use std::convert::identity;

use super::{Kind, texture};
use crate::dice::Dice;
use crate::field::{Texture, smooth_step};
use crate::grid::Scale;
use crate::noise::Noise;
use crate::simd::Block;
use crate::spec::reflect::table;
use crate::spec::{Length, m, noise};

table! {
    /// Shelves and risers.
    pub struct Terrace {
        /// From one shelf to the next; 0 for none.
        step: Length = m(1.25), in 0..=8;
        /// How sharp their edges are.
        hardness: f64 = 0.5, in 0..=1;
        /// How much they wave.
        wobble: f64 = 0.5, in 0..=2;
    }
}

impl Kind for Terrace {
    fn texture(&self, weight: f64, dice: Dice, scale: Scale) -> Option<Box<dyn Texture>> {
        let (step, shelf) = (self.step.metres() * weight, (0.5 - 0.4 * self.hardness) as f32);
        let mut waves = Noise::new(dice, scale, &noise(0.6 * self.wobble, 6), 1).cursor();
        // The wall leans in as it rises, and steps back at each shelf.
        texture(0.5 * step, move |points| {
            let phase = points.cycle(step, identity) + Block([waves.level(points); 4]);
            phase.cyclic(|phase| 2.0 * (smooth_step(phase, 0.5 - shelf, 0.5 + shelf) - phase))
        })
    }
}
