//! Keeps each entity's [`Wanted`] in step with the viewers.

use speleo_engine::{Plan, TileCoord};

use super::components::{Item, Props, Wanted};
use super::reach::{Reach, cells_beyond, common_cells};
use super::seen::{cells_around, with_sight};
use super::viewers::{ViewerSet, Viewers};
use super::{Allowance, Stream};
use crate::View;

/// The tiles that a review visits between two looks at the clock, and the steps that they count as.
const ROUND: usize = 32;
const ROUND_STEPS: usize = 8;

/// A walk over the tiles of which one viewer may want something else than before.
pub(super) struct Review {
    pub seat: u8,
    old: Option<Reach>,
    /// The tiles that are still to be visited, with all inside them.
    subtrees: Vec<TileCoord>,
    /// The viewer's ground that is waiting, and may be nearer or further now, and the cells that it may
    /// see otherwise.
    waiting: Vec<Item>,
    has_left: bool,
    /// The frames that have ended with it unfinished.
    delays: u32,
}

/// Takes in the viewers that have moved, for as long as it is allowed to.
pub(crate) fn follow_viewers(stream: &mut Stream, view: &View, allowance: Allowance) {
    let plan = view.snapshot().plan();
    stream.viewers.reconsider_landing();
    let allowance =
        &mut allowance.after_delay(stream.review.as_ref().map_or(0, |review| review.delays));
    while let Some(mut review) =
        stream.review.take().or_else(|| next_review(stream, view, allowance))
    {
        while (0..ROUND).all(|_| review.visit_next(stream, plan)) {
            if !allowance.spend(ROUND_STEPS) {
                stream.review = Some(Review { delays: review.delays + 1, ..review });
                return;
            }
        }
        // Its own changes and all merges wait for a review, so one that was long is not followed by another.
        let was_long = review.delays > 0;
        review.end(&mut stream.viewers);
        if was_long || !allowance.spend(ROUND_STEPS) {
            return;
        }
    }
}

/// Gives a viewer's cells their entities.
pub(super) fn list_cells(stream: &mut Stream, plan: &Plan, seat: u8) -> usize {
    stream.viewers.lacking_cells = stream.viewers.lacking_cells.with(seat, false);
    let wanted = stream.viewers.reach(seat).map_or(Vec::new(), |reach| reach.cells().to_vec());
    let listed = std::mem::replace(&mut stream.viewers.seat(seat).cells, wanted.clone());
    let new = cells_beyond(&wanted, &listed).map(Item::Cell);
    new.map(|item| assess(stream, plan, item, stream.wanted(item).by.with(seat, true))).count()
}

/// Works out what those of `candidates` that want anything of an item want.
pub(super) fn assess(stream: &mut Stream, plan: &Plan, item: Item, candidates: ViewerSet) {
    let (mut wanted, bounds) = (Wanted::default(), stream.bounds(item, plan));
    for seat in candidates.iter() {
        let Some(reach) = stream.viewers.reach(seat) else { continue };
        let (covers, splits, is_ground) = match item {
            Item::Tile(tile) => (reach.covers(tile), reach.splits(tile), reach.collides_with(tile)),
            Item::Cell(_) => (true, false, false),
        };
        if !covers && !splits {
            continue;
        }
        let distance = reach.distance_to(bounds) as f32;
        if wanted.by.is_empty() || (is_ground, -distance) > (wanted.is_ground, -wanted.distance) {
            (wanted.nearest, wanted.distance, wanted.is_ground) = (seat, distance, is_ground);
        }
        wanted.is_by_sight = reach.near().is_some() && (wanted.is_by_sight || wanted.by.is_empty());
        wanted.by = wanted.by.with(seat, true);
        wanted.is_covered |= covers;
        wanted.is_split |= splits;
    }
    if let Item::Cell(cell) = item
        && wanted.is_by_sight != stream.wanted(item).is_by_sight
        && stream.has::<Props>(item)
    {
        stream.cells_of_new_viewers.push(cell);
    }
    stream.set_wanted(item, with_sight(stream, plan, item, wanted));
}

