//! The composer: rolls strata, measures them, and stacks the playable ones into a [`Season`].
//!
//! The slow steps take an index or a slot, so a caller can spread them over threads.
//!
//! ```
//! use speleo_engine::InstructionSet;
//! use speleo_engine::compose::{Composer, survey};
//! use speleo_engine::spec::{Spec, StratumDef, WorldDef};
//!
//! let mut world = WorldDef::default();
//! world.strata.push(StratumDef::default());
//! world.strata[0].name = "caves".into();
//! world.composer.candidates = 4;
//!
//! let composer = Composer::new(Spec::new(world)?, 2, InstructionSet::best());
//! let trials = (0..composer.trial_count()).map(|index| composer.trial(index));
//! let (season, _rejected) = composer.arrange(1, trials.collect::<Result<_, _>>()?, |snapshot| {
//!     snapshot.plan().strata().map(|stratum| survey(snapshot, stratum.slot)).collect()
//! })?;
//! assert_eq!(season.slots().len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod composer;
mod corpus;
mod metrics;
mod samples;
mod season;
mod sequence;
mod survey;

pub use composer::{ComposeError, Composer, Rejection, Trial};
pub use metrics::Metrics;
pub use samples::GridTooLarge;
pub use season::{Season, SeasonSlot};
pub use survey::{Flaw, Survey, survey};
