//! Settings that can have no effect as written.

use speleo::spec::Spec;

use crate::worlds::{parse, props_within, snapshot};

/// The keys of a world, and of its stratum `a` over a plain stratum `b`.
fn world(top: &str, stratum: &str) -> Spec {
    parse(&format!("{top}\n[[strata]]\nname = 'a'\n{stratum}\n[[strata]]\nname = 'b'"))
}

#[track_caller]
fn assert_one_warning(spec: &Spec, key: &str, cause: &str) {
    let warnings = spec.warnings();
    let [warning] = &warnings[..] else { panic!("`{key}`: {warnings:#?}") };
    assert!(warning.starts_with(&format!("`{key}`")) && warning.contains(cause), "{warning}");
}

#[test]
fn no_preset_has_a_warning() {
    for name in speleo::preset_names() {
        assert_eq!(speleo::load_world(name).unwrap().warnings(), [""; 0], "{name}");
    }
}

#[test]
fn water_that_lacks_a_key_names_that_key() {
    let land = "archetype = 'surface_world'\n";
    for (keys, key, cause) in [
        ("water.level = 0.4", "water.level", "`water.enabled = true`"),
        ("water.enabled = true", "water.enabled", "`water.level`"),
        ("water = { enabled = true, level = 0 }", "water.enabled", "`water.level`"),
        ("water.material = 'mud'", "water.material", "`water.enabled = true`"),
        (&format!("{land}water.level = 0.4"), "water.level", "`water.enabled = true`"),
    ] {
        let spec = world("", keys);
        assert_one_warning(&spec, key, cause);
        assert_eq!(snapshot(&spec).plan().stratum(0).water_height(), None);
    }
    for keys in [
        "water = { enabled = true, level = 0.4 }",
        "archetype = 'underwater'\nwater.level = 0.4",
        "archetype = 'underwater'\nwater.enabled = false",
        &format!("{land}water.enabled = true"),
        &format!("{land}water = {{ enabled = false, level = 0.4 }}"),
    ] {
        assert_eq!(world("", keys).warnings(), [""; 0], "{keys}");
    }
}

#[test]
fn a_stratum_or_its_passages_are_named_only_if_no_seed_uses_them() {
    for layout in ["fixed = { 0 = 'a' }", "count = 1", "pool = ['a']"] {
        assert_one_warning(&world(&format!("layout.{layout}"), ""), "strata[1]", "\"b\"");
    }
    let spiral = "passages = [{ style = 'spiral', count = 3 }]";
    let last = world("layout.fixed = { 0 = 'b', 1 = 'a' }", spiral);
    assert_one_warning(&last, "passages", "in stratum \"a\" has no effect in the last slot");
    for seed in 0..4 {
        for (count, keys) in [(1, ""), (2, spiral)] {
            let layout =
                format!("seed = {seed}\nlayout = {{ pool = ['a', 'b'], count = {count} }}");
            assert_eq!(world(&layout, keys).warnings(), [""; 0]);
        }
    }
}

#[test]
fn what_nothing_uses_is_named() {
    let prop = "decorations = [{ profile.asset = 'moss' }]";
    for (top, stratum, key, cause) in [
        ("ops.pits.kind = 'pit'", "", "ops.pits", "no stratum"),
        ("biomes.wet = {}", "", "biomes.wet", "no stratum"),
        ("biomes.wet.terrain = {}", "biomes = ['wet']", "biomes.wet.terrain", "surface_world"),
        ("biomes.wet.relief = [0, 0.5]", "biomes = ['wet']", "biomes.wet.relief", "another biome"),
        (
            "biomes.wet.water_material = 'x'",
            "biomes = ['wet']",
            "biomes.wet.water_material",
            "water",
        ),
        ("scatter.near_radius = 9", prop, "scatter.near_radius", "`tier = \"near\"`"),
        ("scatter.max_crossings = 9", "", "scatter.max_crossings", "`decorations`"),
        ("spine = { radius = 0, open_entry = false }", "", "spine.open_entry", "`spine.radius`"),
        (
            "density_volume = { enabled = false, levels = 1 }",
            "",
            "density_volume.levels",
            "enabled",
        ),
        (
            "layout = { pool = ['a'], count = 2, fixed = { 0 = 'a', 1 = 'b' } }",
            "",
            "layout.pool",
            "fixed",
        ),
        ("", "ceiling_material = 'x'", "ceiling_material", "sky"),
        ("", "atmosphere.floor_offset = 9", "atmosphere.floor_offset", "`floor_layer`"),
        ("", "biome_map.cell_size = 9", "biome_map.cell_size", "`biomes`"),
        ("", "veins = [{ rock = 'rock' }]", "veins[0]", "own `rock`"),
        ("rocks.ore = {}", "veins = [{ rock = 'ore', share = 0 }]", "veins[0]", "`share`"),
        ("ops.p = { kind = 'pit', density = 0 }", "ops = [{ op = 'p' }]", "ops.p", "`density`"),
        ("ops.p.kind = 'pit'", "ops = [{ op = 'p', probability = 0 }]", "ops[0]", "`probability`"),
    ] {
        assert_one_warning(&world(top, stratum), key, cause);
    }
}