fn next_review(stream: &mut Stream, view: &View, allowance: &mut Allowance) -> Option<Review> {
    let plan = view.snapshot().plan();
    loop {
        let is_swapping = stream.outbox.is_swapping();
        let (seat, setting) = stream.viewers.next_moved()?;
        // A swap keeps the wish for no hysteresis for after it.
        let setting = setting
            .map(|(viewer, trails)| (*viewer, std::mem::replace(trails, *trails || !is_swapping)));
        let own = stream.viewers.seat(seat);
        let former = own.former_reach.take();
        let new = setting.and_then(|(viewer, may_trail)| match (&own.reach, is_swapping) {
            (old, false) => Some(Reach::new(&viewer, plan, old.as_ref().filter(|_| may_trail))),
            // A swap builds for the viewers as they stood when it began, so that it ends however they
            // move. It lets go of one that has left all that behind, and takes on one that comes to
            // stand in the old world.
            (None, true) => {
                let is_in_old_world = || view.covered(viewer.at, viewer.at) == Ok(true);
                let renewed = former.map(|former| former.renewed(&viewer, plan));
                let new =
                    renewed.or_else(|| is_in_old_world().then(|| Reach::new(&viewer, plan, None)));
                new.map(Reach::coarse)
            }
            (Some(old), true) => {
                Some(old.clone()).filter(|old| old.meets(&Reach::new(&viewer, plan, None)))
            }
        });
        if own.reach.as_ref().zip(new.as_ref()).is_none_or(|(old, new)| !old.wants_the_same(new)) {
            return Some(begin_review(stream, plan, seat, new, setting.is_none()));
        }
        if !allowance.spend(1) {
            return None;
        }
    }
}

fn begin_review(
    stream: &mut Stream,
    plan: &Plan,
    seat: u8,
    mut new: Option<Reach>,
    has_left: bool,
) -> Review {
    let mut waiting: Vec<_> = stream.queue.ground.of(seat).map(|(_, item)| item).collect();
    let is_left_behind = |item: &Item| matches!((item, &new), (&Item::Tile(tile), Some(new)) if !new.collides_with(tile));
    let viewers = &mut stream.viewers;
    let outruns = viewers.outrunning.contains(seat) || waiting.iter().any(is_left_behind);
    viewers.outrunning = viewers.outrunning.with(seat, outruns && !has_left);

    let last = viewers.landing.remove(&seat).or_else(|| viewers.reach(seat).cloned());
    let is_landing = |new: &mut Reach| outruns && last.is_some_and(|last| !last.meets(new));
    viewers.landing.extend(new.take_if(is_landing).map(|landing| (seat, landing)));

    let wanted_cells = new.as_ref().map_or(&[][..], Reach::cells);
    let kept = common_cells(&viewers.seat(seat).cells, wanted_cells);
    viewers.lacking_cells = viewers.lacking_cells.with(seat, kept != wanted_cells);
    let listed = std::mem::replace(&mut viewers.seat(seat).cells, kept.clone());

    let mut subtrees: Vec<_> = new.iter().flat_map(|new| new.roots().tiles()).collect();
    let old = std::mem::replace(&mut viewers.seat(seat).reach, new);
    subtrees.extend(old.iter().flat_map(|old| old.roots().tiles()));
    let near = viewers.reach(seat).and_then(Reach::near);
    if near.is_none() {
        viewers.seat(seat).eyes = Default::default();
    }
    match (old.as_ref().and_then(Reach::near), near) {
        (Some(old), Some(new)) if old != new => {
            waiting.extend([old, new].into_iter().flat_map(|near| cells_around(plan, near)));
        }
        (None, Some(_)) | (Some(_), None) => {
            waiting.extend(cells_beyond(&kept, &[]).map(Item::Cell))
        }
        _ => {}
    }
    subtrees.sort_unstable();
    subtrees.dedup();
    for item in cells_beyond(&listed, &kept).map(Item::Cell) {
        assess(stream, plan, item, stream.wanted(item).by.with(seat, false));
    }
    (stream.horizons.tiles.may_lift, stream.horizons.cells.may_lift) = (true, true);
    Review { seat, old, subtrees, waiting, has_left, delays: 0 }
}

impl Review {
    /// Frees the seat of a viewer that has left.
    pub fn end(self, viewers: &mut Viewers) {
        viewers.seats[usize::from(self.seat)].take_if(|_| self.has_left);
    }

    /// Returns false if there was nothing left.
    fn visit_next(&mut self, stream: &mut Stream, plan: &Plan) -> bool {
        let Some(tile) = self.subtrees.pop() else {
            let item = self.waiting.pop();
            return item.map(|item| assess(stream, plan, item, stream.wanted(item).by)).is_some();
        };
        let is_unchanged = match (&self.old, stream.viewers.reach(self.seat)) {
            // Under a horizon, every distance counts.
            (Some(old), Some(new)) if stream.horizons.tiles.distance.is_infinite() => {
                old.agrees_within(new, tile)
            }
            (old, new) => {
                !old.iter().chain(new).any(|reach| reach.covers(tile) || reach.splits(tile))
            }
        };
        if !is_unchanged {
            let item = Item::Tile(tile);
            assess(stream, plan, item, stream.wanted(item).by.with(self.seat, true));
            if stream.is_split(tile) {
                self.subtrees.extend(tile.children());
            }
        }
        true
    }
}
