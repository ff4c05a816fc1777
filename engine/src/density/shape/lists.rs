//! Which of a union's shapes may matter in each block, as far as bounds have told.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use crate::density::region::{GROUP_LANES, LaneSet, OVERVIEW};

/// Allocators serve blocks up to this size from a thread's own cache, several times as fast.
const QUICK_BYTES: usize = 1024;
const _: () = assert!(size_of::<Lists>() <= QUICK_BYTES);

/// Makes room for `more`, at first within [`QUICK_BYTES`]. Few lists outgrow that, and those that do
/// go far past it, so it grows faster than a vector would.
#[inline(always)]
pub(super) fn make_room<T>(list: &mut Vec<T>, more: usize) {
    if list.len() + more > list.capacity() {
        list.reserve_exact((QUICK_BYTES / size_of::<T>()).max(4 * list.len()).max(more));
    }
}

/// Eight shapes, and for each the lanes in which it may matter. Spare ones have none.
#[derive(Clone, Copy, Default)]
struct Batch {
    lanes: [LaneSet; 8],
    shapes: [u32; 8],
}

/// A list for each bounded group, whose lanes are blocks, and for the overview, whose lanes are groups.
pub(super) struct Lists {
    batches: Vec<Batch>,
    /// A bit for each group that has a list. The arrays are by the group's lane too.
    listed: LaneSet,
    spans: [[u32; 2]; GROUP_LANES],
    /// The lanes in which any shape may matter.
    pub reached: [LaneSet; GROUP_LANES],
}

impl Lists {
    pub fn new() -> Self {
        Self {
            batches: Vec::new(),
            listed: 0,
            spans: [[0; 2]; GROUP_LANES],
            reached: [LaneSet::MAX; GROUP_LANES],
        }
    }

    #[inline(always)]
    fn of(&self, group: usize) -> &[Batch] {
        let [start, end] = self.spans[group];
        &self.batches[start as usize..end as usize]
    }

    /// Sets a group's list, from shapes and their lanes. It takes no branch on those.
    #[inline(always)]
    pub fn set(&mut self, group: usize, shapes: impl ExactSizeIterator<Item = (u32, LaneSet)>) {
        let (start, mut count, mut reached) = (self.batches.len(), 0, 0);
        make_room(&mut self.batches, shapes.len().div_ceil(8));
        self.batches.resize(start + shapes.len().div_ceil(8), Batch::default());
        for (shape, lanes) in shapes {
            let batch = &mut self.batches[start + count / 8];
            (batch.shapes[count % 8], batch.lanes[count % 8]) = (shape, lanes);
            count += usize::from(lanes != 0);
            reached |= lanes;
        }
        self.batches.truncate(start + count.div_ceil(8));
        self.spans[group] = [start as u32, self.batches.len() as u32];
        self.listed |= 1 << group;

        if group == OVERVIEW {
            for (lane, group) in self.reached.iter_mut().enumerate().take(OVERVIEW) {
                *group = (reached >> lane & 1).wrapping_neg();
            }
        } else {
            self.reached[group] = reached;
        }
    }
}

/// The numbers of the shapes that may matter in one place.
pub(super) struct Listed<'a, S> {
    simd: S,
    /// The place's bit in the batches' lanes.
    lane: u32,
    /// A bit for each shape of `current` that is still to come.
    chosen: u64,
    current: &'a [Batch],
    rest: &'a [Batch],
    /// Where there is no list.
    all: Range<usize>,
}

impl<'a, S: Simd> Listed<'a, S> {
    /// For a block of a group, among `count` shapes.
    #[inline(always)]
    pub fn new(
        simd: S,
        lists: Option<&'a Lists>,
        count: usize,
        (group, block): (usize, usize),
    ) -> Self {
        let (rest, lane, all) = match lists {
            Some(lists) if lists.listed >> group & 1 != 0 => (lists.of(group), block, 0..0),
            Some(lists) if lists.listed >> OVERVIEW & 1 != 0 && group < OVERVIEW => {
                (lists.of(OVERVIEW), group, 0..0)
            }
            _ => (&[][..], 0, 0..count),
        };
        Self { simd, lane: 1 << lane, chosen: 0, current: &[], rest, all }
    }
}

impl<S: Simd> Iterator for Listed<'_, S> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.chosen == 0 {
            if self.rest.is_empty() {
                return self.all.next();
            }
            (self.current, self.rest) = self.rest.split_at(self.rest.len().min(8));
            for batch in self.current.iter().rev() {
                let lanes = u32x8::load_array_ref(self.simd, &batch.lanes) & self.lane;
                self.chosen = self.chosen << 8 | lanes.simd_ne(0).to_bitmask();
            }
        }
        let index = self.chosen.trailing_zeros() as usize;
        self.chosen &= self.chosen - 1;
        Some(self.current[index / 8].shapes[index % 8] as usize)
    }
}
