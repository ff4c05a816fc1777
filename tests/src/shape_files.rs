//! Shapes from OBJ and GLB files.

use std::fs;
use std::path::Path;

use speleo::spec::Spec;
use speleo::{MeshAccess, Source};
use tempfile::tempdir;

use crate::host::Host;
use crate::worlds::snapshot;

/// Of a box's corners, whose bits are X, Y and Z.
const FACES: [[usize; 4]; 6] =
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

fn corners(min: [f64; 3], max: [f64; 3]) -> [[f64; 3]; 8] {
    std::array::from_fn(|bits| [0, 1, 2].map(|axis| [min, max][bits >> axis & 1][axis]))
}

/// A box with Y up.
fn obj(min: [f64; 3], max: [f64; 3], faces: &[[usize; 4]]) -> String {
    let vertices = corners(min, max).map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat();
    let faces = faces.iter().map(|face| face.map(|corner| corner as i32 - 8));
    faces.fold(vertices, |text, [a, b, c, d]| text + &format!("f {a} {b} {c} {d}\n"))
}

/// The unit cube as mesh 0, under these nodes.
fn glb(nodes: &str) -> Vec<u8> {
    let floats =
        corners([0.0; 3], [1.0; 3]).concat().into_iter().flat_map(|at| (at as f32).to_le_bytes());
    let indices =
        FACES.into_iter().flat_map(|[a, b, c, d]| [a, b, c, a, c, d].map(|index| index as u8));
    let binary: Vec<u8> = floats.chain(indices).collect();
    let mut json = format!(
        r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],"nodes":[{nodes}],
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"indices":1}}]}}],
        "accessors":[{{"bufferView":0,"componentType":5126,"count":8,"type":"VEC3"}},
            {{"bufferView":0,"byteOffset":96,"componentType":5121,"count":36,"type":"SCALAR"}}],
        "bufferViews":[{{"buffer":0,"byteLength":132}}],"buffers":[{{"byteLength":132}}]}}"#
    );
    json += &" ".repeat(json.len().next_multiple_of(4) - json.len());
    let word = |number: usize| (number as u32).to_le_bytes();
    let header =
        [*b"glTF", word(2), word(28 + json.len() + binary.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), json.as_bytes(), &word(binary.len()), b"BIN\0", &binary].concat()
}

/// A void with the shape at (0, 0, -32).
fn load(folder: &Path, keys: &str, access: MeshAccess) -> Result<Spec, String> {
    let text = format!(
        "spine.radius = 0\nshapes.a = {{ {keys} }}\n[[strata]]\nname = 'a'\narchetype = 'formula'
        params.air = '-9'\nfeatures = {{ shape = 'a', action = 'fill', at = [0, 0, 32] }}"
    );
    let name = folder.join("world.toml");
    speleo::parse_world_with(name.to_str().unwrap(), &text, access)
        .map_err(|error| error.to_string())
}

fn from_file(name: &str, bytes: impl AsRef<[u8]>, more_keys: &str) -> Result<Spec, String> {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    load(folder.path(), &format!("mesh = '{name}', {more_keys}"), MeshAccess::Folder)
}

/// The box from (0, -2, 0) to (3, 0, 4), which is from the origin to (3, 4, 2) with Y up.
fn assert_is_the_box(spec: &Spec, case: &str) {
    let world = snapshot(spec);
    let volume = world.survey([-2.0, -4.0, -34.0], [5.0, 2.0, -26.0]).unwrap();
    assert!((336.0 - volume.air - 24.0).abs() < 0.8, "{case}: {volume:?}");
    for (at, wanted) in
        [([1.5, -0.75, 2.0], -0.75), ([3.25, -1.0, 2.0], 0.25), ([1.5, -1.0, 6.0], 2.0)]
    {
        let density = world.sample(&[[at[0], at[1], at[2] - 32.0]]).unwrap()[0].density;
        assert!((density - wanted).abs() < 0.03, "{case}: {density} at {at:?}");
    }
}

#[test]
fn a_mesh_with_holes_or_flipped_doubled_or_buried_faces_is_the_solid_that_was_meant() {
    let whole = |faces: &[[usize; 4]]| obj([0.0; 3], [3.0, 4.0, 2.0], faces);
    let mut flipped = FACES;
    flipped[..3].iter_mut().for_each(|face| face.reverse());
    for (case, text, keys) in [
        ("sound", whole(&FACES), ""),
        (
            "from Windows",
            format!("\u{FEFF}mtllib /no such.mtl\nusemtl a\n{}", whole(&FACES))
                .replace('\n', "\r\n"),
            "",
        ),
        ("with holes", whole(&FACES[2..]), ""),
        ("flipped", whole(&flipped), ""),
        ("doubled", whole(&FACES) + &whole(&flipped[1..]), ""),
        (
            "in parts",
            obj([0.0; 3], [3.0, 2.1, 2.0], &FACES) + &obj([0.0, 1.0, 0.0], [3.0, 4.0, 2.0], &FACES),
            "",
        ),
        ("in centimetres", obj([0.0; 3], [300.0, 400.0, 200.0], &FACES), "mesh_scale = 0.01"),
    ] {
        assert_is_the_box(&from_file("a.obj", text, keys).unwrap(), case);
    }
}

