//! Pictures and exports of a world with features.

use std::fs::{self, File};
use std::io::BufReader;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

/// A level hall in black rock, from Z = -24 to -16, with lava across the route.
const WORLD: &str = "rocks.jet.color = '#000000'
    shapes.pit.formula = 'sphere(x, y, 2 * z, 7)'
    shapes.cube.mesh = 'cube.obj'
    [[strata]]
    name = 'hall'
    archetype = 'formula'
    height = 32
    rock = 'jet'
    params.air = 'max(abs(z - 12) - 4, length(x - 30, y) - 50)'
    landmarks = { profile.asset = 'lamp', spacing = 30, view_radius = 60, orb.falloff = 20 }
    features = [
        { shape = 'pit', at = [40, 0, 8] },
        { name = 'lava', shape = 'pit', action = 'flood', at = [40, 0, 7.5], material = 'lava', color = [3, 2, 0.2, 1] },
        { name = 'idol', action = 'prop', asset = 'idol', at = [40, 0, 8], route = true },
    ]";
const CUBE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4";

const YELLOW: [u8; 3] = [255, 224, 65];
const CYAN: [u8; 3] = [90, 243, 255];

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("w.toml"), WORLD).unwrap();
    fs::write(folder.path().join("cube.obj"), CUBE).unwrap();
    folder
}

#[track_caller]
fn run(folder: &TempDir, status: i32, line: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_speleo"));
    let output = command.current_dir(folder).args(line.split(' ')).output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    output
}

/// Its rows of pixels.
fn render(flags: &str) -> Vec<Vec<[u8; 3]>> {
    let folder = folder();
    run(&folder, 0, &format!("render w.toml -o a.png {flags}"));
    let file = BufReader::new(File::open(folder.path().join("a.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let width = reader.next_frame(&mut bytes).unwrap().width as usize;
    bytes.as_chunks().0.chunks(width).map(<[_]>::to_vec).collect()
}

fn has(rows: &[Vec<[u8; 3]>], [x, y]: [usize; 2], reach: usize, color: [u8; 3]) -> bool {
    rows[y - reach..=y + reach].iter().any(|row| row[x - reach..=x + reach].contains(&color))
}

#[test]
fn a_plan_is_centred_on_a_feature_and_shows_its_name_its_lava_and_the_route_over_that() {
    // Two pixels to a metre.
    let rows = render("--plan --at idol --width 448");
    assert!(has(&rows, [224, 224], 2, CYAN) && has(&rows, [224, 234], 4, [255; 3]));
    assert!(rows[216][224][0] > 200, "lava is {:?}", rows[216][224]);
    assert_eq!([rows[224][216], rows[222][216]], [YELLOW, [0; 3]]);
    let [floor, solid] = [rows[180][190], rows[20][20]];
    assert!(floor[1] > solid[1] + 30, "{floor:?} and {solid:?}");
}

#[test]
fn a_section_goes_through_its_point_and_tells_black_rock_from_air() {
    let rows = render("--section --stratum hall --at 40,0,-20 --width 480");
    let at = |x: f64, z: f64| rows[((8.0 - z) * 2.0) as usize][(240.0 + 2.0 * (x - 40.0)) as usize];
    assert!(at(70.0, -8.0)[1] > at(70.0, -20.0)[1] + 30, "{:?}", [at(70.0, -8.0), at(70.0, -20.0)]);
    assert!(at(43.0, -26.0)[0] > 200);
}

#[test]
fn a_view_looks_at_a_feature_and_pins_its_prop() {
    let rows = render("--at idol --width 160");
    assert!(has(&rows, [80, 45], 12, CYAN));
}

#[test]
fn a_name_that_the_world_lacks_is_refused_with_a_suggestion() {
    for (flags, words) in [
        ("--at idle", "did you mean `idol`?"),
        ("--stratum hal", "did you mean `hall`?"),
        ("--at 1,2", "three numbers"),
    ] {
        let output = run(&folder(), 2, &format!("render w.toml -o a.png {flags}"));
        assert!(String::from_utf8_lossy(&output.stderr).contains(words), "{output:?}");
    }
}

#[test]
fn an_export_for_artists_has_colours_named_materials_lights_and_lakes() {
    let folder = folder();
    run(&folder, 0, "export w.toml --art --box 0,-24,-31,56,24,-10 --level 1 -o a.glb");
    let bytes = fs::read(folder.path().join("a.glb")).unwrap();
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let document: Value = serde_json::from_slice(&bytes[20..][..length]).unwrap();
    let names = |list: &str| -> Vec<&str> {
        document[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["name"].as_str().unwrap())
            .collect()
    };
    assert!(["jet", "lava"].iter().all(|name| names("materials").contains(name)));
    assert!(
        names("nodes").contains(&"lake 0 lava")
            && names("nodes").iter().any(|name| name.starts_with("light lamp"))
    );
    assert!(document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"].is_number());
    assert_eq!(document["extensions"]["KHR_lights_punctual"]["lights"][0]["range"], 20.0);

    // The export is a mesh that a world can read.
    fs::write(folder.path().join("b.toml"), "shapes.a.mesh = 'a.glb'\nstrata.name = 'a'").unwrap();
    let output = run(&folder, 2, "export b.toml --box 0,0,0,1,1,1 -o a.glb");
    assert!(String::from_utf8_lossy(&output.stderr).contains("is the input"), "{output:?}");
}

#[test]
fn info_lists_the_placed_features_and_a_flag_allows_meshes_elsewhere() {
    let folder = folder();
    fs::create_dir(folder.path().join("sub")).unwrap();
    fs::write(folder.path().join("sub/w.toml"), WORLD.replace("cube.obj", "../cube.obj")).unwrap();
    run(&folder, 2, "info sub/w.toml");
    let info: Value =
        serde_json::from_slice(&run(&folder, 0, "info sub/w.toml --json --meshes-anywhere").stdout)
            .unwrap();
    let lake = &info["features"][1];
    assert_eq!(
        [&lake["name"], &lake["at"], &lake["water"]],
        [&json!("lava"), &json!([40.0, 0.0, -24.5]), &json!(-24.5)]
    );
}
