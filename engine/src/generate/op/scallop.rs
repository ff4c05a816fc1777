use super::{Kind, UNIT, texture};
use crate::density::Texture;
use crate::density::noise::{Roughness, RoughnessKind};
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;
use crate::schema::reflect::table;
use crate::schema::{Length, NoiseDef, m, noise};

table! {
    /// Water-worn dimples.
    pub struct Scallop {
        /// Their depth, in units of 0.25 m.
        strength: f64 = 0.5, in 0..=3;
        /// Their width.
        wavelength: Length = m(2.5), in 0.25..=64;
    }
}

impl Kind for Scallop {
    fn texture(&self, weight: f64, dice: Dice, scale: Scale) -> Option<Box<dyn Texture>> {
        let def = noise(1, self.wavelength.metres());
        let mut bowls =
            Roughness::new(dice, scale, &def, RoughnessKind::Cellular, &NoiseDef::default(), 1.0)
                .cursor();
        texture(
            self.strength * weight * UNIT,
            (-1.0, 1.0),
            #[inline(always)]
            move |points| bowls.fill(points),
        )
    }
}
