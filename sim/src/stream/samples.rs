//! Keeps the samples of the tiles that are being dug, so that the next edit renews only its own.

use std::sync::Arc;

use super::Stream;
use super::components::{Item, Samples};
use crate::work::SampleSlot;

/// Each takes 150 KB. A held drill works on four or so.
const MAX_KEPT: usize = 64;
/// A tile's samples go once this many batches of edits have left it alone.
const IDLE_BATCHES: u64 = 32;

/// Lets go of the samples that are no longer used.
pub(super) fn begin_batch(stream: &mut Stream) {
    stream.batches += 1;
    let kept = stream.entities.query_mut::<(&Item, &Samples)>().into_iter();
    let idle = kept.filter(|(_, samples)| stream.batches - samples.batch > IDLE_BATCHES);
    for item in idle.map(|(&item, _)| item).collect::<Vec<_>>() {
        stream.remove::<Samples>(item);
    }
}

/// Where a tile that this batch may touch has its samples, unless too many others have theirs.
pub(super) fn keep_samples(stream: &mut Stream, item: Item) -> Option<Arc<SampleSlot>> {
    let slot = match stream.get::<Samples>(item) {
        Some(samples) => Arc::clone(&samples.slot),
        None if stream.entities.query::<&Samples>().iter().len() < MAX_KEPT => Arc::default(),
        None => return None,
    };
    stream.insert(item, Samples { slot: Arc::clone(&slot), batch: stream.batches });
    Some(slot)
}
