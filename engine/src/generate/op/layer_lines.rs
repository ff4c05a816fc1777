use super::{Kind, UNIT, texture};
use crate::density::{Texture, smooth_step};
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;
use crate::schema::reflect::table;
use crate::schema::{Length, m};

table! {
    /// Thin level grooves, like bands of sediment.
    pub struct LayerLines {
        /// From one groove to the next; 0 for none.
        spacing: Length = m(1), in 0..=16;
        /// Their depth, in units of 0.25 m.
        amount: f64 = 0.3, in 0..=3;
    }
}

impl Kind for LayerLines {
    fn texture(&self, weight: f64, _: Dice, _: Scale) -> Option<Box<dyn Texture>> {
        let spacing = self.spacing.metres() * weight;
        texture(
            if spacing > 0.0 { self.amount * UNIT } else { 0.0 },
            (0.0, 1.0),
            #[inline(always)]
            move |points| points.cycle(spacing, |phase| smooth_step((phase - 0.5).abs(), 0.2, 0.5)),
        )
    }
}
