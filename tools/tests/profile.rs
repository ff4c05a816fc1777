//! `speleo profile`, on a capture whose answers were worked by hand.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use speleo::Stage;
use tempfile::{TempDir, tempdir};

const ODD: &str = "cell <b>&\u{1b}";

/// Frame 1 is long only by the host's own work. In frame 2, worker 2 waits for worker 1's mesh.
fn capture() -> Value {
    let span = |frame: u64, name: &str, lane: u32, from: u32, to: u32, mut args: Value| {
        args["frame"] = json!(frame);
        json!({"name": name, "ph": "X", "tid": lane, "ts": 1000 * from, "dur": 1000 * (to - from), "args": args})
    };
    json!({"traceEvents": [
        span(2, "deco", 2, 105, 111, json!({"zone": 3, "after": 2, "subject": ODD})),
        span(1, "frame", 0, 0, 20, json!({"budget_us": 4000})),
        span(1, "barrier", 0, 0, 1, json!({"zone": 0})),
        span(1, "mesh", 1, 1, 4, json!({"zone": 1})),
        span(1, "barrier", 0, 19, 20, json!({"zone": 2})),
        span(1, "host", 0, 1, 19, json!({"zone": 3})),
        {"name": "the game's own", "ph": "X", "tid": 77777, "ts": 5, "dur": 9},
        span(2, "frame", 0, 100, 112, json!({"budget_us": 4000})),
        span(2, "barrier", 0, 100, 101, json!({"zone": 0})),
        span(2, "mesh", 0, 101, 109, json!({"zone": 1})),
        span(2, "mesh", 1, 101, 104, json!({"zone": 2})),
        span(2, "barrier", 0, 111, 112, json!({"zone": 4})),
    ]})
}

/// The exit status, and what it printed.
fn profile(folder: &TempDir, capture: &str, flags: &str) -> (i32, String) {
    fs::write(folder.path().join("t.json"), capture).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_speleo"));
    command.current_dir(folder).args(["profile", "t.json"]).args(flags.split_whitespace());
    let output = command.output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn the_blame_goes_to_the_longest_job_on_the_critical_path() {
    let (status, text) = profile(&tempdir().unwrap(), &capture().to_string(), "--json");
    let report: Value = serde_json::from_str(&text).unwrap();
    let path = |rank: usize| -> Value {
        let steps = report["worst"][rank]["critical_path"].as_array().unwrap().iter();
        steps.map(|step| json!([step["stage"], step["lane"], step["ms"]])).collect()
    };
    let (worst, barrier) = (&report["worst"][0], json!(["barrier", 0, 1.0]));
    assert_eq!((status, &worst["frame"], &worst["blame"]["subject"]), (0, &json!(2), &json!(ODD)));
    assert_eq!(
        path(0),
        json!([barrier, ["mesh", 1, 3.0], ["wait", 2, 1.0], ["deco", 2, 6.0], barrier])
    );
    assert_eq!(path(1), json!([barrier, ["host", 0, 18.0], barrier]));
    assert_eq!((&report["frame_ms"]["p50"], &report["over_budget"]), (&json!(2.0), &json!(1)));
    assert_eq!(
        report["stage_ms"]["mesh"],
        json!({"count": 3, "total": 14.0, "p50": 3.0, "p90": 8.0, "p99": 8.0, "max": 8.0})
    );
    assert_eq!(report["worker_use"], json!([12.0 / 32.0, 6.0 / 32.0, 6.0 / 32.0]));
}

#[test]
fn a_capture_s_text_stays_text_in_the_picture_and_on_the_terminal() {
    let folder = tempdir().unwrap();
    let (status, text) = profile(&folder, &capture().to_string(), "-o f.svg");
    let picture = fs::read_to_string(folder.path().join("f.svg")).unwrap();
    assert!(status == 0 && text.contains("blame: deco (cell <b>&\u{FFFD}), 6.00 ms on worker 2"));
    assert!(picture.contains("cell &lt;b&gt;&amp;\u{FFFD}") && !picture.contains("<b>"));
    assert!(picture.contains(">budget<") && !(picture + &text).contains('\u{1b}'));
}

#[test]
fn every_stage_is_explained_and_has_a_colour_of_its_own() {
    let names: Vec<_> = Stage::ALL.iter().map(|stage| stage.name()).chain(["novel"]).collect();
    let span = |name: &str, from: usize, length: usize, args: Value| json!({"name": name, "ph": "X", "tid": 0, "ts": from, "dur": length, "args": args});
    let zone = |at: usize| span(names[at], at, 1, json!({"frame": 1, "zone": at}));
    let frame = span("frame", 0, names.len(), json!({"frame": 1}));
    let events: Value = (0..names.len()).map(zone).chain([frame]).collect();
    let folder = tempdir().unwrap();
    let (_, text) = profile(&folder, &json!({"traceEvents": events}).to_string(), "-o f.svg");
    let picture = fs::read_to_string(folder.path().join("f.svg")).unwrap();

    let (mut purposes, mut colors) = (BTreeSet::new(), BTreeSet::new());
    for name in &names {
        let row = text.lines().find(|line| line.starts_with(&format!("{name} "))).unwrap();
        let purpose = row.rsplit("  ").next().unwrap();
        assert!(picture.contains(&format!(">{name} {purpose}<")), "{name}");
        let bar = picture.lines().find(|line| line.contains(&format!("<title>{name},"))).unwrap();
        let color = bar.split(' ').find(|part| part.starts_with("fill=")).unwrap();
        assert!(purposes.insert(purpose) && colors.insert(color), "{name}");
    }
}

#[test]
fn a_bad_capture_is_refused_with_its_cause() {
    let (folder, good) = (tempdir().unwrap(), capture().to_string());
    for (capture, flags, words) in [
        (good[..200].to_owned(), "", "t.json: is cut short"),
        ("seed = 1".to_owned(), "", "is not a Speleo capture"),
        (r#"{"traceEvents": []}"#.to_owned(), "", "has no Speleo frames"),
        (good.replace(r#""dur":6000"#, r#""dur":-1"#), "", "event 1: `dur` must be"),
        (good.replace(r#""tid":2"#, r#""tid":4000000000"#), "", "event 1: `tid` must be"),
        (good.replace(r#""after":2"#, r#""after":9"#), "", "frame 2 lacks its zone 9"),
        (good.replace(r#""zone":4"#, r#""zone":0"#), "", "frame 2 has it twice"),
        (good.clone(), "--frame 3", "has no frame 3; it has 1 to 2"),
        (good.clone(), "-o t.json", "is the input"),
    ] {
        let (status, text) = profile(&folder, &capture, flags);
        assert!(status == 2 && text.contains(words), "{text}");
    }
}
