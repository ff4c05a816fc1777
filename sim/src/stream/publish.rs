//! Changes what the host holds: finished groups come, and what nobody wants goes.

use hecs::{Entity, With};
use speleo_engine::Snapshot;

use super::components::{Built, Change, Content, Edited, Item, Shown, Wanted};
use super::groups::{GroupId, Purpose};
use super::outbox::upload_bytes;
use super::props::follow_edits;
use super::{Allowance, Stream};
use crate::tile_set::Standing;

/// The changes, and the removals, that a barrier makes however late it is.
const SURE_CHANGES: usize = 16;

/// Publishes the finished groups. Those that show edits go first, unless the cap on uploads has kept the
/// others back.
pub(crate) fn publish_finished(
    stream: &mut Stream,
    snapshot: &Snapshot,
    frame: u64,
    allowance: Allowance,
) {
    if std::mem::take(&mut stream.outbox.are_viewers_due) && frame.is_multiple_of(2) {
        publish_for_viewers(stream, frame / 2, allowance);
        publish_edits(stream, snapshot);
    } else {
        publish_edits(stream, snapshot);
        publish_for_viewers(stream, frame, allowance);
    }
}

/// And with them what those did to props.
fn publish_edits(stream: &mut Stream, snapshot: &Snapshot) {
    let published = publish_groups(stream, Purpose::Edits, Allowance::UNLIMITED);
    stream.outbox.end_edits();
    let shows_edits = published > 0 || !stream.any_has::<Edited>();
    follow_edits(stream, snapshot, shows_edits);
}

/// It also takes back what no viewer wants. The two go first in turn, so that neither can keep the cap
/// on changes for itself.
fn publish_for_viewers(stream: &mut Stream, frame: u64, allowance: Allowance) {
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
        if !fits_upload_cap(stream, id) {
            stream.outbox.are_viewers_due |= purpose == Purpose::Viewers;
            break;
        }
        publish(stream, id);
        published += size.max(1);
    }
    published
}

fn fits_upload_cap(stream: &Stream, id: GroupId) -> bool {
    let Some(cap) = stream.limits.upload_bytes else { return true };
    let bytes = |&entity: &Entity| {
        let mut parts = stream.entities.query_one::<(&Built, Option<&Shown>)>(entity);
        let (built, shown) = parts.get().ok()?;
        Some(upload_bytes(shown.and_then(|shown| shown.0.mesh()), built.tile.mesh()))
    };
    stream.outbox.can_upload(stream.groups.all[&id].changes.iter().filter_map(bytes).sum(), cap)
}

fn publish(stream: &mut Stream, id: GroupId) {
    let group = stream.groups.remove(id);
    group.changes.into_iter().for_each(|entity| publish_tile(stream, entity));
    group.blocked.into_iter().for_each(|item| stream.requeue(item));
}

/// Makes a tile's change, unless that has been taken back.
fn publish_tile(stream: &mut Stream, id: Entity) {
    type Parts<'a> =
        (&'a Item, &'a Wanted, Option<&'a Built>, Option<&'a Shown>, Option<&'a mut Edited>);
    let parts = stream.entities.query_one_mut::<With<Parts, &Change>>(id);
    let Ok((&item @ Item::Tile(tile), wanted, built, shown, edited)) = parts else { return };
    let Some(built) = built else {
        stream.take_back(item);
        return stream.requeue(item);
    };
    let is_current = edited.as_ref().is_none_or(|edited| edited.sequence <= built.sequence);
    let (is_caught_up, suits) = (is_current && edited.is_some(), built.tile.suits(wanted));
    if let Some(edited) = edited {
        edited.shown = edited.shown.max(built.sequence);
        edited.moved_ground.retain(|&(sequence, _)| sequence > built.sequence);
    }
    let (new, standing) = match &built.tile {
        Content::Withheld => (Content::Withheld, wanted.standing_if_withheld()),
        new if is_current => (new.clone(), Standing::Current),
        new => (new.clone(), Standing::Outdated),
    };
    stream.outbox.change_tile(tile, shown.map(|old| &old.0), Some(&new), standing);
    stream.entities.exchange::<(Change, Built), _>(id, (Shown(new),)).expect("it has both");
    if is_caught_up {
        stream.remove::<Edited>(item);
    }
    if !suits {
        stream.requeue(item);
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
