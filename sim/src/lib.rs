//! Deep, diggable, smooth-voxel cave worlds for custom engines.
//!
//! A [`World`] runs one frame at a time and hands back [`Events`]: meshes and props to add, replace
//! and remove. Its [`Handle`] takes commands and answers queries from any thread.
//!
//! ```
//! use speleo::{Brush, Budget, Config, Edit, Viewer, World};
//!
//! let mut world = World::new(speleo::load_world("default")?, Config::default())?;
//! let handle = world.handle();
//! let feet = handle.view().snapshot().spawn();
//! handle.set_viewer(1, Viewer::collision(feet, 8.0))?;
//! handle.edit(Edit::carve(Brush::Sphere { center: feet, radius: 2.0 }))?;
//!
//! let mut changes = 0;
//! while !world.is_idle() {
//!     changes += world.step(Budget::Lockstep)?.meshes.len();
//! }
//! assert!(changes > 0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/digging.md")]
struct Digging;

#[cfg(doctest)]
#[doc = include_str!("../../docs/saves.md")]
struct Saves;

#[cfg(doctest)]
#[doc = include_str!("../../docs/co-op.md")]
struct CoOp;

#[cfg(doctest)]
#[doc = include_str!("../../docs/tools.md")]
struct Tools;

#[cfg(doctest)]
#[doc = include_str!("../../docs/prediction.md")]
struct Prediction;

#[cfg(doctest)]
#[doc = include_str!("../../docs/lean-meshes.md")]
struct LeanMeshes;

#[cfg(doctest)]
#[doc = include_str!("../../docs/paths.md")]
struct Paths;

#[cfg(doctest)]
#[doc = include_str!("../../docs/profiling.md")]
struct ProfilingGuide;

#[doc(hidden)]
pub mod audit;
mod catch_ups;
mod command;
mod config;
mod errands;
mod events;
mod handle;
mod pager;
mod profile;
mod records;
mod report;
mod saver;
mod searches;
mod source;
mod stream;
mod tile_set;
mod view;
mod viewer;
mod volume;
mod work;
mod world;

pub use command::{
    Applied, MAX_QUEUED_CATCH_UPS, MAX_QUEUED_RECORDS, MAX_QUEUED_SEARCHES, Outcome, Refusal,
    Ticket,
};
#[doc(hidden)]
pub use config::JobHook;
pub use config::{Budget, Config, MAX_THREADS};
pub use events::{Events, MeshEvent};
pub use handle::Handle;
pub use profile::{Capture, CaptureWriter, Profiler};
pub use report::{FrameReport, Stage, Subject, Zone};
pub use source::Source;
pub use speleo_engine::compose::{Metrics, Season, SeasonSlot};
pub use speleo_engine::{
    Action, Biome, Brush, CellBox, CellCoord, Damage, Edit, Effect, Facing, Feature, Gait, Grid,
    Hit, InputError, InstructionSet, Lake, Layer, MAX_COORDINATE, MAX_GRID_POINTS, MAX_GROUP_EDITS,
    MAX_LAKE_SEARCH, MAX_PATH_ENDS, MAX_PIECE_WIDTH, MAX_PREDICTIONS, MAX_RAY_LENGTH,
    MAX_SHORT_VERTICES, MAX_SIMPLIFY, MAX_SURVEY_CELLS, MAX_ZONES, Mesh, Mover, Passage, Path,
    PathQuery, Piece, Place, Plan, Plane, Prop, PropId, QueryError, Reach, RecordError, Room,
    Rooms, Roughness, Route, Sample, Scale, Snapshot, Spent, Spot, SpotQuery, Stamp, StampError,
    Stratum, Survey, TILE_CELLS, TileBox, TileCoord, UnavailableInstructions, Verdict, Vertex,
    Volumes, WaterPlane, spec,
};
pub use speleo_formats::save::{
    FormatError, MAX_RECORD_BYTES, Misfit, Recovery, SaveError, SaveProblem,
};
pub use speleo_formats::{
    MeshAccess, WorldFileError, load_world, load_world_with, parse_season, parse_world,
    parse_world_with, preset_names, resolved_text,
};
pub use speleo_jobs::{Pool, PoolConfig};
pub use stream::MAX_TILES;
pub use view::View;
pub use viewer::{MAX_VIEWERS, Viewer};
pub use volume::{DensityCube, DirtyBox};
pub use world::{FrameError, World, WorldError};
