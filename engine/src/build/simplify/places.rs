//! Sets of the places in a batch of merges.

use crate::lattice::simd::bits;

/// The most vertices in a batch. More would spoil each other's merges more often.
pub(super) const BATCH: usize = 32;

/// A bit for each place.
pub(super) type Places = u64;

#[inline(always)]
pub(super) fn each(places: Places) -> impl Iterator<Item = usize> {
    bits(places).map(
        #[inline(always)]
        |place| place as usize % BATCH,
    )
}
