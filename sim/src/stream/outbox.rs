//! What has changed since the host last heard, and the totals of what it will then hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use speleo_engine::{BuiltTile, CellCoord, Mesh, Prop, PropId, TileCoord};

use crate::tile_set::TileSet;
use crate::{Events, MeshEvent};

/// What the host has, and what it is to get.
struct Difference<T> {
    before: Option<T>,
    after: Option<T>,
}

#[derive(Default)]
pub(crate) struct Outbox {
    meshes: BTreeMap<TileCoord, Difference<Arc<Mesh>>>,
    props: BTreeMap<CellCoord, Difference<Arc<[Prop]>>>,
    pub(super) held: Totals,
    pub tiles: TileSet,
    /// The memory of the meshes that the host has heard of.
    pub sent_mesh_bytes: usize,
    /// While a new spec's world is built, the host hears nothing and keeps the old one.
    pub(super) is_swapping: bool,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct Totals {
    pub tiles: usize,
    pub mesh_bytes: usize,
    /// Those that edits have removed count, since they are kept for an undo.
    pub props: usize,
}

impl Outbox {
    pub fn is_swapping(&self) -> bool {
        self.is_swapping
    }

    pub(super) fn changed_meshes(&self) -> usize {
        self.meshes.len()
    }

    /// What the host holds that has been taken back without its hearing of that.
    pub(super) fn unsent(
        &self,
    ) -> (impl Iterator<Item = &Arc<Mesh>>, impl Iterator<Item = &Arc<[Prop]>>) {
        (
            self.meshes.values().flat_map(|mesh| &mesh.before),
            self.props.values().flat_map(|props| &props.before),
        )
    }

    pub(super) fn change_tile(
        &mut self,
        tile: TileCoord,
        old: Option<&BuiltTile>,
        new: Option<&BuiltTile>,
        is_current: bool,
    ) {
        let [before, after] = [old, new].map(|built| built.and_then(BuiltTile::mesh).cloned());
        let bytes = |mesh: &Option<Arc<Mesh>>| mesh.as_ref().map_or(0, |mesh| mesh.bytes());
        self.held.mesh_bytes = self.held.mesh_bytes + bytes(&after) - bytes(&before);
        self.held.tiles = self.held.tiles + usize::from(new.is_some()) - usize::from(old.is_some());
        self.tiles.set(tile, new.map(|_| is_current));
        if before.as_ref().map(Arc::as_ptr) != after.as_ref().map(Arc::as_ptr) {
            self.meshes.entry(tile).or_insert(Difference { before, after: None }).after = after;
        }
    }

    pub(super) fn mark_outdated(&mut self, tile: TileCoord) {
        self.tiles.set(tile, self.tiles.holds(tile).then_some(false));
    }

    pub(super) fn change_props(
        &mut self,
        cell: CellCoord,
        before: Option<Arc<[Prop]>>,
        after: Option<Arc<[Prop]>>,
    ) {
        if before.iter().chain(&after).any(|props| !props.is_empty()) {
            self.props.entry(cell).or_insert(Difference { before, after: None }).after = after;
        }
    }

    /// Reports the net changes.
    pub fn send(&mut self, events: &mut Events) {
        self.sent_mesh_bytes = self.held.mesh_bytes;
        for (tile, Difference { before, after }) in std::mem::take(&mut self.meshes) {
            events.meshes.extend(match (before, after) {
                (None, after) => after.map(MeshEvent::Add),
                (Some(_), None) => Some(MeshEvent::Remove(tile)),
                (Some(before), Some(after)) => {
                    (before.hash() != after.hash()).then_some(MeshEvent::Replace(after))
                }
            });
        }
        for Difference { before, after } in std::mem::take(&mut self.props).into_values() {
            let [before, after] = [&before, &after].map(|props| props.as_deref().unwrap_or(&[]));
            events.props_removed.extend(missing_from(after, before).map(|prop| prop.id));
            events.props_added.extend(missing_from(before, after).cloned());
        }
    }
}

/// `props` are sorted by id.
pub(super) fn contains(props: &[Prop], id: PropId) -> bool {
    props.binary_search_by_key(&id, |prop| prop.id).is_ok()
}

/// The props of `all` that `others` does not have just so. Both are sorted by id.
fn missing_from<'a>(others: &'a [Prop], all: &'a [Prop]) -> impl Iterator<Item = &'a Prop> {
    all.iter().filter(|&prop| {
        !others.binary_search_by_key(&prop.id, |other| other.id).is_ok_and(|at| others[at] == *prop)
    })
}
