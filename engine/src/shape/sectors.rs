//! Keeps the shapes of recently visited sectors, so that neighbouring tiles plan them once.

use std::sync::{PoisonError, RwLock};

use ahash::AHashMap;
use glam::IVec3;

use super::{ShapeSet, Union};
use crate::dice::Dice;
use crate::grid::VoxelBox;

/// About 12 MiB of shapes. Past it the store starts afresh.
const MAX_WEIGHT: usize = 100_000;

/// Owned by one plan. A sector is a pure function of its key, so what is kept changes no result.
#[derive(Debug, Default)]
pub(crate) struct Sectors(RwLock<Store>);

#[derive(Debug, Default)]
struct Store {
    sectors: AHashMap<(u64, IVec3), Vec<ShapeSet>>,
    weight: usize,
}

impl Sectors {
    /// Fills each union from the matching set of every sector in `indices`. `owner` tells one
    /// terrain's sectors from another's, and `plan` makes a missing one.
    pub fn gather(
        &self,
        owner: Dice,
        indices: VoxelBox,
        unions: &mut [Union],
        plan: impl Fn(IVec3) -> Vec<ShapeSet>,
    ) {
        let mut take = |sets: &[ShapeSet]| {
            unions.iter_mut().zip(sets).for_each(|(union, set)| union.gather(set));
        };
        let mut missing = Vec::new();
        let store = self.0.read().unwrap_or_else(PoisonError::into_inner);
        for index in indices.points() {
            match store.sectors.get(&(owner.bits(), index)) {
                Some(sets) => take(sets),
                None => missing.push(index),
            }
        }
        drop(store);

        for index in missing {
            let mut sets = plan(index);
            take(&sets);
            sets.iter_mut().for_each(|set| set.shapes.shrink_to_fit());
            let mut store = self.0.write().unwrap_or_else(PoisonError::into_inner);
            if store.weight > MAX_WEIGHT {
                *store = Store::default();
            }
            store.weight += sets.iter().map(|set| 1 + set.shapes.len()).sum::<usize>();
            store.sectors.insert((owner.bits(), index), sets);
        }
    }
}
