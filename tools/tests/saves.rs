//! Saves and records through the `speleo` binary, with processes that die and disks that fill.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::tempdir;

const SPELEO: &str = env!("CARGO_BIN_EXE_speleo");

fn start(folder: &Path, program: &str, args: &[&str]) -> Child {
    let mut command = Command::new(program);
    command.current_dir(folder).args(args);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// The exit status, the replies and the standard error.
fn finish(mut child: Child, script: &[Value]) -> (i32, Vec<Value>, String) {
    let lines: String = script.iter().map(|request| format!("{request}\n")).collect();
    let mut input = child.stdin.take().unwrap();
    // A run that is refused at once reads none of it.
    std::thread::spawn(move || input.write_all(lines.as_bytes()).ok());
    let output = child.wait_with_output().unwrap();
    let replies =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap);
    (output.status.code().unwrap(), replies.collect(), String::from_utf8(output.stderr).unwrap())
}

fn run(folder: &Path, flags: &str, script: &[Value]) -> (i32, Vec<Value>, String) {
    finish(start(folder, SPELEO, &format!("run {flags}").split(' ').collect::<Vec<_>>()), script)
}

/// Large enough that a few dozen bring a compaction.
fn edit(sequence: u64) -> Value {
    let sphere = json!({"center": [sequence % 5, sequence % 3, -90], "radius": 5 + sequence % 2});
    json!({"do": if sequence.is_multiple_of(3) { "fill" } else { "carve" }, "sphere": sphere})
}

fn hash() -> Value {
    json!({"do": "hash"})
}

#[test]
fn a_process_killed_at_any_moment_keeps_all_that_it_flushed() {
    let (folder, mut sequence, mut seen) = (tempdir().unwrap(), 0, Vec::new());
    // A long undo history would make the snapshot so large that no compaction is worth while.
    let world = "edits.undo_depth = 2\n[[strata]]\nname = 'a'\narchetype = 'maze'";
    fs::write(folder.path().join("w.toml"), world).unwrap();
    for round in 0..24u64 {
        let mut child = start(
            folder.path(),
            SPELEO,
            &["run", "w.toml", "--save", "save", "--max-edit-mib", "1"],
        );
        let mut input = child.stdin.take().unwrap();
        for next in sequence + 1..sequence + 60 {
            writeln!(input, "{}", edit(next)).unwrap();
            if next % 4 == round % 4 {
                writeln!(input, "{}", json!({"do": "flush"})).unwrap();
            }
        }
        // The kill comes a scattered time after a scattered reply, or while the save is being made.
        let scatter = round.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut replies: Vec<String> =
            lines.by_ref().take(if round < 4 { 0 } else { scatter >> 59 } as usize).collect();
        std::thread::sleep(std::time::Duration::from_micros(scatter >> 20 & 0x3FFF));
        child.kill().unwrap();
        child.wait().unwrap();
        replies.extend(lines);
        let flushes = replies.iter().filter(|reply| !reply.contains("volume"));
        let flushed = flushes
            .filter_map(|reply| serde_json::from_str::<Value>(reply).ok()?["sequence"].as_u64())
            .max();

        if round >= 3 {
            // A salvage reads every page.
            let (status, replies, errors) =
                run(folder.path(), "w.toml --save save --salvage", &[hash()]);
            assert!(status == 0 && !errors.contains("damaged"), "{errors}");
            let reached = replies[0]["sequence"].as_u64().unwrap();
            assert!(reached >= flushed.unwrap_or(0).max(sequence));
            seen.push((reached, replies[0]["world"].clone()));
            sequence = reached;
        } else {
            fs::metadata(folder.path().join("save/snapshot"))
                .and_then(|_| fs::remove_dir_all(folder.path().join("save")))
                .ok();
        }
    }
    let script: Vec<Value> =
        [hash()].into_iter().chain((1..=sequence).flat_map(|next| [edit(next), hash()])).collect();
    let (_, unbroken, _) = run(folder.path(), "w.toml", &script);
    assert!(seen.iter().all(|(reached, world)| unbroken[2 * *reached as usize]["world"] == *world));
    let journal = fs::metadata(folder.path().join("save/journal")).unwrap().len();
    assert!(sequence > 100 && journal < 25 * sequence, "no compaction in {sequence} records");
}

