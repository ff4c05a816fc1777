//! Edits that show before their records come.

use std::mem::MaybeUninit;

use crate::boundary::array;
use crate::commands::{SpeleoTicket, command, read_records};
use crate::edit::{SpeleoEditDef, read_edits};
use crate::status::{SpeleoError, SpeleoStatus};
use crate::values::SpeleoBytes;
use crate::world::SpeleoWorld;

/// Shows an edit, or a group of `count`, in meshes and queries until it is retired. It is no record:
/// saves, peers, budgets and the hash never see it, and no rock falls. Its ticket names it. A world
/// can have 1,024. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_predict(
    world: Option<&SpeleoWorld>,
    defs: *const SpeleoEditDef,
    count: usize,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| {
        // SAFETY: the header asks for `count` defs, each as for `speleo_edit`.
        Ok(handle.predict_group(unsafe { read_edits(defs, count, handle) }?)?)
    })
}

/// Takes back predictions: all of them, or none if one is a STALE_ID. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_retire(
    world: Option<&SpeleoWorld>,
    predictions: *const SpeleoTicket,
    count: usize,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| {
        // SAFETY: the header asks for `count` tickets.
        Ok(handle.retire(unsafe { array(predictions, count, "predictions") }?)?)
    })
}

/// `speleo_apply_records` and `speleo_retire` in one frame or, if either is refused, neither. So a
/// hole stays open while its record takes over from its prediction. Any thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn speleo_apply_and_retire(
    world: Option<&SpeleoWorld>,
    records: *const SpeleoBytes,
    record_count: usize,
    predictions: *const SpeleoTicket,
    prediction_count: usize,
    ticket: Option<&mut MaybeUninit<SpeleoTicket>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    command(world, ticket, error, |handle| {
        // SAFETY: the header asks for so many records.
        let records = unsafe { read_records(records, record_count) }?;
        // SAFETY: and for so many tickets.
        let predictions = unsafe { array(predictions, prediction_count, "predictions") }?;
        Ok(handle.apply_and_retire(&records, predictions)?)
    })
}
