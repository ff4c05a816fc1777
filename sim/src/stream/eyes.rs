//! What one viewer with sight can see, and the jobs that work that out anew.

use std::sync::Arc;

use glam::DVec3;
use speleo_engine::{Footprint, Lookout, SIGHT_DRIFT, Sight, TileCoord};

use crate::work::SightTasks;

/// A new sweep begins once the viewer is this many metres from the last. The rest of the drift is the time
/// that the sweep and its tiles have.
const SWEEP_DISTANCE: f64 = 0.375 * SIGHT_DRIFT;
/// A sweep in flight is dropped once the viewer is this many metres from it.
const ABANDON_DISTANCE: f64 = 64.0;

#[derive(Default)]
pub(super) struct Eyes {
    pub sight: Option<Arc<Sight>>,
    pub sweep: Option<Sweep>,
    /// Its jobs kept panicking, so it gets everything.
    pub has_failed: bool,
}

pub(super) struct Sweep {
    pub tasks: SightTasks,
    pub lookout: Lookout,
    /// The change count of the world that it reads, and the ground that has moved since.
    pub sequence: u64,
    pub moved_since: Vec<Footprint>,
}

impl Eyes {
    pub fn see(&self, tile: TileCoord) -> bool {
        self.has_failed || self.sight.as_ref().is_some_and(|sight| sight.shows(tile))
    }

    /// Whether what it does not see is hidden from a lookout too.
    pub fn hold_for(&self, lookout: &Lookout) -> bool {
        self.is_within(SIGHT_DRIFT, lookout)
    }

    /// Whether a sweep from a lookout should begin.
    pub fn need_sweep(&self, lookout: &Lookout) -> bool {
        match &self.sweep {
            Some(sweep) => !is_within(ABANDON_DISTANCE, &sweep.lookout, lookout),
            None => !self.is_within(SWEEP_DISTANCE, lookout),
        }
    }

    /// Whether moving some ground may show more than it sees.
    pub fn rest_on(&self, mut ground: impl Iterator<Item = Footprint>) -> bool {
        self.sight.as_ref().is_some_and(|sight| ground.any(|ground| sight.rests_on(ground)))
    }

    fn is_within(&self, metres: f64, lookout: &Lookout) -> bool {
        let is_near = |sight: &Arc<Sight>| is_within(metres, &sight.lookout(), lookout);
        self.has_failed || self.sight.as_ref().is_some_and(is_near)
    }
}

/// Whether two lookouts differ only in their place, and by no more than so many metres.
fn is_within(metres: f64, own: &Lookout, other: &Lookout) -> bool {
    DVec3::from(own.at).distance(other.at.into()) <= metres
        && Lookout { at: other.at, ..*own } == *other
}
