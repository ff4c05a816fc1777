//! Finds the placed features near a box, however many there are elsewhere.

use ahash::AHashMap;
use glam::{DVec3, IVec3, Vec3Swizzles};

use crate::lattice::extent::Extent;
use crate::lattice::grid::VoxelBox;

/// The edge of a square of the index, in metres.
const EDGE: f64 = 64.0;
/// A box over more squares than this is not worth looking up by them.
const MAX_SQUARES: f64 = 64.0;

#[derive(Default)]
pub(super) struct Index {
    /// Each feature's place in its stratum's list, and a box around all that it can change.
    entries: Vec<(usize, Extent)>,
    /// Places in `entries`: of those in each square, and of those that are too wide for that.
    squares: AHashMap<IVec3, Vec<usize>>,
    wide: Vec<usize>,
}

impl Index {
    pub fn add(&mut self, entry: usize, reach: Extent) {
        let number = self.entries.len();
        self.entries.push((entry, reach));
        match squares_under(reach) {
            Some(squares) => {
                squares.points().for_each(|at| self.squares.entry(at).or_default().push(number))
            }
            None => self.wide.push(number),
        }
    }

    /// In the order in which they were added.
    pub fn near(&self, area: Extent) -> Vec<usize> {
        let reaches = |&number: &usize| self.entries[number].1.overlaps(area);
        let mut numbers: Vec<usize> = match squares_under(area).filter(|_| !self.squares.is_empty())
        {
            Some(squares) => {
                let listed = squares.points().filter_map(|square| self.squares.get(&square));
                listed.flatten().chain(&self.wide).copied().filter(reaches).collect()
            }
            None => (0..self.entries.len()).filter(reaches).collect(),
        };
        numbers.sort_unstable();
        numbers.dedup();
        numbers.into_iter().map(|number| self.entries[number].0).collect()
    }
}

fn squares_under(area: Extent) -> Option<VoxelBox> {
    let square = |corner: DVec3| (corner.xy() / EDGE).floor();
    let (min, max) = (square(area.min), square(area.max));
    ((max - min + 1.0).element_product() <= MAX_SQUARES)
        .then(|| VoxelBox { min: min.as_ivec2().extend(0), max: max.as_ivec2().extend(0) })
}
