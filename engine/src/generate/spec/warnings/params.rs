//! The keys of an archetype that another of its keys switches off.

use super::list::{SetKeys, Warnings};
use crate::generate::spec::{Archetype, Hall, Landscape, Network, Shafts, StratumDef, WorldDef};
use crate::schema::Length;

pub(super) fn check(world: &WorldDef, stratum: &StratumDef, warnings: &mut Warnings) {
    match &stratum.archetype {
        Archetype::TunnelNetwork(keys) | Archetype::Underwater(keys) => {
            check_network(keys, warnings)
        }
        Archetype::FlatPlain(keys) => check_hall(keys, Hall::default(), warnings),
        Archetype::CrystalChamber(keys) => check_hall(keys, Hall::with_spikes(), warnings),
        Archetype::Maze(keys) => warnings.silent_noises(&**keys, Default::default()),
        Archetype::FloatingIslands(keys) => warnings.silent_noises(&**keys, Default::default()),
        Archetype::Formula(_) => {}
        Archetype::VerticalShafts(keys) => check_shafts(keys, warnings),
        Archetype::SurfaceWorld(keys) => {
            let set = SetKeys::of(&**keys);
            let is_replaced = |name: &String| world.biomes[name].terrain.is_some();
            // Its overhangs still give every biome's lips their size.
            if !stratum.biomes.is_empty()
                && stratum.biomes.iter().all(is_replaced)
                && keys.overhang_strength == 0.0
            {
                return warnings.unused(
                    &set,
                    &["*"],
                    "while each of its biomes has its own `terrain`",
                );
            }
            check_landscape(keys, warnings);
            if stratum.water_level() == 0.0 {
                warnings.unused(&set, &["beach_width"], "while `water.level` is 0");
            }
        }
    }
}

fn is_zero(length: Length) -> bool {
    length.micrometres() == 0
}

/// Each switch is whether it is off, the keys that it governs, and how to say so.
fn check_switches(set: &SetKeys, switches: &[(bool, &[&str], &str)], warnings: &mut Warnings) {
    for (_, keys, cause) in switches.iter().filter(|(is_off, ..)| *is_off) {
        warnings.unused(set, keys, &format!("while {cause}"));
    }
}

fn check_network(keys: &Network, warnings: &mut Warnings) {
    let is_smooth = is_zero(keys.roughness.amplitude);
    let are_worms_shut = keys.worms && keys.worm_strength <= keys.rock_density;
    let worms = &["worm_*", "rock_density"];
    let switches: &[(bool, &[&str], &str)] = &[
        (!keys.worms, worms, "`worms` is false"),
        (
            are_worms_shut,
            &["worm_wavelength", "worm_threshold", "worm_flatten", "worm_range"],
            "`worm_strength` is no more than `rock_density`",
        ),
        (keys.room_density == 0.0, &["room_radius", "room_variety"], "`room_density` is 0"),
        (keys.mouth_rise == 0.0, &["mouth_blend"], "`mouth_rise` is 0"),
        (is_zero(keys.tunnel_wander), &["tunnel_vertical_wander"], "`tunnel_wander` is 0"),
        (!keys.tunnel_ledges, &["ledge_*"], "`tunnel_ledges` is false"),
        (keys.tunnel_ledges && is_zero(keys.ledge_height), &["ledge_count"], "`ledge_height` is 0"),
        (is_smooth, &["roughness_*", "floor_bias"], "`roughness.amplitude` is 0"),
        (
            is_smooth && is_zero(keys.warp.amplitude),
            &["vertical_scale"],
            "`warp` and `roughness` have no amplitude",
        ),
    ];
    check_switches(&SetKeys::of(keys), switches, warnings);
    warnings.silent_noises(keys, Network::default());
}

fn check_hall(keys: &Hall, defaults: Hall, warnings: &mut Warnings) {
    if keys.column_density == 0.0 {
        let set = SetKeys::against(keys, defaults.clone());
        warnings.unused(&set, &["column_spacing", "column_radius"], "while `column_density` is 0");
    }
    warnings.silent_noises(keys, defaults);
}

fn check_shafts(keys: &Shafts, warnings: &mut Warnings) {
    let (no_spacing, no_depth) = (is_zero(keys.ledge_spacing), is_zero(keys.ledge_depth));
    let switches: &[(bool, &[&str], &str)] = &[
        (no_spacing && !no_depth, &["ledge_depth"], "`ledge_spacing` is 0"),
        (no_depth && !no_spacing, &["ledge_spacing"], "`ledge_depth` is 0"),
    ];
    check_switches(&SetKeys::of(keys), switches, warnings);
    warnings.silent_noises(keys, Shafts::default());
}

pub(super) fn check_landscape(keys: &Landscape, warnings: &mut Warnings) {
    let (no_cliffs, no_lips) = (keys.cliff_strength == 0.0, keys.overhang_strength == 0.0);
    let no_terraces = keys.terrace_strength == 0.0;
    let switches: &[(bool, &[&str], &str)] = &[
        (keys.mountain_strength == 0.0, &["mountain_wavelength"], "`mountain_strength` is 0"),
        (
            keys.relief_strength == 0.0 && no_terraces,
            &["relief_wavelength", "relief_contrast"],
            "`relief_strength` is 0",
        ),
        (no_terraces, &["terrace_*"], "`terrace_strength` is 0"),
        (is_zero(keys.layer_depth), &["layer_spacing"], "`layer_depth` is 0"),
        (no_cliffs, &["cliff_slope", "cliff_sharpness"], "`cliff_strength` is 0"),
        (no_cliffs && no_lips, &["cliff_sample"], "`cliff_strength` and `overhang_strength` are 0"),
        (no_lips, &["overhang_*"], "`overhang_strength` is 0"),
        (
            is_zero(keys.ceiling_ridges.amplitude),
            &["ceiling_warp"],
            "`ceiling_ridges.amplitude` is 0",
        ),
    ];
    check_switches(&SetKeys::of(keys), switches, warnings);
    warnings.silent_noises(keys, Landscape::default());
}
