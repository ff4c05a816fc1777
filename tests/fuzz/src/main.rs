//! Every reader in one target. An input's first byte chooses the reader.
#![no_main]

// The command's own modules, for its protocol.
#[allow(dead_code, unused_imports)]
#[path = "../../../tools/src"]
mod command {
    pub mod check;
    pub mod console;
    pub mod difference;
    pub mod flags;
    pub mod interrupt;
    pub mod outputs;
    pub mod run;
}
mod shapes;
mod stored;

use command::{check, console, difference, flags, interrupt, outputs, run};
use run::{Driver, FrameFlags, Request};
use speleo::{Budget, Config};
use speleo_formats::legacy::{Options, migrate};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done,
    CheckFailed,
    BadInput,
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((reader, bytes)) = input.split_first() else { return };
    let text = || String::from_utf8_lossy(bytes);
    match reader {
        b's' => stored::state(bytes),
        b'b' => stored::bricks(bytes),
        b'j' => stored::journal(bytes),
        b'r' => stored::record(bytes),
        b'l' => legacy(&text(), None),
        b't' => legacy(&text(), Some("UVoxelStrateDefinition")),
        b'm' => drop(speleo::parse_season("season", &text())),
        b'f' => shapes::formula(&text()),
        b'g' => shapes::mesh("a.glb", bytes),
        b'o' => shapes::mesh("a.obj", bytes),
        b'p' => protocol(bytes),
        _ => {}
    }
});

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
