//! Keeps a proof of what each viewer with sight cannot see, as it moves and as the world is dug.
//!
//! A batch of edits that cuts into the rock on which a proof rests is not published until there is a
//! proof for the world that it leaves. What that brings into sight then comes with the hole.

use std::sync::Arc;

use speleo_engine::{Footprint, Lookout, Plan, TileCoord};

use super::Stream;
use super::eyes::{Eyes, Sweep};
use super::reach::HYSTERESIS;
use super::seen::{follow_sight, reconsider_all};
use crate::records::AppliedBatch;
use crate::work::{GraphBuilder, SightOrder, SightTasks};
use crate::{View, Viewer};

/// A sweep takes the rock within this many metres of the latest edits as dug, so that a held drill needs
/// few.
const DIG_AHEAD: f64 = 2.0;
/// A sweep that this many boxes of moved ground have overtaken is begun again.
const MAX_MOVED_SINCE: usize = 1 << 14;

/// What the records are doing.
#[derive(Clone, Copy)]
pub(crate) enum Edits<'a> {
    None,
    Running,
    /// It has ended, and waits for new proofs.
    Waiting(&'a AppliedBatch),
}

pub(crate) fn start_sweeps(stream: &mut Stream, view: &View, edits: Edits) {
    let may_forget = matches!(edits, Edits::None) && stream.is_current();
    for (seat, id, lookout) in lookouts(stream).collect::<Vec<_>>() {
        let forgets = may_forget && stream.viewers.forgetting.remove(&id);
        let (is_swapping, eyes) = (stream.outbox.is_swapping(), &stream.viewers.seat(seat).eyes);
        let (log, dug) = match edits {
            _ if eyes.has_failed => continue,
            Edits::Waiting(batch) if needs_sweep_after(eyes, batch) => {
                (&batch.log, &batch.footprints[..])
            }
            Edits::Waiting(batch) if is_sweeping_after(eyes, batch) => continue,
            _ if forgets => (&view.log, &[][..]),
            // A swap must end however the viewers move.
            _ if is_swapping && (eyes.sight.is_some() || eyes.sweep.is_some()) => continue,
            _ if eyes.need_sweep(&lookout) => (&view.log, &stream.last_dug[..]),
            _ => continue,
        };
        let (snapshot, before) = (log.snapshot().clone(), eyes.sight.clone());
        let opened = dug.iter().map(|dug| dug.grown(DIG_AHEAD, stream.scale)).collect();
        let tasks =
            SightTasks::new(SightOrder { snapshot, lookout, opened, before, remembers: !forgets });
        let sweep = Sweep { tasks, lookout, sequence: log.change_count(), moved_since: Vec::new() };
        stream.viewers.seat(seat).eyes.sweep = Some(sweep);
    }
    if matches!(edits, Edits::None) {
        stream.last_dug.clear();
    }
}

pub(crate) fn schedule_sweeps(stream: &Stream, graph: &mut GraphBuilder) {
    let sweeps = stream.viewers.with_sight().filter_map(|(_, seat, _)| seat.eyes.sweep.as_ref());
    sweeps.for_each(|sweep| sweep.tasks.schedule(graph));
}

/// Whether every viewer has a proof that a batch leaves sound, or one for the world that it leaves.
pub(crate) fn may_publish(stream: &Stream, batch: &AppliedBatch) -> bool {
    stream.viewers.with_sight().all(|(_, seat, viewer)| {
        let has_ended = |sweep: &Sweep| sweep.tasks.result().is_some();
        viewer.is_none()
            || !is_spoiled_by(&seat.eyes, batch)
            || is_sweeping_after(&seat.eyes, batch) && seat.eyes.sweep.iter().all(has_ended)
    })
}

