use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::edit::{ChunkUpdate, Edits};
use crate::grid::Scale;
use crate::plan::Plan;
use crate::simd::InstructionSet;
use crate::spec::Spec;

/// A plan and its edits at one moment. It never changes, and is cheap to clone.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(crate) plan: Arc<Plan>,
    pub(crate) edits: Edits,
    pub(crate) simd: InstructionSet,
}

impl Snapshot {
    /// A world with no edits.
    pub fn new(spec: Spec, simd: InstructionSet) -> Self {
        Self::of_plan(Arc::new(Plan::new(spec)), simd)
    }

    /// A world with no edits that shares a plan.
    pub fn of_plan(plan: Arc<Plan>, simd: InstructionSet) -> Self {
        Self { plan, edits: Edits::default(), simd }
    }

    /// Whether its edits can carry over to a spec: there are none, or the voxel size is the same.
    pub fn accepts(&self, spec: &Spec) -> bool {
        self.edits.is_empty() || spec.scale() == self.scale()
    }

    /// The same edits in another plan, if it [accepts](Self::accepts) that plan's spec.
    pub fn with_plan(&self, plan: Arc<Plan>) -> Option<Self> {
        self.accepts(plan.spec()).then(|| Self { plan, ..self.clone() })
    }

    /// The same world, sharing nothing that was derived from its spec.
    pub fn replanned(&self, simd: InstructionSet) -> Self {
        Self { edits: self.edits.clone(), ..Self::new(self.plan.spec().clone(), simd) }
    }

    /// This world with some chunks replaced. The updates must have been made from its edits.
    pub fn with_chunks<'a>(&self, updates: impl IntoIterator<Item = &'a ChunkUpdate>) -> Self {
        let mut next = self.clone();
        updates.into_iter().for_each(|update| next.edits.insert(update));
        next
    }

    /// The layout of the generated world.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The world's lattice.
    pub fn scale(&self) -> Scale {
        self.plan.spec().scale()
    }

    /// The vector instructions in use.
    pub fn instruction_set(&self) -> InstructionSet {
        self.simd
    }

    /// A hash of the spec and the edits. It is the same on every platform.
    pub fn hash(&self) -> u64 {
        xxh3_64([self.plan.spec().hash(), self.edits.hash()].map(u64::to_le_bytes).as_flattened())
    }
}
