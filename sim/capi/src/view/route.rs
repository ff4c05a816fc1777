//! Ways through the world.

use std::mem::MaybeUninit;

use sim::Verdict;

use super::{SpeleoView, snapshot};
use crate::boundary::{answer, point_array};
use crate::memory::{SpeleoMemory, SpeleoPath};
use crate::status::{SpeleoError, SpeleoStatus};
use crate::values::{SpeleoString, SpeleoVec3, first};

/// The way from the spawn down through the strata.
#[repr(C)]
pub struct SpeleoRoute {
    /// Foot positions on the generated floor, at most 0.5 m apart.
    pub path: SpeleoPath,
    /// The slot in which it ends.
    pub last_slot: usize,
    /// False if it ends early, at a stratum that has no switchback.
    pub is_complete: bool,
    pub reserved: [u8; 15],
    /// The metres of it on which the top of the walker's head is under water.
    pub submerged: f64,
}

/// A way down from one stratum to the next.
#[repr(C)]
pub struct SpeleoPassage {
    /// The slot that it leaves.
    pub slot: usize,
    /// Its shape, such as "switchback". Only that one is sure to be walkable.
    pub style: SpeleoString,
    /// A line along its floor, from the upper landing to the lower.
    pub floor: *const SpeleoVec3,
    pub floor_count: usize,
    /// Whether it carries the main route.
    pub is_main: bool,
    pub reserved: [u8; 23],
}

/// Every passage, from the top. They are the caller's.
#[repr(C)]
pub struct SpeleoPassages {
    pub passages: *const SpeleoPassage,
    pub count: usize,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

/// How a walk ended.
#[repr(u32)]
pub enum SpeleoVerdict {
    /// The walker arrived.
    Connected = 0,
    /// There is no way on near the guide.
    Blocked = 1,
    /// The budget ran out.
    Unknown = 2,
}

/// What a walk found.
#[repr(C)]
pub struct SpeleoWalk {
    /// The spots that the walker stood on if it arrived, or else only the last.
    pub path: SpeleoPath,
    pub verdict: SpeleoVerdict,
    pub reserved: [u32; 5],
}

/// Where a player's feet start, with the walker's capsule 1 mm clear of the rock. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_spawn(
    view: Option<&SpeleoView>,
    out: Option<&mut MaybeUninit<SpeleoVec3>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(snapshot(view)?.spawn().into()))
}

/// The main route. Edits do not move it. It plans every stratum, so keep it off a frame thread.
/// Destroy `out->path.memory`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_route(
    view: Option<&SpeleoView>,
    out: Option<&mut MaybeUninit<SpeleoRoute>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let sim::Route { points, last_slot, is_complete, submerged, .. } = snapshot(view)?.route();
        let path = SpeleoPath::new(points);
        Ok(SpeleoRoute { path, last_slot, is_complete, reserved: [0; 15], submerged })
    })
}

/// It plans every stratum too. Destroy `out->memory`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_passages(
    view: Option<&SpeleoView>,
    out: Option<&mut MaybeUninit<SpeleoPassages>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let describe = |passage: &sim::Passage| {
            let floor: Vec<SpeleoVec3> = passage.floor().into_iter().map(Into::into).collect();
            let passage = SpeleoPassage {
                slot: passage.slot,
                style: SpeleoString::of(passage.style.name()),
                floor: first(&floor),
                floor_count: floor.len(),
                is_main: passage.is_main,
                reserved: [0; 23],
            };
            (passage, floor)
        };
        let (passages, floors): (Vec<_>, Vec<_>) =
            snapshot(view)?.plan().passages().map(describe).unzip();
        Ok(SpeleoPassages {
            passages: first(&passages),
            count: passages.len(),
            memory: SpeleoMemory::keeping((passages, floors)),
        })
    })
}

/// Walks the world's walker over the edited field, within 10 m of a guide of `count` points, from
/// its first to its last. `max_spots` bounds the search. Destroy `out->path.memory`. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_view_walk(
    view: Option<&SpeleoView>,
    guide: *const SpeleoVec3,
    count: usize,
    max_spots: usize,
    out: Option<&mut MaybeUninit<SpeleoWalk>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        // SAFETY: the header asks for `count` points.
        let guide = unsafe { point_array(guide, count, "guide") }?;
        let (verdict, spots) = match snapshot(view)?.walk(guide, max_spots)? {
            Verdict::Connected(spots) => (SpeleoVerdict::Connected, spots),
            Verdict::Blocked(spot) => (SpeleoVerdict::Blocked, vec![spot]),
            Verdict::Unknown(spot) => (SpeleoVerdict::Unknown, vec![spot]),
            _ => (SpeleoVerdict::Unknown, Vec::new()),
        };
        Ok(SpeleoWalk { path: SpeleoPath::new(spots), verdict, reserved: [0; 5] })
    })
}