#[test]
fn a_glb_s_nodes_put_its_meshes_in_place() {
    // Two halves, one of them mirrored, turned from along Z to along X.
    let nodes = r#"{"children":[1,2],"rotation":[0,0.70710678,0,0.70710678],"translation":[0,0,2]},
        {"mesh":0,"scale":[2,2,3]}, {"mesh":0,"matrix":[2,0,0,0, 0,-2,0,0, 0,0,3,0, 0,4,0,1]}"#;
    assert_is_the_box(&from_file("a.GLB", glb(nodes), "").unwrap(), "nodes");
}

#[test]
fn a_mesh_that_is_no_solid_gets_a_message_that_names_the_cause() {
    let cube = |edge: f64, faces: &[[usize; 4]]| obj([0.0; 3], [edge; 3], faces).into_bytes();
    for (name, bytes, words) in [
        ("a.obj", cube(1.0, &FACES[..1]), "give its sheets a thickness"),
        ("a.obj", cube(1.0, &[]), "has no triangles"),
        ("a.obj", cube(900.0, &FACES), "0.01 for centimetres"),
        ("a.obj", cube(f64::NAN, &FACES), "not a finite number"),
        (
            "a.obj",
            b"v 0 0 0\nv 0,5 1 1\nv 1 1 1".to_vec(),
            "by line 2; write numbers with a decimal",
        ),
        ("a.obj", b"v 0 0 0\nf 1 2 3".to_vec(), "not an OBJ file"),
        ("a.fbx", cube(1.0, &FACES), "must end in .glb or .obj"),
        ("a.glb", cube(1.0, &FACES), "export it as binary glTF"),
        ("a.glb", glb(r#"{"children":[0]}"#), "node 0 twice"),
        ("a.glb", glb(r#"{"mesh":7}"#), "refers to a mesh"),
    ] {
        let error = from_file(name, bytes, "").unwrap_err();
        assert!(error.contains(":2:14: `shapes.a.mesh`") && error.contains(words), "{error}");
        assert_eq!(error.lines().count(), 1, "{error}");
    }
    let warnings = from_file("a.obj", cube(180.0, &FACES), "").unwrap().warnings();
    assert!(warnings[0].contains("0.01 for centimetres"), "{warnings:?}");
}

#[test]
fn a_save_holds_its_meshes_and_names_no_file() {
    let spec = from_file("statue.obj", obj([0.0; 3], [3.0, 4.0, 2.0], &FACES), "").unwrap();
    let text = speleo::resolved_text(&spec);
    assert!(!text.contains("statue") && text.len() < 200_000, "{}", text.len());
    let opened = Source::from_bytes(&Host::new(&spec).handle.view().to_bytes()).unwrap();
    assert_is_the_box(opened.snapshot().plan().spec(), "from a save");

    let mut def = spec.def().clone();
    let samples = def.shapes.get_mut("a").unwrap().samples.as_mut().unwrap();
    samples.truncate(samples.len() - 8);
    assert!(Spec::new(def.clone()).unwrap_err().to_string().contains("is damaged"));
    let shape = def.shapes.get_mut("a").unwrap();
    (shape.samples, shape.mesh) = (None, Some("Cargo.toml".into()));
    assert!(Spec::new(def).unwrap_err().to_string().contains("only a world file can load"));
}

#[test]
fn a_mesh_outside_the_folder_is_refused_unless_the_host_allows_it() {
    let root = tempdir().unwrap();
    let (folder, outside) = (root.path().join("world"), root.path().join("a.obj"));
    fs::create_dir_all(folder.join("folder.obj")).unwrap();
    fs::write(&outside, obj([0.0; 3], [1.0; 3], &FACES)).unwrap();
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut names =
        vec!["../a.obj", "..\\a.obj", "folder.obj/../../a.obj", outside.to_str().unwrap()];
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut odd = vec!["folder.obj"];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, folder.join("link.obj")).unwrap();
        names.push("link.obj");
        let pipe = std::process::Command::new("mkfifo").arg(folder.join("pipe.obj")).status();
        assert!(pipe.unwrap().success());
        odd.push("pipe.obj");
    }
    let with = |name: &str, access| load(&folder, &format!("mesh = '{name}'"), access);
    for name in names {
        assert!(
            with(name, MeshAccess::Folder).unwrap_err().contains("outside the world file's folder")
        );
        with(name, MeshAccess::Anywhere).unwrap();
    }
    for name in odd {
        assert!(with(name, MeshAccess::Anywhere).unwrap_err().contains("not an ordinary file"));
    }
}
