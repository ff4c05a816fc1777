//! Migration of VoxelForge exports. Every expected number is worked by hand.

mod rules;
mod season;
mod spellings;
mod tables;
mod world;

use serde_json::{Value, json};
use speleo_formats::legacy::{Migration, Options, migrate};

/// A meadow over tunnels.
fn two_strata(core_voxel_cm: f64, layout_chunk_m: f64) -> Value {
    let meadow = json!({
        "StrateName": "Meadow", "GeneratorType": "SurfaceWorld", "TransitionType": "Hard",
        "StrateHeightInChunks": 10, "bHasWater": true, "CeilingLayerZOffset": -350,
        "Biomes": ["DA_Marsh"], "BiomeMapParams": {"CellSize": 600},
        "SurfaceParams": {
            "ElevationRange": 96, "ContinentFrequency": 0.005, "MountainFrequency": 0,
            "CliffSlopeThreshold": 1,
        },
        "PassageConfig": {"Style": "Straight", "MouthRadius": 18, "MidRadius": 15},
    });
    let tunnels = json!({
        "strateName": "Tunnels", "generatorType": "ECaveGeneratorType::TunnelNetwork",
        "strateHeightInChunks": 6,
        "terrainOperations": [{"operation": "DA_Op_Lines", "probability": 0.25}],
        "generationParams": {
            "roomSpacing": 256, "minRoomRadius": 32, "maxRoomRadius": 72, "wormFrequency": 0.01,
            "tunnelMinRadius": 12, "tunnelMaxRadius": 16, "maxTunnelLength": 720,
            "tunnelFloorTerraceStepHeight": 3,
        },
    });
    json!({
        "CoreVoxelSizeCm": core_voxel_cm,
        "Settings": {
            "StrateLayoutChunkSizeMeters": layout_chunk_m, "Seed": 1234, "TotalStrates": 2,
            "FixedStrates": {"0": "/Game/Strates/DA_Meadow.DA_Meadow", "1": "DA_Tunnels"},
            "InterStrateGapChunks": 1, "OriginSpineRadius": 28, "WorldRadiusVoxels": 8192,
            "DecorationRadiusChunks": 12,
        },
        "Strates": {"DA_Tunnels": tunnels, "DA_Meadow": meadow},
        "Biomes": {"DA_Marsh": {"MoistureMin": 0.6, "MaterialPaletteIndex": 3}},
        "TerrainOps": {
            "DA_Op_Lines": {"Type": "LayerLines", "LayerLineSpacing": 6, "LayerLineDepth": 0.5},
        },
    })
}

fn migrated(export: &Value) -> Migration {
    migrate("old.json", &export.to_string(), &Options::default()).unwrap_or_else(|e| panic!("{e}"))
}

fn refusal(export: &Value) -> String {
    migrate("old.json", &export.to_string(), &Options::default()).unwrap_err().to_string()
}

/// Sets the value at a JSON pointer, and makes the objects above it.
fn with(mut export: Value, pointer: &str, value: Value) -> Value {
    let place =
        pointer.split('/').skip(1).fold(&mut export, |place, step| match step.parse::<usize>() {
            Ok(index) if place.is_array() => &mut place[index],
            _ => &mut place[step],
        });
    *place = value;
    export
}

/// The keys as they are written, with no default filled in.
fn keys(migration: &Migration) -> Value {
    json!(migration.toml.parse::<toml::Table>().unwrap())
}

/// `expected` maps JSON pointers to values, and to null where there must be none.
#[track_caller]
fn assert_has(keys: &Value, expected: Value) {
    for (pointer, value) in expected.as_object().unwrap() {
        assert_eq!(keys.pointer(pointer).unwrap_or(&Value::Null), value, "{pointer}");
    }
}

fn warned_paths(migration: &Migration) -> Vec<&str> {
    migration.report.warnings.iter().map(|warning| warning.path.as_str()).collect()
}
