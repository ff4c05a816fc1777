//! Finds the settings of a valid spec that can have no effect as written, on any seed.

mod features;
mod list;
mod params;
mod props;
mod stratum;

use std::collections::BTreeSet;

use super::{Archetype, BiomeDef, DecorationDef, Spec, StratumDef, Tier, WorldDef};
use crate::generate::op::Op;
use crate::schema::reflect::{Slot, Table};
pub(super) use list::SetKeys;
use list::Warnings;
use props::Habitat;

/// A stratum that some seed puts in the world.
struct Placed<'a> {
    def: &'a StratumDef,
    /// Whether any seed puts another stratum under it.
    has_below: bool,
    /// Whether any seed puts one with passages over it.
    has_arrivals: bool,
}

impl Spec {
    /// A text for each setting that can have no effect as written, which names it and says why.
    ///
    /// ```
    /// # use speleo_engine::spec::{Spec, StratumDef, WorldDef};
    /// # let mut world = WorldDef::default();
    /// # world.strata.push(StratumDef::default());
    /// # world.strata[0].name = "caves".into();
    /// world.strata[0].water.level = Some(0.4);
    /// assert_eq!(
    ///     Spec::new(world)?.warnings(),
    ///     ["`water.level` in stratum \"caves\" gives no water without `water.enabled = true`"]
    /// );
    /// # Ok::<(), speleo_engine::spec::SpecError>(())
    /// ```
    pub fn warnings(&self) -> Vec<String> {
        let (def, mut warnings) = (self.def(), Warnings::default());
        for key in &self.0.replaced_keys {
            warnings.add(key, "has no effect: the manifest that `layout.season` names replaces it");
        }
        let placed = place_strata(self, &mut warnings);
        let strata: Vec<_> = placed.iter().map(|placed| placed.def).collect();
        check_switches(def, &mut warnings);
        check_scatter(def, &strata, &mut warnings);
        for (name, op) in &def.ops {
            warnings.under(&format!("ops.{name}"), |warnings| check_op(def, name, op, warnings));
        }
        features::check_shapes(self, &mut warnings);
        let filters = biome_filters(def);
        for (name, biome) in &def.biomes {
            warnings.under(&format!("biomes.{name}"), |warnings| {
                let users: Vec<_> = strata
                    .iter()
                    .copied()
                    .filter(|stratum| stratum.biomes.contains(name))
                    .collect();
                let is_listed = def.strata.iter().any(|stratum| stratum.biomes.contains(name));
                if !users.is_empty() {
                    check_biome(name, biome, &users, warnings);
                // A stratum or a prop that names it has a warning of its own.
                } else if !is_listed && !filters.contains(name.as_str()) {
                    warnings.add("", "has no effect: no stratum lists it in `biomes`");
                }
            });
        }
        for placed in &placed {
            warnings.in_stratum(&placed.def.name, |warnings| {
                stratum::check(def, placed, warnings);
                features::check_features(self, placed.def, warnings);
            });
        }
        warnings.found
    }
}

/// The paths in a stratum of the keys that would be warned of between two other strata.
pub(crate) fn idle_keys(world: &WorldDef, def: &StratumDef) -> Vec<String> {
    let mut warnings = Warnings::default();
    stratum::check(world, &Placed { def, has_below: true, has_arrivals: true }, &mut warnings);
    warnings.paths
}

/// Warns of the strata that no seed places, and gives the others.
fn place_strata<'a>(spec: &'a Spec, warnings: &mut Warnings) -> Vec<Placed<'a>> {
    let (def, layout) = (spec.def(), &spec.def().layout);
    let pool: Vec<_> = def.strata.iter().filter(|it| layout.pool.contains(&it.name)).collect();
    let is_free = |slot: usize| !pool.is_empty() && !layout.is_fixed(slot);
    // What each slot can hold.
    let slots: Vec<Vec<&StratumDef>> = (spec.slots().enumerate())
        .map(|(slot, held)| if is_free(slot) { pool.clone() } else { vec![held] })
        .collect();
    let has_passages = |stratum: &&StratumDef| stratum.passages.iter().any(|def| def.count > 0);
    let leads_down: Vec<bool> = slots.iter().map(|slot| slot.iter().any(has_passages)).collect();

    let set = SetKeys::of(layout);
    warnings.under("layout", |warnings| {
        if !(0..slots.len()).any(is_free) {
            warnings.unused(&set, &["pool"], "while every slot is in `layout.fixed`");
        }
        if slots.len() == 1 {
            warnings.unused(&set, &["gap"], "in a world of one slot");
        }
    });
    let mut placed = Vec::new();
    for (index, stratum) in def.strata.iter().enumerate() {
        let holds = |&slot: &usize| slots[slot].iter().any(|&held| std::ptr::eq(held, stratum));
        let own: Vec<usize> = (0..slots.len()).filter(holds).collect();
        if own.is_empty() {
            let cause = if layout.pool.is_empty() && layout.fixed.is_empty() {
                format!("`layout.count` is {}", slots.len())
            } else {
                "no slot gets it from `layout.fixed` or `layout.pool`".to_owned()
            };
            let problem = format!("is stratum {:?}, which never appears: {cause}", stratum.name);
            warnings.add(&format!("strata[{index}]"), &problem);
            continue;
        }
        placed.push(Placed {
            def: stratum,
            has_below: own.iter().any(|&slot| slot + 1 < slots.len()),
            has_arrivals: own.iter().any(|&slot| slot > 0 && leads_down[slot - 1]),
        });
    }
    placed
}

