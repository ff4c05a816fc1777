//! Routes, the report and refusals.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use speleo_engine::Plan;
use speleo_formats::legacy::{Options, migrate, parity};
use speleo_formats::parse_world;

use crate::{assert_has, keys, migrated, refusal, two_strata, warned_paths, with};

/// What neither size changes.
fn assert_has_the_fixed_routes(keys: &Value) {
    assert_has(
        keys,
        json!({
            "/seed": 1234, "/spine/radius": 3.5, "/edge": {"radius": 1024, "thickness": 8},
            "/scatter/far_radius": 48, "/scatter/near_radius": 12, "/scatter/near_spacing": 0.5,
            "/ops/DA_Op_Lines": {"kind": "layer_lines", "spacing": 0.75, "amount": 0.5},
        }),
    );
    assert_has(
        &keys["strata"][0],
        json!({
            "/name": "DA_Meadow", "/transition": "hard", "/water/level": 0.27, "/params/cliff_slope": 45,
            "/atmosphere/ceiling_offset": -3.5, "/atmosphere/floor_offset": 2,
            "/passages/style": "switchback", "/passages/mouth_radius": 2.25,
            "/passages/mid_radius": 1.875, "/passages/reach": [4, 12], "/passages/distance": [8, 24],
        }),
    );
    assert_has(
        &keys["strata"][1],
        json!({
            "/seal": 0.5, "/disturbances/chasm/spacing": 24, "/params/room_spacing": 32,
            "/params/room_radius": [4, 9], "/params/tunnel_radius": [1.5, 2], "/params/hub_radius": 6,
            "/params/tunnel_max_length": 90, "/params/worm_wavelength": 12.5,
            "/params/warp": {"amplitude": 2, "wavelength": 8.333333},
            "/params/roughness": {"amplitude": 0.25, "wavelength": 1.25},
        }),
    );
}

#[test]
fn a_25_cm_world_of_8_m_chunks_converts_by_each_fields_route() {
    let keys = keys(&migrated(&two_strata(25.0, 8.0)));
    assert_has_the_fixed_routes(&keys);
    assert_has(&keys, json!({"/voxel_size": 0.25, "/layout/gap": 8, "/strata/1/height": 48}));
    assert_has(
        &keys["strata"][0],
        json!({
            "/height": 80, "/transition_width": 16, "/seal": 1, "/params/beach_width": 3,
            "/params/elevation": {"amplitude": 24, "wavelength": 50},
            "/params/mountain_wavelength": 20.833333,
            "/params/warp": {"amplitude": 12, "wavelength": 31.25},
            "/biome_map/cell_size": 150, "/biome_map/border_blend": 30,
            "/biome_map/moisture_wavelength": 625,
        }),
    );
}

#[test]
fn half_the_sizes_halve_the_core_and_layout_routes_alone() {
    let keys = keys(&migrated(&two_strata(12.5, 4.0)));
    assert_has_the_fixed_routes(&keys);
    assert_has(&keys, json!({"/voxel_size": 0.125, "/layout/gap": 4, "/strata/1/height": 24}));
    assert_has(
        &keys["strata"][0],
        json!({
            "/height": 40, "/transition_width": 8, "/seal": 0.5, "/params/beach_width": 1.5,
            "/params/elevation": {"amplitude": 12, "wavelength": 25},
            "/params/mountain_wavelength": 10.416667,
            "/params/warp": {"amplitude": 6, "wavelength": 15.625},
            "/biome_map/cell_size": 75, "/biome_map/border_blend": 15,
            "/biome_map/moisture_wavelength": 312.5,
        }),
    );
}

