//! Data tables.

use serde_json::{Value, json};
use speleo_formats::legacy::{Options, migrate};

use crate::{assert_has, keys};

const MAZE: &str = "FMazeGenerationParams";

fn convert(row_struct: &str, core_voxel_cm: Option<f64>, text: &str) -> Result<Value, String> {
    let mut options = Options::default();
    (options.row_struct, options.core_voxel_cm) = (Some(row_struct.to_owned()), core_voxel_cm);
    migrate("table", text, &options).map(|done| keys(&done)).map_err(|error| error.to_string())
}

#[test]
fn every_form_of_a_table_gives_the_same_rows() {
    let row = |cell_size: i32, corridor_radius: f64| {
        json!({"seal": 0.5, "params": {
            "cell_size": cell_size, "corridor_radius": corridor_radius, "branching": 0.7,
            "verticality": 0.3, "roughness": {"amplitude": 0.25},
        }})
    };
    for text in [
        "---,CellSize,CorridorRadius\nWide,\"128.000000\",\"20.500000\"\nThe rest,,\n",
        "\u{FEFF}sep=;\r\nMazes;;\r\n\r\nName;corridorRadius; CellSize ;\r\nWide;20,5;128;\r\n;;;\r\nThe rest;;;",
        "\t\tCellSize\tCorridorRadius\n\tWide\t1.28E2\t20.5\n\tThe rest\t64\t12.5",
        r#"[{"Name": "Wide", "cellSize": 128, "CorridorRadius": 20.5}, {"name": "The rest"}]"#,
    ] {
        let expected = json!({"Wide": row(16, 2.5625), "The rest": row(8, 1.5625)});
        assert_eq!(convert(MAZE, None, text), Ok(expected), "{text}");
    }
}

#[test]
fn cells_hold_structs_and_lists_as_unreal_writes_them() {
    let text = r#"---,InstancedMesh,bAlignToSurface,LocationOffset,Conditions,RequiredBiome
Fern,"/Game/A,B.Fern",False,"(X=50.0,Z=-25.0)","((Type=Moisture,Min=0.5),(Type=""Relief""))",B'/Game/B.Fen'
Bare,None,TRUE,(),,None"#;
    assert_has(
        &convert("placementprofile", None, text).unwrap(),
        json!({
            "/Fern/asset": "/Game/A,B.Fern", "/Fern/align": false, "/Fern/offset": [0.5, 0, -0.25],
            "/Fern/conditions/0/min": 0.5, "/Fern/conditions/1/field": "relief", "/Fern/biome": "Fen",
            "/Bare/asset": null, "/Bare/align": true, "/Bare/offset": [0, 0, 0],
        }),
    );
}

#[test]
fn a_size_is_required_only_where_a_route_needs_it() {
    let table = "---,CellSize\nA,400";
    let missing = convert("FBiomeMapParams", None, table).unwrap_err();
    assert_eq!(missing, "table: --core-voxel-cm is required for FBiomeMapParams");
    assert_eq!(convert("FBiomeMapParams", Some(12.5), table).unwrap()["A"]["cell_size"], 50);
    let strates = convert("UVoxelStrateDefinition", Some(25.0), r#"[{"Name": "A"}]"#);
    assert!(strates.unwrap_err().contains("--layout-chunk-m is required"));
}

#[test]
fn a_doubtful_table_is_refused_with_its_place() {
    let deep = format!("---,Conditions\nA,{}", "(".repeat(100_000));
    for (row_struct, text, expected) in [
        (MAZE, "---,CellSize\nA,wide", "A.CellSize: must be a plain number, not \"wide\""),
        (MAZE, "---;CellSize\nA;1,024", "A.CellSize: must be a number whose comma cannot"),
        (
            MAZE,
            "---,CellSize\nA,9000",
            "A.CellSize: becomes `A.params.cell_size`, which must be from 4",
        ),
        (MAZE, "---,CellSize\nA,64,5", "line 2 has a value in column 3, which has no heading"),
        (MAZE, "---,CellSize,Verticality\nA,64", "line 2 has 2 cells, and the header has 3"),
        (MAZE, "---,CellSize,CellSize\nA,64,65", "line 2 has two values for \"CellSize\""),
        (MAZE, "---,CellSize\nA,64\nA,65", "row 2 needs a name that no other row has"),
        (MAZE, "CellSize,Verticality\n64,0", "must have the rows' names in its first column"),
        (MAZE, "---,Width\nA,64", "has no header line that names a field of"),
        (MAZE, r#"[{"Name": "A", "CellSize": "64"}]"#, "[0].CellSize: must be a number"),
        (MAZE, r#"[{"CellSize": 64}]"#, "[0].Name: is required"),
        ("FMazeGenerationParms", "---,CellSize\nA,64", "did you mean `FMazeGenerationParams`?"),
        ("FStratePassageConfig", "---,Segments\nA,99", "A.Segments: becomes `A.segments`"),
        ("UVoxelTerrainOpDefinition", "---,TerraceHardness\nA,2", "A.TerraceHardness: becomes"),
        ("FPlacementProfile", &deep, "line 2 has a value for Conditions whose brackets"),
    ] {
        let error = convert(row_struct, None, text).unwrap_err();
        assert!(error.contains(expected), "{error} lacks {expected}");
    }
}
