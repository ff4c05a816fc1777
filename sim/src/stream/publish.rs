//! Changes what the host holds: finished groups come, and what nobody wants goes.

use std::sync::Arc;

use speleo_engine::{CellCoord, Footprint, Plan, Prop, Snapshot};

use super::build::has_seen_edits;
use super::components::{Built, Change, Edited, Item, Props, Shown, Wanted};
use super::edited::update_props;
use super::groups::GroupId;
use super::want::assess;
use super::{Allowance, Stream};

/// The most tiles that the host holds, empty ones included. The furthest give way.
pub const MAX_TILES: usize = 1 << 19;

/// Publishes the finished groups that show edits, and with them what those did to props.
pub(crate) fn publish_edits(stream: &mut Stream, snapshot: &Snapshot) {
    let published = publish_groups(stream, true, Allowance::UNLIMITED);
    let shows_edits = published > 0 || !stream.any_has::<Edited>();
    update_props(stream, snapshot, shows_edits);
}

/// Publishes the other finished groups, and takes back what no viewer wants. The two go first in
/// turn, so that neither can keep the cap on changes for itself.
pub(crate) fn publish_for_viewers(stream: &mut Stream, frame: u64, allowance: Allowance) {
    if frame.is_multiple_of(2) {
        hide_unwanted(stream, allowance);
    }
    publish_groups(stream, false, allowance);
    if !frame.is_multiple_of(2) {
        hide_unwanted(stream, allowance);
    }
}

fn publish_groups(stream: &mut Stream, urgent: bool, mut allowance: Allowance) -> usize {
    let groups = stream.groups.all.iter().filter(|(_, group)| group.is_urgent == urgent);
    let finished: Vec<_> = groups
        .filter(|(_, group)| group.builds.is_empty())
        .map(|(&id, group)| (id, group.size))
        .collect();
    let (mut published, mut has_time) = (0, true);
    for (id, size) in finished {
        if !has_time || !stream.has_room_for(size) {
            break;
        }
        publish(stream, id);
        (published, has_time) = (published + 1, allowance.spend(size));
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
fn hide_unwanted(stream: &mut Stream, mut allowance: Allowance) {
    while let Some(&item) = stream.queue.hides.first().filter(|_| stream.has_room_for(1)) {
        stream.take_back(item);
        stream.requeue(item);
        if !allowance.spend(1) {
            break;
        }
    }
}

/// Past a cap, takes back the furthest tiles or cells, and wants none as far. It tries for them again
/// when a viewer has moved and a tenth of each cap is free.
pub(crate) fn keep_within_caps(stream: &mut Stream, plan: &Plan) {
    let has_too_many = |stream: &Stream, tenths: usize| {
        let (held, limits) = (&stream.outbox.held, &stream.limits);
        let exceeds =
            |count: usize, limit: usize| count as u128 * 10 > limit as u128 * tenths as u128;
        let tiles = exceeds(held.mesh_bytes, limits.mesh_bytes) || exceeds(held.tiles, MAX_TILES);
        (tiles, exceeds(held.props, limits.props))
    };
    let has_horizon = stream.horizons.tiles.is_finite() || stream.horizons.cells.is_finite();
    if has_too_many(stream, 10) != (false, false) {
        let mut held = stream.items_with::<Shown>();
        held.extend(stream.items_with::<Props>());
        held.iter().for_each(|&item| assess(stream, plan, item, stream.wanted(item).by));
        held.sort_by_cached_key(|&item| stream.distance(item).to_bits());
        for item in held.into_iter().rev() {
            let distance = stream.distance(item);
            let horizon = match (item, has_too_many(stream, 10)) {
                (Item::Tile(_), (true, _)) => &mut stream.horizons.tiles,
                (Item::Cell(_), (_, true)) => &mut stream.horizons.cells,
                _ => continue,
            };
            *horizon = horizon.min(distance);
            stream.take_back(item);
        }
    } else if has_horizon
        && has_too_many(stream, 9) == (false, false)
        && stream.horizons.may_lift
        && stream.is_idle()
    {
        stream.horizons = super::Horizons::default();
    } else {
        return;
    }
    stream.items_with::<Wanted>().into_iter().for_each(|item| stream.requeue(item));
}
