//! `migrate`, `export`, `season` and `sweep`, as a user runs them.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Quick to measure and to walk.
const SMALL: &str = "composer = { candidates = 8, sample_radius = 40, boss_interval = 2 }
    layout = { pool = ['hall'], fixed = { 2 = 'hall' }, count = 4 }
    [[strata]]
    name = 'hall'
    archetype = 'flat_plain'
    height = 24
    passages.distance = [16, 20]";

struct Folder(TempDir);

impl Folder {
    fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write(name, content);
        folder
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn file_count(&self) -> usize {
        fs::read_dir(&self.0).unwrap().count()
    }

    /// Splits `line` at spaces. Returns standard output, or standard error for bad input.
    #[track_caller]
    fn run(&self, status: i32, line: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_speleo"));
        let output = command.current_dir(&self.0).args(line.split(' ')).output().unwrap();
        assert_eq!(output.status.code(), Some(status), "{output:?}");
        let [text, other] = if status == 2 {
            [output.stderr, output.stdout]
        } else {
            [output.stdout, output.stderr]
        };
        assert_eq!(String::from_utf8_lossy(&other), "");
        String::from_utf8(text).unwrap()
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        self.run(0, line).parse().unwrap()
    }
}

/// The first block of a language in the page on migration.
fn example(language: &str) -> String {
    let page = include_str!("../../docs/migrating.md").replace("\r\n", "\n");
    page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap().to_owned()
}

#[test]
fn the_documented_export_and_table_migrate_from_utf_16() {
    let text = format!("\u{FEFF}{}", example("json"));
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = Folder::with("export.json", bytes);
    let report = folder.json("migrate export.json -o caves.toml --json");
    assert_eq!((&report["file"], &report["warnings"]), (&json!("caves.toml"), &json!([])));
    assert!(example("toml").lines().all(|line| folder.read("caves.toml").contains(line)));
    let parity = &folder.json("info caves.toml --json")["parity"];
    assert_eq!(parity["bounds_um"], json!([[0, -48_000_000], [-56_000_000, -104_000_000]]));
    assert_eq!(parity["lengths_256"]["strata[0].params.room_spacing"], 256 * 256);

    folder.write("mazes.csv", example("csv"));
    folder.run(0, "migrate mazes.csv --struct FMazeGenerationParams -o mazes.toml");
    assert!(folder.read("mazes.toml").contains("[Wide]\nparams.cell_size = 16 "));
}

#[test]
fn an_export_has_each_vertexs_rock_and_biome_in_its_texture_coordinates() {
    let world = "rocks.chalk.hardness = 1\nbiomes.fen.palette = 250
        [[strata]]\nname = 'a'\narchetype = 'maze'\nheight = 16
        [[strata]]\nname = 'b'\narchetype = 'flat_plain'\nheight = 32\nrock = 'chalk'\nbiomes = ['fen']
        params = { floor_roughness.amplitude = 0, column_density = 0 }\npassages = []";
    let folder = Folder::with("w.toml", world);
    folder.run(0, "export w.toml --box 801,801,-47,807,807,-33 --level 1 -o a.glb");
    let plan = speleo_engine::Plan::new(speleo::parse_world("w", world).unwrap());
    let chalk = plan.rocks().iter().position(|rock| &**rock == "chalk").unwrap() as u8;

    let file = fs::read(folder.0.path().join("a.glb")).unwrap();
    let length = u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
    let document: Value = serde_json::from_slice(&file[20..][..length]).unwrap();
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let attributes = &document["meshes"][0]["primitives"][0]["attributes"];
    // The floor is level, and has no other biome near it.
    for (set, expected) in [[chalk, 1], [250, 0], [0, 250]].into_iter().enumerate() {
        let accessor = &document["accessors"][number(&attributes[format!("TEXCOORD_{set}")])];
        let view = &document["bufferViews"][number(&accessor["bufferView"])];
        let bytes =
            &file[28 + length + number(&view["byteOffset"]) + number(&accessor["byteOffset"])..];
        let mut vertices =
            bytes.chunks(number(&view["byteStride"])).take(number(&accessor["count"]));
        assert_eq!(vertices.clone().next().unwrap()[..2], expected, "set {set}");
        assert!(vertices.all(|vertex| vertex[..2] == expected), "set {set}");
    }
}

