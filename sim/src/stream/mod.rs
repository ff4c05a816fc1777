//! Decides what to build and in what order, as a queue of steps that are published whole.

mod demand;
mod planner;
mod reach;
mod step;
mod tree;

use std::collections::VecDeque;
use std::sync::Arc;

use speleo_engine::{CellCoord, Plan, Seams, TileCoord};

use crate::work::Task;
use planner::Planner;
pub(crate) use reach::Reach;
pub(crate) use step::{Cause, Step};

/// The most changes in a step for viewers. More would share more rebuilds but arrive later.
const STEP_SIZE: usize = 48;
/// The wishes that one barrier grants, beyond one for each task that the frame has time for.
const SPARE_EFFORT: usize = 64;

/// The wishes that are granted between two looks at the clock.
const ROUND: usize = 16;

/// Something that the host can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Item {
    Tile(TileCoord),
    Cell(CellCoord),
}

pub(crate) struct Stream {
    planner: Planner,
    steps: VecDeque<Step>,
    /// A new spec's first step is still being drafted.
    is_drafting_swap: bool,
    /// The viewers have changed since the horizon was last lifted.
    may_lift_horizon: bool,
    max_changes: usize,
}

impl Stream {
    pub fn new(plan: Arc<Plan>, max_changes: usize) -> Self {
        let planner = Planner::new(plan, f64::INFINITY);
        Self {
            planner,
            steps: VecDeque::new(),
            is_drafting_swap: false,
            may_lift_horizon: false,
            max_changes: max_changes.max(1),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.steps.is_empty() && self.planner.is_content() && !self.is_drafting_swap
    }

    /// The changes that are planned or wished for.
    pub fn backlog(&self) -> usize {
        self.waiting() + self.planner.wish_count()
    }

    fn waiting(&self) -> usize {
        self.steps.iter().map(Step::size).sum()
    }

    /// Whether the host's meshes show every record so far.
    pub fn is_current(&self) -> bool {
        !self.is_drafting_swap && self.steps.front().is_none_or(|step| step.cause == Cause::Viewers)
    }

    pub fn replace_viewer(&mut self, old: Option<&Arc<Reach>>, new: Option<&Arc<Reach>>) {
        self.planner.replace(old, new);
        self.may_lift_horizon = true;
    }

    /// Drops all queued work and starts again with no viewers. The first step replaces everything.
    pub fn restart(&mut self, plan: Arc<Plan>) {
        self.planner = Planner::new(plan, self.planner.demand.horizon);
        self.steps.clear();
        self.is_drafting_swap = true;
    }

    /// Plans steps until about `appetite` changes are waiting, but only while it `has_time` or has
    /// found no task. It always makes some progress.
    pub fn plan(&mut self, appetite: usize, has_time: impl Fn() -> bool) {
        let effort = appetite + SPARE_EFFORT;
        if self.is_drafting_swap {
            let mut rounds = 0..(4 * effort).div_ceil(ROUND);
            while rounds.next().is_some_and(|round| round == 0 || has_time()) {
                self.planner.draft(usize::MAX, ROUND);
            }
            if self.planner.is_content() {
                self.steps.push_back(Step::new(Cause::Spec, self.planner.tree.take_draft()));
                self.is_drafting_swap = false;
            }
            return;
        }
        let (mut waiting, mut rounds) = (self.waiting(), effort.div_ceil(ROUND));
        let wanted = appetite.min(self.max_changes.saturating_mul(2));
        while waiting < wanted && rounds > 0 && !self.planner.is_content() {
            let has_room = self.planner.draft(STEP_SIZE.min(self.max_changes), ROUND);
            rounds -= usize::from(has_room);
            let is_late = !has_time();
            if !has_room || is_late || rounds == 0 || self.planner.is_content() {
                let step = Step::new(Cause::Viewers, self.planner.tree.take_draft());
                waiting += step.size();
                self.steps.extend((step.size() > 0).then_some(step));
            }
            if is_late && self.tasks(false).next().is_some() {
                break;
            }
        }
    }

    /// The unfinished tasks of the steps for edits, or else of the others, most urgent first.
    pub fn tasks(&self, for_edits: bool) -> impl Iterator<Item = &Arc<Task>> {
        self.steps
            .iter()
            .filter(move |step| (step.cause == Cause::Edits) == for_edits)
            .flat_map(Step::tasks)
    }

    /// The next step, if it is finished and fits in a frame that has `changed` meshes already.
    pub fn take_finished(&mut self, changed: usize) -> Option<Step> {
        let step = self.steps.front_mut()?;
        let fits = changed == 0 || changed + step.size() <= self.max_changes;
        if fits && step.is_finished() { self.steps.pop_front() } else { None }
    }

    /// Edits changed some tiles. Those with seams are the host's, and go before all else.
    pub fn refresh(&mut self, touched: &[(TileCoord, Option<Seams>)]) {
        for step in &mut self.steps {
            touched.iter().for_each(|&(tile, _)| step.restart(Item::Tile(tile)));
        }
        let held = touched.iter().filter(|(_, seams)| seams.is_some());
        self.steps.push_front(Step::new(
            Cause::Edits,
            held.map(|&(tile, seams)| (Item::Tile(tile), seams)),
        ));
    }

    /// Metres to the nearest viewer that covers a tile.
    pub fn distance(&self, tile: TileCoord) -> f64 {
        self.planner.demand.distance(Item::Tile(tile)).unwrap_or(f64::INFINITY)
    }

    /// A tile was taken from the host to save memory. None as far away is wanted any more.
    pub fn evicted(&mut self, tile: TileCoord) {
        self.planner.demand.horizon = self.planner.demand.horizon.min(self.distance(tile));
        self.planner.tree.forget(Item::Tile(tile));
        self.planner.examine(Item::Tile(tile));
        self.steps.iter_mut().for_each(|step| step.cancel(Item::Tile(tile)));
    }

    /// There is memory to spare, so tries for the furthest tiles again, once for each move.
    pub fn offer_memory(&mut self) {
        if self.planner.demand.horizon.is_finite()
            && self.is_idle()
            && std::mem::take(&mut self.may_lift_horizon)
        {
            self.planner.lift_horizon();
        }
    }
}
