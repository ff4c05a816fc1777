//! The `speleo` binary, as a user runs it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

/// Splits `line` at spaces.
fn speleo(folder: &TempDir, line: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_speleo"))
        .current_dir(folder)
        .args(line.split(' '))
        .output()
        .unwrap()
}

fn report(folder: &TempDir, line: &str) -> Value {
    let output = speleo(folder, line);
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The exit status and the replies.
fn run(folder: &TempDir, flags: &str, script: impl AsRef<[u8]>) -> (i32, Vec<Value>) {
    fs::write(folder.path().join("script"), script).unwrap();
    let output = speleo(folder, &format!("run {flags} --script script"));
    let replies = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    (output.status.code().unwrap(), replies.map(Result::unwrap).collect())
}

fn glb_json(path: &Path) -> Value {
    let bytes = fs::read(path).unwrap();
    let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    assert_eq!((&bytes[..4], word(8)), (&b"glTF"[..], bytes.len()));
    serde_json::from_slice(&bytes[20..20 + word(12)]).unwrap()
}

#[test]
fn the_documented_session_works() {
    let (folder, manual) = (tempdir().unwrap(), include_str!("../../docs/command-line.md"));
    let script = manual.split("```jsonl\n").nth(1).unwrap().split("```").next().unwrap();
    let (status, replies) = run(&folder, "default --trace trace.json", script);
    assert_eq!((status, replies.len()), (0, script.lines().count()), "{replies:?}");
    let [_, settled, ready, carved, sampled, ray, again, dumped] = &replies[..] else {
        panic!("{replies:?}")
    };
    assert!(settled["tiles"].as_u64() > Some(50) && settled["tiles_added"] == settled["tiles"]);
    assert_eq!(
        (&ready["ready"], &carved["sequence"], &sampled["density"]),
        (&json!(true), &json!(1), &json!([2.0]))
    );
    assert!((ray["hit"]["distance"].as_f64().unwrap() - 2.0).abs() < 0.01);
    assert!(again["tiles_added"].as_u64() > Some(0) && again["tiles"] == dumped["tiles"]);
    assert_eq!(
        json!(glb_json(&folder.path().join("held.glb"))["meshes"].as_array().unwrap().len()),
        dumped["tiles"]
    );

    let trace: Value =
        serde_json::from_slice(&fs::read(folder.path().join("trace.json")).unwrap()).unwrap();
    for stage in ["edit", "classify", "density", "mesh", "deco", "barrier"] {
        assert!(
            trace["traceEvents"]
                .as_array()
                .unwrap()
                .iter()
                .any(|zone| zone["name"] == stage && zone["ph"] == "X")
        );
    }
}

#[test]
fn the_documented_tools_work_and_a_peer_gets_their_tags() {
    let (folder, manual) = (tempdir().unwrap(), include_str!("../../docs/tools.md"));
    let script = manual.split("```jsonl\n").nth(1).unwrap().split("```").next().unwrap();
    let hash = r#"{"do": "hash"}"#;
    let script = format!("{hash}\n{script}{hash}\n{}", json!({"do": "records", "since": 0}));
    let (status, replies) = run(&folder, "flat_plain --peer", script);
    let [fresh, flattened, group, _, carved, place, _, _, restored, records] = &replies[..] else {
        panic!("{replies:?}")
    };
    assert_eq!((status, &fresh["world"]), (0, &restored["world"]), "{replies:?}");
    assert_eq!((&flattened["clipped"], &carved["clipped"]), (&json!(false), &json!(true)));
    assert!(group["sequence"] == 2 && group["added"]["ironstone"].as_f64() > Some(10.0));
    assert_eq!((&place["protected"], &place["place"]["protected"]), (&json!([1]), &json!([1])));

    let apply = json!({"do": "apply", "records": records["records"]});
    assert_eq!(run(&folder, "flat_plain", apply.to_string()).1[0]["tags"], json!([7]));
}

#[test]
fn a_prediction_shows_in_queries_until_the_records_take_over() {
    let (folder, at) = (tempdir().unwrap(), [0, 0, -40]);
    let dig = json!({"do": "carve", "sphere": {"center": at, "radius": 1}});
    let [hash, sample] = [json!({"do": "hash"}), json!({"do": "sample", "points": [at]})];
    let play = |lines: &[&Value]| {
        run(&folder, "flat_plain", lines.iter().map(|line| format!("{line}\n")).collect::<String>())
    };
    let (_, host) = play(&[&hash, &dig, &json!({"do": "records", "since": 0}), &hash]);
    let mut guess = dig.clone();
    guess["predict"] = json!(true);
    let group = json!({"do": "group", "edits": [dig], "predict": true, "wait": false});
    let retire = json!({"do": "retire", "predictions": [1]});
    let apply = json!({"do": "apply", "records": host[2]["records"], "retire": [3]});
    let (status, peer) =
        play(&[&guess, &sample, &hash, &retire, &sample, &group, &apply, &hash, &retire]);
    assert_eq!((&peer[0]["prediction"], &peer[0]["removed"]), (&json!(1), &host[1]["removed"]));
    assert!(peer[1]["density"][0] == 1.0 && peer[4]["density"][0].as_f64() < Some(0.0));
    assert_eq!((&peer[2], &peer[5]["prediction"], &peer[7]), (&host[0], &json!(3), &host[3]));
    assert!(status == 2 && peer[8]["error"].as_str().unwrap().contains("no prediction 1"));
}

#[test]
fn the_documented_world_files_load() {
    let folder = tempdir().unwrap();
    let pages = [include_str!("../../docs/worlds.md"), include_str!("../../docs/props.md")];
    let texts = pages.into_iter().flat_map(|page| page.split("```toml\n").skip(1));
    let texts: Vec<_> = texts.map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(!texts.is_empty());
    for text in texts {
        let utf16: Vec<u8> = "\u{FEFF}"
            .encode_utf16()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect();
        fs::write(folder.path().join("a.toml"), text).unwrap();
        fs::write(folder.path().join("b.toml"), utf16).unwrap();
        assert_eq!(report(&folder, "info a.toml --json"), report(&folder, "info b.toml --json"));
    }
}

#[test]
fn a_refused_line_changes_nothing_and_the_run_goes_on() {
    let too_long = format!("\"{}\"", "x".repeat(17 << 20));
    let bad = [
        ("not json", "not JSON"),
        (r#"{"do": "dance"}"#, "unknown request `dance`"),
        (r#"{"do": "viewer", "id": 1, "at": [0, 0]}"#, "viewer.at"),
        (
            r#"{"do": "viewer", "id": 1, "at": [0, 0, 0], "distance": -1}"#,
            "`distance` must be from 0 to 2048",
        ),
        (r#"{"at": [0, 0, 0, 0], "do": "place"}"#, "place.at: invalid length"),
        (r#"{"do": "hash", "do": "undo"}"#, "one `do`"),
        (r#"{"do": "drop_viewer", "id": 1, "id": 2}"#, "duplicate field `id`"),
        (r#"["hash"]"#, "must be a JSON object"),
        (r#"{"do": "hash"} x"#, "not JSON"),
        (r#"{"do": "start_over", "state": "AAAA"}"#, "the state is damaged"),
        (r#"{"do": "dump", "to": "script"}"#, "script is the input"),
        (r#"{"do": "settle", "fast": true}"#, "unknown field `fast`"),
        (r#"{"do": "carve", "sphere": {"center": [0, 0, 0], "radius": 99}}"#, "50000"),
        (r#"{"do": "group", "edits": [{"do": "undo"}]}"#, "unknown variant `undo`"),
        (r#"{"do": "group", "edits": [{"do": "carve", "ball": 1}]}"#, "unknown field `ball`"),
        (r#"{"do": "group", "edits": [{"do": "smooth"}]}"#, "edits[0]: an edit needs exactly one"),
        (r#"{"do": "paint", "sphere": {"center": [0, 0, 0], "radius": 1}}"#, "needs a `material`"),
        (
            r#"{"do": "protect", "sphere": {"center": [0, 0, 0], "radius": 1}}"#,
            "missing field `id`",
        ),
        (r#"{"do": "unprotect", "id": 4}"#, "no protected zone 4"),
        (r#"{"do": "reconfigure", "world": "missing.toml"}"#, "no such file"),
        (r#"{"do": "ready", "min": [1, 1, 1], "max": [0, 0, 0]}"#, "upper corner"),
        (r#"{"do": "dump", "to": "no/such/folder.glb"}"#, "cannot write no/such/folder.glb"),
        (&too_long, "16 MiB"),
    ];
    let hash = r#"{"do": "hash"}"#;
    let lines: Vec<&str> =
        [hash].into_iter().chain(bad.iter().map(|case| case.0)).chain([hash]).collect();
    let (status, replies) = run(&tempdir().unwrap(), "flat_plain", lines.join("\r\n"));
    assert_eq!((status, replies.len(), &replies[0]), (2, lines.len(), &replies[lines.len() - 1]));
    for ((_, expected), reply) in bad.iter().zip(&replies[1..]) {
        assert!(
            reply["ok"] == false && reply["error"].as_str().unwrap().contains(expected),
            "{reply}"
        );
    }
}

#[test]
fn export_is_the_same_on_any_threads_and_keeps_names_as_text() {
    let folder = tempdir().unwrap();
    let world = r#"strata = [{ name = 'a', archetype = 'flat_plain', decorations = { profile.asset = '"}]\', density = 1 } }]"#;
    fs::write(folder.path().join("a.toml"), world).unwrap();
    let export = |flags: &str| {
        report(&folder, &format!("export a.toml --box -8,-8,-56,8,8,-40 --props --json {flags}"))
    };
    assert_eq!(export("--threads 1 --simd baseline -o a.glb")["tiles"], 8);
    let summary = export("--threads 5 -o b.glb");
    assert!(
        fs::read(folder.path().join("a.glb")).unwrap()
            == fs::read(folder.path().join("b.glb")).unwrap()
    );

    let document = glb_json(&folder.path().join("a.glb"));
    let nodes = document["nodes"].as_array().unwrap();
    let tile = nodes
        .iter()
        .find(|node| node["name"] == "tile 0 -1 0 -6" || node["name"] == "tile 0 -1 0 -7")
        .unwrap();
    assert_eq!((&tile["translation"][0], &tile["translation"][1]), (&json!(-8.0), &json!(0.0)));
    assert!(summary["props"].as_u64() > Some(30));
    assert_eq!(
        json!(nodes.iter().filter(|node| node["extras"]["kind"] == r#""}]\"#).count()),
        summary["props"]
    );
}

#[test]
fn bad_input_exits_with_2_and_leaves_the_output_alone() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("kept.glb"), "kept").unwrap();
    let cases = [
        ("export --box 0,0,0,1,1 -o kept.glb", "six numbers"),
        ("export --box -1e6,-1e6,-9,1e6,1e6,9 -o kept.glb", "the limit is 1048576"),
        ("export --box 0,0,0,1,1,1 --level 9 -o kept.glb", "from 0 to 5"),
        ("export flat_plane --box 0,0,0,1,1,1 -o kept.glb", "did you mean `flat_plain`"),
        ("soak --budget-ms nan --trace kept.glb", "a budget must be"),
        ("info --simd mmx", "no instruction set `mmx`"),
        ("info --threads 0", "1..=256"),
    ];
    for (line, expected) in cases {
        let output = speleo(&folder, line);
        assert!(
            output.status.code() == Some(2)
                && String::from_utf8_lossy(&output.stderr).contains(expected),
            "{output:?}"
        );
    }
    assert_eq!(fs::read(folder.path().join("kept.glb")).unwrap(), b"kept");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn soak_ends_in_the_same_world_at_any_pace() {
    let folder = tempdir().unwrap();
    let lockstep = report(&folder, "soak flat_plain --frames 60 --lockstep --threads 1 --json");
    let timed = report(&folder, "soak flat_plain --frames 60 --budget-ms 1 --json");
    assert_eq!(
        (&lockstep["hash"], &lockstep["violations"], &lockstep["edits"]),
        (&timed["hash"], &json!([]), &json!(47))
    );
    assert!(
        lockstep["rebuilt"].as_u64() > Some(500)
            && lockstep["stage_ms"]["density"].as_f64() > Some(0.0)
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_violation_exits_with_1_and_writes_a_script_that_replays_the_soak() {
    let folder = tempdir().unwrap();
    let output = speleo(&folder, "soak flat_plain --frames 30 --lockstep --max-rss-mib 1 --json");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(
        output.status.code() == Some(1)
            && report["violations"][0].as_str().unwrap().contains("memory")
    );

    let replay =
        speleo(&folder, report["repeat"].as_str().unwrap().strip_prefix("speleo ").unwrap());
    let audit: Value =
        serde_json::from_str(String::from_utf8_lossy(&replay.stdout).lines().last().unwrap())
            .unwrap();
    assert!(replay.status.success() && audit["rebuilt"] == report["rebuilt"], "{audit}");
}

#[test]
fn a_new_file_can_be_checked_and_drawn() {
    let folder = tempdir().unwrap();
    report(&folder, "init maze -o a.toml --json");
    assert_eq!(report(&folder, "check a.toml --json")["result"], "connected");
    for (flag, height) in [("", 36), (" --plan", 64), (" --section", 17)] {
        report(&folder, &format!("render a.toml --width 64 -o a.png --json{flag}"));
        let file = std::io::BufReader::new(fs::File::open(folder.path().join("a.png")).unwrap());
        let (mut reader, mut bytes) =
            (png::Decoder::new(file).read_info().unwrap(), vec![0; 64 * height * 3]);
        assert_eq!(reader.next_frame(&mut bytes).unwrap().height as usize, height);
        assert!(
            bytes.chunks(3).collect::<std::collections::HashSet<_>>().len() > 20,
            "{flag} is blank"
        );
    }
}

#[test]
fn check_fails_with_the_place_where_the_route_stops() {
    let folder = tempdir().unwrap();
    let two = |top: &str, upper: &str| {
        format!("{top}\nstrata = [{{ name = 'a'{upper} }}, {{ name = 'b' }}]")
    };
    let cases = [
        (two("edge.radius = 14", ""), "", "blocked"),
        (two("", ", passages = []"), "", "incomplete"),
        (two("", ""), " --max-spots 9", "unknown"),
    ];
    for (world, flag, expected) in cases {
        fs::write(folder.path().join("a.toml"), world).unwrap();
        let output = speleo(&folder, &format!("check a.toml --json{flag}"));
        let finding: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            (output.status.code(), &finding["result"], &finding["stratum"]),
            (Some(1), &json!(expected), &json!("a"))
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_longest_lines_fit_in_a_few_hundred_mebibytes() {
    let (folder, limit) = (tempdir().unwrap(), 16 << 20);
    let fill = |head: &str, item: &str| {
        format!("{head}{}{item}]}}\n", format!("{item},").repeat((limit - 99) / (item.len() + 1)))
    };
    let lines = [
        fill(r#"{"do": "hash", "junk": ["#, "0"),
        fill(r#"{"do": "apply", "records": ["#, "[]"),
        fill(r#"{"do": "sample", "points": ["#, "[0,0,9]"),
    ];
    fs::write(folder.path().join("script"), lines.concat()).unwrap();
    let limited = "ulimit -d 400000; exec \"$0\" run flat_plain --threads 1 --script script";
    let mut shell = Command::new("sh");
    let output = shell.current_dir(&folder).args(["-c", limited, env!("CARGO_BIN_EXE_speleo")]);
    let replies = String::from_utf8(output.output().unwrap().stdout).unwrap();
    let answers = Vec::from_iter(replies.lines().map(|reply| reply.starts_with(r#"{"ok":true"#)));
    assert_eq!(answers, [false, false, true]);
}

#[test]
fn simplify_thins_what_each_command_makes_and_has_a_range() {
    let folder = tempdir().unwrap();
    let exported = |flags: &str| {
        let line = format!("export maze --box 0,0,-30,15,15,-10 -o a.glb --json{flags}");
        report(&folder, &line)["triangles"].as_u64().unwrap()
    };
    assert!(exported(" --simplify 0.2") * 3 < exported(""));
    assert_eq!(exported(" --simplify 0"), exported(""));

    let script = r#"{"do": "viewer", "id": 1, "at": [0, 0, -20], "detail_radius": 4, "distance": 20}
        {"do": "settle"}"#;
    let held = |flags| run(&folder, flags, script).1[1]["triangles"].as_u64().unwrap();
    assert!(held("maze --simplify 0.2") * 3 < held("maze"));

    let drawn = |flags: &str| {
        report(&folder, &format!("render maze --plan --width 256 -o a.png --json{flags}"));
        fs::read(folder.path().join("a.png")).unwrap()
    };
    assert!(drawn(" --simplify 0.5") != drawn(""));

    for command in ["run", "soak", "export --box 0,0,0,1,1,1 -o b.glb", "render -o b.png"] {
        for wrong in ["0.6", "-1", "nan", "0,2"] {
            let output = speleo(&folder, &format!("{command} --simplify {wrong}"));
            let error = String::from_utf8(output.stderr).unwrap();
            assert!(output.status.code() == Some(2) && error.contains("from 0 to 0.5"), "{error}");
        }
    }
}