#[test]
fn a_failed_migration_writes_nothing_and_a_season_writes_two_files() {
    let mut export: Value = example("json").parse().unwrap();
    export["Season"] = json!({
        "format": "VoxelForgeSeasonManifest", "schema_version": 2, "seed": 5,
        "strates": [{"depth_index": 0, "archetype": "Maze", "uses_regions": true}],
    });
    let folder = Folder::with("export.json", export.to_string());
    folder.write("caves.toml", "kept");
    let error = folder.run(2, "migrate export.json -o caves.toml");
    assert!(error.starts_with("export.json: Season.strates[0].uses_regions: "), "{error}");
    folder.write("export.json", export.to_string().replace("regions", "recipe"));
    assert!(folder.run(2, "migrate export.json -o ./export.json").contains("is the input"));
    assert_eq!((folder.file_count(), folder.read("caves.toml")), (2, "kept".to_owned()));

    folder.run(0, "migrate export.json -o caves.toml --force");
    let mut info = folder.json("info caves.toml --json");
    assert_eq!((&info["seed"], &info["strata"][0]["archetype"]), (&json!(5), &json!("maze")));
    let mut of_season = folder.json("info caves.season.json --json");
    let [own, _] = [&mut info, &mut of_season].map(|info| info["warnings"].take().to_string());
    assert!(info == of_season && own.contains("`strata` has no effect: the manifest"), "{own}");
    assert!(folder.run(2, "migrate caves.toml -o again.toml").contains("already migrated"));
    assert_eq!(folder.file_count(), 3);
}

#[test]
fn a_season_is_the_same_on_any_threads_and_measures_as_it_says() {
    let folder = Folder::with("small.toml", SMALL);
    folder.run(0, "season small.toml --seed 3 -o a.json --threads 1 --simd baseline");
    folder.run(0, "season small.toml --seed 3 -o b.json --threads 5");
    assert!(folder.read("a.json") == folder.read("b.json"));

    let manifest: Value = folder.read("a.json").parse().unwrap();
    let slots = manifest["slots"].as_array().unwrap();
    let column = |pointer: &str| -> Value {
        slots.iter().map(|slot| slot.pointer(pointer).cloned().unwrap()).collect()
    };
    assert_eq!(column("/reason"), json!(["typical", "outlier", "fixed", "typical"]));
    assert_eq!(column("/boss"), json!([false, true, false, false]));
    assert_eq!(
        (&column("/stratum/name")[2], &column("/stratum/height")[2]),
        (&json!("hall"), &json!(24))
    );
    let archetypes: BTreeSet<_> =
        slots.iter().map(|slot| slot["stratum"]["archetype"].as_str()).collect();
    assert_eq!(archetypes.len(), 4);

    let line = folder.json("sweep a.json --seeds 3..4");
    assert_eq!(line["check"]["result"], "connected");
    for (stratum, slot) in line["strata"].as_array().unwrap().iter().zip(slots) {
        assert_eq!(stratum["flaw"], Value::Null);
        for (name, value) in stratum["metrics"].as_object().unwrap() {
            assert_eq!(value.as_f64(), slot["metrics"][name].as_f64(), "{name}");
        }
    }
    folder.write("b.json", folder.read("a.json").replace("\"season\": 1", "\"season\": 2"));
    assert!(folder.run(2, "info b.json").contains("has the wrong `content_hash`"));
}

#[test]
fn a_season_that_cannot_be_filled_says_why_and_keeps_the_old_file() {
    let folder =
        Folder::with("small.toml", SMALL.replace("sample_radius = 40", "sample_radius = 6"));
    folder.write("s.json", "kept");
    let error = folder.run(2, "season small.toml -o s.json --force --sheet s.png");
    assert!(error.starts_with("0 of 8 candidates survived, and 3 slots are free"), "{error}");
    assert!(error.contains("rejected: a landing is outside `composer.sample_radius`"), "{error}");

    // 41 × 41 columns, of 11 points between the seals.
    folder.write("small.toml", SMALL.replace("candidates = 8", "max_cells = 18490"));
    assert!(
        folder
            .run(2, "season small.toml -o s.json --force")
            .contains("\"hall_1\" takes 18491 cells")
    );
    assert_eq!((folder.file_count(), folder.read("s.json")), (2, "kept".to_owned()));
}