#[test]
fn a_process_killed_while_it_upgrades_a_save_loses_nothing() {
    let old = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/pinned/1/save");
    let (mut hashes, mut interrupted) = (Vec::new(), 0);
    for round in 0..12 {
        let folder = tempdir().unwrap();
        let save = folder.path().join("save");
        fs::create_dir(&save).unwrap();
        for name in ["snapshot", "journal"] {
            fs::copy(old.join(name), save.join(name)).unwrap();
        }
        if round > 0 {
            let mut child = start(folder.path(), SPELEO, &["run", "--save", "save"]);
            while !save.join("pages-1").exists() {
                assert!(child.try_wait().unwrap().is_none());
            }
            std::thread::sleep(std::time::Duration::from_micros(40 * round * round * round));
            child.kill().unwrap();
            child.wait().unwrap();
            let is_old =
                |name| fs::read(old.join(name)).unwrap() == fs::read(save.join(name)).unwrap();
            interrupted += usize::from(is_old("journal"));
        }
        let (status, replies, errors) = run(folder.path(), "--save save --salvage", &[hash()]);
        assert!(status == 0 && errors.is_empty(), "{errors}");
        hashes.push(replies[0].clone());
    }
    assert!(interrupted > 0 && hashes.iter().all(|hash| *hash == hashes[0]), "{interrupted}");
}

#[test]
fn records_that_are_not_waited_for_come_with_a_later_reply() {
    let records = |wait: bool| json!({"do": "records", "since": 0, "wait": wait});
    let script = [edit(1), records(true), records(false), json!({"do": "settle"})];
    let (_, replies, _) = run(tempdir().unwrap().path(), "maze", &script);
    let expected =
        json!({"records": replies[1]["records"], "sequence": 1, "ticket": replies[2]["ticket"]});
    assert_eq!(replies[3]["catch_ups"], json!([expected]));
}

#[test]
#[cfg(unix)]
fn a_full_disk_is_an_error_and_keeps_what_was_flushed() {
    let (folder, flush) = (tempdir().unwrap(), json!({"do": "flush"}));
    assert_eq!(run(folder.path(), "maze --save save", &[]).0, 0);
    let dig =
        |step: u64| json!({"do": "carve", "sphere": {"center": [step, 0, -90], "radius": 0.5}});
    let script: Vec<Value> = (0..60).flat_map(|step| [dig(step), hash(), flush.clone()]).collect();
    // No file may grow past one block.
    let limited = ["-c", "trap '' XFSZ; ulimit -f 1; exec \"$0\" run --save save", SPELEO];
    let (status, replies, errors) = finish(start(folder.path(), "sh", &limited), &script);
    let flushed = replies.chunks(3).take_while(|three| three[2]["ok"] == true).count();
    assert!(
        status == 2 && (5..50).contains(&flushed) && errors.contains("cannot be used"),
        "{flushed} {errors}"
    );
    assert!(
        replies
            .chunks(3)
            .skip(flushed)
            .all(|three| three[0]["ok"] == true && three[2]["ok"] == false)
    );

    assert!(!folder.path().join("save/snapshot.new").exists());
    let (status, reopened, _) = run(folder.path(), "--save save", &[hash()]);
    assert_eq!((status, &reopened[0]), (0, &replies[3 * flushed - 2]));
}

