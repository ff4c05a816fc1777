//! Speleo's terrain as pure functions. Nothing here uses a thread, a file or a clock.
//!
//! This crate is a part of `speleo`, and only what that one shows of it is stable.
//!
//! A [`spec::Spec`] gives a [`Plan`], and a plan with its edits is a [`Snapshot`]. From a snapshot,
//! a [`TileBuilder`] makes meshes, a [`CellBuilder`] places props, an [`Editor`] digs, and
//! queries read the field.
//!
//! ```
//! use speleo_engine::spec::{Spec, StratumDef, WorldDef};
//! use speleo_engine::{InstructionSet, Seams, Snapshot, TileBuilder};
//!
//! let mut caves = StratumDef::default();
//! caves.name = "caves".into();
//! let mut world = WorldDef::default();
//! world.strata.push(caves);
//! let snapshot = Snapshot::new(Spec::new(world)?, InstructionSet::best());
//!
//! let feet = snapshot.spawn();
//! let tile = snapshot.scale().tiles_over(feet, feet, 0).tiles().next().unwrap();
//! let floor = TileBuilder::default().build(&snapshot, tile, Seams::NONE).unwrap();
//! assert!(!floor.indices().is_empty());
//! # Ok::<(), speleo_engine::spec::SpecError>(())
//! ```

// Each layer uses only those above it.
mod lattice;

#[doc(hidden)]
pub mod schema;

mod density;

mod generate;

mod world;

mod build;

mod dig;

mod query;

pub mod compose;

pub mod spec;

pub use build::deco::{CELL_EDGE, CellBuilder, CellCoord, Layer};
pub use build::mesh::{MAX_SHORT_VERTICES, Mesh, MeshPool, Seams, Vertex};
pub use build::samples::Lattice;
pub use build::sight::{FaceSight, Lookout, SIGHT_DRIFT, Sight, SightChanges, SightSweep};
pub use build::simplify::{MAX_SIMPLIFY, Simplifier, Tolerance};
pub use build::tile::{BuiltTile, KeptSamples, OpenTile, TileBuilder};
pub use build::volume::{CellBox, VolumeFiller};
#[doc(hidden)]
pub use density::noise::bench_noise;
pub use dig::edit::{
    Action, Edit, EditShare, FinishedShare, MAX_GROUP_EDITS, MAX_PIECE_WIDTH, Plane, Roughness,
    STRENGTH_STEPS,
};
pub use dig::fall::Piece;
pub use dig::ledger::{
    Archive, Editor, Effect, GENERATOR_VERSION, Ledger, MAX_PREDICTIONS, PlacedBrick, Predictions,
    Predictor, Record, RecordError, Spent, StoredEdits, Touched, UndoStep,
};
pub use generate::plan::{Passage, Plan, Stratum};
pub use generate::prop::{Prop, PropId};
pub use lattice::error::{Damage, InputError};
pub use lattice::grid::{
    MAX_COORDINATE, Scale, TILE_CELLS, TileBox, TileCoord, check_box, check_position,
};
pub use lattice::joined::Joined;
pub use lattice::simd::{InstructionSet, UnavailableInstructions};
pub use query::{
    Biome, Facing, Gait, Grid, Hit, MAX_GRID_POINTS, MAX_PATH_ENDS, MAX_RAY_LENGTH,
    MAX_SURVEY_CELLS, Mover, Path, PathQuery, PathSearch, Place, QueryError, Reach, Room, Rooms,
    Route, Sample, Spot, SpotQuery, Survey, Verdict, WaterPlane,
};
pub use query::{Feature, Lake, MAX_LAKE_SEARCH};
pub use world::amounts::Volumes;
pub use world::brush::Brush;
pub use world::edits::{
    Brick, BrickContent, BrickRocks, ChunkBricks, ChunkCoord, ChunkSummary, DEFAULT_EDIT_BYTES,
    Footprint, Footprints, INDEX_BYTES_PER_CHUNK, Mask, Page, StoredChunk,
};
pub use world::snapshot::Snapshot;
pub use world::stamp::{Stamp, StampError};
pub use world::zones::MAX_ZONES;
