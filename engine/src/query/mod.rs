//! Questions about the edited field. They work anywhere, and between lattice points they interpolate.

mod cursor;
mod place;
mod ray;
mod sample;
mod spawn;
mod survey;
mod sweep;
mod walk;

pub use place::{Biome, Place, WaterPlane};
pub use ray::{Hit, MAX_RAY_LENGTH};
pub use sample::Sample;
pub use survey::{MAX_SURVEY_CELLS, Survey};
pub use walk::{Route, Verdict};
