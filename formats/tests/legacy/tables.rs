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
        "\t\tCellSize\tCorridorRadius\n\t\t(voxels)\t-\n\tWide\t1.28E2\t20.5\n\tThe rest\t64\t12.5",
        r#"[{"Name": "Wide", "cellSize": 128, "CorridorRadius": 20.5}, {"name": " The rest "}]"#,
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
    let long = format!("---,CellSize\n{}", "a\n".repeat(1 << 19));
    for (row_struct, text, expected) in [
        (MAZE, &*long, "has more than the limit of 524288 rows"),
        (MAZE, "---,CellSize\nA,wide", "A.CellSize: must be a plain number, not \"wide\""),
        (MAZE, "---;CellSize\nA;1,024", "A.CellSize: \"1,024\" could be 1024 or 1.024"),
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
        (MAZE, "---,CellSize\nA,64\n\n,65", "line 4 has no name in column 1"),
        (MAZE, "// mazes\n[]", "has a comment or a code fence around its JSON"),
        (MAZE, "---,Width\nA,64", "has no header line that names a field of"),
        (MAZE, r#"[{"Name": "A", "CellSize": "6,4"}]"#, "[0].CellSize: must be a plain number"),
        (MAZE, r#"[{"CellSize": 64}]"#, "[0].Name: is required"),
        ("FMazeGenerationParms", "---,CellSize\nA,64", "did you mean `FMazeGenerationParams`?"),
        ("FStratePassageConfig", "---,Segments\nA,99", "A.Segments: becomes `A.segments`"),
        ("UVoxelTerrainOpDefinition", "---,TerraceHardness\nA,2", "A.TerraceHardness: becomes"),
        ("FPlacementProfile", &deep, "A.Conditions: has brackets or quotes that do not match"),
    ] {
        let error = convert(row_struct, None, text).unwrap_err();
        assert!(error.contains(expected), "{error} lacks {expected}");
    }
}

/// The rows' names, and the warnings.
fn outline(text: &str) -> (Vec<String>, Vec<String>) {
    let mut options = Options::default();
    options.row_struct = Some(MAZE.to_owned());
    let done = migrate("table", text, &options).unwrap_or_else(|error| panic!("{text}: {error}"));
    let warnings = done.report.warnings.iter().map(|it| format!("{} {}", it.path, it.message));
    (keys(&done).as_object().unwrap().keys().cloned().collect(), warnings.collect())
}

#[test]
fn the_other_cells_tell_a_thousands_mark_from_a_decimal_one() {
    let radius_of = |text: &str| {
        let keys = convert("FStrateGenerationParams", None, text)?;
        Ok::<_, String>(keys["A"]["params"]["hub_radius"].as_f64().unwrap())
    };
    for (delimiter, radius, other, metres) in [
        (';', "1.000", "2,5", 125.0),
        (';', "1,000", "2.5", 125.0),
        (';', "48,125", "0,125", 6.015625),
        (';', "48.125", "2.5", 6.015625),
        (',', "48.125", "2", 6.015625),
        (',', "1.000", "\"2,5\"", 125.0),
        (',', "\"1,000.5\"", "2", 125.0625),
        (';', "1.000,5", "2", 125.0625),
        (';', "1\u{202F}000", "2", 125.0),
        (';', "1'000", "2", 125.0),
        (';', "1,00E+03", "2", 125.0),
    ] {
        let rows = [["Name", "OriginRoomRadius", "SurfaceRoughness"], ["A", radius, other]];
        let text = rows.map(|row| row.join(&delimiter.to_string())).join("\n");
        assert_eq!(radius_of(&text), Ok(metres), "{text}");
    }
    for rows in ["A;1.000;2", "A;1.000;2,5\nB;48;2.5"] {
        let error = radius_of(&format!("Name;OriginRoomRadius;SurfaceRoughness\n{rows}"));
        assert!(error.unwrap_err().contains("A.OriginRoomRadius: \"1.000\" could be 1 or 1000"));
    }
    let (_, warnings) = outline("Name;CellSize;Verticality\nA;1.000;0,5");
    assert_eq!(
        warnings,
        ["A.CellSize is \"1.000\", read as 1000, as other cells have decimal commas"]
    );
}

#[test]
fn a_percentage_is_a_share_and_a_heading_may_be_as_the_editor_shows_it() {
    let text = ",Branch Probability,Row Name,cell_size\n0,35%,A,128";
    assert_has(
        &convert(MAZE, None, text).unwrap(),
        json!({"/A/params/branching": 0.35, "/A/params/cell_size": 16}),
    );
}

#[test]
fn totals_and_notes_are_left_out_with_a_warning() {
    for (footer, line) in [
        ("Total,176,32", 4),
        ("GRAND TOTAL:,176,", 4),
        ("Summe,1,1", 4),
        (",176,32", 4),
        ("Average,88,16", 4),
        (",,\nExported on 3 May,,", 5),
        ("\n```", 5),
        ("Draft only", 4),
        ("# draft", 4),
        ("Source: design,,", 4),
        ("Name,CellSize,CorridorRadius", 4),
    ] {
        for end in ["\n", "\r\n", "\r"] {
            let text =
                format!("Name,CellSize,CorridorRadius\nWide,128,20\nTight,48,12\n{footer}\n");
            let (names, warnings) = outline(&text.replace('\n', end));
            assert_eq!(names, ["Wide", "Tight"], "{footer}");
            assert!(
                warnings.len() == 1 && warnings[0].starts_with(&format!("line {line} ")),
                "{warnings:?}"
            );
        }
    }
}

#[test]
fn rows_that_only_resemble_remarks_are_kept() {
    let text = "---,CellSize\nSmall,40\nTotal,64\nAverage,80\nThe sum of all,184\n\nPlain,";
    let (names, warnings) = outline(text);
    assert_eq!(names, ["Small", "Total", "Average", "The sum of all", "Plain"]);
    assert_eq!(warnings, ["line 7 \"Plain\" has no values, so it takes every old default"]);
}
