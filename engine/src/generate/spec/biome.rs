//! The keys of biomes.

use super::{AtmosphereChanges, Color, DecorationDef, Landscape};
use crate::schema::reflect::table;
use crate::schema::{Length, NoiseDef, Range, m, noise, range};

table! {
    /// A region with a character of its own.
    pub struct BiomeDef {
        /// Text for the game.
        title: String = String::new();
        /// Labels for the game.
        tags: Vec<String> = Vec::new();
        /// The relief that it likes.
        relief: Range<f64> = range(0.0, 1.0), in 0..=1;
        /// The moisture that it likes.
        moisture: Range<f64> = range(0.0, 1.0), in 0..=1;
        /// In `surface_world`, keys to use in place of all of the stratum's `params`.
        terrain: Option<Landscape> = None;
        /// Its material layer, which vertices carry.
        palette: u32 = 0, in 0..=255;
        /// Linear RGBA, for previews.
        color: Color = [0.5, 0.5, 0.5, 1.0], in 0..=100;
        /// Props to grow in place of the stratum's.
        decorations: Option<Vec<DecorationDef>> = None;
        /// Keys that replace those of the stratum's atmosphere.
        atmosphere: AtmosphereChanges = AtmosphereChanges::default();
        /// Replaces the stratum's `water.material`.
        water_material: Option<String> = None;
    }
}

table! {
    /// How a stratum's biomes share the plane.
    pub struct BiomeMapDef {
        /// The mean width of a cell.
        cell_size: Length = m(200), in 8..=16384;
        /// The width of the fade across a border; at most `cell_size` is used.
        border_blend: Length = m(30), in 0..=16384;
        /// Bends the borders.
        warp: NoiseDef = noise(62, 140), in 0..=1024;
        /// The size of the relief's features; best at 3 to 6 cells.
        relief_wavelength: Length = m(830), in 8..=65536;
        /// The size of the moisture's features; best at 3 to 6 cells.
        moisture_wavelength: Length = m(625), in 8..=65536;
        /// Pushes the relief toward 0 and 1.
        relief_contrast: f64 = 2.0, in 0.25..=4;
    }
}