#[test]
fn every_length_comes_back_to_its_old_integer() {
    for (core_cm, chunk_m, bounds) in [
        (25.0, 8.0, [0.0, -80.0, -88.0, -136.0]),
        (12.5, 4.0, [0.0, -40.0, -44.0, -68.0]),
        (17.3, 8.0, [0.0, -80.0, -88.0, -136.0]),
    ] {
        let migration = migrated(&two_strata(core_cm, chunk_m));
        let spec = parse_world("new.toml", &migration.toml).unwrap();
        let lengths: BTreeMap<_, _> = parity(&spec).into_iter().collect();
        let mut compared = 0;
        for field in migration.report.converted.iter().chain(&migration.report.defaulted) {
            let (Some(key), Some(old)) = (&field.key, field.old.as_f64()) else { continue };
            let voxels = match field.route {
                "owner" | "core" => old,
                "owner_freq" | "core_freq" => 1.0 / if old > 0.0 { old } else { 0.012 },
                "chunk" => old * 32.0,
                "layout" => old * chunk_m * 8.0,
                "cm" => old / 12.5,
                _ => continue,
            };
            let key = key.replace("passages.", "passages[0].");
            assert_eq!(lengths[&key], (voxels * 256.0).round() as i64, "{key}");
            compared += 1;
        }
        assert!(compared == lengths.len() && compared > 100, "{compared} of {}", lengths.len());
        let plan = Plan::new(spec);
        assert!(plan.strata().flat_map(|stratum| [stratum.top, stratum.bottom]).eq(bounds));
    }
}

#[test]
fn a_length_is_rounded_once_and_half_away_from_zero() {
    let mut export =
        with(two_strata(25.0, 8.0), "/Strates/DA_Meadow/CeilingLayerZOffset", json!(-0.78125));
    export = with(export, "/Settings/OriginSpineRadius", json!(28.0625));
    // It is 0.5/256 voxels, or 244.14 µm, and 244 µm is less than that half.
    export = with(export, "/Settings/MaxBrushRadius", json!(0.001953125));
    let migration = migrated(&export);
    assert_has(
        &keys(&migration),
        json!({
            "/strata/0/atmosphere/ceiling_offset": -0.007813, "/spine/radius": 3.507813,
        }),
    );
    assert!(warned_paths(&migration).contains(&"Settings.MaxBrushRadius"));
}

#[test]
fn the_report_accounts_for_what_was_not_simply_converted() {
    let mut export = with(two_strata(25.0, 8.0), "/Settings/bGenerateSkirts", json!(true));
    export = with(export, "/Settings/ViewDistanceXY", json!(20));
    export = with(export, "/Settings/OriginSpineRadios", json!(1));
    export = with(export, "/Strates/DA_Meadow/MazeParams", json!({"CellSize": "unread"}));
    export = with(export, "/Strates/DA_Tunnels/generationParams/tunnelMinRadius", json!(7));
    let migration = migrated(&export);
    assert_has(
        &json!(migration.report),
        json!({
            "/deprecated/0/path": "Strates.DA_Tunnels.generationParams.tunnelFloorTerraceStepHeight",
            "/deprecated/0/old": 3, "/dropped/0/path": "Settings.bGenerateSkirts",
            "/dropped/1/path": "Strates.DA_Meadow.MazeParams", "/dropped/2": null,
        }),
    );
    let text = migration.report.to_string();
    for line in [
        "chunk       Settings.ViewDistanceXY 20 -> (report only) 80",
        "owner       Settings.EdgeSealThickness 64 -> edge.thickness 8",
        "Settings.OriginSpineRadios: is not a known field; did you mean `OriginSpineRadius`?",
        "SurfaceParams.MountainFrequency: is 0, so the old default 0.012 is used",
        "tunnelMinRadius: makes it 1.75 m across, and the walker is 1.76 m tall",
    ] {
        assert!(text.contains(line), "{line}");
    }
    assert_eq!(migration.report.warnings.len(), 3);
}

