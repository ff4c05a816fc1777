//! One value in the several spellings that Unreal has for it.

use glam::{DMat3, DQuat, DVec3};
use serde_json::{Value, json};
use speleo_engine::{CellBuilder, CellCoord, InstructionSet, Snapshot};
use speleo_formats::legacy::parity;
use speleo_formats::parse_world;

use crate::rules::furnished;
use crate::{assert_has, keys, migrated, refusal, two_strata, warned_paths, with};

fn keys_with(pointer: &str, value: Value) -> Value {
    keys(&migrated(&with(two_strata(25.0, 8.0), pointer, value)))
}

#[test]
fn a_float_that_was_widened_is_the_number_that_was_typed() {
    for (widened, typed) in [
        ("0.0099999997764825821", 0.01),
        ("0.00999999978", 0.01),
        ("0.3499999940395355", 0.35),
        ("0.349999994039536", 0.35),
        ("0.123456789", 0.123456789),
    ] {
        let pointer = "/Strates/DA_Tunnels/generationParams/WormThreshold";
        let keys = keys_with(pointer, widened.parse().unwrap());
        assert_eq!(keys["strata"][1]["params"]["worm_threshold"], typed, "{widened}");
    }
    // Taken as it stands, it would give 833.333294 m.
    let frequency = json!(f64::from(0.0003_f32));
    let keys = keys_with("/Strates/DA_Meadow/BiomeMapParams/ReliefFrequency", frequency);
    assert_eq!(keys["strata"][0]["biome_map"]["relief_wavelength"], 833.333333);
}

#[test]
fn a_number_or_a_flag_may_be_text_and_a_seed_keeps_its_bits() {
    assert_eq!(
        keys_with("/Settings/Seed", json!("9007199254740993"))["seed"],
        9007199254740993_i64
    );
    let keys = keys_with("/Settings/bOpenSurfaceEntry", json!("False"));
    assert_eq!(keys["spine"]["open_entry"], false);
}

#[test]
fn a_reference_is_the_same_with_its_class_and_its_quotes() {
    for reference in [
        "DA_Marsh",
        "/Game/B/DA_Marsh",
        "/Game/B/DA_Marsh.DA_Marsh",
        "\"/Game/B/DA_Marsh.DA_Marsh\"",
        "Biome'/Game/B/DA_Marsh.DA_Marsh'",
        "/Script/VoxelForge.Biome'\"/Game/B/DA_Marsh.DA_Marsh\"'",
        "\"/Script/VoxelForge.Biome'/Game/B/DA_Marsh.DA_Marsh'\"",
    ] {
        for list in [json!([reference]), json!(format!("({reference},None)"))] {
            let keys = keys_with("/Strates/DA_Meadow/Biomes", list);
            assert_eq!(keys["strata"][0]["biomes"], json!(["DA_Marsh"]), "{reference}");
        }
    }
    for (reference, asset) in [
        ("Material'\"/Game/M.M\"'", json!("/Game/M.M")),
        ("none", json!(null)),
        ("Ben's", json!("Ben's")),
    ] {
        let keys = keys_with("/Settings/VoxelMaterial", json!(reference));
        assert_eq!(keys["strata"][0]["material"], asset);
    }
}

