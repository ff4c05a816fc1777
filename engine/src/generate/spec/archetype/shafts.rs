//! The keys of `vertical_shafts`.

use super::Params;
use crate::schema::reflect::table;
use crate::schema::{Faults, Length, NoiseDef, Range, m, noise, range};

table! {
    /// Full-height wells with ledges, joined by level connectors.
    pub struct Shafts {
        /// The grid cell of wells.
        shaft_spacing: Length = m(20), in 4..=512;
        /// The chance of a well in a cell.
        shaft_density: f64 = 0.6, in 0..=1;
        /// A well's radius; at most twice the spacing.
        shaft_radius: Range<Length> = range(m(2), m(3.5)), in 0.25..=64;
        /// The chance that a well has a second connector, at a height of its own.
        connector_chance: f64 = 0.35, in 0..=1;
        /// A connector's radius; at most the spacing. Those of the tree stay wider than the roughness.
        connector_radius: Length = m(1.5), in 0.25..=16;
        /// From one ledge to the next; 0 for none.
        ledge_spacing: Length = m(8), in 0..=256;
        /// How far a ledge juts into its well.
        ledge_depth: Length = m(1), in 0..=16;
        /// The texture of walls.
        roughness: NoiseDef = noise(0.5, 2.5), in 0..=8;
    }
}

impl Params for Shafts {
    fn check(&self, _: f64, faults: &mut Faults) {
        let spacing = ("shaft_spacing", self.shaft_spacing);
        faults.require_at_most("shaft_radius", self.shaft_radius.max, 2.0, spacing);
        faults.require_at_most("connector_radius", self.connector_radius, 1.0, spacing);
    }
}
