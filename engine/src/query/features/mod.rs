//! The features that a world file places, and the lakes that they make.

mod faults;
mod lakes;

use crate::build::deco::prop_of;
use crate::generate::plan::Instance;
use crate::generate::spec::{FeatureAction, FeatureDef};
use crate::world::snapshot::Snapshot;
pub use lakes::{Lake, MAX_LAKE_SEARCH};

/// A feature that has an `at`, where it stands in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Feature<'a> {
    /// Its keys.
    pub def: &'a FeatureDef,
    /// Its stratum's slot.
    pub slot: usize,
    /// Its origin in world metres, after its anchor has moved it.
    pub at: [f64; 3],
}

impl Snapshot {
    /// The features that have an `at` and were not dropped, from the top and in the order written.
    pub fn features(&self) -> Vec<Feature<'_>> {
        let features = self.placed_features().filter_map(|(slot, entry, def)| {
            Some(Feature { def, slot, at: self.standing(slot, entry)?.1 })
        });
        features.collect()
    }

    /// Each with its slot, and its place in its stratum's list.
    fn placed_features(&self) -> impl Iterator<Item = (usize, usize, &FeatureDef)> {
        self.plan.strata().flat_map(|stratum| {
            let placed =
                stratum.def.features.iter().enumerate().filter(|(_, def)| def.scatter.is_none());
            placed.map(move |(entry, def)| (stratum.slot, entry, def))
        })
    }

    /// A placed feature's copy and its final origin.
    fn standing(&self, slot: usize, entry: usize) -> Option<(&Instance, [f64; 3])> {
        let instance = self.plan.placed(slot, entry)?;
        match instance.def(&self.plan).action {
            FeatureAction::Prop => Some((instance, prop_of(self, instance)?.position)),
            _ => Some((instance, instance.placement.origin.into())),
        }
    }
}