/// Each case is an archetype, the keys that switch something off, a key of that thing with its value,
/// and the key that the warning must blame.
#[test]
fn a_key_that_is_warned_of_changes_no_terrain() {
    let (caves, land) = ("tunnel_network", "surface_world");
    for (archetype, off, key, value, cause) in [
        (caves, "params.worms = false", "params.worm_range", "30", "`worms`"),
        (caves, "params.worm_strength = 1", "params.worm_threshold", "0.3", "`rock_density`"),
        (caves, "params.room_density = 0", "params.room_variety", "1", "`room_density`"),
        (caves, "", "params.mouth_blend", "9", "`mouth_rise`"),
        (
            caves,
            "params.tunnel_wander = 0",
            "params.tunnel_vertical_wander",
            "1",
            "`tunnel_wander`",
        ),
        (caves, "params.tunnel_ledges = false", "params.ledge_count", "9", "`tunnel_ledges`"),
        (
            caves,
            "params.roughness.amplitude = 0",
            "params.floor_bias",
            "0",
            "`roughness.amplitude`",
        ),
        (caves, "", "params.roughness_warp.wavelength", "2", "`roughness_warp.amplitude`"),
        (caves, "transition = 'hard'", "transition_width", "40", "`transition`"),
        (caves, "", "disturbances.chasm", "{ radius = 30 }", "`chasm.density`"),
        (caves, "", "disturbances.margin", "9", "`density`"),
        (
            "flat_plain",
            "params.column_density = 0",
            "params.column_spacing",
            "9",
            "`column_density`",
        ),
        (
            "vertical_shafts",
            "params.ledge_spacing = 0",
            "params.ledge_depth",
            "2",
            "`ledge_spacing`",
        ),
        (
            "maze",
            "params.roughness.amplitude = 0",
            "params.roughness.wavelength",
            "9",
            "amplitude`",
        ),
        (land, "", "params.terrace_height", "9", "`terrace_strength`"),
        (land, "", "params.layer_spacing", "9", "`layer_depth`"),
        (land, "", "params.cliff_sample", "9", "`cliff_strength`"),
        (land, "", "params.overhang_reach", "9", "`overhang_strength`"),
        (land, "", "params.ceiling_warp", "{ amplitude = 9 }", "`ceiling_ridges.amplitude`"),
        (
            land,
            "params.mountain_strength = 0",
            "params.mountain_wavelength",
            "9",
            "`mountain_strength`",
        ),
        (land, "params.relief_strength = 0", "params.relief_wavelength", "9", "`relief_strength`"),
        (land, "water.level = 0", "params.beach_width", "9", "`water.level`"),
    ] {
        let keys = format!("archetype = '{archetype}'\n{off}\n");
        let (plain, set) = (world("", &keys), world("", &format!("{keys}{key} = {value}")));
        assert_eq!(plain.warnings(), [""; 0], "{keys}");
        assert_one_warning(&set, key, cause);
        assert!(field(&plain) == field(&set), "{key}");
    }
    let passage = |keys: &str| world("", &format!("passages = [{{ {keys} }}]"));
    assert_one_warning(&passage("spiral_turns = 5"), "passages[0].spiral_turns", "\"switchback\"");
    assert!(field(&passage("spiral_turns = 5")) == field(&passage("")));
    let worm = "style = 'worm'";
    assert_one_warning(&passage(&format!("{worm}, crag = true")), "passages[0].crag", "\"worm\"");
    assert!(field(&passage(&format!("{worm}, crag = true"))) == field(&passage(worm)));
    assert!(field(&passage("mid_radius = 3")) != field(&passage("")));
}

/// Every 2 m, in the 64 m cubes around the first stratum's spine.
fn field(spec: &Spec) -> Vec<f32> {
    let snapshot = snapshot(spec);
    let tiles = snapshot.scale().tiles_over([-9.0, -9.0, -32.0], [9.0, 9.0, -32.0], 3).tiles();
    let samples = tiles.flat_map(|tile| {
        let lattice = snapshot.lattice(tile);
        (0..32 * 32 * 32).map(move |index| lattice.at([index % 32, index / 32 % 32, index / 1024]))
    });
    samples.collect()
}

#[test]
fn a_prop_that_is_said_never_to_appear_does_not() {
    let hall = |keys: &str| {
        let stratum =
            "name = 'a'\narchetype = 'flat_plain'\nheight = 32\nparams.column_density = 1";
        parse(&format!("[[strata]]\n{stratum}\n{keys}"))
    };
    let moss = |profile: &str| {
        format!("decorations = [{{ density = 1, profile = {{ asset = 'moss', {profile} }} }}]")
    };
    assert!(props_within(&hall(&moss("surface = 'wall'")), 12.0).len() > 1);
    let lamp = |keys: &str| format!("landmarks = [{{ profile.asset = 'lamp', {keys} }}]");
    let border = "conditions = [{ field = 'biome_border', min = 0.1 }]";
    for (keys, key, cause) in [
        (moss("biome = 'wet'") + "\n[biomes.wet]", "decorations[0]", "\"wet\""),
        (moss("surface = 'floor', slope = [60, 90]"), "decorations[0]", "`profile.slope`"),
        (moss("surface = 'wall', slope = [0, 59]"), "decorations[0]", "`profile.slope`"),
        (moss(border), "decorations[0]", "holds nowhere"),
        (moss("conditions = [{ invert = true }]"), "decorations[0]", "holds nowhere"),
        (moss("") + "\nbiomes = ['wet']\n[biomes.wet]\ndecorations = []", "decorations", "its own"),
        (lamp("anchor = 'passage_mouth'"), "landmarks[0]", "no passage mouth"),
        (lamp("spacing = 16, probability = 0"), "landmarks[0]", "`probability`"),
    ] {
        assert_one_warning(&hall(&keys), key, cause);
        assert_eq!(props_within(&hall(&keys), 12.0), [], "{keys}");
    }
    assert_one_warning(&hall(&moss("water = 'below'")), "decorations[0].profile.water", "dry");
    assert_one_warning(&hall(&lamp("at_descent = false")), "landmarks[0].at_descent", "`anchor`");
}
