//! What `check`, `info` and `render` say about a world that is not as its author meant.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const TWO_STRATA: &str = "[[strata]]\nname = 'a'\n[[strata]]\nname = 'b'";

/// Runs a command on a world, with `input` on its standard input, and returns its standard output.
#[track_caller]
fn run(status: i32, world: &str, line: &str, input: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("w.toml"), world).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_speleo"));
    command.current_dir(&folder).args(line.split(' ')).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn last_json(status: i32, world: &str, line: &str, input: &str) -> Value {
    serde_json::from_str(run(status, world, line, input).lines().last().unwrap()).unwrap()
}

#[test]
fn check_info_and_the_protocol_give_the_same_warnings() {
    let world = "[[strata]]\nname = 'a'\nwater.level = 0.4";
    let warning = "`water.level` in stratum \"a\" gives no water without `water.enabled = true`";
    for command in ["check", "info"] {
        let text = run(0, world, &format!("{command} w.toml"), "");
        assert!(text.starts_with(&format!("warning: {warning}\n")), "{text}");
        let line = format!("{command} w.toml --json");
        assert_eq!(last_json(0, world, &line, "")["warnings"], json!([warning]));
        assert_eq!(last_json(0, TWO_STRATA, &line, "")["warnings"], json!([]));
    }
    let reply = last_json(0, world, "run w.toml", "{\"do\": \"check\"}\n");
    assert_eq!((&reply["warnings"], &reply["submerged"]), (&json!([warning]), &json!(0.0)));
}

#[test]
fn check_says_how_much_of_the_route_is_under_water() {
    let world = format!("{TWO_STRATA}\narchetype = 'underwater'");
    let report = last_json(0, &world, "check w.toml --json", "");
    let [wet, all] = ["submerged", "route_length"].map(|key| report[key].as_f64().unwrap());
    assert!(wet > 20.0 && wet < all - 20.0, "{report}");
    assert!(run(0, &world, "check w.toml", "").contains(&format!("under water for {wet:.1} m")));
    assert!(!run(0, TWO_STRATA, "check w.toml", "").contains("water"));
}

#[test]
fn a_route_that_the_edge_blocks_names_it_and_a_radius_that_will_do() {
    for seed in 0..4 {
        let world = |radius: &str| format!("seed = {seed}\nedge.radius = {radius}\n{TWO_STRATA}");
        let text = run(1, &world("40"), "check w.toml", "");
        let (_, enough) = text.split_once("raise `edge.radius` from 40 to ").expect(&text);
        assert_eq!(last_json(1, &world("40"), "check w.toml --json", "")["cause"], "edge");
        run(0, &world(enough), "check w.toml", "");
    }
}

#[test]
fn a_route_that_an_edit_blocks_does_not_blame_the_edge() {
    // All of the route is in the rim, which is too thick to change it much.
    let world = format!("edge = {{ radius = 4000, thickness = 4000 }}\n{TWO_STRATA}");
    let at = &last_json(0, &world, "info w.toml --json", "")["passages"][0]["from"];
    let plug = json!({"do": "fill", "sphere": {"center": at, "radius": 12}});
    let reply = last_json(0, &world, "run w.toml", &format!("{plug}\n{{\"do\": \"check\"}}\n"));
    assert_eq!((&reply["result"], &reply["cause"]), (&json!("blocked"), &Value::Null));
}

#[test]
fn a_view_is_from_inside_its_stratum_however_tight_that_is() {
    let strata = "[[strata]]\nname = 'cave'\nheight = 32\ntransition = 'hard'\n\
        [[strata]]\nname = 'mine'\narchetype = 'maze'\nheight = 24\nparams.corridor_radius = 1.6";
    for edge in [0, 40] {
        let world = format!("edge.radius = {edge}\n{strata}");
        let line = "render w.toml --stratum 1 --width 16 -o view.png --json";
        let caption = last_json(0, &world, line, "")["caption"].to_string();
        let z: f64 = caption.split([',', ')']).nth(2).unwrap().trim().parse().unwrap();
        assert!((-56.0..-32.0).contains(&z), "{caption}");
    }
}
