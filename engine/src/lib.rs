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

mod archetype;
pub mod compose;
mod deco;
mod dice;
mod edit;
mod error;
mod fall;
mod field;
mod grid;
mod ledger;
mod material;
mod memo;
mod mesh;
mod noise;
mod op;
mod plan;
mod query;
mod shape;
mod simd;
mod snapshot;
pub mod spec;
mod tile;
mod volume;
mod walk;

pub use deco::{CELL_EDGE, CellBuilder, CellCoord, Layer, Prop, PropId};
pub use edit::{
    Action, Brick, BrickContent, Brush, ChunkCoord, Edit, Footprint, MAX_PIECE_WIDTH, Mask,
    STRENGTH_STEPS,
};
pub use error::InputError;
pub use fall::Piece;
pub use grid::{MAX_COORDINATE, Scale, TILE_CELLS, TileBox, TileCoord, check_box, check_position};
pub use ledger::{
    Archive, Editor, Effect, GENERATOR_VERSION, Ledger, PlacedBrick, Record, RecordError, Spent,
    UndoStep,
};
pub use mesh::{Mesh, Vertex};
#[doc(hidden)]
pub use noise::bench_noise;
pub use plan::{Passage, Plan, Stratum};
pub use query::{Biome, Hit, Lattice, MAX_RAY_LENGTH, Place, Sample, WaterPlane};
pub use simd::{InstructionSet, UnavailableInstructions};
pub use snapshot::Snapshot;
pub use tile::{Seams, TileBuilder};
pub use volume::{CellBox, VolumeFiller};
pub use walk::{Route, Verdict};
