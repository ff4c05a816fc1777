//! Checks, for soaks and tests, that what a world hands out is sound and current.

mod border;
mod peer;
mod sight;
mod volume;

use std::collections::BTreeMap;
use std::sync::Arc;

use speleo_engine::{
    CellBuilder, InstructionSet, Mesh, Prop, PropId, Seams, Simplifier, Snapshot, TileBuilder,
    TileCoord,
};

use crate::stream::validate;
use crate::{Events, MeshEvent, View, World};
pub use border::Border;
use border::check_closed;
pub use peer::Peer;

/// A plan serves this many rebuilds, so that what it keeps adds little to the audited process's memory.
const REBUILDS_PER_PLAN: usize = 8;

/// A broken promise.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Violation(pub(crate) String);

macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        if $holds {} else { return Err($crate::audit::Violation(format!($($message)*))) }
    };
}
pub(crate) use require;

/// A host that knows a world only through its events.
#[derive(Default)]
pub struct Mirror {
    /// Each border is found when it is first needed.
    meshes: BTreeMap<TileCoord, (Arc<Mesh>, Option<Border>)>,
    props: BTreeMap<PropId, Prop>,
    /// A copy of each cube of the density volume, kept up by its dirty boxes alone.
    cubes: BTreeMap<u8, Vec<u8>>,
}

impl Mirror {
    /// Fails if an event adds what the host has, or changes what it has not.
    pub fn apply(&mut self, events: &Events) -> Result<(), Violation> {
        for event in &events.meshes {
            let had = self.meshes.remove(&event.tile()).is_some();
            require!(
                had != matches!(event, MeshEvent::Add(_)),
                "the event for {} does not fit what the host holds",
                event.tile()
            );
            self.meshes.extend(event.mesh().map(|mesh| (mesh.tile(), (Arc::clone(mesh), None))));
        }
        for id in &events.props_removed {
            require!(self.props.remove(id).is_some(), "prop {id} was removed but never added");
        }
        for prop in &events.props_added {
            require!(
                self.props.insert(prop.id, prop.clone()).is_none(),
                "prop {} was added twice",
                prop.id
            );
        }
        Ok(())
    }

    /// Uploads the parts of the density volume that a frame reported.
    pub fn upload(&mut self, world: &World) {
        self.cubes.retain(|&level, _| world.density_volume().any(|cube| cube.level == level));
        for cube in world.density_volume() {
            let boxes =
                world.events().volume_boxes.iter().filter(|dirty| dirty.level == cube.level);
            boxes.for_each(|dirty| {
                volume::upload(self.cubes.entry(cube.level).or_default(), cube, dirty)
            });
        }
    }

    /// Fails if the uploads do not add up to the density volume, or if that is settled and differs
    /// from the field at one in `stride` of its rows.
    pub fn check_volume(&self, world: &World, stride: usize) -> Result<(), Violation> {
        let snapshot = world.handle().view().snapshot().replanned(InstructionSet::baseline());
        for cube in world.density_volume() {
            require!(
                self.cubes.get(&cube.level) == Some(&cube.bytes),
                "the dirty boxes do not add up to cube {}",
                cube.level
            );
            if world.volume.is_idle() {
                volume::check_rows(cube, &snapshot, stride)?;
            }
        }
        Ok(())
    }

    /// Fails if meshes overlap, or if the surface has a fault anywhere that `view` says is covered.
    pub fn check_surface(&mut self, view: &View) -> Result<(), Violation> {
        let scale = view.tile_scale();
        for tile in view.tiles.iter() {
            let mut ancestors = std::iter::successors(Some(tile.parent()), |t| {
                (t.level < scale.top_level()).then(|| t.parent())
            });
            require!(
                !ancestors.any(|above| view.tiles.holds(above)),
                "{tile} overlaps a coarser tile"
            );
        }
        for (mesh, border) in self.meshes.values_mut().filter(|(_, border)| border.is_none()) {
            *border = Some(Border::of(mesh, scale)?);
        }
        check_closed(self.meshes.values().flat_map(|(_, border)| border), |tiles| {
            view.covers(tiles)
        })
    }

    /// Fails if the host, the world and its indexes disagree, or if an up-to-date tile or cell differs
    /// from one built from nothing on other instructions. Rebuilds one in `stride`, from the `phase`th.
    /// Returns the number rebuilt.
    pub fn check_content(
        &self,
        world: &World,
        stride: usize,
        phase: usize,
    ) -> Result<usize, Violation> {
        validate(&world.stream)?;
        let (tiles, view) = (world.stream.tiles(), world.handle().view());
        let held = self.meshes.values().map(|(mesh, _)| mesh.hash());
        require!(
            held.eq(world.meshes().iter().map(|mesh| mesh.hash())),
            "the events do not add up to the resident meshes"
        );
        require!(
            self.props.values().eq(&world.props()),
            "the events do not add up to the resident props"
        );
        if view.outdated.is_some() {
            return Ok(0);
        }

        sight::check_rays(world, &view, phase)?;
        let mut rebuilt = 0;
        let current = tiles.iter().filter(|(tile, ..)| view.tiles.is_current(*tile));
        for (fresh, (tile, built)) in
            sample(&view, InstructionSet::baseline(), current, stride, phase)
        {
            let expected = rebuild(world, &fresh, *tile, built.seams());
            require!(
                expected.as_ref() == built.mesh().map(Arc::as_ref),
                "{tile} differs from one built from scratch"
            );
            rebuilt += 1;
        }
        let cells = world.stream.cells().into_iter().filter(|_| world.is_current());
        for (fresh, (cell, props)) in
            sample(&view, InstructionSet::baseline(), cells, stride, phase)
        {
            let grown = CellBuilder::new(&fresh, cell).finish().into();
            let expected = world.stream.handed_out(cell, &grown, &fresh);
            require!(expected == props, "{cell:?} differs from one built from scratch");
            rebuilt += 1;
        }
        Ok(rebuilt)
    }
}

/// A tile from nothing, as `world` would hand it out.
fn rebuild(world: &World, snapshot: &Snapshot, tile: TileCoord, seams: Seams) -> Option<Mesh> {
    let plain = TileBuilder::default().build(snapshot, tile, seams)?;
    Some(Simplifier::default().simplify(snapshot, plain, seams, world.stream.limits.tolerance))
}

/// One in `stride` of some items, from the `phase`th, each with a view's world as planned anew.
fn sample<T>(
    view: &View,
    simd: InstructionSet,
    items: impl Iterator<Item = T>,
    stride: usize,
    phase: usize,
) -> impl Iterator<Item = (Snapshot, T)> {
    let (mut fresh, stride) = (view.snapshot().clone(), stride.max(1));
    items.skip(phase % stride).step_by(stride).enumerate().map(move |(index, item)| {
        if index.is_multiple_of(REBUILDS_PER_PLAN) {
            fresh = fresh.replanned(simd);
        }
        (fresh.clone(), item)
    })
}
