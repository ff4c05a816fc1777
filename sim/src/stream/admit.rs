//! Chooses what to work on next, so that the viewers share the budget.

use speleo_engine::Plan;

use super::clumps::Clumps;
use super::components::{Change, Item};
use super::edited::outdated_clumps;
use super::entity::Need;
use super::reshape::{Step, Verdict, try_step};
use super::want::list_cells;
use super::{Allowance, Stream};

/// A cell that may have this many props counts as one more task, which bounds the props in flight.
const PROPS_PER_TASK: usize = 2048;

/// The clock stops admission only once one part in this many of its target is waiting, so that the
/// threads have work.
const SURE_PARTS: usize = 8;

/// Few meshes take more. Under a cap on uploads, changes join a group only while so many would fit.
const LARGE_MESH_BYTES: usize = 256 << 10;

/// Whose turn it is.
#[derive(Default)]
pub(super) struct Turns {
    count: u64,
    /// The seat that was served last, by [`Rank`].
    last: [u8; 3],
}

/// What a viewer waits for.
#[derive(Clone, Copy)]
enum Rank {
    Ground,
    /// The ground of a viewer that has left other ground behind unbuilt.
    OutrunGround,
    Scenery,
}

#[derive(Clone, Copy)]
enum Line {
    Ground(u8),
    Scenery(u8),
    Merges,
}

/// Starts changes until `target` tasks are waiting, or it is not allowed to go on.
///
/// Each turn makes one group, or adds to one, and takes the following changes of its line too while
/// they join that, up to `max_group` tiles. A row of tiles then changes at once, and their neighbours
/// only once.
pub(crate) fn admit_changes(
    stream: &mut Stream,
    plan: &Plan,
    target: usize,
    max_group: usize,
    mut allowance: Allowance,
) {
    std::mem::take(&mut stream.deferred).into_iter().for_each(|item| stream.requeue(item));
    let uploadable =
        stream.limits.upload_bytes.map_or(usize::MAX, |bytes| bytes / LARGE_MESH_BYTES);
    stream.groups.max_size = max_group.min(stream.limits.changes).min(uploadable);
    let (outdated, mut waiting) = (outdated_clumps(stream), stream.waiting_tasks());
    // Results that the cap on changes holds back take memory.
    let room = stream.limits.changes.saturating_mul(2).saturating_sub(stream.unpublished());
    let target = target.min(waiting.saturating_add(room));
    while waiting < target {
        let Some(line) = next_line(stream) else { break };
        if let Line::Scenery(seat) = line
            && stream.viewers.lacking_cells.contains(seat)
        {
            allowance.spend(list_cells(stream, plan, seat) / 4);
        }
        let mut must_join = false;
        while let Some(item) = head(stream, line) {
            let due = stream.due.len();
            let verdict = advance(stream, plan, item, &outdated, must_join);
            waiting += stream.due.len() - due + extra_weight(item, plan);
            if !allowance.spend(1) && (waiting > target / SURE_PARTS || allowance.steps == 0) {
                return;
            }
            // Opening up empty space takes no job, so it does not end a turn for ground.
            let is_prompt =
                matches!(line, Line::Ground(seat) if !stream.viewers.outrunning.contains(seat));
            must_join = verdict == Verdict::Reshaped;
            if !(must_join || verdict == Verdict::Free && is_prompt) {
                break;
            }
        }
    }
}

/// Every other turn merges, so that memory returns however busy the viewers are. The others go round
/// the viewers, for ground before scenery.
fn next_line(stream: &mut Stream) -> Option<Line> {
    let unsettled = stream.unsettled();
    let Stream { viewers, queue, turns, .. } = stream;
    let lacking_ground = queue.ground.waiting;
    let caught_up = viewers.outrunning.without(lacking_ground);
    for seat in caught_up.iter().filter(|seat| !viewers.landing.contains_key(seat)) {
        viewers.outrunning = viewers.outrunning.with(seat, false);
    }
    let waiting = |rank| {
        let seats = match rank {
            Rank::Ground => lacking_ground.without(viewers.outrunning),
            Rank::OutrunGround => viewers.outrunning.without(caught_up),
            Rank::Scenery => {
                queue.scenery.waiting.or(viewers.lacking_cells).without(lacking_ground)
            }
        };
        Some((rank, seats.without(unsettled).after(turns.last[rank as usize])?))
    };
    turns.count += 1;
    let order = if turns.count % 4 < 2 {
        [Rank::Ground, Rank::OutrunGround, Rank::Scenery]
    } else {
        [Rank::Ground, Rank::Scenery, Rank::OutrunGround]
    };
    let chosen = order.into_iter().find_map(waiting);
    let may_merge = !queue.merges.is_empty() && unsettled.is_empty();
    if may_merge && (turns.count % 2 == 0 || chosen.is_none()) {
        return Some(Line::Merges);
    }
    let (rank, seat) = chosen?;
    turns.last[rank as usize] = seat;
    Some(match rank {
        Rank::Ground | Rank::OutrunGround => Line::Ground(seat),
        Rank::Scenery => Line::Scenery(seat),
    })
}

fn head(stream: &Stream, line: Line) -> Option<Item> {
    match line {
        Line::Ground(seat) => stream.queue.ground.of(seat).next().map(|(_, item)| item),
        Line::Scenery(seat) => stream.queue.scenery.of(seat).next().map(|(_, item)| item),
        Line::Merges => stream.queue.merges.first().copied(),
    }
}

/// Takes the first step toward what an item needs.
fn advance(
    stream: &mut Stream,
    plan: &Plan,
    item: Item,
    outdated: &Clumps,
    must_join: bool,
) -> Verdict {
    let step = match (item, stream.need_of(item)) {
        (Item::Tile(tile), Some(Need::Merge)) => Step::Merge(stream.first_to_merge(tile)),
        (Item::Tile(tile), Some(Need::Split)) => Step::Split(stream.first_to_split(tile)),
        // Its seams would only change again if a neighbour were split after it.
        (Item::Tile(tile), _) => match stream.neighbor_to_split(tile) {
            Some(neighbor) => Step::Split(stream.first_to_split(neighbor)),
            None => Step::Show(tile),
        },
        (Item::Cell(_), _) if must_join => return Verdict::Apart,
        (Item::Cell(_), _) => {
            let owners = stream.groups.owners_of(&[item]);
            stream.groups.join(&owners, &[item]);
            stream.plan_change(item, Change::Show);
            return Verdict::Apart;
        }
    };
    let verdict = try_step(stream, plan, step, outdated, must_join);
    match verdict {
        Verdict::Blocked(id) => {
            stream.groups.all.get_mut(&id).expect("it was in the way").blocked.push(item);
        }
        Verdict::Deferred => stream.deferred.push(item),
        Verdict::Reshaped | Verdict::Free | Verdict::Apart => return verdict,
    }
    stream.block(item);
    verdict
}

fn extra_weight(item: Item, plan: &Plan) -> usize {
    let Item::Cell(cell) = item else { return 0 };
    cell.layer.most_decorations(plan.stratum(cell.slot)) / PROPS_PER_TASK
}
