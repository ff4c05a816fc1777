//! The keys of a stratum that its other keys, or its place, leave without effect.

use super::list::{SetKeys, Warnings};
use super::props::{Habitat, check_landmarks, profiles_in};
use super::{Placed, params};
use crate::generate::op::OpEntry;
use crate::generate::spec::{
    Archetype, BiomeMapDef, Disturbances, PassageDef, PassageStyle, StratumDef, Transition,
    WorldDef,
};

pub(super) fn check(world: &WorldDef, placed: &Placed<'_>, warnings: &mut Warnings) {
    let (def, set) = (placed.def, SetKeys::of(placed.def));
    if def.transition == Transition::Hard {
        warnings.unused(&set, &["transition_width"], "while `transition` is \"hard\"");
    } else if def.band() == 0.0 {
        warnings.unused(&set, &["transition"], "while `transition_width` is 0");
    }
    if !matches!(def.archetype, Archetype::SurfaceWorld(_)) {
        warnings.unused(&set, &["ceiling_material"], "here: only a `surface_world` has a sky");
    }
    if placed.has_below {
        warnings.each("passages", &def.passages, check_passage);
    } else if def.passages.iter().any(|passage| passage.count > 0) {
        let cause = "in the last slot: passages lead down, so they belong to the stratum above";
        warnings.unused(&set, &["passages"], cause);
    }
    warnings.under("params", |warnings| params::check(world, def, warnings));
    warnings.each("ops", &def.ops, check_op_entry);
    warnings.under("disturbances", |warnings| check_disturbances(&def.disturbances, warnings));
    warnings.under("water", |warnings| check_water(def, warnings));
    warnings.under("atmosphere", |warnings| check_sheets(world, def, warnings));
    warnings.under("biome_map", |warnings| check_biome_map(world, def, warnings));
    check_veins(def, warnings);

    let is_replaced = |name: &String| world.biomes[name].decorations.is_some();
    let biomes = def.biomes.iter().map(String::as_str).collect();
    let habitat = Habitat { biomes, owner: None, is_wet: def.is_wet() };
    if !def.biomes.is_empty() && def.biomes.iter().all(is_replaced) {
        warnings.unused(&set, &["decorations"], "while each of its biomes has its own");
    } else {
        habitat.check_decorations(&def.decorations, warnings);
    }
    check_landmarks(world, placed, &habitat, warnings);
}

fn check_passage(def: &PassageDef, warnings: &mut Warnings) {
    let set = SetKeys::of(def);
    if def.count == 0 {
        if *def != (PassageDef { count: 0, ..PassageDef::default() }) {
            warnings.add("", "never appears: its `count` is 0");
        }
        return;
    }
    let of_other_styles: &[&str] = match def.style {
        PassageStyle::Switchback => &["wander", "wobble", "segments", "spiral_*", "cascade_*"],
        PassageStyle::Worm => &["spiral_*", "cascade_*", "crag"],
        PassageStyle::Spiral => &["wander", "wobble", "cascade_*", "crag"],
        PassageStyle::Cascade => &["wander", "wobble", "segments", "spiral_*", "crag"],
    };
    warnings.unused(&set, of_other_styles, &format!("while `style` is \"{}\"", def.style.name()));
}

fn check_op_entry(entry: &OpEntry, warnings: &mut Warnings) {
    if entry.weight == 0.0 {
        warnings.add("", "has no effect while its `weight` is 0");
    } else if entry.everywhere {
        warnings.unused(&SetKeys::of(entry), &["probability"], "while `everywhere` is true");
    } else if entry.probability == 0.0 {
        warnings.add("", "has no effect while its `probability` is 0");
    }
}

fn check_disturbances(def: &Disturbances, warnings: &mut Warnings) {
    let set = SetKeys::of(def);
    for (kind, density) in
        [("chasm", def.chasm.density), ("bridge", def.bridge.density), ("ridge", def.ridge.density)]
    {
        if density == 0.0 {
            warnings.unused(&set, &[kind], &format!("without a `{kind}.density` above 0"));
        }
    }
    if def.are_off() {
        warnings.unused(&set, &["margin"], "while no disturbance has a `density` above 0");
    }
}

fn check_water(def: &StratumDef, warnings: &mut Warnings) {
    let is_enabled = def.water.enabled.unwrap_or(def.archetype.default_water().0);
    let has_level = def.water.level.is_some_and(|level| level > 0.0);
    // A landscape has beaches at its water line, wet or dry.
    let wants_only_beaches =
        def.water.enabled == Some(false) && matches!(def.archetype, Archetype::SurfaceWorld(_));
    if def.has_water() {
        return;
    }
    if has_level && !wants_only_beaches {
        warnings.add("level", "gives no water without `water.enabled = true`");
    } else if is_enabled && def.water.enabled.is_some() {
        warnings.add("enabled", "gives no water without a `water.level` above 0");
    } else {
        let cause = "without `water.enabled = true` and a `water.level` above 0";
        warnings.unused(&SetKeys::of(&def.water), &["color", "material"], cause);
    }
}

fn check_sheets(world: &WorldDef, def: &StratumDef, warnings: &mut Warnings) {
    let (set, own) = (SetKeys::of(&def.atmosphere), &def.atmosphere);
    let mut changes = def.biomes.iter().map(|name| &world.biomes[name].atmosphere);
    if own.ceiling_layer.is_none() && changes.clone().all(|it| it.ceiling_layer.is_none()) {
        warnings.unused(&set, &["ceiling_offset"], "without a `ceiling_layer`");
    }
    if own.floor_layer.is_none() && changes.all(|it| it.floor_layer.is_none()) {
        warnings.unused(&set, &["floor_offset"], "without a `floor_layer`");
    }
}

fn check_biome_map(world: &WorldDef, def: &StratumDef, warnings: &mut Warnings) {
    if def.biomes.is_empty() && profiles_in(world, def).all(|it| it.conditions.is_empty()) {
        warnings.unused(&SetKeys::of(&def.biome_map), &["*"], "without `biomes`");
    } else {
        warnings.silent_noises(&def.biome_map, BiomeMapDef::default());
    }
}

fn check_veins(def: &StratumDef, warnings: &mut Warnings) {
    for (index, vein) in def.veins.iter().enumerate() {
        let (key, later) = (format!("veins[{index}]"), &def.veins[index..]);
        if vein.share == 0.0 {
            warnings.add(&key, "never appears: its `share` is 0");
        } else if def.veins[..index]
            .iter()
            .any(|earlier| earlier.share == 1.0 && earlier.r#where.is_none())
        {
            warnings.add(&key, "never appears: an earlier vein has a `share` of 1");
        } else if later.iter().all(|vein| vein.rock == def.rock) {
            warnings.add(&key, "has no effect: it is of the stratum's own `rock`");
        }
    }
}
