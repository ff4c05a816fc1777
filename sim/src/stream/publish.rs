//! Changes what the host holds: finished groups come, and what nobody wants goes.

use std::sync::Arc;

use speleo_engine::{CellCoord, Footprint, Prop, Snapshot};

use super::build::has_seen_edits;
use super::components::{Built, Change, Edited, Item, Props, Shown};
use super::edited::update_props;
use super::groups::GroupId;
use super::{Allowance, Stream};

/// The changes, and the removals, that a barrier makes however late it is.
const SURE_CHANGES: usize = 16;

/// Publishes the finished groups that show edits, and with them what those did to props.
pub(crate) fn publish_edits(stream: &mut Stream, snapshot: &Snapshot) {
    let published = publish_groups(stream, true, 0, Allowance::UNLIMITED);
    let shows_edits = published > 0 || !stream.any_has::<Edited>();
    update_props(stream, snapshot, shows_edits);
}

/// Publishes the other finished groups, and takes back what no viewer wants. The two go first in
/// turn, so that neither can keep the cap on changes for itself.
pub(crate) fn publish_for_viewers(stream: &mut Stream, frame: u64, allowance: Allowance) {
    let for_edits = stream.outbox.changed_meshes();
    if frame.is_multiple_of(2) {
        hide_unwanted(stream, for_edits, allowance);
    }
    publish_groups(stream, false, for_edits, allowance);
    if !frame.is_multiple_of(2) {
        hide_unwanted(stream, for_edits, allowance);
    }
}

fn publish_groups(
    stream: &mut Stream,
    urgent: bool,
    for_edits: usize,
    mut allowance: Allowance,
) -> usize {
    let groups = stream.groups.all.iter().filter(|(_, group)| group.is_urgent == urgent);
    let finished: Vec<_> = groups
        .filter(|(_, group)| group.builds.is_empty())
        .map(|(&id, group)| (id, group.size))
        .collect();
    let mut published = 0;
    for (id, size) in finished {
        let has_time = allowance.spend(size) || published == 0 || published + size <= SURE_CHANGES;
        if !has_time || !stream.has_room_for(size, for_edits) {
            break;
        }
        publish(stream, id);
        published += size.max(1);
    }
    published
}

fn publish(stream: &mut Stream, id: GroupId) {
    let group = stream.groups.remove(id);
    for &item in &group.claims {
        let (Item::Tile(tile), Some(entity)) = (item, stream.index.get(&item)) else { continue };
        let entity = stream.entities.entity(*entity).expect("the index holds live entities");
        if !entity.has::<Change>() {
            continue;
        }
        let Some((built, sequence)) =
            entity.get::<&Built>().map(|built| (Arc::clone(&built.tile), built.sequence))
        else {
            stream.take_back(item);
            stream.requeue(item);
            continue;
        };
        let (id, is_current) = (entity.entity(), has_seen_edits(entity, sequence));
        let is_caught_up = is_current && entity.has::<Edited>();
        stream.outbox.change_tile(
            tile,
            entity.get::<&Shown>().as_ref().map(|old| &*old.0),
            Some(&built),
            is_current,
        );
        stream.entities.exchange::<(Change, Built), _>(id, (Shown(built),)).expect("it has both");
        if is_caught_up {
            stream.remove::<Edited>(item);
        }
    }
    group.blocked.into_iter().for_each(|item| stream.requeue(item));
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
fn hide_unwanted(stream: &mut Stream, for_edits: usize, mut allowance: Allowance) {
    for hidden in 0.. {
        let may_go_on =
            stream.has_room_for(1, for_edits) && (allowance.spend(1) || hidden < SURE_CHANGES);
        let Some(&item) = stream.queue.hides.first().filter(|_| may_go_on) else { break };
        stream.take_back(item);
        stream.requeue(item);
    }
}
