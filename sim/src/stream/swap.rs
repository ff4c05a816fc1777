//! Replaces the world for a new spec. Old and new meshes never fit together, so the host keeps the
//! old ones until the new cover as much, and then gets them all in one frame. Both are in
//! memory until then, so the new are as coarse as the viewers' ground allows.

use speleo_engine::Scale;

use super::Stream;
use super::components::{Change, Props, Shown};
use crate::{Events, View};

/// The two worlds' meshes may together take this many bytes, or as many as the old did if that is more.
/// The cap on mesh bytes bounds both.
const SWAP_BYTES: usize = 96 << 20;

pub(crate) fn begin_swap(stream: &mut Stream, scale: Scale) {
    for item in [stream.items_with::<Shown>(), stream.items_with::<Props>()].concat() {
        stream.take_back(item);
    }
    let old = std::mem::replace(stream, Stream::new(scale, stream.limits));
    (stream.viewers, stream.outbox) = (old.viewers, old.outbox);
    stream.outbox.is_swapping = true;
    stream.swap_bytes = SWAP_BYTES.max(stream.outbox.sent_mesh_bytes).min(stream.limits.mesh_bytes);
    old.review.into_iter().for_each(|review| review.end(&mut stream.viewers));
    for seat in stream.viewers.seats.iter_mut().flatten() {
        seat.former_reach = seat.reach.take().or(seat.former_reach.take());
        seat.cells.clear();
        seat.eyes = Default::default();
    }
    stream.viewers.outrunning = Default::default();
    stream.viewers.reconsider_all();
}

/// Takes the old world's furthest scenery from the host as the new world needs its memory.
pub(crate) fn make_room_for_swap(stream: &mut Stream, view: &mut View, events: &mut Events) {
    if stream.outbox.is_swapping {
        stream.outbox.send_removals(
            stream.swap_bytes,
            stream.limits.changes,
            &mut view.tiles,
            events,
        );
    }
}

/// Ends a swap that has all its tiles and cells. Edits may still be on their way to those.
pub(crate) fn end_swap(stream: &mut Stream) {
    if !stream.outbox.is_swapping || !stream.is_content() {
        return;
    }
    let seats = stream.viewers.seats.iter().flatten().filter(|seat| seat.former_reach.is_none());
    let has_all_viewers = seats.count() >= stream.viewers.iter().count();
    let is_unshown = |shown: Option<&Shown>| shown.is_none_or(|shown| shown.0.built().is_none());
    let mut changing = stream.entities.query_mut::<Option<&Shown>>().with::<&Change>().into_iter();
    let has_all_tiles = !changing.any(is_unshown);
    if has_all_viewers && has_all_tiles && stream.have_all_looked() {
        stream.outbox.is_swapping = false;
        stream.viewers.reconsider_all();
    }
}
