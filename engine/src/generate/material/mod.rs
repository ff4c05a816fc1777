//! Which rock type and which biome a generated point has.

mod biome;
mod rock;

pub(crate) use biome::{BiomeMap, BiomePatch, SiteMemo};
pub(crate) use rock::Geology;
