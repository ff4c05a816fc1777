//! Falling rock: the pieces that a carve cuts loose.
//!
//! Rock is joined along lattice edges, as the mesher joins it. It counts as held if it is wider
//! than the edit's bound, so a search never goes further than that. A piece falls if it was held
//! before the carve and is not after, which leaves a small floating island where it is.

mod flood;
mod piece;

use glam::IVec3;

use crate::lattice::grid::{NEIGHBORS, VoxelBox};
use crate::world::edits::BRICK_EDGE;
use crate::world::field::Generated;
use crate::world::snapshot::Snapshot;
use flood::{Flood, Found};
pub use piece::Piece;
use piece::PieceBuilder;

/// Finds, meshes and removes the pieces, in short steps.
pub(crate) struct Fall {
    /// The points that the carve made air, whose neighbours are still to be searched from.
    rim: Vec<IVec3>,
    before: Flood,
    after: Flood,
    phase: Phase,
    pub pieces: Vec<Piece>,
    /// The points to make air, once all pieces are meshed; a brick's at a time.
    gone: ahash::AHashMap<IVec3, Vec<IVec3>>,
}

enum Phase {
    /// Takes the next point of the rim, from this neighbour on.
    Seeking(usize),
    /// Is this rock held now?
    Searching(usize),
    /// It is not. Was it before?
    Recalling(usize, Vec<IVec3>),
    Meshing(usize, Box<PieceBuilder>),
    Removing(Vec<Vec<IVec3>>),
}

impl Fall {
    /// `width` is in metres.
    pub fn new(before: &Snapshot, after: &Snapshot, rim: Vec<IVec3>, width: f64) -> Self {
        let width = (width / after.scale().voxel_size()) as i32;
        Self {
            rim,
            before: Flood::new(before.edits.clone(), width),
            after: Flood::new(after.edits.clone(), width),
            phase: Phase::Seeking(0),
            pieces: Vec::new(),
            gone: ahash::AHashMap::new(),
        }
    }

    /// Does a microsecond or so of work, or removes one brick's points and adds them to `changed`.
    /// Returns true once all is done.
    pub fn step(
        &mut self,
        snapshot: &mut Snapshot,
        generated: &mut Generated,
        changed: &mut impl FnMut(VoxelBox),
    ) -> bool {
        self.phase = match std::mem::replace(&mut self.phase, Phase::Seeking(0)) {
            Phase::Seeking(next) => self.seek(next, generated),
            Phase::Searching(next) => match self.after.step(generated) {
                None => Phase::Searching(next),
                Some(Found::Held) => Phase::Seeking(next),
                Some(Found::Loose(points)) => self.recall(next, points, generated),
            },
            Phase::Recalling(next, points) => match self.before.step(generated) {
                None => Phase::Recalling(next, points),
                Some(Found::Held) => Phase::Meshing(next, PieceBuilder::new(points).into()),
                Some(Found::Loose(_)) => Phase::Seeking(next),
            },
            Phase::Meshing(next, mut builder) => {
                let mut open = |voxel: IVec3| {
                    self.gone.entry(voxel & !(BRICK_EDGE - 1)).or_default().push(voxel)
                };
                if builder.step(snapshot, generated, &mut open) {
                    self.pieces.push(builder.finish(snapshot));
                    Phase::Seeking(next)
                } else {
                    Phase::Meshing(next, builder)
                }
            }
            Phase::Removing(mut bricks) => {
                let Some(voxels) = bricks.pop() else { return true };
                let density = snapshot.scale().voxel_steps();
                snapshot.edits.open(&voxels, density).into_iter().for_each(changed);
                Phase::Removing(bricks)
            }
        };
        false
    }

    fn seek(&mut self, next: usize, generated: &mut Generated) -> Phase {
        let Some(&air) = self.rim.last() else {
            let mut bricks: Vec<_> = self.gone.drain().map(|(_, voxels)| voxels).collect();
            bricks.sort_by_key(|voxels| voxels[0].to_array());
            return Phase::Removing(bricks);
        };
        for (side, &offset) in NEIGHBORS.iter().enumerate().skip(next) {
            if self.after.begin(air + offset, generated) {
                return Phase::Searching(side + 1);
            }
        }
        self.rim.pop();
        Phase::Seeking(0)
    }

    fn recall(&mut self, next: usize, points: Vec<IVec3>, generated: &mut Generated) -> Phase {
        if self.before.begin(points[0], generated) {
            Phase::Recalling(next, points)
        } else if self.before.is_held(points[0]) {
            Phase::Meshing(next, PieceBuilder::new(points).into())
        } else {
            Phase::Seeking(next)
        }
    }
}
