use super::{Kind, UNIT, texture};
use crate::density::Texture;
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;
use crate::schema::reflect::table;
use crate::schema::{Length, m};

table! {
    /// Rounded level ribs, as in a lava tube.
    pub struct Ribbing {
        /// From one rib to the next; 0 for none.
        spacing: Length = m(0.75), in 0..=16;
        /// How far they stand out, in units of 0.25 m.
        amount: f64 = 0.4, in 0..=3;
    }
}

impl Kind for Ribbing {
    fn texture(&self, weight: f64, _: Dice, _: Scale) -> Option<Box<dyn Texture>> {
        let spacing = self.spacing.metres() * weight;
        texture(
            if spacing > 0.0 { self.amount * UNIT } else { 0.0 },
            (-1.0, 0.0),
            #[inline(always)]
            move |points| points.cycle(spacing, |phase| 4.0 * phase * (phase - 1.0)),
        )
    }
}