/// Takes in the sweeps that have ended, of worlds up to a change count. Returns the withheld tiles that
/// they have brought into sight, in order.
pub(crate) fn collect_sweeps(stream: &mut Stream, plan: &Plan, sequence: u64) -> Vec<TileCoord> {
    let mut revealed = Vec::new();
    for seat in stream.viewers.with_sight().map(|(seat, ..)| seat).collect::<Vec<_>>() {
        let eyes = &mut stream.viewers.seat(seat).eyes;
        let is_due =
            |sweep: &mut Sweep| sweep.sequence <= sequence && sweep.tasks.result().is_some();
        let Some(sweep) = eyes.sweep.take_if(is_due) else { continue };
        match sweep.tasks.result().flatten() {
            Some(new) if sweep.moved_since.iter().any(|&ground| new.sight.rests_on(ground)) => {}
            Some(new) => {
                eyes.sight = Some(Arc::clone(&new.sight));
                revealed.extend(follow_sight(stream, plan, &new.changes));
            }
            None => {
                *eyes = Eyes { has_failed: true, ..Eyes::default() };
                reconsider_all(stream, plan);
            }
        }
    }
    revealed.sort_unstable();
    revealed.dedup();
    revealed
}

/// Notes a batch that is being published. Returns what [`collect_sweeps`] does for its world.
pub(crate) fn see_edits(stream: &mut Stream, batch: &AppliedBatch) -> Vec<TileCoord> {
    let (snapshot, sequence) = (batch.log.snapshot(), batch.log.change_count());
    for eyes in stream.viewers.seats.iter_mut().flatten().map(|seat| &mut seat.eyes) {
        if let Some(sweep) = eyes.sweep.as_mut().filter(|sweep| sweep.sequence < sequence) {
            sweep.moved_since.extend(moved_by(batch));
        }
        eyes.sweep.take_if(|sweep| sweep.moved_since.len() > MAX_MOVED_SINCE);
    }
    stream.last_dug.clone_from(&batch.footprints);
    collect_sweeps(stream, snapshot.plan(), sequence)
}

impl Stream {
    /// Whether all that is withheld is out of sight for the viewers as the host last set them.
    pub fn are_proofs_current(&self) -> bool {
        !self.viewers.any_has_moved()
            && self.review.is_none()
            && lookouts(self).all(|(seat, _, lookout)| self.viewers.eyes(seat).hold_for(&lookout))
    }

    /// Whether a sweep is in flight or due.
    pub(super) fn is_sweeping(&self) -> bool {
        lookouts(self).any(|(seat, id, lookout)| {
            let eyes = self.viewers.eyes(seat);
            eyes.sweep.is_some()
                || eyes.need_sweep(&lookout)
                || self.viewers.forgetting.contains(&id)
        })
    }

    /// Whether every viewer with sight has any.
    pub(super) fn have_all_looked(&self) -> bool {
        lookouts(self)
            .map(|(seat, ..)| self.viewers.eyes(seat))
            .all(|eyes| eyes.sight.is_some() || eyes.has_failed)
    }
}

/// The seat and the id of each viewer with sight, and what its sweeps need to know.
pub(crate) fn lookouts(stream: &Stream) -> impl Iterator<Item = (u8, u64, Lookout)> {
    let lookout = |viewer: &Viewer| Lookout {
        at: viewer.at,
        range: viewer.range().into(),
        slack: HYSTERESIS,
        // A swap's scenery is as coarse as it can be.
        detail_radius: if stream.outbox.is_swapping() { 0.0 } else { viewer.detail_radius },
        stray: stream.limits.tolerance.worst(),
    };
    let seats = stream.viewers.with_sight();
    seats.filter_map(move |(index, seat, viewer)| Some((index, seat.id, lookout(viewer?))))
}

fn moved_by(batch: &AppliedBatch) -> impl Iterator<Item = Footprint> {
    batch.moved_ground.iter().map(|&(_, ground)| ground)
}

fn is_spoiled_by(eyes: &Eyes, batch: &AppliedBatch) -> bool {
    !batch.replaces_world && eyes.rest_on(moved_by(batch))
}

fn is_sweeping_after(eyes: &Eyes, batch: &AppliedBatch) -> bool {
    eyes.sweep.as_ref().is_some_and(|sweep| sweep.sequence == batch.log.change_count())
}

fn needs_sweep_after(eyes: &Eyes, batch: &AppliedBatch) -> bool {
    !is_sweeping_after(eyes, batch) && is_spoiled_by(eyes, batch)
}
