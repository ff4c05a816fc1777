//! The step from an old season to a manifest.

use serde_json::{Value, json};
use speleo_formats::legacy::{Options, migrate};
use speleo_formats::parse_season;

use crate::{assert_has, keys, migrated, refusal, two_strata, warned_paths, with};

fn export() -> Value {
    let lower = json!({
        "depth_index": 1, "seed": 22, "archetype": "FlatPlain", "height_in_chunks": 4,
        "source_definition_path": "", "uses_recipe": true, "boss_slot": true,
        "parameters": {"slab": {"ColumnDensity": 0}, "maze": {"CellSize": 1}},
    });
    let upper = json!({
        "depth_index": 0, "seed": -3, "archetype": "Underwater", "selection_reason": "outlier",
        "height_in_chunks": {"kind": "int", "value": 5}, "uses_regions": false,
        "source_definition_path": "/Game/S/DA_Tunnels.DA_Tunnels", "metrics": {"air": 2},
        "parameters": {"tunnel_network": {
            // The bits are 200.
            "RoomSpacing": {"kind": "float", "value": 199.9, "bits": "0x43480000"},
            "TunnelMinRadius": 8, "StrateTopWorldZ": 0,
            "PitDensity": 0.5, "PitDepth": 16, "ArchDensity": 0, "ArchMinRadius": 4,
        }},
    });
    let season = json!({
        "format": "VoxelForgeSeasonManifest", "schema_version": 2, "season": 7, "seed": 99,
        "inter_strate_gap_chunks": 2, "origin_spine_radius": 40, "world_radius_voxels": 4000,
        "strates": [lower, upper], "content_hash": "da39a3ee",
    });
    with(two_strata(25.0, 8.0), "/Season", season)
}

#[test]
fn a_season_becomes_a_manifest_with_fresh_metrics_and_hash() {
    let migration = migrated(&export());
    let manifest = migration.manifest.as_ref().unwrap();
    assert_has(&keys(&migration), json!({"/layout/season": "season.json", "/layout/gap": 8}));
    let document: Value = manifest.text.parse().unwrap();
    assert_has(
        &document,
        json!({
            "/schema": 3, "/season": 7, "/seed": 99, "/gap": 16, "/spine/radius": 5,
            "/edge": {"radius": 500, "thickness": 8}, "/scatter/far_radius": 48, "/biomes": {},
            "/ops/slot_0_pit": {"kind": "pit", "density": 0.5, "radius": [0.5, 1.25], "depth": 2},
            "/ops/slot_0_arch": null, "/content_hash": manifest.content_hash,
        }),
    );
    assert_has(
        &document["slots"][0],
        json!({
            "/seed": -3, "/reason": "outlier", "/boss": false, "/stratum/title": "Tunnels",
            "/stratum/archetype": "underwater", "/stratum/height": 40,
            "/stratum/params/room_spacing": 25, "/stratum/params/room_radius": [2, 5],
            "/stratum/ops/0/op": "DA_Op_Lines", "/stratum/ops/1/op": "slot_0_pit",
            "/stratum/ops/1/everywhere": true, "/stratum/passages/0/count": 1,
        }),
    );
    assert_has(
        &document["slots"][1],
        json!({
            "/boss": true, "/stratum/name": "slot_1", "/stratum/passages/0/count": 0,
        }),
    );

    // The hall is 35% of 32 m high, and its roof hangs down by less than a metre.
    let season = parse_season("season.json", &manifest.text).unwrap();
    assert!((10.2..11.3).contains(&season.slots()[1].metrics.headroom));
    assert_eq!(
        warned_paths(&migration)[..2],
        ["Season.strates[0]", "Season.strates[0].uses_recipe"]
    );
    assert!(
        migration.report.to_string().contains("Season.content_hash \"da39a3ee\": not verified")
    );

    let again = migrate("season.json", &manifest.text, &Options::default());
    assert!(again.unwrap_err().to_string().contains("is already migrated"));
}

#[test]
fn a_season_needs_no_strates_of_the_worlds_own() {
    let mut export = with(export(), "/Season/strates/1/source_definition_path", json!(null));
    export = with(export, "/Settings", json!({"StrateLayoutChunkSizeMeters": 8, "Season": "S.S"}));
    assert!(migrated(&with(export, "/Strates", json!({}))).manifest.is_some());
}

#[test]
fn an_error_in_a_season_gives_its_json_path() {
    let spacing = "/strates/1/parameters/tunnel_network/RoomSpacing";
    for (pointer, value, expected) in [
        ("/schema_version", json!(1), "schema_version: must be 2, not 1"),
        ("/format", json!("Other"), "format: must be \"VoxelForgeSeasonManifest\""),
        ("/inter_strate_gap_chunks", json!(-1), "inter_strate_gap_chunks: becomes `gap`"),
        ("/strates", json!([]), "strates: must have 1 to 256 entries"),
        ("/strates/0/uses_regions", json!(true), "strates[0].uses_regions: is set"),
        (
            "/strates/0/depth_index",
            json!(0),
            "strates[1].depth_index: must be a number from 0 to 1",
        ),
        ("/strates/0/seed", json!(0.5), "strates[0].seed: becomes `slots[1].seed`"),
        ("/strates/0/archetype", json!("Hall"), "strates[0].archetype: must be one of"),
        ("/strates/0/height_in_chunks", json!(300), "strates[0].height_in_chunks: becomes"),
        (
            "/strates/0/source_definition_path",
            json!("A.B"),
            "strates[0].source_definition_path: names",
        ),
        (spacing, json!(1e5), "strates[1].parameters.tunnel_network.RoomSpacing: becomes"),
        (
            spacing,
            json!({"bits": "7FC00000"}),
            "strates[1].parameters.tunnel_network.RoomSpacing.bits:",
        ),
    ] {
        let error = refusal(&with(export(), &format!("/Season{pointer}"), value));
        assert!(
            error.starts_with(&format!("old.json: Season.{expected}")),
            "{error} is not {expected}"
        );
    }
}
