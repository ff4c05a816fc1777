//! Searches through joined rock until it runs out or proves to be held.

use ahash::AHashMap;
use glam::IVec3;

use crate::density::lane_of;
use crate::dig::edit::Guard;
use crate::lattice::grid::{NEIGHBORS, VoxelBox};
use crate::world::edits::Edits;
use crate::world::field::Generated;

/// A set of lattice points, a bit for each.
#[derive(Default)]
pub(super) struct PointSet(AHashMap<IVec3, u64>);

impl PointSet {
    pub fn contains(&self, voxel: IVec3) -> bool {
        self.0.get(&(voxel >> 2)).is_some_and(|bits| bits >> lane_of(voxel & 3) & 1 != 0)
    }

    /// Returns whether it is new.
    pub fn insert(&mut self, voxel: IVec3) -> bool {
        let (bits, bit) = (self.0.entry(voxel >> 2).or_default(), 1 << lane_of(voxel & 3));
        std::mem::replace(bits, *bits | bit) & bit == 0
    }
}

pub(super) enum Found {
    Held,
    /// All of its points.
    Loose(Vec<IVec3>),
}

/// Later searches stop at the rock that earlier ones found to be held.
pub(super) struct Flood {
    edits: Edits,
    /// Protected rock is held.
    guard: Guard,
    /// The most voxels between two points of loose rock, along any axis.
    width: i32,
    seen: PointSet,
    held: PointSet,
    /// The current search: what it has found, what it has yet to look around, and their box.
    found: Vec<IVec3>,
    stack: Vec<IVec3>,
    bounds: VoxelBox,
    is_held: bool,
}

impl Flood {
    pub fn new(edits: Edits, guard: Guard, width: i32) -> Self {
        let (seen, held, found, stack) = Default::default();
        Self {
            edits,
            guard,
            width,
            seen,
            held,
            found,
            stack,
            bounds: VoxelBox::EMPTY,
            is_held: false,
        }
    }

    pub fn is_held(&self, voxel: IVec3) -> bool {
        self.held.contains(voxel)
    }

    pub fn is_rock(&self, voxel: IVec3, generated: &mut Generated) -> bool {
        self.edits.clamp(voxel, generated.at(voxel)) < 0
    }

    /// Starts a search, unless the point is air or has been seen.
    pub fn begin(&mut self, voxel: IVec3, generated: &mut Generated) -> bool {
        (self.bounds, self.is_held) = (VoxelBox::EMPTY, false);
        self.visit(voxel, generated);
        !self.stack.is_empty()
    }

    /// Looks around one point. Depth first, so that in solid rock it heads straight for the bound.
    pub fn step(&mut self, generated: &mut Generated) -> Option<Found> {
        if self.is_held {
            self.stack.clear();
            let rest = self.found.len().saturating_sub(64);
            self.found.drain(rest..).for_each(|voxel| _ = self.held.insert(voxel));
            return (rest == 0).then_some(Found::Held);
        }
        let Some(voxel) = self.stack.pop() else {
            return Some(Found::Loose(std::mem::take(&mut self.found)));
        };
        NEIGHBORS.into_iter().for_each(|offset| self.visit(voxel + offset, generated));
        None
    }

    fn visit(&mut self, voxel: IVec3, generated: &mut Generated) {
        if !self.seen.insert(voxel) {
            self.is_held |= self.held.contains(voxel);
        } else if self.is_rock(voxel, generated) {
            self.found.push(voxel);
            self.stack.push(voxel);
            self.bounds = self.bounds.union(VoxelBox::around(voxel, 0));
            self.is_held |= (self.bounds.max - self.bounds.min).max_element() > self.width;
            self.is_held |= self.guard.is_frozen(voxel);
        }
    }
}
