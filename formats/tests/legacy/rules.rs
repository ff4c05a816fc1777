//! Fields whose fate depends on others.

use serde_json::{Value, json};
use speleo_formats::parse_world;

use crate::{assert_has, keys, migrated, two_strata, warned_paths, with};

const ODD_NAME: &str = "a.b \"c\"\n[d]";

pub fn furnished() -> Value {
    let tree = json!({
        "Profile": {
            "InstancedMesh": "/Game/SM_Tree.SM_Tree", "ActorClass": "/Game/BP.BP_C",
            "bRequireWaterRelative": true, "RequiredBiome": "Def'/Game/B/da_hills.DA_HILLS'",
            "LocationOffset": {"z": 150}, "RandomRotation": {"Pitch": 10},
            "RotationOffset": {"Pitch": 1, "Yaw": 2, "Roll": 3},
            "Conditions": [{"Type": "BiomeBorder", "Max": 0.25}],
        },
        "Companions": [{
            "Profile": {"ActorClass": "stone", "bPlaceBelowWater": true},
            "SubCompanions": [{"Profile": {"InstancedMesh": "None"}}, {"Profile": {"InstancedMesh": "moss"}}],
        }],
    });
    let sun = json!({
        "Profile": {"ActorClass": "sun", "bRequireWaterRelative": true, "bPlaceBelowWater": true},
        "AnchorMode": "PassageMouth", "bIsLightOrb": true, "bSuppressDecorationsUnder": true,
    });
    json!({
        "CoreVoxelSizeCm": 20,
        "Settings": {
            "StrateLayoutChunkSizeMeters": 8, "Seed": -7, "VoxelMaterial": "M_Rock",
            "StratePool": [ODD_NAME, null, "Maze"],
        },
        "Strates": {
            ODD_NAME: {
                "Decorations": [{}, tree], "OverrideMaterial": "M_Own", "bEnableWorms": false,
                "Landmarks": [sun, {"Profile": {"ActorClass": "ruin"}, "OrbIntensity": 9}],
                "GameplayTags": {"GameplayTags": [{"TagName": "Cave.Wet"}]},
                "TerrainOperations": [{"Operation": ""}, {"Operation": "Pits"}],
                "PassageConfig": {"Style": "EStyle::Cascading"},
                "GenerationParams": {"TunnelMinRadius": 8},
            },
            "Maze": {
                "GeneratorType": "Maze", "GameplayTags": ["Dark"],
                "TerrainOperations": [{"Operation": "Pits"}],
            },
        },
        "Biomes": {
            "DA_Hills": {
                "bOverrideTerrain": true, "bOverrideAtmosphere": true, "FogColor": {"R": 1},
                "SurfaceParams": {"LayerLineDepth": 2, "BoundarySealThickness": 9},
            },
            "DA_Plain": {"bOverrideTerrain": true, "GeneratorType": "Maze", "Decorations": []},
        },
        "TerrainOps": {"Pits": {"Type": "Pit", "PitDepth": 40, "ArchDensity": 1}},
    })
}

#[test]
fn props_take_nested_defaults_member_by_member() {
    let keys = keys(&migrated(&furnished()));
    assert_has(
        &keys["strata"][0]["decorations"],
        json!({
            "/0/profile/asset": "/Game/SM_Tree.SM_Tree", "/0/profile/water": "above",
            "/0/profile/biome": "DA_Hills", "/0/profile/offset": [0, 0, 1.5],
            "/0/profile/rotation": [3, -1, -2], "/0/profile/random_rotation": [0, 10, 360],
            "/0/profile/scale": [0.8, 1.2], "/1": null,
            "/0/profile/conditions": [{"field": "biome_border", "min": 0, "max": 0.25, "invert": false}],
            "/0/companions/0/profile/asset": "stone", "/0/companions/0/profile/water": "any",
            "/0/companions/0/radius": [0.25, 0.75], "/0/companions/0/companions/0/count": [1, 2],
            "/0/companions/0/companions/0/profile/asset": "moss",
        }),
    );
    assert_has(
        &keys["strata"][0]["landmarks"],
        json!({
            "/0/anchor": "passage_mouth", "/0/clear_radius": 8, "/0/orb/falloff": 250,
            "/0/profile/water": "below", "/0/profile/surface": "ceiling", "/0/profile/align": false,
            "/0/profile/scale": [1, 1], "/1/anchor": "lattice", "/1/spacing": 256,
            "/1/clear_radius": 0, "/1/orb": null,
        }),
    );
}

#[test]
fn flags_and_types_select_what_is_converted() {
    let migration = migrated(&furnished());
    assert_has(
        &keys(&migration),
        json!({
            "/seed": -7, "/layout/pool": [ODD_NAME, "Maze"], "/strata/0/name": ODD_NAME,
            "/strata/0/material": "M_Own", "/strata/1/material": "M_Rock",
            "/strata/0/tags": ["Cave.Wet"], "/strata/1/tags": ["Dark"],
            "/strata/0/params/worms": false, "/strata/0/passages/style": "cascade",
            "/strata/0/ops": [{"op": "Pits", "weight": 1, "probability": 0.5}], "/strata/1/ops": null,
            "/ops/Pits": {"kind": "pit", "density": 0.1, "radius": [0.5, 1.25], "depth": 5},
            "/biomes/DA_Hills/terrain/layer_depth": 0.4, "/biomes/DA_Hills/terrain/seal": null,
            "/biomes/DA_Hills/atmosphere/fog_color": [1, 0.05, 0.1, 1],
            "/biomes/DA_Plain/terrain": null, "/biomes/DA_Plain/atmosphere": null,
            "/biomes/DA_Plain/decorations": null,
        }),
    );
    let own = |path: &str| format!("Strates.{ODD_NAME}.{path}");
    assert_eq!(
        warned_paths(&migration),
        [
            "Settings.StratePool[1]",
            "Strates.Maze.TerrainOperations",
            &own("Decorations[0]"),
            &own("Decorations[1].Companions[0].SubCompanions[0]"),
            &own("TerrainOperations[0]"),
        ]
    );
    assert_eq!(parse_world("new.toml", &migration.toml).unwrap().def().seed, u64::MAX - 6);
}

#[test]
fn each_generator_has_its_own_old_defaults() {
    for (generator, pointer, value) in [
        ("TunnelNetwork", "/params/tunnel_radius", json!([0.75, 1])),
        ("Underwater", "/params/room_spacing", json!(16)),
        ("FlatPlain", "/params/column_spacing", json!(12)),
        (
            "CrystalChamber",
            "/params/ceiling_roughness",
            json!({"amplitude": 0.75, "wavelength": 3.125}),
        ),
        ("Maze", "/params/corridor_radius", json!(1.5625)),
        ("SurfaceWorld", "/params/overhang_slope", json!(16.699244)),
        ("VerticalShafts", "/params/ledge_spacing", json!(4)),
        ("FloatingIslands", "/params/island_radius", json!([3, 6])),
    ] {
        let strate = json!({"GeneratorType": generator});
        let migration = migrated(&with(two_strata(25.0, 8.0), "/Strates/DA_Meadow", strate));
        assert_eq!(keys(&migration)["strata"][0].pointer(pointer), Some(&value), "{generator}");
        parse_world(generator, &migration.toml).unwrap();
    }
}
