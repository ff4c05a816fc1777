//! Questions about the edited field. They work anywhere, and between lattice points they interpolate.

mod clearance;
mod closest;
mod cursor;
mod error;
mod features;
mod find;
mod grid;
mod path;
mod place;
mod props;
mod push_out;
mod ray;
mod rooms;
mod sample;
mod spawn;
mod spots;
mod surface;
mod survey;
mod sweep;
mod walk;

pub use error::QueryError;
pub use features::{Feature, Lake, MAX_LAKE_SEARCH};
pub use grid::{Grid, MAX_GRID_POINTS};
pub use path::{Gait, MAX_PATH_ENDS, Mover, Path, PathQuery, PathSearch, Reach};
pub use place::{Biome, Place, WaterPlane};
pub use ray::{Hit, MAX_RAY_LENGTH};
pub use rooms::{Room, Rooms};
pub use sample::Sample;
pub use spots::{Facing, Spot, SpotQuery};
pub use survey::{MAX_SURVEY_CELLS, Survey};
pub use walk::{Route, Verdict};
