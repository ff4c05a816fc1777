//! One tile or cell: its components, and what it needs to be as the viewers want it.

use std::sync::Arc;

use glam::DVec3;
use hecs::{Component, Entity, EntityRef, Ref};
use speleo_engine::{BuiltTile, CellCoord, Plan, TileCoord};

use super::Stream;
use super::components::{
    Building, Built, Change, Edited, Failed, Growing, Item, Props, Samples, Shown, Split, Wanted,
};
use super::queue::Place;
use crate::tile_set::Standing;

/// A difference between an entity and what is wanted of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Need {
    Split,
    Merge,
    Show,
    Hide,
}

impl Item {
    pub(super) fn tile(self) -> Option<TileCoord> {
        if let Self::Tile(tile) = self { Some(tile) } else { None }
    }

    pub(super) fn cell(self) -> Option<CellCoord> {
        if let Self::Cell(cell) = self { Some(cell) } else { None }
    }
}

impl Wanted {
    /// What views say of a tile that is withheld: one that has come into sight is awaited.
    pub(super) fn standing_if_withheld(&self) -> Standing {
        if self.is_seen { Standing::Absent } else { Standing::Withheld }
    }
}

/// Components by item. One that has no entity has none.
impl Stream {
    pub(super) fn entity(&self, item: Item) -> Option<EntityRef<'_>> {
        self.entities.entity(*self.index.get(&item)?).ok()
    }

    pub(super) fn get<T: Component>(&self, item: Item) -> Option<Ref<'_, T>> {
        self.entities.get::<&T>(*self.index.get(&item)?).ok()
    }

    pub(super) fn copy<T: Component + Copy>(&self, item: Item) -> Option<T> {
        self.get::<T>(item).map(|component| *component)
    }

    pub(super) fn has<T: Component>(&self, item: Item) -> bool {
        self.index.get(&item).is_some_and(|&entity| self.entities.satisfies::<&T>(entity))
    }

    pub(super) fn insert<T: Component>(&mut self, item: Item, component: T) {
        self.entities
            .insert_one(self.index[&item], component)
            .expect("the index holds live entities");
    }

    pub(super) fn remove<T: Component>(&mut self, item: Item) -> Option<T> {
        let entity =
            self.index.get(&item).filter(|&&entity| self.entities.satisfies::<&T>(entity))?;
        self.entities.remove_one(*entity).ok()
    }

    pub(super) fn any_has<T: Component>(&self) -> bool {
        self.entities.archetypes().any(|archetype| !archetype.is_empty() && archetype.has::<T>())
    }

    /// In order.
    pub(super) fn items_with<T: Component>(&self) -> Vec<Item> {
        let mut items: Vec<Item> =
            self.entities.query::<&Item>().with::<&T>().iter().copied().collect();
        items.sort_unstable();
        items
    }

    pub(super) fn wanted(&self, item: Item) -> Wanted {
        self.copy(item).unwrap_or_default()
    }

    /// `None` too if it is withheld.
    pub(super) fn shown(&self, tile: TileCoord) -> Option<Arc<BuiltTile>> {
        self.get::<Shown>(Item::Tile(tile))?.0.built().cloned()
    }

    /// Whether it is withheld, with no change under way.
    pub(super) fn stays_withheld(&self, tile: TileCoord) -> bool {
        self.entity(Item::Tile(tile))
            .is_some_and(|entity| is_withheld(entity) && !entity.has::<Change>())
    }
}

/// What follows from them.
impl Stream {
    /// Its lowest and highest corner in metres.
    pub(super) fn bounds(&self, item: Item, plan: &Plan) -> [DVec3; 2] {
        match item {
            Item::Tile(tile) => {
                let min = DVec3::from(self.scale.tile_origin(tile));
                [min, min + self.scale.tile_size(tile.level)]
            }
            Item::Cell(cell) => cell.bounds(plan).map(DVec3::from),
        }
    }

    /// Metres to its nearest viewer.
    pub(super) fn distance(&self, item: Item) -> f32 {
        let wanted = self.wanted(item);
        if wanted.by.is_empty() { f32::INFINITY } else { wanted.distance }
    }

    /// Whether the host will hold it once every group is published.
    pub(super) fn is_held(&self, item: Item) -> bool {
        self.entity(item).is_some_and(is_held)
    }

    /// Whether a step that reaches it should leave it shown. One that is to be split is shown until it is.
    pub(super) fn should_show(&self, item: Item) -> bool {
        let wanted = self.wanted(item);
        wanted.is_covered && wanted.distance < self.horizon(item) && !self.splits.contains(&item)
    }

    pub(super) fn need_of(&self, item: Item) -> Option<Need> {
        self.need(item, self.entity(item)?, &self.wanted(item))
    }

    fn need(&self, item: Item, entity: EntityRef, wanted: &Wanted) -> Option<Need> {
        let is_near = wanted.distance < self.horizon(item);
        if entity.has::<Split>() {
            return (!wanted.is_split).then_some(Need::Merge);
        }
        match (is_held(entity), wanted.is_covered && is_near) {
            _ if wanted.is_split && is_near => Some(Need::Split),
            (false, true) if !entity.has::<Failed>() => Some(Need::Show),
            (true, false) => Some(Need::Hide),
            (true, true) if !entity.has::<Change>() => {
                entity.get::<&Shown>().filter(|shown| !shown.0.suits(wanted)).map(|_| Need::Show)
            }
            _ => None,
        }
    }

