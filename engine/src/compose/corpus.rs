//! The strata that candidates are made from, and the making of one.

use std::collections::BTreeMap;

use crate::generate::op::{Op, OpEntry};
use crate::generate::spec::{Archetype, PassageDef, PassageStyle, StratumDef, WorldDef, idle_keys};
use crate::lattice::dice::Dice;
use crate::schema::m;
use crate::schema::reflect::{Choice, Limits, Slot, walk};

/// The keys that are blended and jittered. The others make a stratum's look, which is kept whole.
const SHAPING: [&str; 5] = ["height", "seal", "transition_width", "params.", "disturbances."];
/// Where examples agree on a number, it still moves by up to this share of itself.
const MIN_SPREAD: f64 = 0.15;
const MAX_OPS: f64 = 3.0;
/// The chance that an op is in every room.
const EVERYWHERE: f64 = 0.3;

pub(super) struct Corpus {
    /// The world's strata, and then each archetype's defaults.
    pub examples: Vec<StratumDef>,
    /// The world's ops or, if it has none, one of each kind.
    pub ops: BTreeMap<String, Op>,
    world: WorldDef,
    dice: Dice,
}

impl Corpus {
    pub fn new(world: &WorldDef) -> Self {
        let archetypes = Archetype::NAMES.iter().filter_map(|name| Archetype::named(name));
        let defaults = archetypes.map(|archetype| StratumDef {
            name: archetype.name().to_owned(),
            archetype,
            ..StratumDef::default()
        });
        let mut ops = world.ops.clone();
        if ops.is_empty() {
            Op::NAMES.iter().for_each(|&kind| ops.entry(kind.to_owned()).or_default().choose(kind));
        }
        let examples = world.strata.iter().cloned().chain(defaults).collect();
        Self { examples, ops, world: world.clone(), dice: Dice::new(world.seed).of("composer") }
    }

    /// What a trial's slots mix into the world's seed. It has 32 bits, which any JSON reader keeps.
    pub fn seed(&self, index: usize, attempt: usize) -> u64 {
        self.dice.of("seed").nth(index).nth(attempt).bits() >> 32
    }

    pub fn candidate(&self, index: usize) -> StratumDef {
        let (dice, archetype) = (self.dice.of("candidate").nth(index), self.archetype(index));
        let kin: Vec<&StratumDef> =
            self.examples.iter().filter(|example| example.archetype.name() == archetype).collect();
        let pick = |purpose, count: usize| (dice.of(purpose).unit() * count as f64) as usize;
        // The last is the bare default, which leads only if the world has no such stratum.
        let (lead, partner) = (pick("lead", kin.len() - 1), pick("partner", kin.len()));
        let numbers: Vec<_> = kin.iter().map(|example| shaping_numbers(example)).collect();
        let weight = dice.of("weight").between(0.0, 0.6);

        let mut stratum = kin[lead].clone();
        visit_numbers(&mut stratum, &mut |path, own, limits| {
            let values: Vec<f64> = numbers.iter().map(|numbers| numbers[path]).collect();
            let blend = own + (values[partner] - own) * weight;
            let jitter = deviation(&values).max(MIN_SPREAD * blend) * dice.of(path).signed();
            (((blend + jitter) * 1e3).round() / 1e3).clamp(limits.min, limits.max)
        });
        // Moving a key that has no effect would only earn the season a warning.
        let idle = idle_keys(&self.world, &stratum);
        visit_numbers(&mut stratum, &mut |path, rolled, _| {
            let is_under = |key: &String| {
                path.strip_prefix(key)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            if idle.iter().any(is_under) { numbers[lead][path] } else { rolled }
        });
        order_ranges(&mut stratum);
        // Formulas and features are written for one height.
        if matches!(stratum.archetype, Archetype::Formula(_)) || !stratum.features.is_empty() {
            (stratum.height, stratum.seal) = (kin[lead].height, kin[lead].seal);
        }
        stratum.name = format!("{}_{index}", stratum.name);
        if stratum.archetype.has_rooms() {
            stratum.ops = self.roll_ops(dice.of("ops"));
        }
        let leads_down = |way: &PassageDef| way.style == PassageStyle::Switchback && way.count > 0;
        if !stratum.passages.iter().any(leads_down) {
            stratum.passages = vec![PassageDef::default()];
        }
        stratum
    }

    /// Archetypes are dealt in shuffled rounds, so that few candidates still show them all.
    fn archetype(&self, index: usize) -> &'static str {
        // A formula cannot be invented, so that archetype needs an example beside its default.
        let has_formula =
            self.world.strata.iter().any(|def| matches!(def.archetype, Archetype::Formula(_)));
        let mut names = Archetype::NAMES.to_vec();
        names.retain(|&name| has_formula || name != "formula");
        let round = self.dice.of("archetypes").nth(index / names.len());
        names.sort_by_key(|name| round.of(name).bits());
        names[index % names.len()]
    }

