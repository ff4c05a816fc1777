//! Chooses which survivor fills which slot.

use super::metrics::Metrics;
use crate::generate::spec::ComposerDef;
use crate::lattice::dice::Dice;

/// The cost of each earlier use of an archetype. Distances between metrics are at most 1.
const REPEAT_COST: f64 = 0.5;
/// The cost of a neighbour that measures the same. It falls to nothing at `min_contrast`.
const LIKENESS_COST: f64 = 1.0;

/// A measured stratum.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// Its trial's index.
    pub index: usize,
    pub archetype: &'static str,
    pub profile: [f64; 6],
}

pub(super) struct Choice {
    pub index: usize,
    /// `fixed`, `typical` or `outlier`.
    pub reason: &'static str,
}

pub(super) fn mean_profile<'a>(all: impl Iterator<Item = &'a Metrics>) -> [f64; 6] {
    let profiles: Vec<_> = all.map(Metrics::profile).collect();
    let count = profiles.len().max(1) as f64;
    std::array::from_fn(|axis| profiles.iter().map(|profile| profile[axis]).sum::<f64>() / count)
}

pub(super) fn is_boss(keys: &ComposerDef, slot: usize, count: usize) -> bool {
    (slot + 1).is_multiple_of(keys.boss_interval as usize) && slot + 1 < count
}

/// Fills the free slots from the top. There must be a survivor for each.
pub(super) fn choose(
    keys: &ComposerDef,
    dice: Dice,
    mut slots: Vec<Option<Entry>>,
    mut survivors: Vec<Entry>,
    mean: [f64; 6],
) -> Vec<Choice> {
    let count = slots.len();
    let mut outliers: Vec<usize> = (0..count).filter(|&slot| slots[slot].is_none()).collect();
    outliers.sort_by_key(|&slot| (!is_boss(keys, slot, count), dice.nth(slot).bits()));
    outliers.truncate((keys.outlier_share * outliers.len() as f64).round() as usize);

    let fill = |slot: usize| {
        if let Some(Entry { index, .. }) = slots[slot] {
            return Choice { index, reason: "fixed" };
        }
        let is_outlier = outliers.contains(&slot);
        let cost = |entry: &Entry| {
            let oddness = distance(entry.profile, mean);
            let uses = slots.iter().flatten().filter(|used| used.archetype == entry.archetype);
            let neighbors = [slot.wrapping_sub(1), slot + 1].map(|at| *slots.get(at)?);
            let likeness = neighbors.iter().flatten().map(|neighbor| {
                let contrast = distance(entry.profile, neighbor.profile);
                if contrast < keys.min_contrast { 1.0 - contrast / keys.min_contrast } else { 0.0 }
            });
            REPEAT_COST * uses.count() as f64
                + LIKENESS_COST * likeness.sum::<f64>()
                + if is_outlier { -oddness } else { oddness }
        };
        let costs = survivors.iter().map(cost).enumerate();
        let (best, _) = costs.min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are enough");
        let index = slots[slot].insert(survivors.remove(best)).index;
        Choice { index, reason: if is_outlier { "outlier" } else { "typical" } }
    };
    (0..count).map(fill).collect()
}

/// The root mean square of the differences, from 0 to 1.
fn distance(a: [f64; 6], b: [f64; 6]) -> f64 {
    let squares = a.iter().zip(b).map(|(a, b)| (a - b) * (a - b));
    (squares.sum::<f64>() / a.len() as f64).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each survivor is an archetype and its distance from the mean. `None` is a free slot.
    fn order(
        (outlier_share, min_contrast): (f64, f64),
        slots: &[Option<usize>],
        survivors: &[(&'static str, f64)],
    ) -> Vec<usize> {
        let keys =
            ComposerDef { outlier_share, min_contrast, boss_interval: 2, ..Default::default() };
        let entry = |index: usize| Entry {
            index,
            archetype: survivors[index].0,
            profile: [survivors[index].1; 6],
        };
        let free = (0..survivors.len()).filter(|&index| !slots.contains(&Some(index))).map(entry);
        let slots = slots.iter().map(|slot| slot.map(entry)).collect();
        let choices = choose(&keys, Dice::new(0), slots, free.collect(), [0.0; 6]);
        choices.iter().map(|choice| choice.index).collect()
    }

    #[test]
    fn slots_take_the_typical_and_a_boss_takes_the_outlier() {
        let survivors = [("a", 0.3), ("b", 0.1), ("c", 0.9), ("d", 0.2)];
        assert_eq!(order((0.0, 0.0), &[None; 3], &survivors), [1, 3, 0]);
        assert_eq!(order((0.34, 0.0), &[None; 3], &survivors), [1, 2, 3]);
    }

    #[test]
    fn an_unused_archetype_beats_a_more_typical_repeat() {
        let survivors = [("a", 0.1), ("a", 0.11), ("b", 0.4)];
        assert_eq!(order((0.0, 0.0), &[None; 3], &survivors), [0, 2, 1]);
    }

    #[test]
    fn neighbors_differ_also_from_a_fixed_slot_below() {
        let survivors = [("a", 0.1), ("b", 0.11), ("c", 0.4)];
        assert_eq!(order((0.0, 0.2), &[None; 3], &survivors), [0, 2, 1]);
        assert_eq!(order((0.0, 0.2), &[None, Some(1)], &survivors), [2, 1]);
        assert_eq!(order((0.0, 0.0), &[None, Some(1)], &survivors), [0, 1]);
    }
}