#[test]
fn a_contact_sheet_shows_the_stratum_and_its_label() {
    let world = SMALL
        .replace("2 = 'hall' }, count = 4", "0 = 'hall' }")
        .replace("candidates = 8", "candidates = 1");
    let folder = Folder::with("small.toml", world);
    folder.run(0, "season small.toml --slots 1 -o s.json --sheet s.png");
    let bytes = fs::read(folder.0.path().join("s.png")).unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let size = reader.next_frame(&mut pixels).unwrap();
    assert_eq!((size.width, size.height), (396, 258));
    let (view, label) = pixels.split_at(222 * size.line_size);
    let shades = |pixels: &[u8]| pixels.chunks(3).collect::<BTreeSet<_>>().len();
    assert!(shades(view) > 100 && shades(label) == 3);
}

#[test]
fn shards_and_a_resumed_sweep_give_the_lines_of_a_whole_one() {
    let folder = Folder::with("small.toml", SMALL.replace("count = 4", "count = 3"));
    let whole = folder.run(0, "sweep small.toml --seeds -1..3 --threads 3");
    let lines: Vec<&str> = whole.split_inclusive('\n').collect();
    let seeds = lines.iter().map(|line| line.parse::<Value>().unwrap()["seed"].clone());
    assert_eq!(seeds.collect::<Value>(), json!([-1, 0, 1, 2]));
    let odd = folder.run(0, "sweep small.toml --seeds -1..3 --shard 1/2 --threads 1");
    assert_eq!(odd, [lines[0], lines[2]].concat());

    let resume = "sweep small.toml --seeds -1..3 --resume lines";
    for (cut, printed) in [(lines[0].len() + lines[1].len() + 40, 2), (whole.len() - 1, 4)] {
        folder.write("lines", &whole[..cut]);
        assert_eq!(folder.run(0, resume), lines[printed..].concat());
        assert_eq!(folder.read("lines"), whole);
    }
    folder.write("lines", whole.replacen("\"passed\":true", "\"passed\":false", 1));
    assert_eq!(folder.run(1, resume), "");

    for (content, flags, expected) in [
        (&*whole, "maze", "line 1 is of another world"),
        (&whole, "small.toml --frames 3", "line 1 has --frames 0, not 3"),
        ("my notes", "small.toml", "line 1 is not a line of a sweep"),
        ("", "small.toml --shard 2/2", "I must be less than N"),
    ] {
        folder.write("lines", content);
        let error = folder.run(2, &format!("sweep {flags} --seeds 0..9 --resume lines"));
        assert!(error.contains(expected) && folder.read("lines") == content, "{error}");
    }
}

#[test]
fn a_running_sweep_s_file_can_be_read_but_not_taken_by_another() {
    let folder = Folder::with("small.toml", SMALL);
    let line = "sweep small.toml --seeds 0..1000 --threads 1 --resume lines";
    let mut command = Command::new(env!("CARGO_BIN_EXE_speleo"));
    command.current_dir(&folder.0).args(line.split(' ')).stdout(Stdio::piped());
    let (mut running, mut first) = (command.spawn().unwrap(), String::new());
    BufReader::new(running.stdout.as_mut().unwrap()).read_line(&mut first).unwrap();
    let so_far = folder.read("lines");
    let refusal = folder.run(2, "sweep small.toml --seeds 0..1 --resume lines");
    running.kill().unwrap();
    running.wait().unwrap();
    assert!(first.starts_with(r#"{"seed":0,"#) && so_far.starts_with(&first), "{so_far}");
    assert!(refusal.contains("another sweep"), "{refusal}");
    assert_eq!(folder.run(0, "sweep small.toml --seeds 0..1 --resume lines"), "");
}

#[test]
fn a_sweep_soaks_on_request_and_fails_with_a_seed() {
    let folder =
        Folder::with("closed.toml", SMALL.replace("passages.distance = [16, 20]", "passages = []"));
    let line: Value = folder.run(1, "sweep closed.toml --seeds 0..1 --frames 3").parse().unwrap();
    assert_eq!((&line["passed"], &line["check"]["result"]), (&json!(false), &json!("incomplete")));
    assert_eq!((&line["frames"], &line["soak"]["violations"]), (&json!(3), &json!([])));

    let line = folder.json("sweep maze --seeds 0..1 --frames 20");
    assert_eq!((&line["soak"]["frames"], &line["soak"]["edits"]), (&20.into(), &33.into()));
    assert_eq!(line["check"]["route_length"].to_string(), "0.0");
}
