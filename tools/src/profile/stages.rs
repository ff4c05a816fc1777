//! What each kind of zone does, and its colour in a picture.

use speleo_formats::TraceZone;

/// The name of a gap on a critical path.
pub const WAIT: &str = "wait";

/// Each zone's name, its colour, and what it does.
const KINDS: &[(&str, &str, &str)] = &[
    ("plan", "#e8a3c4", "lays out a stratum's passages"),
    ("edit", "#f08f84", "applies edits, undos and new specs"),
    ("classify", "#f2d16b", "finds where a tile may have surface"),
    ("density", "#7db8e8", "samples the terrain in a tile"),
    ("mesh", "#7fcb9b", "makes a tile's triangles"),
    ("seam", "#6cc7c4", "joins a tile to finer neighbours"),
    ("simplify", "#c9a27e", "removes the triangles that add little"),
    ("sight", "#b5c95a", "finds the tiles that rock hides"),
    ("deco", "#c5a3e0", "places props"),
    ("volume", "#f0ab66", "fills the density volume"),
    ("path", "#9a9ae8", "searches for paths"),
    ("barrier", "#8d99a6", "takes commands, or publishes results"),
    (TraceZone::HOST, "#e4e4e4", "is the game's own work"),
    (WAIT, "white", "is a thread waking, or without a core"),
];

/// For a zone from a later version of Speleo.
const UNKNOWN: (&str, &str, &str) = ("", "#cfcfcf", "is unknown to this version");

fn kind(name: &str) -> &'static (&'static str, &'static str, &'static str) {
    KINDS.iter().find(|(known, ..)| *known == name).unwrap_or(&UNKNOWN)
}

pub fn color(name: &str) -> &'static str {
    let (_, color, _) = kind(name);
    color
}

/// The rest of a sentence that begins with the name.
pub fn purpose(name: &str) -> &'static str {
    let (_, _, purpose) = kind(name);
    purpose
}
