//! What the host holds, as entities: tiles, cells, chunks and viewers. Only barriers change it.

use std::collections::BTreeMap;
use std::sync::Arc;

use ahash::AHashMap;
use hecs::Entity;
use speleo_engine::{CellCoord, Footprint, Mesh, Prop, PropId, Seams, Snapshot, TileCoord};

use crate::records::Entries;
use crate::stream::{Cause, Item, Reach, Step, Stream};
use crate::work::Output;
use crate::{Events, MeshEvent, View, Viewer};

/// Beside a [`TileCoord`] and its [`Seams`], if the tile has a surface.
struct Surface(Arc<Mesh>);
/// Beside a [`CellCoord`]: the props that stand, by id.
struct Props(Vec<Prop>);
/// Beside those, unless the cell is bare: all that it grew, since an undo can bring any back, and
/// the ground under them.
struct Grown(Vec<Prop>, Footprint);
/// Beside a chunk's coordinate: its latest edits, which the host's props do not show yet.
struct Unshown(Footprint);

#[derive(Default)]
pub(crate) struct Resident {
    entities: hecs::World,
    items: AHashMap<Item, Entity>,
    /// The props harvested since the host's were last filtered.
    harvested: Vec<PropId>,
    viewers: BTreeMap<u64, Entity>,
    pub mesh_bytes: usize,
    /// What the host had when the frame began, for everything that has changed since.
    meshes_before: BTreeMap<TileCoord, Option<Arc<Mesh>>>,
    props_before: BTreeMap<CellCoord, Vec<Prop>>,
}

/// What is resident, in a defined order.
impl Resident {
    pub fn tiles(&self) -> Vec<(TileCoord, Seams, Option<Arc<Mesh>>)> {
        let mut query = self.entities.query::<(&TileCoord, &Seams, Option<&Surface>)>();
        let tiles = query
            .iter()
            .map(|(&tile, &seams, surface)| (tile, seams, surface.map(|s| Arc::clone(&s.0))));
        let mut tiles: Vec<_> = tiles.collect();
        tiles.sort_by_key(|&(tile, ..)| tile);
        tiles
    }

    pub fn cells(&self) -> BTreeMap<CellCoord, Vec<Prop>> {
        let mut query = self.entities.query::<(&CellCoord, &Props)>();
        query.iter().map(|(&cell, props)| (cell, props.0.clone())).collect()
    }

    pub fn holds(&self, id: PropId) -> bool {
        self.entities.query::<&Props>().iter().any(|props| contains(&props.0, id))
    }

    pub fn viewers(&self) -> Vec<(u64, Viewer)> {
        let viewer = |(&id, &entity)| Some((id, *self.entities.get::<&Viewer>(entity).ok()?));
        self.viewers.iter().filter_map(viewer).collect()
    }

    pub fn reach(&self, id: u64) -> Option<Arc<Reach>> {
        Some(Arc::clone(&*self.entities.get::<&Arc<Reach>>(*self.viewers.get(&id)?).ok()?))
    }

    /// The meshes changed so far in this frame.
    pub fn changed_meshes(&self) -> usize {
        self.meshes_before.len()
    }
}

/// The barrier's systems.
impl Resident {
    pub fn set_viewer(&mut self, id: u64, viewer: Option<(Viewer, Arc<Reach>)>) {
        if let Some(entity) = self.viewers.remove(&id) {
            self.entities.despawn(entity).expect("the index holds live entities");
        }
        self.viewers.extend(viewer.map(|components| (id, self.entities.spawn(components))));
    }

