//! The keys of passages.

use crate::schema::reflect::{choice, table};
use crate::schema::{Length, Range, m, range};

choice! {
    /// The shape of a passage.
    pub enum PassageStyle {
        /// Flat-floored ramps of at most 15 degrees, and level turns. Only it is sure to be walkable.
        Switchback = "switchback",
        /// A descent that noise pushes sideways.
        Worm = "worm",
        /// A helix around an upright axis.
        Spiral = "spiral",
        /// Level ledges with drops between them.
        Cascade = "cascade",
    }
}

table! {
    /// Passages of one style. A stratum's first switchback carries the main route.
    pub struct PassageDef {
        /// How many; at most 12 in a stratum.
        count: u32 = 1, in 0..=12;
        /// Their shape.
        style: PassageStyle = PassageStyle::Switchback;
        /// The radius at both ends. The main route's is at least what the walker needs.
        mouth_radius: Length = m(2.25), in 0.25..=16;
        /// The radius halfway, with the same proviso.
        mid_radius: Length = m(1.875), in 0.25..=16;
        /// How deep into each stratum an end prefers to be.
        reach: Range<Length> = range(m(8), m(24)), in 0.25..=2048;
        /// How far the ends are from the spine. The main route's keep clear of the spine room.
        distance: Range<Length> = range(m(16), m(48)), in 0..=1024;
        /// A worm's sideways swing.
        wander: Length = m(6), in 0..=64;
        /// A worm's up and down swing.
        wobble: Length = m(0), in 0..=16;
        /// The links of a worm or a spiral.
        segments: u32 = 20, in 1..=48;
        /// The radius of a spiral's helix.
        spiral_radius: Length = m(6), in 0.25..=64;
        /// Its turns.
        spiral_turns: f64 = 2.0, in 0.01..=24;
        /// A cascade's drops.
        cascade_steps: u32 = 4, in 1..=16;
        /// The run of each of its ledges.
        cascade_ledge: Length = m(2), in 0..=64;
        /// A switchback winds, and crosses an open stratum as a ledge on a crag, not as a ramp on piers.
        crag: bool = false, since 2;
    }
}

impl PassageDef {
    pub(crate) fn has_crag(&self) -> bool {
        self.crag && self.style == PassageStyle::Switchback
    }

    /// The radius at a share of the way down.
    pub(crate) fn radius_at(&self, share: f64) -> f64 {
        let (mouth, mid) = (self.mouth_radius.metres(), self.mid_radius.metres());
        mid + (mouth - mid) * (2.0 * share - 1.0).abs()
    }
}