    pub(super) fn place(&self, item: Item, entity: EntityRef, wanted: &Wanted) -> Option<Place> {
        let need = self.need(item, entity, wanted)?;
        // A seam reads the finer tiles beside it, so a tile comes after those.
        let delay = match item {
            Item::Tile(tile) if need == Need::Show => {
                1.5 * (self.scale.tile_size(tile.level) - self.scale.tile_size(0)) as f32
            }
            _ => 0.0,
        };
        let centimetres = ((wanted.distance + delay) * 100.0) as u32;
        Some(match need {
            Need::Merge => Place::Merge,
            Need::Hide => Place::Hide,
            _ if wanted.is_ground => Place::Ground(wanted.nearest, centimetres),
            _ => Place::Scenery(wanted.nearest, centimetres),
        })
    }

    fn horizon(&self, item: Item) -> f32 {
        if item.tile().is_some() {
            self.horizons.tiles.distance
        } else {
            self.horizons.cells.distance
        }
    }
}

pub(super) fn is_withheld(entity: EntityRef) -> bool {
    entity.get::<&Shown>().is_some_and(|shown| shown.0.built().is_none())
}

fn is_held(entity: EntityRef) -> bool {
    let change = entity.get::<&Change>().map(|change| *change == Change::Show);
    change.unwrap_or_else(|| is_shown(entity))
}

/// Whether the host holds it now.
fn is_shown(entity: EntityRef) -> bool {
    entity.has::<Shown>() || entity.has::<Props>()
}

/// Changes that keep the indexes in step.
impl Stream {
    /// It keeps its place in the queue up to date, and spawns or despawns it as need be.
    pub(super) fn set_wanted(&mut self, item: Item, wanted: Wanted) {
        let (entity, place) = match self.entity(item) {
            Some(entity) => (entity.entity(), entity.get::<&Wanted>().and_then(|old| old.place)),
            None if wanted.by.is_empty() => return,
            None => (*self.index.entry(item).or_insert(self.entities.spawn((item, wanted))), None),
        };
        self.update(item, entity, Wanted { place, ..wanted });
    }

    /// Call it after changing an entity. One that nobody wants or holds any more is despawned.
    pub(super) fn requeue(&mut self, item: Item) {
        let Some(entity) = self.entity(item) else { return };
        let wanted = *entity.get::<&Wanted>().expect("all have it");
        self.update(item, entity.entity(), wanted);
    }

    fn update(&mut self, item: Item, id: Entity, wanted: Wanted) {
        let entity = self.entities.entity(id).expect("the index holds live entities");
        let place = self.place(item, entity, &wanted);
        if place == Some(Place::Hide) && !is_shown(entity) {
            // Its jobs are cancelled at once, so that they never run.
            self.take_back(item);
            return self.update(item, id, wanted);
        }
        self.queue.move_item(item, wanted.place, place);
        if let Item::Tile(tile) = item
            && is_withheld(entity)
        {
            self.outbox.tiles.set(tile, wanted.standing_if_withheld());
        }
        if wanted.by.is_empty()
            && !is_shown(entity)
            && !entity.has::<Split>()
            && !entity.has::<Change>()
        {
            self.index.remove(&item);
            self.entities.despawn(id).expect("it was just read");
        } else {
            *entity.get::<&mut Wanted>().expect("all have it") = Wanted { place, ..wanted };
        }
    }

    /// Takes an item out of its line until it is requeued.
    pub(super) fn block(&mut self, item: Item) {
        let wanted =
            self.entities.query_one_mut::<&mut Wanted>(self.index[&item]).expect("all have it");
        self.queue.move_item(item, wanted.place.replace(Place::Blocked), Some(Place::Blocked));
    }

    /// Makes a change a part of the group that has claimed the item.
    pub(super) fn plan_change(&mut self, item: Item, change: Change) {
        let Some(entity) = self.entity(item) else { return };
        let (id, was_held, is_new) = (entity.entity(), is_held(entity), !entity.has::<Change>());
        let place = entity.get::<&Wanted>().and_then(|wanted| wanted.place);
        match change {
            Change::Remove if !entity.has::<Shown>() => {
                self.take_back(item);
                return self.requeue(item);
            }
            Change::Remove => self.cancel(item),
            Change::Show if entity.has::<Failed>() => _ = self.remove::<Failed>(item),
            Change::Show => {}
        }
        self.due.extend(Some(item).filter(|_| change == Change::Show));
        if is_new {
            let group = self.groups.owner(item).expect("it was claimed");
            group.changes.push(id);
            group.size += 1;
        }
        self.entities.insert_one(id, change).expect("it was just read");
        let was_in_line = matches!(place, Some(Place::Ground(..) | Place::Scenery(..)));
        if was_in_line || was_held != (change == Change::Show) {
            self.requeue(item);
        }
    }

    /// Cancels its jobs, and takes it from the host in this frame.
    pub(super) fn take_back(&mut self, item: Item) {
        if self.has::<Change>(item) {
            self.cancel(item);
            self.remove::<Change>(item);
        }
        match item {
            Item::Tile(tile) => {
                self.remove::<Edited>(item);
                self.remove::<Samples>(item);
                let Some(Shown(old)) = self.remove(item) else { return };
                self.outbox.change_tile(tile, Some(&old), None, Standing::Absent);
            }
            Item::Cell(cell) => {
                let Some(Props { standing, grown, .. }) = self.remove(item) else { return };
                self.outbox.held.props -= grown.len();
                self.outbox.change_props(cell, Some(standing), None);
            }
        }
    }

    fn cancel(&mut self, item: Item) {
        self.remove::<Building>(item);
        self.remove::<Built>(item);
        self.remove::<Growing>(item);
    }
}
