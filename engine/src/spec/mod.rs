//! The description of a world, in metres: [`WorldDef`] to edit, and [`Spec`] once it is valid.

mod decoration;
mod environment;
mod landmark;
mod layout;
#[doc(hidden)]
pub mod reflect;
mod validate;
mod value;
mod world;

use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

pub use crate::archetype::{Archetype, Hall, Islands, Landscape, Maze, Network, Shafts};
pub use crate::material::{BiomeDef, BiomeMapDef, RockDef, VeinDef};
pub use crate::noise::RoughnessKind;
pub use crate::op::{Op, OpEntry, kinds as ops};
pub use crate::plan::{Bridges, Chasms, Disturbances, PassageDef, PassageStyle, Ridges};
pub use decoration::{
    CompanionDef, Condition, ConditionField, DecorationDef, Profile, Scatter, SubCompanionDef,
    Surface, Tier, WaterSide,
};
pub use environment::{Atmosphere, AtmosphereChanges, Color, Water};
pub use landmark::{Anchor, LandmarkDef, Orb};
pub use layout::Layout;
use reflect::Slot;
pub use validate::{Fault, MAX_ENTRIES, SpecError};
pub(crate) use validate::{Faults, MAX_FEATURES};
#[doc(hidden)]
pub use validate::{MAX_NAME_BYTES, MAX_VALUES, MAX_WRITTEN_BYTES, suggestion};
pub use value::{Length, NoiseDef, Range};
pub(crate) use value::{m, noise, range};
pub use world::{
    ComposerDef, DensityVolumeDef, Edge, EditLimits, Spine, StratumDef, Transition, Walker,
    WorldDef,
};

use crate::grid::Scale;

/// A [`WorldDef`] that passed validation. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Spec(Arc<Validated>);

#[derive(Debug)]
struct Validated {
    def: WorldDef,
    /// For each slot, its index in `def.strata`.
    slots: Vec<usize>,
    hash: u64,
}

impl Spec {
    /// Validates a definition, and reports all of its faults at once.
    pub fn new(mut def: WorldDef) -> Result<Self, SpecError> {
        let slots = validate::validate(&mut def)?;
        let hash = hash_keys(&mut def);
        Ok(Self(Arc::new(Validated { def, slots, hash })))
    }

    /// The definition. Clone it to make a changed spec.
    pub fn def(&self) -> &WorldDef {
        &self.0.def
    }

    /// The same world from another seed.
    pub fn with_seed(&self, seed: u64) -> Self {
        let def = WorldDef { seed, ..self.def().clone() };
        Self::new(def).expect("validity does not depend on the seed")
    }

    /// A hash of every key's value. It is the same on every platform.
    pub fn hash(&self) -> u64 {
        self.0.hash
    }

    /// The world's lattice.
    pub fn scale(&self) -> Scale {
        Scale::new(self.def().voxel_size.metres())
    }

    /// Each slot's stratum, from the top.
    pub(crate) fn slots(&self) -> impl Iterator<Item = &StratumDef> {
        self.0.slots.iter().map(|&index| &self.def().strata[index])
    }

    pub(crate) fn slot(&self, slot: usize) -> &StratumDef {
        &self.def().strata[self.0.slots[slot]]
    }
}

/// Saves and records are checked against it, so a key added after a release must leave it as it was
/// while that key has its default.
fn hash_keys(def: &mut WorldDef) -> u64 {
    let mut hasher = Xxh3::new();
    reflect::walk(def, &mut |path, _, slot| {
        let (number, text) = match slot {
            Slot::Length(length) => (length.micrometres() as u64, ""),
            // Adding zero turns -0 into 0.
            Slot::Number(number) => ((*number + 0.0).to_bits(), ""),
            Slot::Count(count) => (u64::from(*count), ""),
            Slot::Integer(integer) => (*integer as u64, ""),
            Slot::Seed(seed) => (*seed, ""),
            Slot::Flag(flag) => (u64::from(*flag), ""),
            Slot::Text(text) => (0, text.as_str()),
            Slot::Choice(choice) => (0, choice.name()),
            _ => (0, ""),
        };
        hasher.update(&number.to_le_bytes());
        for part in [path, text] {
            hasher.update(&(part.len() as u64).to_le_bytes());
            hasher.update(part.as_bytes());
        }
    });
    hasher.digest()
}
