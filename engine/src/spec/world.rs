//! The keys of a world and of its strata.

use super::reflect::{choice, table};
use super::{Archetype, DecorationDef, Layout, Length, Range, Scatter, m, range};

table! {
    /// Everything that a world file can say.
    pub struct WorldDef {
        /// The version of the file format.
        format: u32 = 1, in 1..=1;
        /// Every random choice derives from it.
        seed: u64 = 0;
        /// The finest cell.
        voxel_size: Length = m(0.25), in 0.125..=1;
        /// How strata fill the slots.
        layout: Layout = Layout::default();
        /// The landing rooms on the Z axis.
        spine: Spine = Spine::default();
        /// Where decorations are looked for.
        scatter: Scatter = Scatter::default();
        /// The cave layers. At least one is required.
        strata: Vec<StratumDef> = Vec::new();
    }
}

table! {
    /// A flat-floored room at x = y = 0 in every stratum.
    pub struct Spine {
        /// The rooms' radius, raised to 2.25 if it is less; 0 for no rooms.
        radius: Length = m(3.5), in 0..=64;
        /// Bores a shaft from the top room to the open air.
        open_entry: bool = true;
    }
}

table! {
    /// One cave layer.
    pub struct StratumDef {
        /// Required, and unique in the world.
        name: String = String::new();
        /// Text for the game.
        title: String = String::new();
        /// Labels for the game.
        tags: Vec<String> = Vec::new();
        /// The kind of cave.
        archetype + params: Archetype = Archetype::default();
        /// From top to bottom, seals included.
        height: Length = m(64), in 4..=2048;
        /// The rock that closes the top and the bottom; at most half the height.
        seal: Length = m(1), in 0..=1024;
        /// The ways down to the next stratum.
        passages: Vec<PassageDef> = vec![PassageDef::default()];
        /// The props that grow on its surfaces.
        decorations: Vec<DecorationDef> = Vec::new();
    }
}

choice! {
    /// The shape of a passage.
    pub enum PassageStyle {
        /// Flat-floored ramps of at most 15 degrees, and level turns.
        Switchback = "switchback",
    }
}

table! {
    /// Passages of one style.
    pub struct PassageDef {
        /// How many; at most 12 in a stratum.
        count: u32 = 1, in 0..=12;
        /// Their shape.
        style: PassageStyle = PassageStyle::Switchback;
        /// The radius at both ends.
        mouth_radius: Length = m(2.25), in 0.25..=16;
        /// The radius halfway.
        mid_radius: Length = m(1.875), in 0.25..=16;
        /// How deep into each stratum an end prefers to be.
        reach: Range<Length> = range(m(8), m(24)), in 0.25..=2048;
        /// How far the ends are from the spine.
        distance: Range<Length> = range(m(16), m(48)), in 0..=1024;
    }
}
