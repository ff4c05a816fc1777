//! What the `speleo` binary refuses to write over, and what it leaves when it is interrupted.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::{TempDir, tempdir};

const SEASON: &str = include_str!("../../tests/pinned/1/season.json");
const TABLE: &str = "--struct FMazeGenerationParams --core-voxel-cm 25";

/// Splits `line` at spaces.
fn speleo(folder: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_speleo"));
    command.current_dir(folder).args(line.split(' ')).stdin(Stdio::null()).stdout(Stdio::null());
    command
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => BTreeMap::from([(path, bytes)]),
        Err(_) => files(&path),
    };
    paths.flat_map(read).collect()
}

fn assert_refused(folder: &TempDir, line: &str, words: &str) {
    let before = files(folder.path());
    let output = speleo(folder, line).output().unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && error.contains(words), "{line}: {error}");
    assert!(files(folder.path()) == before, "{line} changed a file");
}

/// Each command that writes a file and reads a world, with `output` as that file.
fn readers_of_worlds(world: &str, output: &str) -> [String; 7] {
    [
        format!("export {world} --box 0,0,0,1,1,1 -o {output}"),
        format!("render {world} --width 16 -o {output}"),
        format!("season {world} --force -o {output}"),
        format!("season {world} --force -o new.json --sheet {output}"),
        format!("sweep {world} --seeds 0..1 --resume {output}"),
        format!("soak {world} --frames 1 --trace {output}"),
        format!("run {world} --trace {output}"),
    ]
}

fn writers(output: &str) -> impl Iterator<Item = String> {
    let others = ["init --force", "schema", &format!("migrate table.csv {TABLE} --force")]
        .map(|command| format!("{command} -o {output}"));
    readers_of_worlds("maze", output).into_iter().chain(others)
}

fn with_table() -> TempDir {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("table.csv"), "---,CellSize\nA,64\n").unwrap();
    folder
}

#[test]
fn no_command_writes_over_its_world_or_the_season_that_it_names() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("w.toml"), "layout.season = 'season.json'").unwrap();
    fs::write(folder.path().join("season.json"), SEASON).unwrap();
    fs::hard_link(folder.path().join("w.toml"), folder.path().join("link")).unwrap();
    for output in ["./w.toml", "link", "season.json"] {
        for line in readers_of_worlds("w.toml", output) {
            assert_refused(&folder, &line, "is the input");
        }
    }
}

#[test]
fn no_command_writes_into_a_save() {
    let folder = with_table();
    assert!(speleo(&folder, "run maze --save save").status().unwrap().success());
    for line in writers("save/snapshot").chain(writers("save/../save/new")) {
        assert_refused(&folder, &line, "is inside the save");
    }
    assert_refused(&folder, "run maze --save save/inner", "is inside the save");

    fs::write(folder.path().join("script"), r#"{"do": "dump", "to": "save/snapshot"}"#).unwrap();
    assert_refused(&folder, "run --save save --script script", "");
}

#[test]
fn no_file_is_named_for_a_format_that_it_is_not_in() {
    let folder = tempdir().unwrap();
    assert_refused(&folder, "export maze --box 0,0,-8,8,8,0 -o cave.OBJ", "only .glb files");
    assert_refused(&folder, "render maze -o cave.jpg", "only .png files");
}

#[test]
fn nothing_replaces_a_read_only_file() {
    let folder = with_table();
    let path = folder.path().join("kept");
    fs::write(&path, "").unwrap();
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    writers("kept").for_each(|line| assert_refused(&folder, &line, "read-only"));
}

#[test]
fn a_file_that_people_edit_is_replaced_only_by_force() {
    let folder = with_table();
    let path = folder.path().join("mine");
    for command in ["init", &format!("migrate table.csv {TABLE}"), "season flat_plain --slots 1"] {
        fs::write(&path, "mine").unwrap();
        assert_refused(&folder, &format!("{command} -o mine"), "pass --force");
        assert!(speleo(&folder, &format!("{command} -o mine --force")).status().unwrap().success());
        assert_ne!(fs::read(&path).unwrap(), b"mine");
    }
}

#[test]
#[cfg(unix)]
fn ctrl_c_leaves_no_temporary_file() {
    use std::os::unix::process::ExitStatusExt;
    for line in ["export --box -800,-800,-99,800,800,0 -o out", "soak --frames 999999 --trace out"]
    {
        let folder = tempdir().unwrap();
        let mut child = speleo(&folder, line).env("TMPDIR", folder.path()).spawn().unwrap();
        let names = || fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
        while !names().any(|name| name.to_string_lossy().starts_with(".speleo-")) {
            assert_eq!(child.try_wait().unwrap(), None, "{line}");
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        let kill = format!("kill -INT {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!((child.wait().unwrap().signal(), names().count()), (Some(2), 0), "{line}");
    }
}
