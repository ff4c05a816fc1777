//! The density field: negative in rock, positive in air, and defined at lattice points.

mod generated;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::IVec3;

pub(crate) use generated::Generated;

use crate::density::{
    Densities, Density, GROUP_EDGE, GROUP_LANES, LaneSet, PROOF_MARGIN, Points, Region,
    lane_in_group,
};
use crate::generate::plan::Ground;
use crate::lattice::grid::STEPS_PER_METRE;
use crate::lattice::simd::{ROUNDER, kernel};
use crate::world::edits::{Coverage, LocalEdits};
use crate::world::snapshot::Snapshot;

/// The blocks of a group that are wholly on one side of the surface, a bit for each lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Proof {
    pub rock: LaneSet,
    pub air: LaneSet,
}

impl Proof {
    /// `index` is within the group.
    #[inline]
    pub fn is_rock(self, index: IVec3) -> Option<bool> {
        let lane = 1 << lane_in_group(index);
        ((self.rock | self.air) & lane != 0).then_some(self.rock & lane != 0)
    }
}

/// The field, prepared for one region.
pub(crate) struct Field {
    pub region: Region,
    ground: Ground,
    edits: Option<Box<LocalEdits>>,
    /// A proof says that the density is further than this from zero, in metres.
    margin: f32,
    /// Of the groups, and then of each group's blocks by its lane.
    overview: Option<Proof>,
    proofs: [Option<Proof>; GROUP_LANES],
}

impl Field {
    pub fn new(snapshot: &Snapshot, region: Region) -> Self {
        Self {
            edits: LocalEdits::new(&snapshot.edits, &region),
            ..Self::generated(snapshot, region)
        }
    }

    /// The field as it was before any edit.
    pub fn generated(snapshot: &Snapshot, region: Region) -> Self {
        Self {
            region,
            ground: Ground::new(&snapshot.plan, &region),
            edits: None,
            margin: 0.0,
            overview: None,
            proofs: [None; GROUP_LANES],
        }
    }

    pub fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Whether a block is all rock or all air. `None` if it may hold the surface.
    ///
    /// Asking also makes [`fill`](Self::fill) faster in that block.
    #[inline]
    pub fn is_rock(&mut self, block: IVec3) -> Option<bool> {
        self.proof(block / GROUP_EDGE).is_rock(block % GROUP_EDGE)
    }

    /// The same for all the blocks of a group.
    #[inline]
    pub fn proof(&mut self, group: IVec3) -> Proof {
        self.proofs[lane_in_group(group)].unwrap_or_else(|| self.first_proof(group))
    }

    #[inline(never)]
    fn first_proof(&mut self, group: IVec3) -> Proof {
        let overview = self.overview.unwrap_or_else(|| self.prove(None));
        self.overview = Some(overview);
        let proof = match overview.is_rock(group) {
            Some(true) => Proof { rock: LaneSet::MAX, air: 0 },
            Some(false) => Proof { rock: 0, air: LaneSet::MAX },
            None => self.prove(Some(group)),
        };
        *self.proofs[lane_in_group(group)].insert(proof)
    }

    /// `None` is the overview.
    fn prove(&mut self, group: Option<IVec3>) -> Proof {
        let (generated, lane) = kernel!(self.region.simd, simd -> (Proof, usize) => {
            let group = match group {
                Some(index) => self.region.group(index),
                None => self.region.overview(),
            };
            let (bounds, limit) = (self.ground.at(&group), -PROOF_MARGIN - self.margin);
            let rock = bounds.high.lanes_below(simd, limit) as LaneSet;
            let air = (-bounds.low).lanes_below(simd, limit) as LaneSet;
            (Proof { rock, air }, group.lane)
        });
        let Some(edits) = &self.edits else { return generated };
        let Coverage { touched, air, rock } = edits.coverage(lane);
        if self.margin > 0.0 {
            return Proof { rock: generated.rock & !touched, air: generated.air & !touched };
        }
        let (still_rock, still_air) = (generated.rock & !air.some, generated.air & !rock.some);
        Proof { rock: still_rock | rock.all, air: still_air | air.all }
    }

    /// The densities of a block whose points are a voxel apart, in steps.
    #[inline]
    pub fn block_values(&mut self, block: IVec3) -> [i16; 64] {
        // The proof narrows down the shapes that the values read.
        self.is_rock(block);
        self.fill(&self.region.block_points(block, 1)).values
    }

    /// Whether any edit reaches its region.
    pub fn is_edited(&self) -> bool {
        self.edits.is_some()
    }

    #[inline(never)]
    pub fn fill(&mut self, points: &Points) -> Densities {
        kernel!(points.simd, simd -> Densities => {
            let rounded = self.ground.at(points) * STEPS_PER_METRE + ROUNDER;
            let mut out = Densities { values: [0; 64], rock: rounded.lanes_below(simd, ROUNDER) };
            for (half, values) in out.values.chunks_mut(32).enumerate() {
                let low: i32x16<_> = rounded.get(simd, 2 * half).bitcast();
                low.narrow(rounded.get(simd, 2 * half + 1).bitcast()).store_slice(values);
            }
            if let Some(edits) = &mut self.edits {
                edits.apply(points, &mut out);
            }
            out
        })
    }
}
