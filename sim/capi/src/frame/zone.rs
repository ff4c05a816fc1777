use std::ffi::c_char;
use std::time::Duration;

use sim::{Stage, Subject, Zone};

/// A kind of work in a frame.
#[repr(u32)]
pub enum SpeleoStage {
    /// Changes the world, as a frame begins and as it ends.
    Barrier = 0,
    /// Applies records.
    Edit = 1,
    /// Proves which blocks of a tile have no surface.
    Classify = 2,
    /// Evaluates the others.
    Density = 3,
    /// Makes triangles.
    Mesh = 4,
    /// Places a cell's props.
    Deco = 5,
    /// Fills a box of the density volume.
    Volume = 6,
    /// None of the others.
    Other = 7,
    /// Lays out a stratum's passages and route, once for each spec.
    Plan = 8,
    /// Joins a tile's triangles to those of finer tiles beside it.
    Seam = 9,
    /// Proves which tiles a viewer with `sight` cannot see.
    Sight = 10,
    /// Takes away the triangles that a tile can do without.
    Simplify = 11,
    /// Searches for paths.
    Path = 12,
}

/// What a zone does.
#[repr(C)]
pub struct SpeleoJob {
    /// The stage's name. It ends in a zero, and lives as long as the library.
    pub name: *const c_char,
    pub stage: SpeleoStage,
    /// A tile's or a volume's level, or else 0.
    pub level: u32,
    /// A tile's coordinates, a volume's first cell, or the X, Y and stratum of a cell of props.
    pub place: [i32; 3],
    pub reserved: [u32; 5],
}

/// One slice of a job, or one barrier.
#[repr(C)]
pub struct SpeleoZone {
    pub job: SpeleoJob,
    /// Since its frame began.
    pub start_ms: f64,
    pub duration_ms: f64,
    /// 0 for the frame thread, then the pool's threads, then your workers.
    pub lane: u32,
    pub reserved: [u32; 3],
}

impl SpeleoJob {
    pub(crate) fn new(stage: Stage, subject: Option<Subject>) -> Self {
        let (stage, name) = match stage {
            Stage::Barrier => (SpeleoStage::Barrier, c"barrier"),
            Stage::Plan => (SpeleoStage::Plan, c"plan"),
            Stage::Seam => (SpeleoStage::Seam, c"seam"),
            Stage::Simplify => (SpeleoStage::Simplify, c"simplify"),
            Stage::Sight => (SpeleoStage::Sight, c"sight"),
            Stage::Path => (SpeleoStage::Path, c"path"),
            Stage::Edit => (SpeleoStage::Edit, c"edit"),
            Stage::Classify => (SpeleoStage::Classify, c"classify"),
            Stage::Density => (SpeleoStage::Density, c"density"),
            Stage::Mesh => (SpeleoStage::Mesh, c"mesh"),
            Stage::Deco => (SpeleoStage::Deco, c"deco"),
            Stage::Volume => (SpeleoStage::Volume, c"volume"),
            _ => (SpeleoStage::Other, c"other"),
        };
        let (level, place) = match subject {
            Some(Subject::Tile(tile)) => (tile.level, tile.index),
            Some(Subject::Volume(cells)) => (cells.level, cells.min),
            Some(Subject::Cell(cell)) => (0, [cell.square[0], cell.square[1], cell.slot as i32]),
            _ => (0, [0; 3]),
        };
        Self { name: name.as_ptr(), stage, level: level.into(), place, reserved: [0; 5] }
    }
}

impl SpeleoZone {
    pub(super) fn new(zone: &Zone, frame_start: Duration) -> Self {
        Self {
            job: SpeleoJob::new(zone.stage, zone.subject),
            start_ms: milliseconds(zone.start - frame_start),
            duration_ms: milliseconds(zone.duration),
            lane: zone.lane as u32,
            reserved: [0; 3],
        }
    }
}

pub(super) fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}
