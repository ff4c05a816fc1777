//! A world whose every slot is settled.

use std::collections::BTreeSet;

use super::metrics::Metrics;
use crate::generate::spec::{Layout, Spec, SpecError, StratumDef, WorldDef};
use crate::schema::reflect::{Node, Slot, table, walk};

table! {
    /// One slot of a season.
    pub struct SeasonSlot {
        /// What it mixes into the season's seed.
        seed: u64 = 0;
        /// Why it was chosen.
        reason: String = String::new();
        /// A flag for the game.
        boss: bool = false;
        /// What it measures in this slot.
        metrics: Metrics = Metrics::default();
        /// All of its keys.
        stratum: StratumDef = StratumDef::default();
    }
}

/// A numbered stack of strata, each with a seed of its own.
#[derive(Clone, Debug)]
pub struct Season {
    number: u32,
    slots: Vec<SeasonSlot>,
    spec: Spec,
}

impl Season {
    /// Puts `slots` in the place of a world's strata and layout, of which only the gap stays.
    ///
    /// Ops, biomes and rocks that no slot uses are left out. A stratum whose name is taken has its
    /// slot's number added to it.
    #[doc(hidden)]
    pub fn new(
        number: u32,
        mut world: WorldDef,
        mut slots: Vec<SeasonSlot>,
    ) -> Result<Self, SpecError> {
        let mut taken = BTreeSet::new();
        for (index, slot) in slots.iter_mut().enumerate() {
            while !taken.insert(slot.stratum.name.clone()) {
                slot.stratum.name += &format!("_{index}");
            }
        }
        let seeds = slots.iter().map(|slot| slot.seed).collect();
        world.layout = Layout { gap: world.layout.gap, seeds, ..Layout::default() };
        world.strata = slots.iter().map(|slot| slot.stratum.clone()).collect();
        drop_unused(&mut world);
        Ok(Self { number, slots, spec: Spec::new(world)? })
    }

    /// Records what each slot measures, from the top.
    #[doc(hidden)]
    pub fn with_metrics(mut self, metrics: impl IntoIterator<Item = Metrics>) -> Self {
        self.slots.iter_mut().zip(metrics).for_each(|(slot, metrics)| slot.metrics = metrics);
        self
    }

    /// Which season it is, for the game.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// Its slots, from the top.
    pub fn slots(&self) -> &[SeasonSlot] {
        &self.slots
    }

    /// Its world, which needs no other file.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }
}

fn drop_unused(world: &mut WorldDef) {
    let mut pending = biome_filters(&mut world.strata);
    pending.extend(world.strata.iter().flat_map(|stratum| stratum.biomes.clone()));
    let mut unused = std::mem::take(&mut world.biomes);
    while let Some(name) = pending.pop() {
        if let Some(mut biome) = unused.remove(&name) {
            pending.extend(biome_filters(&mut biome));
            world.biomes.insert(name, biome);
        }
    }
    let strata = world.strata.iter();
    world.ops.retain(|name, _| strata.clone().flat_map(|def| &def.ops).any(|op| op.op == *name));
    world.rocks.retain(|name, _| {
        // Gaps and the floor of the world are made of `rock`.
        let holds = |def: &StratumDef| {
            def.veins.iter().any(|vein| vein.rock == *name)
                || def.features.iter().any(|feature| feature.rock.as_ref() == Some(name))
        };
        name == "rock" || strata.clone().any(|def| def.rock == *name || holds(def))
    });
}

/// The biomes that props under a node are limited to.
fn biome_filters(node: &mut dyn Node) -> Vec<String> {
    let mut names = Vec::new();
    walk(node, &mut |path, _, slot| match slot {
        Slot::Text(name) if path.ends_with(".profile.biome") => names.push(name.clone()),
        _ => {}
    });
    names
}
