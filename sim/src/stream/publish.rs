//! Changes what the host holds: finished groups come, and what nobody wants goes.

use std::sync::Arc;

use hecs::{Entity, With};
use speleo_engine::{CellCoord, Footprint, Prop, Snapshot};

use super::components::{Built, Change, Edited, Item, Props, Shown};
use super::edited::update_props;
use super::groups::{GroupId, Purpose};
use super::{Allowance, Stream};

/// The changes, and the removals, that a barrier makes however late it is.
const SURE_CHANGES: usize = 16;

/// Publishes the finished groups that show edits, and with them what those did to props.
pub(crate) fn publish_edits(stream: &mut Stream, snapshot: &Snapshot) {
    let published = publish_groups(stream, Purpose::Edits, Allowance::UNLIMITED);
    stream.outbox.end_edits();
    let shows_edits = published > 0 || !stream.any_has::<Edited>();
    update_props(stream, snapshot, shows_edits);
}

/// Publishes the other finished groups, and takes back what no viewer wants. The two go first in
/// turn, so that neither can keep the cap on changes for itself.
pub(crate) fn publish_for_viewers(stream: &mut Stream, frame: u64, allowance: Allowance) {
    if frame.is_multiple_of(2) {
        hide_unwanted(stream, allowance);
    }
    publish_groups(stream, Purpose::Viewers, allowance);
    if !frame.is_multiple_of(2) {
        hide_unwanted(stream, allowance);
    }
}

fn publish_groups(stream: &mut Stream, purpose: Purpose, mut allowance: Allowance) -> usize {
    let groups = stream.groups.all.iter().filter(|(_, group)| group.purpose == purpose);
    let finished: Vec<_> = groups
        .filter(|(_, group)| group.builds.is_empty())
        .map(|(&id, group)| (id, group.size))
        .collect();
    let mut published = 0;
    for (id, size) in finished {
        let has_time = allowance.spend(size) || published == 0 || published + size <= SURE_CHANGES;
        if !has_time || !stream.outbox.has_room_for(size, stream.limits.changes) {
            break;
        }
        publish(stream, id);
        published += size.max(1);
    }
    published
}

fn publish(stream: &mut Stream, id: GroupId) {
    let group = stream.groups.remove(id);
    group.changes.into_iter().for_each(|entity| publish_tile(stream, entity));
    group.blocked.into_iter().for_each(|item| stream.requeue(item));
}

/// Makes a tile's change, unless that has been taken back.
fn publish_tile(stream: &mut Stream, id: Entity) {
    type Parts<'a> = (&'a Item, Option<&'a Built>, Option<&'a Shown>, Option<&'a mut Edited>);
    let parts = stream.entities.query_one_mut::<With<Parts, &Change>>(id);
    let Ok((&item @ Item::Tile(tile), built, shown, edited)) = parts else { return };
    let Some(built) = built else {
        stream.take_back(item);
        return stream.requeue(item);
    };
    let is_current = edited.as_ref().is_none_or(|edited| edited.sequence <= built.sequence);
    let (is_caught_up, new) = (is_current && edited.is_some(), Arc::clone(&built.tile));
    if let Some(edited) = edited {
        edited.shown = edited.shown.max(built.sequence);
        edited.moved_ground.retain(|&(sequence, _)| sequence > built.sequence);
    }
    stream.outbox.change_tile(tile, shown.map(|old| &*old.0), Some(&new), is_current);
    stream.entities.exchange::<(Change, Built), _>(id, (Shown(new),)).expect("it has both");
    if is_caught_up {
        stream.remove::<Edited>(item);
    }
}

pub(super) fn show_props(
    stream: &mut Stream,
    cell: CellCoord,
    grown: &Arc<[Prop]>,
    snapshot: &Snapshot,
) {
    let (standing, ground) =
        (standing(grown, snapshot), grown.iter().map(Prop::footprint).reduce(Footprint::union));
    stream.outbox.change_props(cell, None, Some(Arc::clone(&standing)));
    stream.outbox.held.props += grown.len();
    stream.insert(Item::Cell(cell), Props { standing, grown: Arc::clone(grown), ground });
}

pub(super) fn standing(grown: &Arc<[Prop]>, snapshot: &Snapshot) -> Arc<[Prop]> {
    let stands = |prop: &&Prop| prop.stands_in(snapshot);
    if grown.iter().all(|prop| stands(&prop)) {
        Arc::clone(grown)
    } else {
        grown.iter().filter(stands).cloned().collect()
    }
}

/// Takes back what no viewer wants. A tile can always go alone, since that opens the surface only
/// where it is no longer covered.
fn hide_unwanted(stream: &mut Stream, mut allowance: Allowance) {
    for hidden in 0.. {
        let may_go_on = stream.outbox.has_room_for(1, stream.limits.changes)
            && (allowance.spend(1) || hidden < SURE_CHANGES);
        let Some(&item) = stream.queue.hides.first().filter(|_| may_go_on) else { break };
        stream.take_back(item);
        stream.requeue(item);
    }
}
