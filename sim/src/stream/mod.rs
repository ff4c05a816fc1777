//! Tiles and cells as entities, and the systems that stream them. Only barriers call those.

mod admit;
mod allowance;
mod build;
mod caps;
mod clumps;
mod components;
mod edited;
mod entity;
mod eyes;
mod groups;
mod outbox;
mod props;
mod publish;
mod queue;
mod reach;
mod reshape;
mod samples;
mod seen;
mod sight;
mod swap;
mod validate;
mod viewers;
mod want;

use std::sync::Arc;

use ahash::{AHashMap, AHashSet};
use hecs::Entity;
use speleo_engine::{
    BuiltTile, CellCoord, Footprint, Mesh, Prop, PropId, Scale, TileCoord, Tolerance,
};

pub(crate) use admit::admit_changes;
pub(crate) use allowance::Allowance;
pub(crate) use build::{
    builds, collect_builds, schedule_anticipated, schedule_builds, start_builds,
};
pub use caps::MAX_TILES;
pub(crate) use caps::keep_within_caps;
use components::{Edited, Item, Props, Shown};
pub(crate) use edited::{
    anticipate_edits, forget_anticipated, group_edited, mark_edited, moved_ground,
};
pub(crate) use groups::Purpose;
pub(crate) use props::follow_ground;
pub(crate) use publish::publish_finished;
pub(crate) use sight::{
    Edits, collect_sweeps, lookouts, may_publish, schedule_sweeps, see_edits, start_sweeps,
};
pub(crate) use swap::{begin_swap, end_swap, make_room_for_swap};
pub(crate) use validate::validate;
pub(crate) use want::follow_viewers;

pub(crate) struct Stream {
    entities: hecs::World,
    /// Indexes of the components. [`validate`] checks them.
    index: AHashMap<Item, Entity>,
    splits: AHashSet<Item>,
    queue: queue::Queue,
    groups: groups::Groups,
    pub outbox: outbox::Outbox,
    pub viewers: viewers::Viewers,
    /// A viewer's move that is only partly reflected.
    review: Option<want::Review>,
    turns: admit::Turns,
    /// What is out of its line until the next frame.
    deferred: Vec<Item>,
    /// What this barrier has planned to show, and has no task yet.
    due: Vec<Item>,
    /// The edits and harvests that the host's props do not show yet.
    edited_ground: Vec<Footprint>,
    harvested: Vec<PropId>,
    /// The cells whose viewers have come to use sight, or ceased to, since their props were chosen.
    cells_of_new_viewers: Vec<CellCoord>,
    /// What the last batch of edits changed, while more are coming.
    last_dug: Vec<Footprint>,
    /// Whether the outdated tiles must all change in one frame, since a hole shows some of them.
    are_edits_one_group: bool,
    /// The batches of edits that have begun.
    batches: u64,
    horizons: caps::Horizons,
    /// The most that the old and the new meshes should take together during a swap.
    swap_bytes: usize,
    pub limits: Limits,
    scale: Scale,
}

/// The caps of a [`Config`](crate::Config).
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub changes: usize,
    pub mesh_bytes: usize,
    pub props: usize,
    pub upload_bytes: Option<usize>,
    /// How far simplifying may move a mesh.
    pub tolerance: Tolerance,
}

impl Stream {
    pub fn new(scale: Scale, limits: Limits) -> Self {
        let (entities, index, queue, groups, outbox, viewers, review, turns) = Default::default();
        let (splits, deferred, due, edited_ground, harvested, horizons) = Default::default();
        Self {
            entities,
            index,
            splits,
            queue,
            groups,
            outbox,
            viewers,
            review,
            turns,
            deferred,
            due,
            edited_ground,
            harvested,
            cells_of_new_viewers: Vec::new(),
            last_dug: Vec::new(),
            are_edits_one_group: false,
            batches: 0,
            horizons,
            swap_bytes: 0,
            limits,
            scale,
        }
    }

    pub fn is_idle(&self) -> bool {
        !self.viewers.any_has_moved()
            && self.is_content()
            && self.groups.all.is_empty()
            && self.is_current()
            && !self.is_sweeping()
            && self.cells_of_new_viewers.is_empty()
            && !caps::is_lift_due(self)
    }

    /// Whether the host's meshes and props show every record so far.
    pub fn is_current(&self) -> bool {
        !self.outbox.is_swapping() && self.edited_ground.is_empty() && !self.any_has::<Edited>()
    }

    /// The last record that all of the host's meshes show, if they lack any.
    pub fn shown_sequence(&self) -> Option<u64> {
        let lacking = self.entities.query::<&Edited>().iter().map(|edited| edited.shown).min();
        if self.outbox.is_swapping() { Some(0) } else { lacking }
    }

    /// The changes that are wanted or under way.
    pub fn backlog(&self) -> usize {
        self.queue.len() + self.unpublished()
    }

    /// The tiles that the host holds, in order.
    pub fn tiles(&self) -> Vec<(TileCoord, Arc<BuiltTile>)> {
        let shown = self.items_with::<Shown>().into_iter().filter_map(Item::tile);
        shown.filter_map(|tile| Some((tile, self.shown(tile)?))).collect()
    }

    /// The same for cells.
    pub fn cells(&self) -> Vec<(CellCoord, Arc<[Prop]>)> {
        let props =
            |item: Item| Some((item.cell()?, Arc::clone(&self.get::<Props>(item)?.standing)));
        self.items_with::<Props>().into_iter().filter_map(props).collect()
    }

    /// The meshes that the host holds, in order.
    pub fn meshes(&self) -> Vec<Arc<Mesh>> {
        if self.outbox.is_swapping() {
            return self.outbox.unsent().0.cloned().collect();
        }
        self.tiles().iter().filter_map(|(_, tile)| tile.mesh().cloned()).collect()
    }

    /// The props that the host holds, in no set order.
    pub fn props(&self) -> Vec<Prop> {
        if self.outbox.is_swapping() {
            return self.outbox.unsent().1.flat_map(|props| props.iter().cloned()).collect();
        }
        let mut cells = self.entities.query::<&Props>();
        cells.iter().flat_map(|props| props.standing.iter().cloned()).collect()
    }

    /// Whether the host holds a prop.
    pub fn holds(&self, id: PropId) -> bool {
        if self.outbox.is_swapping() {
            return self.outbox.unsent().1.any(|props| outbox::contains(props, id));
        }
        self.entities.query::<&Props>().iter().any(|props| outbox::contains(&props.standing, id))
    }

    /// Whether all that the seated viewers want is shown or under way.
    fn is_content(&self) -> bool {
        self.queue.len() == 0 && self.review.is_none() && self.viewers.lacking_cells.is_empty()
    }

    /// The viewer whose move is only partly reflected, if any. What it wants is not balanced yet.
    fn unsettled(&self) -> viewers::ViewerSet {
        self.review.iter().fold(Default::default(), |none, review| none.with(review.seat, true))
    }

    fn waiting_tasks(&self) -> usize {
        builds(self, Purpose::Viewers).count()
    }

    fn unpublished(&self) -> usize {
        self.entities.query::<&components::Change>().iter().len()
    }
}
