//! Checks every index against the components.

use speleo_engine::TileCoord;

use super::Stream;
use super::components::{
    Building, Built, Change, Content, Edited, Growing, Item, Props, Shown, Split, Wanted,
};
use super::outbox::Totals;
use super::queue::Place;
use crate::audit::{Violation, require};
use crate::tile_set::Standing;

/// It holds between frames.
pub(crate) fn validate(stream: &Stream) -> Result<(), Violation> {
    let Stream { entities, index, queue, groups, outbox, .. } = stream;
    let has_place = |item, place| stream.wanted(item).place == Some(place);
    let ground = queue.ground.waiting.iter().flat_map(|seat| {
        queue.ground.of(seat).map(move |(rank, item)| (item, Place::Ground(seat, rank)))
    });
    let scenery = queue.scenery.waiting.iter().flat_map(|seat| {
        queue.scenery.of(seat).map(move |(rank, item)| (item, Place::Scenery(seat, rank)))
    });
    let others = queue
        .merges
        .iter()
        .map(|&item| (item, Place::Merge))
        .chain(queue.hides.iter().map(|&item| (item, Place::Hide)));
    let mut queued = 0;
    for (item, place) in ground.chain(scenery).chain(others) {
        require!(has_place(item, place), "{item:?} is queued at {place:?}, and does not say so");
        queued += 1;
    }
    for (id, group) in &groups.all {
        require!(
            group.claims.iter().all(|item| groups.owners.get(item) == Some(id)),
            "{id:?} has lost a claim"
        );
    }
    let claims: usize = groups.all.values().map(|group| group.claims.len()).sum();
    require!(claims == groups.owners.len(), "a claim has no group");

    let mut held = Totals::default();
    for (entity, &item, wanted) in entities.query::<(hecs::Entity, &Item, &Wanted)>().iter() {
        require!(index.get(&item) == Some(&entity), "the index lacks {item:?}");
        if wanted.place == Some(Place::Blocked) {
            require!(
                stream.deferred.contains(&item)
                    || groups.all.values().any(|group| group.blocked.contains(&item)),
                "{item:?} waits for nothing"
            );
            queued += 1;
        } else {
            require!(
                wanted.place
                    == stream.place(item, stream.entity(item).expect("it is indexed"), wanted),
                "{item:?} is not queued as it needs"
            );
        }
        let group = groups.owners.get(&item).map(|id| &groups.all[id]);
        let is_building = stream.has::<Building>(item) || stream.has::<Growing>(item);
        let is_coming = stream.copy::<Change>(item) == Some(Change::Show);
        require!(
            is_coming == (is_building || stream.has::<Built>(item)),
            "{item:?} has a build or a change without the other"
        );
        require!(
            !stream.has::<Change>(item)
                || group.is_some_and(|group| group.changes.contains(&entity)),
            "{item:?} changes in no group"
        );
        require!(
            !is_building || group.is_some_and(|group| group.builds.contains(&entity)),
            "no group builds {item:?}"
        );
        require!(
            stream.has::<Split>(item) == stream.splits.contains(&item),
            "the index of splits is wrong about {item:?}"
        );
        held.props += stream.get::<Props>(item).map_or(0, |props| props.grown.len());
        item.tile().map_or(Ok(()), |tile| validate_tile(stream, tile, &mut held))?;
    }
    require!(index.len() == entities.len() as usize, "the index has an entity that is gone");
    require!(stream.splits.iter().all(|item| index.contains_key(item)), "a split tile is gone");
    require!(queued == queue.len(), "the queue has {queued} items, and counts {}", queue.len());
    require!(held == outbox.held, "the totals are {:?}, and should be {held:?}", outbox.held);
    require!(
        outbox.tiles.iter().count() == stream.tiles().len(),
        "views hold a tile that is not shown"
    );
    Ok(())
}

fn validate_tile(stream: &Stream, tile: TileCoord, held: &mut Totals) -> Result<(), Violation> {
    let item = Item::Tile(tile);
    let Some(shown) = stream.get::<Shown>(item) else { return Ok(()) };
    held.tiles += 1;
    held.mesh_bytes += shown.0.mesh().map_or(0, |mesh| mesh.bytes());
    let standing = match shown.0 {
        Content::Withheld => stream.wanted(item).standing_if_withheld(),
        _ if stream.has::<Edited>(item) => Standing::Outdated,
        _ => Standing::Current,
    };
    require!(stream.outbox.tiles.standing(tile) == standing, "views are wrong about {tile}");
    let has_its_seams = shown.0.built().is_none_or(|built| built.seams() == stream.seams(tile));
    let fits = !stream.is_split(tile) && has_its_seams;
    require!(
        fits || stream.has::<Change>(item),
        "{tile} does not fit the tree, and is not changing"
    );
    Ok(())
}
