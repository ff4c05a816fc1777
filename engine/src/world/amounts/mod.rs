//! The one measure of a world: each cell of the lattice holds a whole amount of each rock type.
//!
//! A survey is the sum of those amounts, and an edit's yield is what it changed them by. So yields
//! add up under any series of edits.

mod cells;

use std::sync::Arc;

use smallvec::SmallVec;

use crate::generate::plan::Plan;
pub(crate) use cells::Cells;

/// What a cell that is all rock holds.
pub(crate) const FULL_CELL: u16 = 4096;

/// Cubic metres by rock type, in the order of [`Plan::rocks`]. Types with none are left out.
pub type Volumes = Vec<(Arc<str>, f64)>;

/// What one cell holds: rock types' numbers in rising order, and their amounts.
pub(crate) type Mixture = SmallVec<[(u8, u16); 4]>;

/// A sum of amounts for each rock type's number.
#[derive(Clone, Debug)]
pub(crate) struct Amounts(pub Vec<i64>);

impl Amounts {
    pub fn none(plan: &Plan) -> Self {
        Self(vec![0; plan.rocks().len()])
    }

    #[inline]
    pub fn add(&mut self, rock: u8, amount: i64) {
        self.0[usize::from(rock)] += amount;
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own += other);
    }

    /// Adds those of another's that are above zero.
    pub fn add_gains(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, &other)| *own += other.max(0));
    }

    /// Adds those of another's that are below zero, as positive amounts.
    pub fn add_losses(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, &other)| *own -= other.min(0));
    }

    /// Those that are above zero.
    pub fn gains(&self, plan: &Plan) -> Volumes {
        volumes(plan, self.0.iter().map(|&amount| amount as f64))
    }

    /// Those that are below zero, as positive volumes.
    pub fn losses(&self, plan: &Plan) -> Volumes {
        volumes(plan, self.0.iter().map(|&amount| -amount as f64))
    }
}

/// From an amount for each rock type's number.
pub(crate) fn volumes(plan: &Plan, amounts: impl Iterator<Item = f64>) -> Volumes {
    let size = plan.spec().scale().voxel_size();
    let unit = size * size * size / f64::from(FULL_CELL);
    let present = plan.rocks().iter().zip(amounts).filter(|&(_, amount)| amount > 0.0);
    present.map(|(name, amount)| (Arc::clone(name), amount * unit)).collect()
}
