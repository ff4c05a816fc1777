use std::any::Any;
use std::sync::{Arc, OnceLock};

use xxhash_rust::xxh3::xxh3_64;

use crate::generate::plan::Plan;
use crate::generate::spec::Spec;
use crate::lattice::grid::Scale;
use crate::lattice::simd::InstructionSet;
use crate::world::edits::Edits;
use crate::world::generated_bricks::GeneratedBricks;
use crate::world::harvested::Harvested;
use crate::world::zones::Zones;

/// A plan and its edits at one moment. It never changes, and is cheap to clone.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(crate) plan: Arc<Plan>,
    /// They go with the plan.
    pub(crate) generated_bricks: Arc<GeneratedBricks>,
    /// What queries and sight keep, of types that only they know. A key has a hash of any edits that its
    /// value read, so an edit spoils only what it touches.
    caches: Arc<[OnceLock<Box<dyn Any + Send + Sync>>; 4]>,
    pub(crate) edits: Edits,
    pub(crate) harvested: Harvested,
    pub(crate) zones: Zones,
    /// What predictions have done to the hash of `edits`, as an XOR.
    predicted: u64,
    pub(crate) simd: InstructionSet,
}

impl Snapshot {
    /// A world with no edits.
    pub fn new(spec: Spec, simd: InstructionSet) -> Self {
        Self::of_plan(Arc::new(Plan::new(spec)), simd)
    }

    /// A world with no edits that shares a plan.
    #[doc(hidden)]
    pub fn of_plan(plan: Arc<Plan>, simd: InstructionSet) -> Self {
        let (generated_bricks, caches, edits, harvested, zones) = Default::default();
        Self { plan, generated_bricks, caches, edits, harvested, zones, predicted: 0, simd }
    }

    /// Whether its edits can carry over to a spec: there are none, or the voxel size is the same.
    #[doc(hidden)]
    pub fn accepts(&self, spec: &Spec) -> bool {
        self.edits.is_empty() || spec.scale() == self.scale()
    }

    /// The same world, sharing nothing that was derived from its spec.
    #[doc(hidden)]
    pub fn replanned(&self, simd: InstructionSet) -> Self {
        Self { simd, ..self.with_spec(self.plan.spec().clone()) }
    }

    /// The world as it was generated. It shares all that was derived from the spec.
    pub(crate) fn without_edits(&self) -> Self {
        let (edits, harvested, zones) = Default::default();
        Self { edits, harvested, zones, predicted: 0, ..self.clone() }
    }

    /// The same edits, harvests and zones, in the terrain of a spec.
    pub(crate) fn with_spec(&self, spec: Spec) -> Self {
        let (edits, harvested) = (self.edits.clone(), self.harvested.clone());
        Self {
            edits,
            harvested,
            zones: self.zones.clone(),
            predicted: self.predicted,
            ..Self::new(spec, self.simd)
        }
    }

    /// The same world and hash, with edits that predictions have gone on to make of its own.
    pub(crate) fn with_predicted(&self, edits: Edits) -> Self {
        let predicted = self.predicted ^ self.edits.hash() ^ edits.hash();
        Self { edits, predicted, ..self.clone() }
    }

    /// The one cache of a type.
    pub(crate) fn cache<T: Any + Default + Send + Sync>(&self) -> &T {
        let mut caches = self.caches.iter().map(|slot| slot.get_or_init(|| Box::new(T::default())));
        caches.find_map(|cache| cache.downcast_ref()).expect("there is a slot for each type")
    }

    /// The layout of the generated world.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    #[doc(hidden)]
    pub fn shared_plan(&self) -> Arc<Plan> {
        Arc::clone(&self.plan)
    }

    /// The world's lattice.
    pub fn scale(&self) -> Scale {
        self.plan.spec().scale()
    }

    /// The vector instructions in use.
    pub fn instruction_set(&self) -> InstructionSet {
        self.simd
    }

    /// A hash of the spec, the edits, the harvested props and the protected zones. It is the same on
    /// every platform, and is kept up to date, so it costs nothing. Predictions do not change it.
    pub fn hash(&self) -> u64 {
        let parts =
            [self.plan.spec().hash(), self.edits.hash() ^ self.predicted, self.harvested.hash()];
        let hash = xxh3_64(parts.map(u64::to_le_bytes).as_flattened());
        // With no zones, it is what format version 1 stored.
        hash ^ self.zones.hash()
    }
}
