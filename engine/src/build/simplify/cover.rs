//! Which triangle stands for each plain vertex that is gone. It is how the error stays bounded.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;

use super::fan::Planes;
use super::lanes::LANES;
use super::places::{BATCH, Places};
use super::points::Point;
use super::rings::{MAX_MERGED, Ring};
use super::table::Table;

/// Ends a list.
const NONE: u16 = u16::MAX;

/// For each triangle the first of its plain vertices, and for each of those the next.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cover {
    firsts: Table<u16>,
    nexts: Table<u16>,
}

/// The plain vertices under the merges of a batch.
#[derive(Default)]
pub(super) struct Covered {
    /// Only `count` are in use.
    list: Vec<Entry>,
    count: usize,
}

#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct Entry {
    point: u16,
    /// The merge's place in its batch, and the lane of its new triangle that is nearest.
    merge: u8,
    lane: u8,
}

impl Cover {
    pub fn reset(&mut self, vertices: usize, triangles: usize) {
        self.firsts.first_mut(triangles + 1).fill(NONE);
        self.nexts.first_mut(vertices).fill(NONE);
    }

    /// Empties the lists of a merge's new triangles.
    #[inline(always)]
    pub fn clear(&mut self, ring: &Ring) {
        ring.triangles[1..=LANES].iter().for_each(|&triangle| self.firsts[triangle] = NONE);
    }
}

impl Covered {
    pub fn reset(&mut self, vertices: usize) {
        self.count = 0;
        // A triangle is under at most three merges, one for each corner.
        self.list.resize(self.list.len().max(3 * vertices + MAX_MERGED + 1), Entry::default());
    }

    /// Adds a merge: its vertex, and all that the `len` triangles around that stand for.
    #[inline(always)]
    pub fn add(&mut self, cover: &Cover, merge: usize, (point, ring, len): (u16, &Ring, usize)) {
        let (list, merge) = (&mut self.list[self.count..][..=MAX_MERGED], merge as u8);
        list[0] = Entry { point, merge, lane: 0 };
        let mut count = 1;
        for (place, &triangle) in ring.triangles[..MAX_MERGED].iter().enumerate() {
            let point = cover.firsts[triangle];
            list[count] = Entry { point, merge, lane: 0 };
            count += usize::from((point != NONE) & (place < len));
        }
        self.count += count;
    }

    /// The merges that would leave a plain vertex further than `slack` times its limit.
    #[inline(always)]
    pub fn misfits<S: Simd>(
        &mut self,
        simd: S,
        (cover, points, limits): (&Cover, &Table<Point>, &Table<f32>),
        planes: &[Planes<S>; BATCH],
        slack: f32,
    ) -> Places {
        let (list, mut done, mut count, mut misfits) = (&mut self.list[..], 0, self.count, 0);
        // All the lists are walked side by side, in one loop with no other branch.
        while done < count {
            let Entry { point, merge, .. } = list[done];
            let next = cover.nexts[point];
            list[count] = Entry { point: next, merge, lane: 0 };
            (done, count) = (done + 1, count + usize::from(next != NONE));
        }
        for entry in &mut list[..count] {
            let (merge, limit) = (usize::from(entry.merge) % BATCH, limits[entry.point] * slack);
            let (squared, lane) = planes[merge].nearest(simd, points[entry.point].position());
            misfits |= Places::from(squared > limit * limit) << merge;
            entry.lane = lane as u8;
        }
        self.count = count;
        misfits
    }

    /// Ends the batch. The merges that were `made` give their plain vertices to their new triangles.
    #[inline(always)]
    pub fn hand_over(&mut self, cover: &mut Cover, rings: &[Ring; BATCH], made: Places) {
        for &Entry { point, merge, lane } in &self.list[..std::mem::take(&mut self.count)] {
            let merge = usize::from(merge) % BATCH;
            if made >> merge & 1 != 0 {
                let triangle = rings[merge].triangles[usize::from(lane) % LANES + 1];
                cover.nexts[point] = std::mem::replace(&mut cover.firsts[triangle], point);
            }
        }
    }
}