#[test]
fn an_error_gives_its_json_path() {
    let tunnels = "/Strates/DA_Tunnels/generationParams";
    let cases = [
        ("/CoreVoxelSizeCm", json!(50), "CoreVoxelSizeCm: must be from 12.5 to 25, not 50"),
        ("/Settings", json!({}), "Settings.StrateLayoutChunkSizeMeters: is required"),
        ("/Settings/Seed", json!("one"), "Settings.Seed: must be a plain number, not \"one\""),
        ("/Settings/seed", json!(1), "Settings.seed: differs only in letter case from \"Seed\""),
        ("/Settings/TotalStrates", json!(2.5), "Settings.TotalStrates: becomes `layout.count`"),
        (
            "/Settings/TotalStrates",
            json!(3),
            "Settings.TotalStrates: becomes `layout`, which leaves",
        ),
        ("/Settings/Season", json!("/Game/S.S"), "Settings.Season: is set, but the export has no"),
        ("/Settings/StratePool", json!(["X'/Game/A.B'"]), "Settings.StratePool[0]: names nothing"),
        (
            "/Strates/DA_Meadow/GeneratorType",
            json!("Cave"),
            "Strates.DA_Meadow.GeneratorType: must",
        ),
        (
            "/Strates/DA_Meadow/PassageConfig/Style",
            json!("Zigzag"),
            "Strates.DA_Meadow.PassageConfig.Style:",
        ),
        (
            "/Strates/DA_Meadow/PassageConfig/Segments",
            json!(99),
            "Strates.DA_Meadow.PassageConfig.Segments:",
        ),
        (
            "/Biomes/DA_Marsh/DebugColor",
            json!({"G": true}),
            "Biomes.DA_Marsh.DebugColor.G: must be",
        ),
        (
            &format!("{tunnels}/wormFrequency"),
            json!(1e-300),
            "Strates.DA_Tunnels.generationParams.wormF",
        ),
        (
            &format!("{tunnels}/minRoomRadius"),
            json!(80),
            "Strates.DA_Tunnels.generationParams.minRoomRadius:",
        ),
        (
            &format!("{tunnels}/roomSpacing"),
            json!(8000),
            "Strates.DA_Tunnels.generationParams.roomSpacing: becomes \
             `strata[1].params.room_spacing`, which must be from 8 to 512, not 1000",
        ),
    ];
    for (pointer, value, expected) in cases {
        let error = refusal(&with(two_strata(25.0, 8.0), pointer, value));
        assert!(error.starts_with(&format!("old.json: {expected}")), "{error} is not {expected}");
    }
    assert!(
        refusal(&json!({"Settings": {}})).starts_with("old.json: CoreVoxelSizeCm: is required")
    );
}

#[test]
fn migrated_input_is_not_converted_twice() {
    let again = migrate("new.toml", &migrated(&two_strata(25.0, 8.0)).toml, &Options::default());
    assert!(again.unwrap_err().to_string().contains("is already migrated"));
}

#[test]
fn a_value_of_any_type_in_any_place_is_refused_or_gives_a_valid_world() {
    fn pointers(value: &Value, pointer: String, all: &mut Vec<String>) {
        for (key, inner) in value.as_object().into_iter().flatten() {
            pointers(inner, format!("{pointer}/{key}"), all);
        }
        for (index, inner) in value.as_array().into_iter().flatten().enumerate() {
            pointers(inner, format!("{pointer}/{index}"), all);
        }
        all.push(pointer);
    }
    let (export, mut all) = (crate::rules::furnished(), Vec::new());
    pointers(&export, String::new(), &mut all);
    let mut accepted = 0;
    for pointer in &all {
        for value in [json!(null), json!(-1e308), json!(0), json!("\n"), json!([{}]), json!({})] {
            let text = with(export.clone(), pointer, value).to_string();
            if let Ok(migration) = migrate("old.json", &text, &Options::default()) {
                parse_world(pointer, &migration.toml).unwrap();
                accepted += 1;
            }
        }
    }
    assert!((50..all.len() * 3).contains(&accepted), "{accepted}");
}
