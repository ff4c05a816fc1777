//! Memory for meshes, in pages of their own that are used again.
//!
//! Meshes come and go by the hundred megabytes. On the heap they leave holes between longer-lived
//! things, which the allocator can never give back, so a long game's memory creeps up.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use memmap2::{MmapMut, MmapOptions};

const PAGE: usize = 4096;
/// A smaller mesh would waste much of its last page, and is put on the heap.
const LEAST_POOLED: usize = 4 * PAGE;
/// A mesh takes a spare buffer that is larger than it by at most one part in this many.
const SLACK_PARTS: usize = 16;
/// Spare bytes take the pool no further than this past the most that it has lent at once.
const MOST_OVER_PEAK: usize = 2 << 20;
/// Past this many spare bytes, the pool grows only by giving up as much.
const AMPLE_SPARE: usize = 32 << 20;
/// It also gives up one then for each of this many that it lends. New pages are slow, so what was just
/// dropped should stay a while.
const LOANS_PER_TRIM: usize = 8;

/// The buffers of meshes that have been dropped.
#[derive(Default)]
pub struct MeshPool(Mutex<Spare>);

#[derive(Default)]
struct Spare {
    by_size: BTreeMap<usize, Vec<MmapMut>>,
    bytes: usize,
    loans: usize,
    /// The bytes that meshes hold, and the most that they have.
    lent: usize,
    most_lent: usize,
}

/// The words of one mesh.
pub(super) enum Buffer {
    Heap(Box<[u32]>),
    /// The pages are there until it is dropped.
    Pooled(Option<MmapMut>, Weak<MeshPool>),
}

impl MeshPool {
    /// Gives one buffer back to the system, if more is spare than half of `in_use` bytes or than is
    /// ample. Call it in frames with nothing else to do.
    pub fn trim(&self, in_use: usize) {
        let _unmapped_after_the_lock = self.spare().shed((in_use / 2).min(AMPLE_SPARE));
    }

    /// A buffer that starts with some lists, joined. Any words after them may hold anything.
    pub(super) fn joined(pool: Option<&Arc<Self>>, lists: &[&[u32]]) -> Buffer {
        let bytes: usize = lists.iter().map(|list| size_of_val(*list)).sum();
        let pooled = pool.filter(|_| bytes >= LEAST_POOLED).and_then(|pool| {
            Some(Buffer::Pooled(
                Some(pool.pages(bytes.next_multiple_of(PAGE))?),
                Arc::downgrade(pool),
            ))
        });
        let Some(mut buffer) = pooled else { return Buffer::Heap(lists.concat().into()) };
        let mut start = 0;
        for list in lists {
            buffer.words_mut()[start..][..list.len()].copy_from_slice(list);
            start += list.len();
        }
        buffer
    }

    /// `None` if the system has no more mappings to give.
    fn pages(&self, bytes: usize) -> Option<MmapMut> {
        let mut spare = self.spare();
        let reused = spare.take(bytes..=bytes + bytes / SLACK_PARTS);
        spare.loans += 1;
        spare.lent += reused.as_ref().map_or(bytes, |pages| pages.len());
        spare.most_lent = spare.most_lent.max(spare.lent);
        let keep = AMPLE_SPARE.min(spare.most_lent - spare.lent + MOST_OVER_PEAK);
        let surplus = spare.loans.is_multiple_of(LOANS_PER_TRIM).then(|| spare.shed(AMPLE_SPARE));
        drop((spare, surplus));
        reused.or_else(|| {
            let mut freed = 0;
            while freed < bytes {
                let shed = self.spare().shed(keep);
                freed += shed.map_or(bytes, |pages| pages.len());
            }
            let pages = MmapOptions::new().len(bytes).populate().map_anon();
            pages.inspect_err(|_| self.spare().lent -= bytes).ok()
        })
    }

    fn spare(&self) -> MutexGuard<'_, Spare> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Spare {
    /// The smallest of some sizes.
    fn take(&mut self, sizes: std::ops::RangeInclusive<usize>) -> Option<MmapMut> {
        let pages = self.by_size.range_mut(sizes).find_map(|(_, buffers)| buffers.pop())?;
        self.bytes -= pages.len();
        Some(pages)
    }

    /// One of the size that holds the most, if there are more than `keep` bytes.
    fn shed(&mut self, keep: usize) -> Option<MmapMut> {
        let sizes = self.by_size.iter().take_while(|_| self.bytes > keep);
        let (&size, _) = sizes.max_by_key(|(size, buffers)| *size * buffers.len())?;
        self.take(size..=size)
    }
}

impl Buffer {
    /// The pool that lent it.
    pub fn pool(&self) -> Option<Arc<MeshPool>> {
        match self {
            Self::Heap(_) => None,
            Self::Pooled(_, pool) => pool.upgrade(),
        }
    }

    pub fn words(&self) -> &[u32] {
        match self {
            Self::Heap(words) => words,
            Self::Pooled(pages, _) => pages.as_deref().map_or(&[], bytemuck::cast_slice),
        }
    }

    pub fn words_mut(&mut self) -> &mut [u32] {
        match self {
            Self::Heap(words) => words,
            Self::Pooled(pages, _) => {
                pages.as_deref_mut().map_or(&mut [], bytemuck::cast_slice_mut)
            }
        }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let Self::Pooled(pages, pool) = self
            && let Some((pages, pool)) = pages.take().zip(pool.upgrade())
        {
            let mut spare = pool.spare();
            spare.lent -= pages.len();
            spare.bytes += pages.len();
            spare.by_size.entry(pages.len()).or_default().push(pages);
        }
    }
}

impl Clone for Buffer {
    fn clone(&self) -> Self {
        Self::Heap(self.words().into())
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} words", self.words().len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_buffer_serves_the_next_that_nearly_fills_it_and_goes_at_last() {
        let pool = Arc::new(MeshPool::default());
        let address = |pages: usize| {
            MeshPool::joined(Some(&pool), &[&vec![0; pages * PAGE / 4]]).words().as_ptr()
        };
        let first = address(20);
        assert!(address(19) == first && address(18) != first && address(21) != first);
        assert_eq!(pool.spare().bytes, (20 + 18 + 21) * PAGE);
        pool.trim(2 * 59 * PAGE);
        assert_eq!(pool.spare().bytes, 59 * PAGE);
        (0..3).for_each(|_| pool.trim(0));
        assert_eq!(pool.spare().bytes, 0);
    }

    #[test]
    fn a_pool_of_the_wrong_sizes_does_not_grow() {
        let pool = Arc::new(MeshPool::default());
        let take = |count: usize, bytes: usize| {
            Vec::from_iter(
                (0..count).map(|_| MeshPool::joined(Some(&pool), &[&vec![0; bytes / 4]])),
            )
        };
        drop(take(48, 1 << 20));
        let _held = take(8, 2 << 20);
        assert_eq!(pool.spare().bytes, AMPLE_SPARE);
        // With these it has lent more than ever.
        let _more = take(20, 2 << 20);
        assert_eq!(pool.spare().bytes, MOST_OVER_PEAK);
    }
}
