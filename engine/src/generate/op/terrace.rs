use std::convert::identity;

use super::{Kind, texture};
use crate::density::noise::{WaveCursor, Waves};
use crate::density::{Texture, smooth_step};
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;
use crate::schema::reflect::table;
use crate::schema::{Length, m, noise};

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
        let mut waves =
            WaveCursor::new([Waves::new(dice, scale, &noise(0.6 * self.wobble, 6), f64::INFINITY)]);
        // The wall leans in as it rises, and steps back at each shelf.
        let profile =
            move |phase: f32| 2.0 * (smooth_step(phase, 0.5 - shelf, 0.5 + shelf) - phase);
        // Where the slope of the step has fallen to 1.
        let most = profile(0.5 + 2.0 * shelf * (0.25 - shelf / 3.0).sqrt());
        texture(
            0.5 * step,
            (-most, most),
            #[inline(always)]
            move |points| (points.cycle(step, identity) + waves.fill(points)[0]).cyclic(profile),
        )
    }
}
