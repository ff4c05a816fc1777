//! Which stratum fills which slot.

use std::collections::BTreeMap;

use super::WorldDef;
use crate::lattice::dice::Dice;
use crate::schema::Faults;
use crate::schema::reflect::table;
use crate::schema::{Length, m};

const MAX_SLOTS: usize = 256;
const DEFAULT_POOL_SLOTS: usize = 10;

table! {
    /// With no `pool` and no `fixed`, the strata are stacked in the order written.
    pub struct Layout {
        /// The number of slots. Left out, it is 10 with a pool and otherwise as many as are given.
        count: Option<u32> = None, in 1..=256;
        /// Names of strata, shuffled into the slots that are not fixed.
        pool: Vec<String> = Vec::new();
        /// A slot's number, from 0 at the top, to the name of its stratum.
        fixed: BTreeMap<String, String> = BTreeMap::new();
        /// The rock between slots.
        gap: Length = m(0), in 0..=2048;
        /// What each slot mixes into the world's seed, from the top. Left out, it is its number.
        seeds: Vec<u64> = Vec::new();
        /// The path of a season manifest, from this file's folder. It replaces every other key.
        season: Option<String> = None;
    }
}

impl Layout {
    pub(crate) fn seed_of(&self, slot: usize) -> u64 {
        self.seeds.get(slot).copied().unwrap_or(slot as u64)
    }

    pub(crate) fn is_fixed(&self, slot: usize) -> bool {
        self.fixed.keys().any(|number| number.parse() == Ok(slot))
    }
}

/// For each slot, its index in `def.strata`. Meaningless if it adds a fault.
pub(super) fn resolve(def: &WorldDef, faults: &mut Faults) -> Vec<usize> {
    let layout = &def.layout;
    let names = layout.pool.iter().enumerate();
    let pool: Vec<usize> =
        names.map(|(i, name)| find(def, name, format!("layout.pool[{i}]"), faults)).collect();
    let mut fixed = fixed_slots(def, faults);
    if pool.is_empty() && layout.fixed.is_empty() {
        fixed.extend((0..def.strata.len()).map(|index| (index, index)));
    }

    let given = fixed.last_key_value().map_or(0, |(slot, _)| slot + 1);
    let natural = if pool.is_empty() { given } else { DEFAULT_POOL_SLOTS };
    let count = layout.count.map_or(natural, |count| count as usize).min(MAX_SLOTS);
    if !layout.fixed.is_empty() && given > count {
        let problem = format!("names slot {}, but there are only {count} slots", given - 1);
        faults.add("layout.fixed", problem);
    }
    if !layout.seeds.is_empty() && layout.seeds.len() != count {
        let problem = format!("has {} entries for {count} slots", layout.seeds.len());
        faults.add("layout.seeds", problem);
    }
    if layout.season.is_some() {
        faults.add("layout.season", "names a manifest, which only a world file can load");
    }

    let dice = Dice::new(def.seed).of("pool");
    let rounds = if pool.is_empty() { 0 } else { count };
    let mut shuffled = (0..rounds).flat_map(|round| {
        let mut order: Vec<usize> = (0..pool.len()).collect();
        order.sort_by_cached_key(|&entry| dice.nth(round).nth(entry).bits());
        order.into_iter().map(|entry| pool[entry])
    });
    let sources =
        (0..count).map_while(|slot| fixed.get(&slot).copied().or_else(|| shuffled.next()));
    let slots: Vec<usize> = sources.collect();
    if slots.len() < count {
        let problem =
            format!("leaves slot {} without a stratum; fix it or add a pool", slots.len());
        faults.add("layout", problem);
    }
    slots
}

fn fixed_slots(def: &WorldDef, faults: &mut Faults) -> BTreeMap<usize, usize> {
    let mut fixed = BTreeMap::new();
    for (number, name) in &def.layout.fixed {
        let path = format!("layout.fixed.{number}");
        let stratum = find(def, name, path.clone(), faults);
        match number.parse::<usize>() {
            Ok(slot) if slot < MAX_SLOTS => {
                if fixed.insert(slot, stratum).is_some() {
                    faults.add(path, format!("fixes slot {slot} a second time"));
                }
            }
            _ => faults.add(path, format!("is not a slot number from 0 to {}", MAX_SLOTS - 1)),
        }
    }
    fixed
}

fn find(def: &WorldDef, name: &str, path: String, faults: &mut Faults) -> usize {
    let names = def.strata.iter().map(|stratum| stratum.name.as_str());
    faults.require_name(path, name, "stratum", names.clone());
    names.into_iter().position(|known| known == name).unwrap_or(0)
}
