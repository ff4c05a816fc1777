use std::fmt;
use std::ops::Range;
use std::time::Duration;

use speleo_engine::spec::reflect::Choice;
use speleo_engine::{CellBox, CellCoord, Layer, TileCoord};

use crate::Budget;

/// A kind of work in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Lays out a stratum's passages and route, once for each spec.
    Plan,
    /// Applies records: edits, undos, harvests and new specs.
    Edit,
    /// Proves which blocks of a tile have no surface.
    Classify,
    /// Evaluates the others.
    Density,
    /// Makes triangles.
    Mesh,
    /// Joins a tile's triangles to those of finer tiles beside it.
    Seam,
    /// Takes away the triangles that a tile can do without.
    Simplify,
    /// Proves which tiles a viewer with `sight` cannot see.
    Sight,
    /// Places a cell's props.
    Deco,
    /// Fills a box of the density volume.
    Volume,
    /// Searches for paths.
    Path,
    /// Changes the world, between jobs.
    Barrier,
}

impl Stage {
    /// Every stage, in the order of a frame's jobs.
    pub const ALL: &[Self] = &[
        Self::Plan,
        Self::Edit,
        Self::Classify,
        Self::Density,
        Self::Mesh,
        Self::Seam,
        Self::Simplify,
        Self::Sight,
        Self::Deco,
        Self::Volume,
        Self::Path,
        Self::Barrier,
    ];

    /// Its name in traces and reports.
    pub fn name(self) -> &'static str {
        [
            "plan", "edit", "classify", "density", "mesh", "seam", "simplify", "sight", "deco",
            "volume", "path", "barrier",
        ][self as usize]
    }
}

/// What a job works on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Subject {
    /// A tile.
    Tile(TileCoord),
    /// A cell of props.
    Cell(CellCoord),
    /// A box of the density volume.
    Volume(CellBox),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tile(tile) => tile.fmt(f),
            Self::Cell(CellCoord { layer, slot, square: [x, y] }) => match layer {
                Layer::Decorations(tier) => write!(f, "cell {} {slot} {x} {y}", tier.name()),
                Layer::Landmarks(entry) => write!(f, "cell landmarks-{entry} {slot} {x} {y}"),
                _ => write!(f, "cell {layer:?} {slot} {x} {y}"),
            },
            Self::Volume(CellBox { level, min: [x, y, z], .. }) => {
                write!(f, "volume {level} {x} {y} {z}")
            }
        }
    }
}

/// One slice of a job, or one barrier.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Zone {
    /// What ran.
    pub stage: Stage,
    /// What it worked on.
    pub subject: Option<Subject>,
    /// 0 for the thread that ran the frame, and 1 and up for workers.
    pub lane: usize,
    /// Since the world was made.
    pub start: Duration,
    /// Its length.
    pub duration: Duration,
    /// The zone that ended the job that it waited for longest, by its place in the frame's.
    pub after: Option<usize>,
}

impl Zone {
    pub(crate) fn barrier(start: Duration, duration: Duration) -> Self {
        Self { stage: Stage::Barrier, subject: None, lane: 0, start, duration, after: None }
    }
}

/// Where one frame's time went.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FrameReport {
    /// Counts from 1.
    pub number: u64,
    /// When it began, since the world was made.
    pub start: Duration,
    /// `None` in lockstep.
    pub budget: Option<Duration>,
    /// From the return of `begin_frame` to the call of `end_frame`, since the world was made. It is
    /// empty for `step`.
    pub host_time: Range<Duration>,
    /// From the start of `begin_frame` to the end of `end_frame`.
    pub duration: Duration,
    /// The first barrier, the jobs, and the second barrier.
    pub zones: Vec<Zone>,
    /// The tiles whose jobs ended, empty ones included.
    pub tiles_built: u64,
    /// Their triangles.
    pub triangles_built: u64,
    /// The changes to tiles and cells, and the records, that were waiting at its end. A waiting tile
    /// can split into more.
    pub backlog: usize,
    /// The records among them. At [`MAX_QUEUED_RECORDS`](crate::MAX_QUEUED_RECORDS), more are refused.
    pub queued_records: usize,
    /// The memory of the meshes handed out, at its end.
    pub mesh_bytes: usize,
    /// The memory of the edits and their history, at its end.
    pub edit_bytes: usize,
}

impl FrameReport {
    pub(crate) fn begin(&mut self, start: Duration, budget: Budget) {
        self.zones.clear();
        *self = Self {
            number: self.number + 1,
            start,
            budget: if let Budget::Time(time) = budget { Some(time) } else { None },
            zones: std::mem::take(&mut self.zones),
            ..Self::default()
        };
    }

    /// The time spent in a stage, summed over all threads.
    pub fn time_in(&self, stage: Stage) -> Duration {
        self.zones.iter().filter(|zone| zone.stage == stage).map(|zone| zone.duration).sum()
    }

    /// Whether any job ran.
    pub fn had_work(&self) -> bool {
        self.zones.iter().any(|zone| zone.stage != Stage::Barrier)
    }
}
