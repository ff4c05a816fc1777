use rpds::RedBlackTreeSetSync;

use crate::generate::prop::PropId;
use crate::lattice::dice::Dice;

/// The props that the host has removed. A clone costs nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Harvested {
    ids: RedBlackTreeSetSync<PropId>,
    hash: u64,
}

impl Harvested {
    /// Returns whether it is new.
    pub fn insert(&mut self, id: PropId) -> bool {
        let is_new = !self.contains(id);
        if is_new {
            self.ids.insert_mut(id);
            self.hash ^= Dice::new(id.0).bits();
        }
        is_new
    }

    pub fn contains(&self, id: PropId) -> bool {
        self.ids.contains(&id)
    }

    pub fn ids(&self) -> impl Iterator<Item = PropId> {
        self.ids.iter().copied()
    }

    pub fn hash(&self) -> u64 {
        self.hash
    }
}
