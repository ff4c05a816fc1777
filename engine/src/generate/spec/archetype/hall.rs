//! The keys of `flat_plain` and `crystal_chamber`.

use super::Params;
use crate::schema::reflect::table;
use crate::schema::{Faults, Length, NoiseDef, Range, m, noise, range};

table! {
    /// One wide hall between a rolling floor and a roof of hanging forms, crossed by pillars.
    pub struct Hall {
        /// The mean floor, as a share of the stratum's height.
        floor_level: f64 = 0.25, in 0..=1;
        /// The roof, as a share of the stratum's height. It must be above the floor.
        ceiling_level: f64 = 0.6, in 0..=1;
        /// The swell of the ground.
        floor_roughness: NoiseDef = noise(1, 6), in 0..=64;
        /// The forms that hang from the roof.
        ceiling_roughness: NoiseDef = noise(1.5, 6), in 0..=64;
        /// The grid cell of pillars.
        column_spacing: Length = m(24), in 4..=4096;
        /// The chance of a pillar in a cell.
        column_density: f64 = 0.08, in 0..=1;
        /// A pillar's radius at its waist; at most 4 times the spacing.
        column_radius: Range<Length> = range(m(2), m(4)), in 0.25..=64;
    }
}

impl Hall {
    pub(crate) fn with_spikes() -> Self {
        Self { ceiling_roughness: noise(4, 4), ..Self::default() }
    }
}

impl Params for Hall {
    fn check(&self, _: f64, faults: &mut Faults) {
        if self.floor_level >= self.ceiling_level {
            faults.add(
                "floor_level",
                format!("must be below `ceiling_level`, {}", self.ceiling_level),
            );
        }
        faults.require_at_most(
            "column_radius",
            self.column_radius.max,
            4.0,
            ("column_spacing", self.column_spacing),
        );
    }
}
