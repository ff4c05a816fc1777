//! What has changed since the host last heard, and the totals of what it will then hold.

use std::collections::BTreeMap;
use std::sync::Arc;

use speleo_engine::{CellCoord, Mesh, Prop, PropId, TileCoord};

use super::components::Content;
use crate::tile_set::{Standing, TileSet};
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
    /// How many of the changed meshes show edits.
    edited_meshes: usize,
    /// The bytes of this frame's new meshes.
    uploaded: usize,
    /// Whether the cap on those has kept back a group of the viewers'.
    pub(super) are_viewers_due: bool,
    /// The tiles that the host has newly got or lost, whose props have yet to follow.
    pub(super) come_or_gone: Vec<TileCoord>,
    pub(super) held: Totals,
    pub tiles: TileSet,
    /// The memory of the meshes that the host has heard of.
    pub sent_mesh_bytes: usize,
    /// While a new spec's world is built, the host hears nothing of it and keeps the old one.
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

    /// Whether `more` mesh changes keep this frame within `cap`. There is always room for its first,
    /// and its first after the edits', or a held drill would keep a large group out for ever.
    pub(super) fn has_room_for(&self, more: usize, cap: usize) -> bool {
        let changed = self.meshes.len();
        self.is_swapping || changed == self.edited_meshes || changed + more <= cap
    }

    /// The same for the bytes of new meshes. There is room for a frame's first, and no other, past `cap`.
    pub(super) fn can_upload(&self, more: usize, cap: usize) -> bool {
        self.is_swapping || more == 0 || self.uploaded == 0 || self.uploaded + more <= cap
    }

    /// Notes that the changes so far are all of this frame's that show edits.
    pub(super) fn end_edits(&mut self) {
        self.edited_meshes = self.meshes.len();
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
        old: Option<&Content>,
        new: Option<&Content>,
        standing: Standing,
    ) {
        self.held.tiles = self.held.tiles + usize::from(new.is_some()) - usize::from(old.is_some());
        self.tiles.set(tile, standing);
        if old.and_then(Content::built).is_some() != new.and_then(Content::built).is_some() {
            self.come_or_gone.push(tile);
        }
        let [before, after] = [old, new].map(|content| content.and_then(Content::mesh));
        if before.map(Arc::as_ptr) == after.map(Arc::as_ptr) {
            return;
        }
        let bytes = |mesh: Option<&Arc<Mesh>>| mesh.map_or(0, |mesh| mesh.bytes());
        self.held.mesh_bytes = self.held.mesh_bytes + bytes(after) - bytes(before);
        self.uploaded += upload_bytes(before, after);
        let first = Difference { before: before.cloned(), after: None };
        self.meshes.entry(tile).or_insert(first).after = after.cloned();
    }

    pub(super) fn mark_outdated(&mut self, tile: TileCoord) {
        if self.tiles.holds(tile) {
            self.tiles.set(tile, Standing::Outdated);
        }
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

    /// During a swap, removes the old world's coarsest meshes, up to `cap` of them, until it and the new
    /// take no more than `bytes`. It leaves level 0. `old` are the tiles that the host has heard of.
    pub(super) fn send_removals(
        &mut self,
        bytes: usize,
        cap: usize,
        old: &mut TileSet,
        events: &mut Events,
    ) {
        for (&tile, mesh) in self.meshes.iter_mut().rev().take_while(|(tile, _)| tile.level > 0) {
            if self.sent_mesh_bytes + self.held.mesh_bytes <= bytes || events.meshes.len() >= cap {
                break;
            }
            let Some(mesh) = mesh.before.take() else { continue };
            self.sent_mesh_bytes -= mesh.bytes();
            old.set(tile, Standing::Absent);
            events.meshes.push(MeshEvent::Remove(tile));
        }
        events.meshes.reverse();
    }

    /// Reports the net changes.
    pub fn send(&mut self, events: &mut Events) {
        (self.sent_mesh_bytes, self.edited_meshes, self.uploaded) = (self.held.mesh_bytes, 0, 0);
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

/// What the host must upload when one mesh replaces another.
pub(super) fn upload_bytes(before: Option<&Arc<Mesh>>, after: Option<&Arc<Mesh>>) -> usize {
    let is_new = |after: &&Arc<Mesh>| before.is_none_or(|before| before.hash() != after.hash());
    after
        .filter(is_new)
        .map_or(0, |mesh| size_of_val(mesh.vertices()) + size_of_val(mesh.indices()))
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