fn check_switches(def: &WorldDef, warnings: &mut Warnings) {
    let mut off = |table: &str, set: SetKeys, keys: &[&str], cause: &str| {
        warnings.under(table, |warnings| warnings.unused(&set, keys, cause));
    };
    if def.spine.radius.micrometres() == 0 {
        off("spine", SetKeys::of(&def.spine), &["open_entry"], "while `spine.radius` is 0");
    }
    if def.edge.radius.micrometres() == 0 {
        off("edge", SetKeys::of(&def.edge), &["thickness"], "without an `edge.radius`");
    }
    if !def.density_volume.enabled {
        let (set, keys) = (SetKeys::of(&def.density_volume), ["resolution", "levels"]);
        off("density_volume", set, &keys, "while `density_volume.enabled` is false");
    }
}

fn check_scatter(def: &WorldDef, strata: &[&StratumDef], warnings: &mut Warnings) {
    let decorations = strata.iter().flat_map(|stratum| decorations_in(def, stratum));
    let tiers: BTreeSet<Tier> = decorations.map(|decoration| decoration.tier).collect();
    let set = SetKeys::of(&def.scatter);
    warnings.under("scatter", |warnings| {
        if tiers.is_empty() {
            return warnings.unused(&set, &["*"], "without any `decorations`");
        }
        for tier in [Tier::Near, Tier::Far].into_iter().filter(|tier| !tiers.contains(tier)) {
            let cause = format!("while no decoration has `tier = \"{}\"`", tier.name());
            warnings.unused(&set, &[&format!("{}_*", tier.name())], &cause);
        }
    });
}

fn check_op(def: &WorldDef, name: &str, op: &Op, warnings: &mut Warnings) {
    if !def.strata.iter().flat_map(|stratum| &stratum.ops).any(|entry| entry.op == name) {
        return warnings.add("", "has no effect: no stratum names it in `ops`");
    }
    // After `kind` comes the key that a weight multiplies.
    let mut index = 0;
    op.clone().visit(&mut |key| {
        let is_zero = match key.value.slot() {
            Slot::Length(length) => length.micrometres() == 0,
            Slot::Number(number) => *number == 0.0,
            _ => false,
        };
        if is_zero && (index == 1 || key.name == "amount") {
            warnings.add("", &format!("has no effect while `{}` is 0", key.name));
        }
        index += 1;
    });
}

/// `users` are the strata that list it.
fn check_biome(name: &str, biome: &BiomeDef, users: &[&StratumDef], warnings: &mut Warnings) {
    let set = SetKeys::of(biome);
    if users.iter().all(|stratum| stratum.biomes.iter().all(|other| other == name)) {
        warnings.unused(
            &set,
            &["relief", "moisture"],
            "while no stratum lists it beside another biome",
        );
    }
    let is_wet = users.iter().any(|stratum| stratum.is_wet());
    if !is_wet {
        warnings.unused(
            &set,
            &["water_material"],
            "while no stratum that lists the biome has water",
        );
    }
    if !users.iter().any(|stratum| matches!(stratum.archetype, Archetype::SurfaceWorld(_))) {
        warnings.unused(&set, &["terrain"], "while no `surface_world` lists the biome");
    } else if let Some(terrain) = &biome.terrain {
        warnings.under("terrain", |warnings| params::check_landscape(terrain, warnings));
    }
    let biomes = users.iter().flat_map(|stratum| &stratum.biomes).map(String::as_str).collect();
    let habitat = Habitat { biomes, owner: Some(name), is_wet };
    habitat.check_decorations(biome.decorations.as_deref().unwrap_or_default(), warnings);
}

/// A stratum's own decorations, and those of its biomes.
fn decorations_in<'a>(
    def: &'a WorldDef,
    stratum: &'a StratumDef,
) -> impl Iterator<Item = &'a DecorationDef> {
    let of_biomes = stratum.biomes.iter().filter_map(|name| def.biomes[name].decorations.as_ref());
    stratum.decorations.iter().chain(of_biomes.flatten())
}

/// The biomes that any prop is limited to.
fn biome_filters(def: &WorldDef) -> BTreeSet<&str> {
    let profiles = def.strata.iter().flat_map(|stratum| props::profiles_in(def, stratum));
    profiles.filter_map(|profile| profile.biome.as_deref()).collect()
}
