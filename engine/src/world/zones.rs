//! The places that edits may not change.

use rpds::RedBlackTreeMapSync;

use crate::lattice::dice::Dice;
use crate::world::brush::Brush;

/// The most protected zones in a world.
pub const MAX_ZONES: usize = 4096;

/// Brushes by the host's ids. A clone costs nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct Zones {
    brushes: RedBlackTreeMapSync<u64, Brush>,
    hash: u64,
}

impl Zones {
    pub fn count(&self) -> usize {
        self.brushes.size()
    }

    pub fn contains(&self, id: u64) -> bool {
        self.brushes.contains_key(&id)
    }

    /// The id must be new.
    pub fn insert(&mut self, id: u64, brush: Brush) {
        self.hash ^= hash_of(id, brush);
        self.brushes.insert_mut(id, brush);
    }

    /// Returns whether it was there.
    pub fn remove(&mut self, id: u64) -> bool {
        self.hash ^= self.brushes.get(&id).map_or(0, |&brush| hash_of(id, brush));
        self.brushes.remove_mut(&id)
    }

    /// By id.
    pub fn iter(&self) -> impl Iterator<Item = (u64, Brush)> {
        self.brushes.iter().map(|(&id, &brush)| (id, brush))
    }

    /// It is 0 if there are none.
    pub fn hash(&self) -> u64 {
        self.hash
    }
}

/// Stored worlds hold a hash that is made of these, so it must never change.
fn hash_of(id: u64, brush: Brush) -> u64 {
    let of = |kind: &str, numbers: &[&[f64]]| {
        numbers
            .concat()
            .into_iter()
            .map(f64::to_bits)
            .fold(Dice::new(id).of(kind), Dice::with)
            .bits()
    };
    match brush {
        Brush::Sphere { center, radius } => of("sphere", &[&center, &[radius]]),
        Brush::Box { center, half_extents, rotation } => {
            of("box", &[&center, &half_extents, &rotation.map(f64::from)])
        }
        Brush::Capsule { from, to, radius } => of("capsule", &[&from, &to, &[radius]]),
        Brush::Stamp(stamp) => hash_of(id, Brush::around(&stamp)),
        Brush::Cylinder { from, to, radius } => of("cylinder", &[&from, &to, &[radius]]),
    }
}
