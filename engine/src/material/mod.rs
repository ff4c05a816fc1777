//! What the world is made of: rock types and biomes, and their marks on vertices.

mod biome;
mod paint;
mod rock;

pub use biome::{BiomeDef, BiomeMapDef};
pub(crate) use biome::{BiomeMap, BiomePatch, SiteMemo};
pub(crate) use paint::paint;
pub(crate) use rock::{Geology, rock_names};
pub use rock::{RockDef, VeinDef};
