//! Commands, which wait for the next frame.

use std::mem::MaybeUninit;

use sim::{Handle, PropId, Ticket, Viewer};

use crate::boundary::{answer, array, call, given, write_if_given};
use crate::def::{self, Def};
use crate::spec::SpeleoSpec;
use crate::status::{Failure, SpeleoError, SpeleoStatus};
use crate::values::{SpeleoBytes, SpeleoVec3};
use crate::world::SpeleoWorld;

/// Names a queued command, and counts from 1. A command that is sure to fail is refused at once.
/// The others get a SpeleoOutcome in a later frame, and can still be refused there. A `ticket`
/// parameter may be NULL.
pub type SpeleoTicket = u64;

/// A place around which meshes and props are kept. Distances are half-sizes of boxes, in metres.
#[repr(C)]
pub struct SpeleoViewerDef {
    /// Set by `speleo_viewer_def_defaults`.
    pub size: usize,
    pub at: SpeleoVec3,
    /// Level 0 reaches at least this far, up to 128. Default: 24.
    pub detail_radius: f64,
    /// Some level reaches at least this far along X and Y, up to 2,048. Default: 200.
    pub distance: f64,
    /// The same along Z. Default: 48.
    pub vertical_distance: f64,
    /// If not 0, it wants only level 0 within `detail_radius`, and no props. Default: 0.
    pub collision_only: u32,
    /// If not 0, it wants only the meshes and props that an eye within 4 m of it may see, and all within
    /// 8 m. It is for cameras. Default: 0.
    pub sight: u32,
}

// SAFETY: it starts with its size, and has only numbers.
unsafe impl Def for SpeleoViewerDef {
    fn defaults() -> Self {
        let Viewer { at, detail_radius, distance, vertical_distance, .. } = Viewer::new([0.0; 3]);
        let (size, at) = (size_of::<Self>(), at.into());
        Self { size, at, detail_radius, distance, vertical_distance, collision_only: 0, sight: 0 }
    }
}

pub(crate) fn command(
    world: Option<&SpeleoWorld>,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
    queue: impl FnOnce(&Handle) -> Result<Ticket, Failure>,
) -> SpeleoStatus {
    call(error, || {
        let number = queue(&given(world, "world")?.handle)?.number();
        write_if_given(ticket, number);
        Ok(())
    })
}

/// # Safety
/// `records` is null or has `count` records, each with its `size` bytes.
pub(crate) unsafe fn read_records<'a>(
    records: *const SpeleoBytes,
    count: usize,
) -> Result<Vec<&'a [u8]>, Failure> {
    // SAFETY: the caller's promise.
    let records = unsafe { array(records, count, "records") }?.iter();
    // SAFETY: the same.
    records.map(|bytes| unsafe { array(bytes.data, bytes.size, "records[].data") }).collect()
}

/// Fills a def. `size` is its `sizeof`. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_viewer_def_defaults(
    def: *mut SpeleoViewerDef,
    size: usize,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    // SAFETY: the header asks for the def's true size.
    call(error, || unsafe { def::write_defaults(def, size) })
}

/// Adds or moves the viewer with an id of your choice. A world can have 256. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_set_viewer(
    world: Option<&SpeleoWorld>,
    id: u64,
    def: *const SpeleoViewerDef,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| {
        // SAFETY: the header asks for a def whose `size` is true.
        let def = unsafe { def::read(def) }?;
        let mut viewer = Viewer::new(def.at.into());
        (viewer.detail_radius, viewer.collision_only) =
            (def.detail_radius, def.collision_only != 0);
        viewer.sight = def.sight != 0;
        (viewer.distance, viewer.vertical_distance) = (def.distance, def.vertical_distance);
        Ok(handle.set_viewer(id, viewer)?)
    })
}

/// Releases what only this viewer wanted. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_drop_viewer(
    world: Option<&SpeleoWorld>,
    id: u64,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| Ok(handle.drop_viewer(id)?))
}

/// Forgets where the viewers have been. Once idle, the world then holds exactly what a new one with
/// the same viewers would. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_drop_hysteresis(
    world: Option<&SpeleoWorld>,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| Ok(handle.drop_hysteresis()?))
}

/// Chooses the viewer that the density volume follows. With a NULL `id`, it is the one with the
/// lowest id that is not collision-only. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_set_volume_viewer(
    world: Option<&SpeleoWorld>,
    id: Option<&u64>,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| Ok(handle.set_volume_viewer(id.copied())?))
}

/// Changes the spec and keeps the edits. The old meshes stay until one frame can replace them all.
/// Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_reconfigure(
    world: Option<&SpeleoWorld>,
    spec: Option<&SpeleoSpec>,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| Ok(handle.reconfigure(given(spec, "spec")?.0.clone())?))
}

/// Removes a resident prop for good. For any other id the outcome is STALE_ID. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_harvest(
    world: Option<&SpeleoWorld>,
    prop: u64,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| Ok(handle.harvest(PropId(prop))?))
}

/// The same for any id that has not been harvested, as a server with no props needs. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_harvest_unseen(
    world: Option<&SpeleoWorld>,
    prop: u64,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| Ok(handle.harvest_unseen(PropId(prop))?))
}

/// Applies the next of a host's `speleo_view_records`, in order: all of them or none. Repeats are
/// ignored. They are decoded on the calling thread. A world with records of its own is REFUSED,
/// unless these show that the host has them too; see `speleo_start_over`. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_apply_records(
    world: Option<&SpeleoWorld>,
    records: *const SpeleoBytes,
    count: usize,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| {
        // SAFETY: the header asks for `count` records.
        Ok(handle.apply(&unsafe { read_records(records, count) }?)?)
    })
}

/// `speleo_view_records` for a peer that may be far behind, encoded on another thread. The answer is in
/// its SpeleoOutcome, for the world as the next frame finds it. Up to 64 can wait. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_request_records(
    world: Option<&SpeleoWorld>,
    since: u64,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| Ok(handle.request_records(since)?))
}

/// Replaces the world, and its save, with a host's `speleo_view_state`. The world's own records are
/// dropped for good, and it can then apply the host's. The state is decoded on the calling thread.
/// Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_start_over(
    world: Option<&SpeleoWorld>,
    state: SpeleoBytes,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| {
        // SAFETY: the header asks for `size` bytes.
        Ok(handle.start_over(unsafe { array(state.data, state.size, "state.data") }?)?)
    })
}

/// Waits until every published record is on the disk, and gives the sequence number of the last.
/// Without it, that happens about a second after each. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_flush(
    world: Option<&SpeleoWorld>,
    out: Option<&mut MaybeUninit<u64>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(given(world, "world")?.handle.flush()?))
}

/// The sequence number that is on the disk, or why the last write failed. It does not wait.
/// Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_flushed(
    world: Option<&SpeleoWorld>,
    out: Option<&mut MaybeUninit<u64>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(given(world, "world")?.handle.flushed()?))
}
