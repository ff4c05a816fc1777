//! Speleo's terrain as pure functions. Nothing here uses a thread, a file or a clock.
//!
//! A [`spec::Spec`] gives a [`Plan`], and a plan with its edits is a [`Snapshot`]. From a snapshot,
//! a [`TileBuilder`] makes meshes, a [`CellBuilder`] places props, a [`ChunkEditor`] digs, and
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
mod field;
mod grid;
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
mod walk;

pub use deco::{CELL_EDGE, CellBuilder, CellCoord, Prop, PropId};
pub use edit::{Action, Brush, ChunkCoord, ChunkEditor, ChunkUpdate, Edit, Footprint};
pub use error::InputError;
pub use grid::{MAX_COORDINATE, Scale, TILE_CELLS, TileBox, TileCoord, check_box, check_position};
pub use mesh::{Mesh, Vertex};
#[doc(hidden)]
pub use noise::bench_noise;
pub use plan::{Passage, Plan, Stratum};
pub use query::{Biome, Hit, Lattice, MAX_RAY_LENGTH, Place, Sample, WaterPlane};
pub use simd::{InstructionSet, UnavailableInstructions};
pub use snapshot::Snapshot;
pub use tile::{Seams, TileBuilder};
pub use walk::{Route, Verdict};
