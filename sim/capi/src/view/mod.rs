//! Queries. They read a view, so they need no lock and can outlast a frame.

mod features;
mod field;
mod layout;
mod place;
mod route;
mod seek;

use std::mem::MaybeUninit;

use sim::{Snapshot, View};

use crate::boundary::{answer, call, given, owned};
use crate::memory::{SpeleoBuffer, SpeleoMemory};
use crate::spec::SpeleoSpec;
use crate::status::{Failure, SpeleoError, SpeleoStatus};
use crate::values::{SpeleoBytes, SpeleoVec3, first};
use crate::world::SpeleoWorld;

/// A world as one frame left it. It never changes, any threads can use it at once, and it can
/// outlive the world. Queries work anywhere, loaded or not. Their strings live as long as the view.
pub struct SpeleoView(View);

/// A view's state and sizes.
#[repr(C)]
pub struct SpeleoViewInfo {
    /// A hash of the spec, the edits and the harvests. Peers that agree have the same.
    pub hash: u64,
    /// The number of records so far: edits, undos, harvests and reconfigures.
    pub sequence: u64,
    pub seed: u64,
    /// In metres. A level-0 tile is 32 voxels wide.
    pub voxel_size: f64,
    /// The edits that the budgets have been charged.
    pub edits_spent: u64,
    /// Their brushes' volume.
    pub cubic_metres_spent: f64,
    /// The number of edits that can be undone.
    pub undoable: usize,
    pub stratum_count: usize,
    pub rock_count: usize,
    /// The capsule that the main route is made for, in metres.
    pub walker_radius: f64,
    pub walker_height: f64,
    pub reserved: [u64; 8],
}

/// Records for a peer's `speleo_apply_records`. They are the caller's.
#[repr(C)]
pub struct SpeleoRecords {
    /// Each has at most 750,000 bytes.
    pub records: *const SpeleoBytes,
    pub count: usize,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

pub(crate) fn snapshot(view: Option<&SpeleoView>) -> Result<&Snapshot, Failure> {
    Ok(given(view, "view")?.0.snapshot())
}

/// The world as the last frame left it, copying only pointers. Destroy `out`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_create(
    world: Option<&SpeleoWorld>,
    out: Option<&mut MaybeUninit<*mut SpeleoView>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(owned(SpeleoView(given(world, "world")?.handle.view()))))
}

/// Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_destroy(
    view: Option<Box<SpeleoView>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    call(error, || given(view, "view").map(drop))
}

/// Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_info(
    view: Option<&SpeleoView>,
    out: Option<&mut MaybeUninit<SpeleoViewInfo>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let (plan, view) = (snapshot(view)?.plan(), &given(view, "view")?.0);
        let def = plan.spec().def();
        Ok(SpeleoViewInfo {
            hash: view.snapshot().hash(),
            sequence: view.sequence(),
            seed: def.seed,
            voxel_size: def.voxel_size.metres(),
            edits_spent: view.spent().count,
            cubic_metres_spent: view.spent().cubic_metres(),
            undoable: view.undoable(),
            stratum_count: plan.strata().len(),
            rock_count: plan.rocks().len(),
            walker_radius: def.walker.radius.metres(),
            walker_height: def.walker.height.metres(),
            reserved: [0; 8],
        })
    })
}

/// Its spec. Destroy `out`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_spec(
    view: Option<&SpeleoView>,
    out: Option<&mut MaybeUninit<*mut SpeleoSpec>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(owned(SpeleoSpec(snapshot(view)?.plan().spec().clone()))))
}

/// Whether up-to-date collision meshes for all of a box have been handed out. An edit makes it
/// false only where it has moved the ground. Hold a body still until it is true. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_ready(
    view: Option<&SpeleoView>,
    min: SpeleoVec3,
    max: SpeleoVec3,
    out: Option<&mut MaybeUninit<bool>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(given(view, "view")?.0.ready(min.into(), max.into())?))
}

/// The same for meshes of any level and age. The surface is closed inside such a box. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_covered(
    view: Option<&SpeleoView>,
    min: SpeleoVec3,
    max: SpeleoVec3,
    out: Option<&mut MaybeUninit<bool>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(given(view, "view")?.0.covered(min.into(), max.into())?))
}

/// What a peer at sequence number `since` must apply to equal this view. For one more than 4,096
/// records or 4 MiB behind it is the whole state, compressed on the calling thread. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_records(
    view: Option<&SpeleoView>,
    since: u64,
    out: Option<&mut MaybeUninit<SpeleoRecords>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let owners = given(view, "view")?.0.records(since)?;
        let records: Vec<_> = owners.iter().map(|record| SpeleoBytes::of(record)).collect();
        Ok(SpeleoRecords {
            records: first(&records),
            count: records.len(),
            memory: SpeleoMemory::keeping((records, owners)),
        })
    })
}

/// All that a save would hold, for a SpeleoWorldDef's `state` or for `speleo_start_over`. It is
/// compressed on the calling thread. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_state(
    view: Option<&SpeleoView>,
    out: Option<&mut MaybeUninit<SpeleoBuffer>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(SpeleoBuffer::new(given(view, "view")?.0.to_bytes())))
}
