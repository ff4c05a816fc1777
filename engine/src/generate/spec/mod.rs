//! Every key of a world, and a [`Spec`] once they are valid.

mod archetype;
mod biome;
mod decoration;
mod disturbance;
mod environment;
mod feature;
mod formulas;
mod landmark;
mod layout;
mod passage;
mod rock;
mod shape;
mod validate;
mod warnings;
mod world;

use std::sync::Arc;

use crate::density::formula::{Formula, Solid};
use crate::lattice::grid::Scale;
use crate::schema::stored;
pub use archetype::{Archetype, FormulaCave, Hall, Islands, Landscape, Maze, Network, Shafts};
pub(crate) use archetype::{LINK_CELLS, MAX_CELLS};
pub use biome::{BiomeDef, BiomeMapDef};
pub use decoration::{
    CompanionDef, Condition, ConditionField, DecorationDef, Profile, Scatter, SubCompanionDef,
    Surface, Tier, WaterSide,
};
pub use disturbance::{Bridges, Chasms, Disturbances, Ridges};
pub use environment::{Atmosphere, AtmosphereChanges, Color, Water};
pub use feature::{FeatureAction, FeatureAnchor, FeatureDef, FeatureScatter};
use formulas::Formulas;
pub use formulas::MAX_MESH_SHAPES;
pub use landmark::{Anchor, LandmarkDef, Orb};
pub use layout::Layout;
pub use passage::{PassageDef, PassageStyle};
pub(crate) use rock::rock_names;
pub use rock::{RockDef, VeinDef};
pub use shape::{MAX_SHAPE_TRIANGLES, MeshError, ShapeDef, TunnelDef};
pub(crate) use validate::MAX_STRATUM_ENTRIES;
pub use validate::{MAX_ENTRIES, SpecError};
#[doc(hidden)]
pub use validate::{MAX_NAME_BYTES, MAX_VALUES, MAX_WRITTEN_BYTES, most_entries};
pub(crate) use warnings::idle_keys;
pub use world::{
    ComposerDef, DensityVolumeDef, Edge, EditLimits, Spine, StratumDef, Transition, Walker,
    WorldDef,
};

/// A [`WorldDef`] that passed validation. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Spec(Arc<Validated>);

#[derive(Debug)]
struct Validated {
    def: WorldDef,
    /// For each slot, its index in `def.strata`.
    slots: Vec<usize>,
    formulas: Formulas,
    hash: u64,
    /// The keys of the world file that named it as its season, where it has other values.
    replaced_keys: Vec<&'static str>,
}

impl Spec {
    /// Validates a definition, and reports all of its faults at once.
    pub fn new(def: WorldDef) -> Result<Self, SpecError> {
        Self::replacing(def, Vec::new())
    }

    /// A season's spec, for the world file that names it. `is_given` tells which keys that file has.
    #[doc(hidden)]
    pub fn in_place_of(&self, file: &WorldDef, is_given: impl Fn(&str) -> bool) -> Self {
        let mut keys = warnings::SetKeys::against(file, self.def().clone()).0;
        // Its `layout` may have been given only to name the season.
        keys.retain(|&key| is_given(key) && (key != "layout" || file.layout != Layout::default()));
        Self::replacing(self.def().clone(), keys).expect("it was valid")
    }

    fn replacing(mut def: WorldDef, replaced_keys: Vec<&'static str>) -> Result<Self, SpecError> {
        let (slots, formulas) = validate::validate(&mut def)?;
        let hash = stored::hash(&mut def);
        Ok(Self(Arc::new(Validated { def, slots, formulas, hash, replaced_keys })))
    }

    /// The definition. Clone it to make a changed spec.
    pub fn def(&self) -> &WorldDef {
        &self.0.def
    }

    /// The same world from another seed.
    pub fn with_seed(&self, seed: u64) -> Self {
        let def = WorldDef { seed, ..self.def().clone() };
        Self::replacing(def, self.0.replaced_keys.clone())
            .expect("validity does not depend on the seed")
    }

    /// A hash of the keys' values. It is the same on every platform, and in every later version.
    pub fn hash(&self) -> u64 {
        self.0.hash
    }

    /// The world's lattice.
    pub fn scale(&self) -> Scale {
        Scale::new(self.def().voxel_size.metres())
    }

    /// # Panics
    /// If no `air` or `where` of it has this text.
    pub(crate) fn formula(&self, text: &str) -> &Arc<Formula> {
        &self.0.formulas.by_text[text]
    }

    /// One of its `shapes`.
    pub(crate) fn solid(&self, name: &str) -> Option<&Solid> {
        self.0.formulas.solids.get(name)
    }

    /// Each slot's stratum, from the top.
    pub(crate) fn slots(&self) -> impl Iterator<Item = &StratumDef> {
        self.0.slots.iter().map(|&index| &self.def().strata[index])
    }

    pub(crate) fn slot(&self, slot: usize) -> &StratumDef {
        &self.def().strata[self.0.slots[slot]]
    }
}
