//! Every reader in one target. `READER` in the environment names the one to fuzz.
#![no_main]

// The command's own modules, for its protocol and its reports on captures.
#[allow(dead_code, unused_imports)]
#[path = "../../../tools/src"]
mod command {
    pub mod check;
    pub mod console;
    pub mod difference;
    pub mod flags;
    pub mod interrupt;
    pub mod outputs;
    pub mod profile;
    pub mod run;
    pub mod timings;
}
mod shapes;
mod stored;

use std::sync::LazyLock;

use clap::Parser;
use command::{check, console, difference, flags, interrupt, outputs, profile, run, timings};
use run::{Driver, FrameFlags, Request};
use speleo::{Budget, Config};
use speleo_formats::legacy::{Options, migrate};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done,
    CheckFailed,
    BadInput,
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static READER: LazyLock<String> = LazyLock::new(|| std::env::var("READER").unwrap_or_default());
    let text = || String::from_utf8_lossy(bytes);
    match READER.as_str() {
        "state" => stored::state(bytes),
        "page" => stored::bricks(bytes),
        "journal" => stored::journal(bytes),
        "folder" => stored::folder(bytes),
        "record" => stored::record(bytes),
        "export" => legacy(&text(), None),
        "table" => legacy(&text(), Some("UVoxelStrateDefinition")),
        "season" => drop(speleo::parse_season("season", &text())),
        "world" => world_file(&text()),
        "formula" => shapes::formula(&text()),
        "glb" => shapes::mesh("a.glb", bytes),
        "obj" => shapes::mesh("a.obj", bytes),
        "capture" => capture(bytes),
        "protocol" => protocol(bytes),
        other => panic!("READER names no reader: {other:?}"),
    }
});

fn world_file(text: &str) {
    // A mesh's name would be a file of the machine's.
    if !text.contains("mesh")
        && let Ok(spec) = speleo::parse_world("world", text)
    {
        drop(spec.warnings());
        let written = speleo_formats::resolved_text(&spec);
        let again = speleo::parse_world("written", &written).expect("a world survives as text");
        assert_eq!(again.hash(), spec.hash());
    }
}

fn capture(bytes: &[u8]) {
    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        args: profile::Args,
    }
    let folder = tempfile::tempdir().unwrap();
    let [trace, picture] = ["trace.json", "frame.svg"].map(|name| folder.path().join(name));
    std::fs::write(&trace, bytes).unwrap();
    let line = Line::parse_from(["profile".into(), trace, "-o".into(), picture]);
    drop(profile::run(&line.args));
}

fn legacy(text: &str, row_struct: Option<&str>) {
    let mut options = Options::default();
    options.row_struct = row_struct.map(str::to_owned);
    (options.core_voxel_cm, options.layout_chunk_m) = row_struct.map(|_| (25.0, 8.0)).unzip();
    if let Ok(migration) = migrate("export", text, &options)
        && row_struct.is_none()
        && migration.manifest.is_none()
    {
        speleo::parse_world("migrated", &migration.toml).expect("a migration gives a valid world");
    }
}

fn protocol(script: &[u8]) {
    let mut config = Config::default();
    config.threads = 1;
    let source = stored::fresh().snapshot().plan().spec().clone().into();
    let mut driver =
        Driver::new(source, config, &FrameFlags::default(), Default::default(), Budget::Lockstep)
            .unwrap();
    let is_slow = |(action, stroke): (_, &run::Stroke)| {
        stroke
            .to_edit(action, stored::fresh().snapshot().plan().spec())
            .is_ok_and(|edit| stored::is_slow(&edit))
    };
    for request in script.split(|&byte| byte == b'\n').take(6).flat_map(Request::parse) {
        let is_left_out = match &request {
            // These name files.
            Request::Dump { .. } | Request::Reconfigure { world: Some(_), .. } => true,
            Request::State { to: Some(_) } | Request::StartOver { from: Some(_), .. } => true,
            // These are slow by right.
            Request::Settle {} | Request::Frames { count: 3.. } | Request::Check {} => true,
            Request::Group { edits, .. } => edits.iter().any(|member| is_slow(member.parts())),
            other => other.as_edit().is_some_and(is_slow),
        };
        if !is_left_out && let Err(error) = driver.answer(&request) {
            assert!(!run::is_violation(&error), "{error:#}");
        }
    }
}