#[test]
fn a_save_is_a_world_and_refuses_flags_that_contradict_it_or_a_second_process() {
    let folder = tempdir().unwrap();
    let queued = json!({"do": "carve", "box": {"center": [0, 0, -90], "half_extents": [1, 1, 1]}, "wait": false});
    assert_eq!(run(folder.path(), "maze --seed 7 --save save", &[queued]).0, 0);
    for flags in
        ["maze --seed 7 --save save", "--save save", "save --save save", "save", "save --save copy"]
    {
        let (status, replies, errors) =
            run(folder.path(), flags, &[json!({"do": "sample", "points": [[0, 0, -90]]})]);
        assert!(status == 0 && replies[0]["density"] == json!([1.0]), "{flags}: {errors}");
        assert_eq!(errors.contains("edits will not be kept"), flags == "save", "{errors}");
    }
    let refusal = |flags: &str, expected: &str| {
        let (status, _, errors) = run(folder.path(), flags, &[]);
        assert!(status == 2 && errors.contains(expected), "{flags}: {errors}");
    };
    refusal("flat_plain --seed 7 --save save", "flat_plain contradicts the save");
    refusal("maze --save save", "they differ in `seed`. ");
    let text = speleo::resolved_text(&speleo::load_world("maze").unwrap().with_seed(7));
    fs::write(folder.path().join("edited.toml"), text.replace("undo_depth = 64", "undo_depth = 9"))
        .unwrap();
    refusal("edited.toml --save save", "they differ in `edits.undo_depth`. ");
    refusal("edited.toml --save save", "`reconfigure`");
    refusal("--seed 8 --save save", "whose seed is 7");
    refusal("save --seed 8", "whose seed is 7");
    refusal("--save .", "is not a save folder");

    let mut first = start(folder.path(), SPELEO, &["run", "--save", "save"]);
    writeln!(first.stdin.as_mut().unwrap(), "{}", hash()).unwrap();
    BufReader::new(first.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    refusal("--save save", "save is in use by another process");
    assert_eq!(finish(first, &[]).0, 0);
}

#[test]
fn the_documented_digging_session_works_and_a_peer_follows_it() {
    let (folder, manual) = (tempdir().unwrap(), include_str!("../../docs/digging.md"));
    let lines = manual.split("```jsonl\n").nth(1).unwrap().split("```").next().unwrap().lines();
    let mut script: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    script.push(hash());
    let (status, replies, errors) = run(folder.path(), "flat_plain --save save", &script);
    assert_eq!(status, 0, "{replies:?} {errors}");
    assert!(replies.iter().any(|reply| reply["pieces"][0]["volume"].as_f64() > Some(1.0)));

    let records = replies.iter().find_map(|reply| reply["records"].as_array()).unwrap();
    let apply = |records: &[Value]| json!({"do": "apply", "records": records});
    let script = [apply(&records[1..]), apply(&[json!("?")]), apply(records), hash()];
    let (status, peer, _) = run(folder.path(), "flat_plain", &script);
    assert!(
        peer[0]["error"].as_str().unwrap().contains("gap")
            && peer[1]["error"].as_str().unwrap().contains("damaged")
    );
    assert_eq!((status, &peer[3]), (2, replies.last().unwrap()));
}

fn queued_dig(step: u64) -> Value {
    json!({"do": "carve", "sphere": {"center": [step, 0, -90], "radius": 0.5}, "wait": false})
}

/// A run that has accepted 50 edits and published none.
fn with_queued_edits(folder: &Path) -> Child {
    queue_edits(start(folder, SPELEO, &["run", "maze", "--save", "save", "--trace", "trace"]))
}

fn queue_edits(mut child: Child) -> Child {
    let input = child.stdin.as_mut().unwrap();
    (0..50).for_each(|step| writeln!(input, "{}", queued_dig(step)).unwrap());
    let replies = BufReader::new(child.stdout.as_mut().unwrap()).lines().take(50);
    assert_eq!(replies.filter(|reply| reply.as_ref().unwrap() == r#"{"ok":true}"#).count(), 50);
    child
}

fn saved_sequence(folder: &Path) -> Value {
    run(folder, "save", &[hash()]).1[0]["sequence"].clone()
}

#[test]
fn a_run_whose_output_is_closed_keeps_its_queued_edits() {
    let folder = tempdir().unwrap();
    let mut child = with_queued_edits(folder.path());
    drop(child.stdout.take());
    writeln!(child.stdin.as_mut().unwrap(), "{}", hash()).unwrap();
    child.wait().unwrap();
    assert_eq!(saved_sequence(folder.path()), 50);
}

#[test]
#[cfg(unix)]
fn a_signal_keeps_the_queued_edits_of_an_idle_or_a_busy_run() {
    use std::os::unix::process::ExitStatusExt;
    for (signal, is_busy) in [(2, false), (15, false), (2, true), (15, true)] {
        let folder = tempdir().unwrap();
        let mut child = with_queued_edits(folder.path());
        // It stays open, so that only the signal can end the run.
        let mut input = child.stdin.take().unwrap();
        if is_busy {
            writeln!(input, "{}", json!({"do": "frames", "count": 10_000_000})).unwrap();
        }
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(saved_sequence(folder.path()), 50);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1, "a temporary file is left");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_hangup_keeps_the_queued_edits_and_ends_the_run_unless_it_is_ignored() {
    use std::os::unix::process::ExitStatusExt;
    for (handling, signal) in [("--default-signal=HUP", Some(1)), ("--ignore-signal=HUP", None)] {
        let folder = tempdir().unwrap();
        let args = [handling, SPELEO, "run", "maze", "--save", "save", "--trace", "trace"];
        let mut child = queue_edits(start(folder.path(), "env", &args));
        let kill = format!("kill -HUP {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        // This closes its input, which ends a run that the signal has spared.
        assert_eq!(child.wait().unwrap().signal(), signal);
        assert_eq!(saved_sequence(folder.path()), 50);
        let mut names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name());
        assert!(names.all(|name| name == "save" || name == "trace"), "a temporary file is left");
    }
}

#[test]
fn a_queued_request_that_is_refused_at_the_end_is_reported() {
    let (folder, undo) = (tempdir().unwrap(), json!({"do": "undo", "wait": false}));
    for ending in [vec![], vec![json!({"do": "flush"})]] {
        let script = [vec![queued_dig(0), undo.clone(), undo.clone()], ending].concat();
        let (status, replies, errors) = run(folder.path(), "maze --save save", &script);
        assert!(replies.iter().all(|reply| reply["ok"] == true));
        assert!(
            status == 2 && errors.contains("was refused: there is no edit to undo"),
            "{errors}"
        );
    }
    assert_eq!(saved_sequence(folder.path()), 4);
}

#[test]
fn a_save_with_its_own_edit_follows_a_host_only_once_it_has_started_over() {
    let folder = tempdir().unwrap();
    let (state, to_file) = (json!({"do": "state"}), json!({"do": "state", "to": "host.state"}));
    let script = [edit(1), state, to_file, edit(2), json!({"do": "records", "since": 1}), hash()];
    let (_, host, _) = run(folder.path(), "maze", &script);
    let apply = json!({"do": "apply", "records": host[4]["records"]});
    for (field, value) in [("state", &host[1]["state"]), ("from", &json!("host.state"))] {
        assert_eq!(run(folder.path(), "maze --save save", &[edit(4)]).0, 0);
        let script = [apply.clone(), json!({"do": "start_over", field: value}), apply.clone()];
        let (_, peer, _) = run(folder.path(), "--save save --peer", &script);
        let answers = Vec::from_iter(peer.iter().map(|reply| reply["ok"] == true));
        assert_eq!(answers, [false, true, true], "{peer:?}");
        assert_eq!(run(folder.path(), "save", &[hash()]).1[0], host[5]);
    }
}
