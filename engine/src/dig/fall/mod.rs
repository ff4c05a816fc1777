//! Falling rock: the pieces that an edit cuts loose.
//!
//! Rock is joined along lattice edges, as the mesher joins it. It counts as held if it is wider
//! than the edit's bound, so a search never goes further than that. A piece falls if it was held
//! before the carve and is not after, which leaves a small floating island where it is.

mod flood;
mod piece;

use glam::IVec3;

use crate::dig::edit::{BrickPoints, Guard};
use crate::lattice::grid::{NEIGHBORS, VoxelBox};
use crate::world::field::Generated;
use crate::world::snapshot::Snapshot;
use flood::{Flood, Found};
pub use piece::Piece;
use piece::PieceBuilder;

/// Finds and meshes the pieces, in short steps.
pub(crate) struct Fall {
    /// The points that the carve made air, whose neighbours are still to be searched from.
    rim: Vec<IVec3>,
    before: Flood,
    after: Flood,
    phase: Phase,
    /// Each with the points that must become air.
    pub pieces: Vec<(Piece, BrickPoints)>,
    /// Those of the piece that is being meshed.
    gone: BrickPoints,
}

enum Phase {
    /// Takes the next point of the rim, from this neighbour on.
    Seeking(usize),
    /// Is this rock held now?
    Searching(usize),
    /// It is not. Was it before?
    Recalling(usize, Vec<IVec3>),
    Meshing(usize, Box<PieceBuilder>),
}

impl Fall {
    /// `width` is in metres.
    pub fn new(before: &Snapshot, after: &Snapshot, rim: Vec<IVec3>, width: f64) -> Self {
        let width = (width / after.scale().voxel_size()) as i32;
        // A search starts beside the rim, and the one in the old world beside where that ended.
        let reach =
            rim.iter().map(|&point| VoxelBox::around(point, 2 * width + 4)).reduce(VoxelBox::union);
        let guard = Guard::new(after, reach.unwrap_or(VoxelBox::around(IVec3::ZERO, 0)));
        Self {
            rim,
            before: Flood::new(before.edits.clone(), guard.clone(), width),
            after: Flood::new(after.edits.clone(), guard, width),
            phase: Phase::Seeking(0),
            pieces: Vec::new(),
            gone: BrickPoints::default(),
        }
    }

    /// Does a microsecond or so of work. Returns true once all is done.
    pub fn step(&mut self, snapshot: &Snapshot, generated: &mut Generated) -> bool {
        self.phase = match std::mem::replace(&mut self.phase, Phase::Seeking(0)) {
            Phase::Seeking(_) if self.rim.is_empty() => return true,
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
                if builder.step(snapshot, generated, &mut |voxel| self.gone.insert(voxel)) {
                    self.pieces.push((builder.finish(snapshot), std::mem::take(&mut self.gone)));
                    Phase::Seeking(next)
                } else {
                    Phase::Meshing(next, builder)
                }
            }
        };
        false
    }

    fn seek(&mut self, next: usize, generated: &mut Generated) -> Phase {
        let air = self.rim[self.rim.len() - 1];
        for (side, &offset) in NEIGHBORS.iter().enumerate().skip(next) {
            if self.after.begin(air + offset, generated) {
                return Phase::Searching(side + 1);
            }
        }
        self.rim.pop();
        Phase::Seeking(0)
    }

    fn recall(&mut self, next: usize, points: Vec<IVec3>, generated: &mut Generated) -> Phase {
        // Some of it may be new, since a tool can make rock as well as air.
        let Some(&old) = points.iter().find(|&&point| self.before.is_rock(point, generated)) else {
            return Phase::Seeking(next);
        };
        if self.before.begin(old, generated) {
            Phase::Recalling(next, points)
        } else if self.before.is_held(old) {
            Phase::Meshing(next, PieceBuilder::new(points).into())
        } else {
            Phase::Seeking(next)
        }
    }
}