#[test]
fn a_title_is_the_text_inside_its_macro() {
    let table = r#"LOCTABLE("/Game/Names.Names", "Fen")"#;
    for (text, title) in [
        (r#"NSLOCTEXT("[0123ABCD]", "4567EF", "The Fen")"#, "The Fen"),
        (r#"LOCTEXT("Key", "Ben\'s \"Fen\", (wet)")"#, "Ben's \"Fen\", (wet)"),
        (r#"INVTEXT("Bog")"#, "Bog"),
        ("Bog (north)", "Bog (north)"),
        (table, table),
    ] {
        let export = with(two_strata(25.0, 8.0), "/Biomes/DA_Marsh/BiomeName", json!(text));
        let migration = migrated(&export);
        assert_eq!(keys(&migration)["biomes"]["DA_Marsh"]["title"], title);
        assert_eq!(warned_paths(&migration).contains(&"Biomes.DA_Marsh.BiomeName"), text == table);
    }
}

#[test]
fn a_struct_or_a_list_may_be_text_at_any_depth() {
    let strate = json!({
        "WaterColor": "(R=0.100000,G=0.200000,B=0.300000,A=1.000000)",
        "PassageConfig": "(MouthRadius=16.000000,Style=Spiral)",
        "Disturbances": "()",
        "GameplayTags": "(GameplayTags=((TagName=\"Cave.Wet\")))",
        "Decorations": ["(Note=INVTEXT(\"a, b)\"),Profile=(InstancedMesh=Mesh'\"/Game/A,B.C\"',bCastShadow=False))"],
    });
    assert_has(
        &keys_with("/Strates/DA_Meadow", strate)["strata"][0],
        json!({
            "/water/color": [0.1, 0.2, 0.3, 1], "/passages/mouth_radius": 2, "/passages/style": "spiral",
            "/disturbances/chasm/spacing": 24, "/tags": ["Cave.Wet"],
            "/decorations/0/profile/asset": "/Game/A,B.C", "/decorations/0/profile/cast_shadow": false,
        }),
    );
    let cut = with(two_strata(25.0, 8.0), "/Biomes/DA_Marsh/DebugColor", json!("(R=0.1,G="));
    assert!(refusal(&cut).contains("Biomes.DA_Marsh.DebugColor: has brackets or quotes"));
}

#[test]
fn every_enum_matches_in_any_letter_case() {
    let mut export = with(furnished(), "/TerrainOps/Pits", json!({"Type": "LayerLines"}));
    export = with(export, "/Strates/Maze/GeneratorType", json!("SurfaceWorld"));
    let landmark = json!({"AnchorMode": "HashLattice", "Profile": {"ActorClass": "a"}});
    export = with(export, "/Strates/Maze/Landmarks", json!([landmark]));
    let (text, expected) = (export.to_string(), migrated(&export).toml);
    for (name, shown) in [
        ("SurfaceWorld", "Surface World"),
        ("LayerLines", "layer_lines"),
        ("PassageMouth", "pAssagemOuth"),
        ("HashLattice", "Hash Lattice"),
        ("BiomeBorder", "EType.BIOME_BORDER"),
        ("EStyle::Cascading", "cascading"),
    ] {
        assert!(text.contains(name));
        for spelling in [&name.to_lowercase(), &name.to_uppercase(), shown] {
            let export = text.replace(name, spelling).parse().unwrap();
            assert!(migrated(&export).toml == expected, "{spelling}");
        }
    }
}

/// Where Unreal's `FRotator` takes an asset's X, Y and Z: roll lowers +Y, then pitch raises +X, and
/// then yaw turns +X toward +Y.
fn unreal_axes([pitch, yaw, roll]: [f64; 3]) -> DMat3 {
    let turn = |from: DVec3, toward: DVec3, degrees: f64| {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let moved = |axis: DVec3| {
            let (along, across) = (axis.dot(from), axis.dot(toward));
            axis + from * (along * (cosine - 1.0) - across * sine)
                + toward * (along * sine + across * (cosine - 1.0))
        };
        DMat3::from_cols(moved(DVec3::X), moved(DVec3::Y), moved(DVec3::Z))
    };
    turn(DVec3::X, DVec3::Y, yaw)
        * turn(DVec3::X, DVec3::Z, pitch)
        * turn(DVec3::Y, -DVec3::Z, roll)
}

fn plain_with(profile: Value) -> speleo_engine::spec::Spec {
    let export = json!({
        "CoreVoxelSizeCm": 25,
        "Settings": {"StrateLayoutChunkSizeMeters": 8, "TotalStrates": 1, "StratePool": ["A"]},
        "Strates": {"A": {"GeneratorType": "FlatPlain", "Decorations": [{"SpawnDensity": 1, "Profile": profile}]}},
    });
    parse_world("new.toml", &migrated(&export).toml).unwrap()
}

#[test]
fn a_prop_has_its_old_pose_in_a_left_handed_engine() {
    assert!(unreal_axes([30.0, 0.0, 0.0]).x_axis.abs_diff_eq(DVec3::new(0.866, 0.0, 0.5), 1e-3));
    let first_prop = |angles: [f64; 3], offset: Value| {
        let spec = plain_with(json!({
            "InstancedMesh": "m", "bAlignToSurface": false, "RandomRotation": {"Yaw": 0},
            "RotationOffset": {"Pitch": angles[0], "Yaw": angles[1], "Roll": angles[2]},
            "LocationOffset": offset,
        }));
        let (snapshot, at) = (Snapshot::new(spec, InstructionSet::best()), [20.0, 20.0, -40.0]);
        let cells = CellCoord::over(snapshot.plan(), at, at);
        cells.flat_map(|cell| CellBuilder::new(&snapshot, cell).finish()).next().unwrap()
    };
    for angles in [[30.0, 0.0, 0.0], [0.0, 30.0, 0.0], [0.0, 0.0, 30.0], [20.0, -70.0, 130.0]] {
        // As the embedding guide places it for `Z_UP_LEFT_HANDED`.
        let [x, y, z, w] = first_prop(angles, json!({})).rotation.map(f64::from);
        let placed = DMat3::from_quat(DQuat::from_xyzw(-x, y, -z, w));
        assert!(placed.abs_diff_eq(unreal_axes(angles), 1e-5), "{angles:?}: {placed}");
    }
}

#[test]
fn an_offset_is_mirrored_like_the_axes_and_parity_gives_the_old_one() {
    let offset = json!({"X": 25, "Y": 50, "Z": 100});
    let spec = plain_with(json!({"InstancedMesh": "m", "LocationOffset": offset}));
    let new = spec.def().strata[0].decorations[0].profile.offset;
    assert_eq!(new.map(|length| length.metres()), [0.25, -0.5, 1.0]);
    let old = parity(&spec).into_iter().filter(|(key, _)| key.contains("profile.offset"));
    assert!(old.map(|(_, length)| length).eq([512, 1024, 2048]));
}
