//! The keys of chasms, bridges and ridges.

use crate::schema::reflect::table;
use crate::schema::{Faults, Length, m};

table! {
    /// Large features, each on a level grid of its own. All are off by default.
    pub struct Disturbances {
        /// Upright rifts of air.
        chasm: Chasms = Chasms::default();
        /// Level spans of rock, on a pier at each end.
        bridge: Bridges = Bridges::default();
        /// Blades of rock that rise from the floor.
        ridge: Ridges = Ridges::default();
        /// Left untouched inside each seal.
        margin: Length = m(1), in 0..=1024;
    }
}

table! {
    /// Upright rifts of air.
    pub struct Chasms {
        /// The chance in a cell.
        density: f64 = 0.0, in 0..=1;
        /// The grid cell.
        spacing: Length = m(48), in 4..=1024;
        /// Half its width; at most twice the spacing.
        radius: Length = m(6), in 0.25..=128;
    }
}

table! {
    /// Level spans of rock.
    pub struct Bridges {
        /// The chance in a cell.
        density: f64 = 0.0, in 0..=1;
        /// The grid cell, and the longest span.
        spacing: Length = m(32), in 4..=1024;
        /// The span's radius; at most the spacing.
        radius: Length = m(2), in 0.25..=32;
    }
}

table! {
    /// Blades of rock.
    pub struct Ridges {
        /// The chance in a cell.
        density: f64 = 0.0, in 0..=1;
        /// The grid cell.
        spacing: Length = m(32), in 4..=1024;
        /// Its height above the floor.
        height: Length = m(8), in 0..=512;
        /// Its thickness; at most the spacing.
        thickness: Length = m(2), in 0.25..=32;
    }
}

impl Disturbances {
    pub(crate) fn are_off(&self) -> bool {
        self.chasm.density + self.bridge.density + self.ridge.density == 0.0
    }

    pub(crate) fn check(&self, faults: &mut Faults) {
        faults.require_at_most(
            "chasm.radius",
            self.chasm.radius,
            2.0,
            ("spacing", self.chasm.spacing),
        );
        faults.require_at_most(
            "bridge.radius",
            self.bridge.radius,
            1.0,
            ("spacing", self.bridge.spacing),
        );
        faults.require_at_most(
            "ridge.thickness",
            self.ridge.thickness,
            1.0,
            ("spacing", self.ridge.spacing),
        );
    }
}
