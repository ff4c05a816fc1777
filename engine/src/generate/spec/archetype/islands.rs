//! The keys of `floating_islands`.

use super::Params;
use crate::schema::reflect::table;
use crate::schema::{Faults, Length, NoiseDef, Range, m, noise, range};

table! {
    /// A void with land hanging in it.
    pub struct Islands {
        /// The grid cell of islands. A stratum has a storey of them for each 1.5 cells of height.
        island_spacing: Length = m(28), in 4..=512;
        /// The chance of an island in a cell.
        island_density: f64 = 0.5, in 0..=1;
        /// An island's horizontal radius; at most twice the spacing.
        island_radius: Range<Length> = range(m(6), m(12)), in 0.5..=128;
        /// The depth of its body over its radius. Its tip hangs further.
        thickness_ratio: f64 = 0.6, in 0.1..=1.5;
        /// How far the islands of a storey spread in height.
        vertical_jitter: f64 = 0.6, in 0..=1;
        /// How much of a plateau its top is.
        top_flatten: f64 = 0.6, in 0..=1;
        /// The texture of its shell.
        roughness: NoiseDef = noise(0.75, 3), in 0..=8;
        /// The rounding where islands and their lobes merge.
        blend: Length = m(1.5), in 0..=8;
    }
}

impl Params for Islands {
    fn check(&self, _: f64, faults: &mut Faults) {
        faults.require_at_most(
            "island_radius",
            self.island_radius.max,
            2.0,
            ("island_spacing", self.island_spacing),
        );
    }
}
