//! The keys of rock types and veins.

use super::{Color, WorldDef};
use crate::schema::reflect::table;
use crate::schema::{Length, m};

table! {
    /// What a digger gets.
    pub struct RockDef {
        /// A carve with less `power` leaves it.
        hardness: f64 = 1.0, in 0..=1_000_000;
        /// Linear RGBA, for previews.
        color: Color = [0.4, 0.4, 0.4, 1.0], in 0..=100;
    }
}

table! {
    /// Pockets of one rock type.
    pub struct VeinDef {
        /// Required. The name of the rock type.
        rock: String = String::new();
        /// Their share of the volume. A file that gives `where` and leaves this out means 1.
        share: f64 = 0.1, in 0..=1;
        /// Their size.
        wavelength: Length = m(8), in 0.25..=4096;
        /// A formula. They are only inside it.
        r#where: Option<String> = None, since 2;
    }
}

/// The rock types by their numbers: `rock`, and then the others in order.
pub(crate) fn rock_names(def: &WorldDef) -> impl Iterator<Item = &str> + Clone {
    std::iter::once("rock")
        .chain(def.rocks.keys().map(String::as_str).filter(|&name| name != "rock"))
}