    fn roll_ops(&self, dice: Dice) -> Vec<OpEntry> {
        let mut names: Vec<&String> = self.ops.keys().collect();
        names.sort_by_key(|name| dice.of("order").of(name).bits());
        names.truncate(dice.of("count").between(0.0, MAX_OPS + 1.0) as usize);
        let entry = |name: &String| {
            let dice = dice.of("entry").of(name);
            let draw = |key, low, high| (dice.of(key).between(low, high) * 100.0).round() / 100.0;
            let everywhere = dice.of("everywhere").chance(EVERYWHERE);
            let unused = OpEntry::default().probability;
            OpEntry {
                op: name.clone(),
                weight: draw("weight", 0.6, 1.4),
                probability: if everywhere { unused } else { draw("probability", 0.2, 0.6) },
                everywhere,
            }
        };
        names.into_iter().map(entry).collect()
    }
}

/// Replaces each shaping number by what `change` makes of its path, its value and its limits.
fn visit_numbers(stratum: &mut StratumDef, change: &mut dyn FnMut(&str, f64, Limits) -> f64) {
    walk(stratum, &mut |path, limits, slot| {
        let is_shaping = SHAPING.iter().any(|prefix| path.starts_with(prefix));
        let Some(limits) = limits.filter(|_| is_shaping) else { return };
        match slot {
            Slot::Length(length) => *length = m(change(path, length.metres(), limits)),
            Slot::Number(number) => *number = change(path, *number, limits),
            Slot::Count(count) => *count = change(path, (*count).into(), limits).round() as u32,
            _ => {}
        }
    });
}

fn shaping_numbers(stratum: &StratumDef) -> BTreeMap<String, f64> {
    let mut numbers = BTreeMap::new();
    visit_numbers(&mut stratum.clone(), &mut |path, value, _| {
        numbers.insert(path.to_owned(), value);
        value
    });
    numbers
}

/// The standard deviation.
fn deviation(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares = values.iter().map(|value| (value - mean) * (value - mean));
    (squares.sum::<f64>() / values.len() as f64).sqrt()
}

fn order_ranges(stratum: &mut StratumDef) {
    walk(stratum, &mut |_, _, slot| {
        let Slot::Tuple { mut items, ordered: true } = slot else { return };
        let [min, max] = &mut items[..] else { return };
        match (min.slot(), max.slot()) {
            (Slot::Length(min), Slot::Length(max)) if *min > *max => std::mem::swap(min, max),
            (Slot::Number(min), Slot::Number(max)) if *min > *max => std::mem::swap(min, max),
            _ => {}
        }
    });
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::generate::spec::Spec;

    #[test]
    fn candidates_are_valid_varied_and_within_the_spread_of_their_examples() {
        let archetype = Archetype::named("maze").unwrap();
        let tall = StratumDef {
            name: "tall".into(),
            archetype,
            height: m(128),
            passages: Vec::new(),
            ..StratumDef::default()
        };
        let world = WorldDef { strata: vec![tall], ..WorldDef::default() };
        let corpus = Corpus::new(&world);
        let strata: Vec<_> = (0..160).map(|index| corpus.candidate(index)).collect();
        assert_eq!(strata[77], Corpus::new(&world).candidate(77));
        assert_ne!(strata[77], Corpus::new(&WorldDef { seed: 1, ..world.clone() }).candidate(77));

        let first: BTreeSet<_> = strata[..8].iter().map(|def| def.archetype.name()).collect();
        assert_eq!(first.len(), 8);
        // Mazes are 128 and 64 m high: blends run from 89.6 to 128, and the deviation is 32.
        let mazes = strata.iter().filter(|def| def.name.starts_with("tall_"));
        let heights: BTreeSet<_> = mazes.map(|def| def.height).collect();
        assert_eq!(heights.len(), 20);
        assert!(heights.iter().all(|height| (57.6..=160.0).contains(&height.metres())));
        assert!(heights.first() < Some(&m(89.6)) && heights.last() > Some(&m(128)));
        assert!(strata.iter().all(|def| def.passages == [PassageDef::default()]));
        assert!(strata.iter().any(|def| def.ops.len() == 3));
        let spec = Spec::new(WorldDef { strata, ops: corpus.ops, ..world }).unwrap();
        assert_eq!(spec.warnings(), [""; 0]);
    }
}