    pub fn publish(&mut self, step: Step, view: &mut View) {
        match step.cause {
            Cause::Viewers => {}
            Cause::Edits => self.filter_props(view.snapshot()),
            Cause::Spec => {
                (view.tiles, view.outdated) = Default::default();
                self.items
                    .keys()
                    .copied()
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|item| self.remove(item, view));
                self.take_unshown();
                self.harvested.clear();
            }
        }
        for (item, output) in step.into_outputs() {
            self.remove(item, view);
            let entity = match (item, output) {
                (Item::Tile(tile), Some(Output::Tile(seams, mesh))) => {
                    view.tiles.insert(tile, true);
                    let Some(mesh) = mesh else {
                        self.items.insert(item, self.entities.spawn((tile, seams)));
                        continue;
                    };
                    self.mesh_bytes += mesh.bytes();
                    self.meshes_before.entry(tile).or_default();
                    self.entities.spawn((tile, seams, Surface(mesh)))
                }
                (Item::Cell(cell), Some(Output::Cell(grown))) => {
                    self.props_before.entry(cell).or_default();
                    let props = Props(standing(&grown, view.snapshot()).cloned().collect());
                    match grown.iter().map(Prop::footprint).reduce(Footprint::union) {
                        Some(ground) => self.entities.spawn((cell, props, Grown(grown, ground))),
                        None => self.entities.spawn((cell, props)),
                    }
                }
                _ => continue,
            };
            self.items.insert(item, entity);
        }
    }

    /// Notes edited chunks. Returns every tile that they touch, with its seams if the host has it.
    pub fn mark_edited(
        &mut self,
        entries: &Entries,
        view: &mut View,
    ) -> Vec<(TileCoord, Option<Seams>)> {
        self.harvested.extend(&entries.harvested);
        for &footprint in &entries.footprints {
            self.entities.spawn((footprint.chunk(), Unshown(footprint)));
        }
        let mark = |tile: TileCoord| {
            let seams = self
                .items
                .get(&Item::Tile(tile))
                .and_then(|&entity| self.entities.get::<&Seams>(entity).ok());
            if seams.is_some() {
                view.tiles.insert(tile, false);
            }
            (tile, seams.map(|seams| *seams))
        };
        entries.tiles.iter().copied().map(mark).collect()
    }

    /// Gives up the furthest tiles until the meshes fit in `limit` bytes.
    pub fn evict(&mut self, limit: usize, stream: &mut Stream, view: &mut View) {
        if self.mesh_bytes <= limit {
            return;
        }
        let tiles = self.entities.query_mut::<&TileCoord>().into_iter();
        let mut tiles: Vec<_> =
            tiles.map(|&tile| (stream.distance(tile).to_bits(), tile)).collect();
        tiles.sort_unstable();
        while let Some((_, tile)) = tiles.pop().filter(|_| self.mesh_bytes > limit) {
            self.remove(Item::Tile(tile), view);
            stream.evicted(tile);
        }
    }

    /// Reports the frame's net changes.
    pub fn emit(&mut self, events: &mut Events) {
        while let Some((tile, before)) = self.meshes_before.pop_first() {
            let surface = self
                .items
                .get(&Item::Tile(tile))
                .and_then(|&entity| self.entities.get::<&Surface>(entity).ok());
            events.meshes.extend(match (before, surface.map(|surface| Arc::clone(&surface.0))) {
                (None, after) => after.map(MeshEvent::Add),
                (Some(_), None) => Some(MeshEvent::Remove(tile)),
                (Some(before), Some(after)) => {
                    (before.hash() != after.hash()).then_some(MeshEvent::Replace(after))
                }
            });
        }
        while let Some((cell, before)) = self.props_before.pop_first() {
            let props = self
                .items
                .get(&Item::Cell(cell))
                .and_then(|&entity| self.entities.get::<&Props>(entity).ok());
            let after = props.as_ref().map_or(&[][..], |props| &props.0);
            events.props_removed.extend(missing_from(after, &before).map(|prop| prop.id));
            events.props_added.extend(missing_from(&before, after).cloned());
        }
    }

    fn remove(&mut self, item: Item, view: &mut View) {
        let Some(entity) = self.items.remove(&item) else { return };
        match item {
            Item::Tile(tile) => {
                view.tiles.remove(tile);
                if let Ok(Surface(mesh)) = self.entities.query_one_mut::<&Surface>(entity) {
                    self.mesh_bytes -= mesh.bytes();
                    self.meshes_before.entry(tile).or_insert_with(|| Some(Arc::clone(mesh)));
                }
            }
            Item::Cell(cell) => {
                if let Ok(Props(props)) = self.entities.query_one_mut::<&mut Props>(entity) {
                    self.props_before.entry(cell).or_insert(std::mem::take(props));
                }
            }
        }
        self.entities.despawn(entity).expect("the index holds live entities");
    }

    fn filter_props(&mut self, snapshot: &Snapshot) {
        let (edited, harvested) = (self.take_unshown(), std::mem::take(&mut self.harvested));
        let hull = edited.iter().copied().reduce(Footprint::union);
        for (&cell, Props(props), Grown(grown, ground)) in
            self.entities.query_mut::<(&CellCoord, &mut Props, &Grown)>()
        {
            let is_edited = hull.is_some_and(|hull| hull.overlaps(*ground))
                && edited.iter().any(|chunk| chunk.overlaps(*ground));
            let is_touched = is_edited || harvested.iter().any(|&id| contains(props, id));
            if is_touched && !standing(grown, snapshot).eq(&*props) {
                let before = std::mem::replace(props, standing(grown, snapshot).cloned().collect());
                self.props_before.entry(cell).or_insert(before);
            }
        }
    }

    /// Removes the chunks, and returns what their edits covered.
    fn take_unshown(&mut self) -> Vec<Footprint> {
        let chunks = self.entities.query_mut::<(Entity, &Unshown)>().into_iter();
        let (chunks, footprints): (Vec<_>, _) =
            chunks.map(|(entity, unshown)| (entity, unshown.0)).unzip();
        chunks
            .into_iter()
            .for_each(|chunk| self.entities.despawn(chunk).expect("the query found it"));
        footprints
    }
}

fn standing<'a>(grown: &'a [Prop], snapshot: &Snapshot) -> impl Iterator<Item = &'a Prop> {
    grown.iter().filter(|prop| prop.stands_in(snapshot))
}

/// `props` are sorted by id.
fn contains(props: &[Prop], id: PropId) -> bool {
    props.binary_search_by_key(&id, |prop| prop.id).is_ok()
}

/// The props of `all` that `others` does not have just so. Both are sorted by id.
fn missing_from<'a>(others: &'a [Prop], all: &'a [Prop]) -> impl Iterator<Item = &'a Prop> {
    all.iter().filter(|&prop| {
        !others.binary_search_by_key(&prop.id, |other| other.id).is_ok_and(|at| others[at] == *prop)
    })
}
