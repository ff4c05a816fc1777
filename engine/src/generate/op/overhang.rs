use super::{Kind, texture};
use crate::density::noise::Lumps;
use crate::density::{Texture, Value};
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;
use crate::schema::reflect::table;
use crate::schema::{Length, m, noise};

table! {
    /// Jutting shelves.
    pub struct Overhang {
        /// How much of the wall has them.
        strength: f64 = 0.5, in 0..=1;
        /// The furthest that they jut.
        depth: Length = m(1.25), in 0.01..=8;
        /// Their size.
        wavelength: Length = m(4), in 0.25..=64;
    }
}

impl Kind for Overhang {
    fn texture(&self, weight: f64, dice: Dice, scale: Scale) -> Option<Box<dyn Texture>> {
        let strength = (self.strength * weight).min(1.0);
        let mut slabs =
            Lumps::<1>::new(dice, scale, &noise(1, 2.0 * self.wavelength.metres()), 0.3).cursor();
        let onset = (0.5 - 0.7 * strength) as f32;
        let depth = self.depth.metres() * (2.0 * strength).min(1.0);
        texture(
            depth,
            (-1.0, 0.0),
            #[inline(always)]
            move |points| -slabs.fill(points).smooth_step(onset, onset + 0.5),
        )
    }
}
