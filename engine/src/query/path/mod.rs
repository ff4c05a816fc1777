//! Paths for walkers, crawlers and fliers, straight from the field.
//!
//! Each tile gets a course for each size of mover when a search first comes to it. A search goes over the
//! courses' patches, then finds the nodes along those, and then smooths them.

mod coarse;
mod ends;
mod fine;
mod floors;
mod frontier;
mod holds;
mod legs;
mod line;
mod map;
mod mover;
mod search;
mod smooth;
mod space;

use super::error::QueryError;
use super::surface::unpaused;
use crate::lattice::error::InputError;
use crate::lattice::grid::{TileBox, check_position};
use crate::world::edits::Footprint;
use crate::world::snapshot::Snapshot;
pub(super) use map::Map;
use mover::Size;
pub use mover::{Gait, Mover};
pub use search::PathSearch;

/// The most starts, and the most goals, in one query.
pub const MAX_PATH_ENDS: usize = 4096;
/// In metres.
const MAX_WITHIN: f64 = 2048.0;

/// Asks the way from each of some places to the nearest of some others.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathQuery {
    /// In world metres. An end within 2 m of a place for the mover snaps to it.
    pub from: Vec<[f64; 3]>,
    /// The goals. The nearest by path is taken.
    pub to: Vec<[f64; 3]>,
    /// What moves.
    pub mover: Mover,
    /// No search goes further than this many metres from its start. It is at most 2,048.
    pub within: f64,
}

/// How far a path gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reach {
    /// It ends at a goal.
    Found,
    /// There is no way within the range. It ends at the nearest place that was reached.
    Unreachable,
    /// The same, but the search met its limit before it could tell.
    Unknown,
}

/// A way that a mover can follow.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Path {
    /// Whether it arrives.
    pub reach: Reach,
    /// In world metres, at most 0.5 m apart. There is at least one.
    pub points: Vec<[f64; 3]>,
    /// In metres.
    pub length: f64,
}

impl PathQuery {
    /// For one mover, within 256 m.
    pub fn new(from: [f64; 3], to: [f64; 3], mover: Mover) -> Self {
        Self::swarm(vec![from], vec![to], mover)
    }

    /// For many movers of one size, which share the search.
    pub fn swarm(from: Vec<[f64; 3]>, to: Vec<[f64; 3]>, mover: Mover) -> Self {
        Self { from, to, mover, within: 256.0 }
    }

    /// Sets [`within`](Self::within).
    pub fn within(self, within: f64) -> Self {
        Self { within, ..self }
    }

    /// Refuses a number that is out of range. Whether its ends are near a place, only a search can tell.
    pub fn check(&self, snapshot: &Snapshot) -> Result<(), InputError> {
        self.mover.size(snapshot)?;
        InputError::check(
            "the number of starts",
            self.from.len() as f64,
            0.0,
            MAX_PATH_ENDS as f64,
        )?;
        InputError::check("the number of goals", self.to.len() as f64, 1.0, MAX_PATH_ENDS as f64)?;
        InputError::check("`within`", self.within, 0.0, MAX_WITHIN)?;
        self.from
            .iter()
            .try_for_each(|&at| check_position("a coordinate of `from`", at).map(drop))?;
        self.to.iter().try_for_each(|&at| check_position("a coordinate of `to`", at).map(drop))
    }

    /// A box around the edits that its search may read.
    #[doc(hidden)]
    pub fn reads(&self, snapshot: &Snapshot) -> Option<Footprint> {
        let around = |&start| snapshot.reads_around([start; 2], self.within);
        self.from.iter().map(around).reduce(Footprint::union)
    }

    /// The starts count first.
    fn name_of_end(&self, index: usize) -> String {
        let (name, ends, index) = match index.checked_sub(self.from.len()) {
            None => ("from", &self.from, index),
            Some(index) => ("to", &self.to, index),
        };
        if ends.len() == 1 { format!("`{name}`") } else { format!("`{name}[{index}]`") }
    }
}

impl Snapshot {
    /// A path for each of a query's starts. It blocks until it has them all.
    pub fn paths(&self, query: PathQuery) -> Result<Vec<Path>, QueryError> {
        unpaused(PathSearch::new(self, query)?.run())
    }

    /// The path from one place to another, within 256 m.
    pub fn path(&self, from: [f64; 3], to: [f64; 3], mover: Mover) -> Result<Path, QueryError> {
        Ok(self.paths(PathQuery::new(from, to, mover))?.swap_remove(0))
    }

    /// Works out a mover's courses through some tiles of level 0, for benchmarks.
    #[doc(hidden)]
    pub fn prepare_courses(&self, tiles: TileBox, mover: &Mover) -> Result<(), InputError> {
        let mut map = Map::new(self, mover.size(self)?);
        for first in tiles.tiles().map(|tile| tile.first_voxel()) {
            unpaused(map.each_node(first.truncate(), [first.z; 2], drop));
            map.tidy();
        }
        Ok(())
    }
}
