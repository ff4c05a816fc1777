//! The density field: negative in rock, positive in air, and defined at lattice points.

mod generated;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::IVec3;

pub(crate) use generated::Generated;

use crate::density::{Density, GROUP_EDGE, PROOF_MARGIN, Points, Region, lane_of, lanes_below};
use crate::generate::plan::Ground;
use crate::lattice::grid::STEPS_PER_METRE;
use crate::lattice::simd::{ROUNDER, kernel};
use crate::world::densities::Densities;
use crate::world::edits::LocalEdits;
use crate::world::snapshot::Snapshot;

/// The blocks of a group that are wholly on one side of the surface, a bit for each lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Proof {
    pub rock: u64,
    pub air: u64,
}

impl Proof {
    /// `index` is within the group.
    pub fn is_rock(self, index: IVec3) -> Option<bool> {
        let lane = 1 << lane_of(index);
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
    proofs: [Option<Proof>; 48],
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
            proofs: [None; 48],
        }
    }

    pub fn with_margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Whether a block is all rock or all air. `None` if it may hold the surface.
    ///
    /// Asking also makes [`fill`](Self::fill) faster in that block.
    pub fn is_rock(&mut self, block: IVec3) -> Option<bool> {
        self.proof(block / GROUP_EDGE).is_rock(block % GROUP_EDGE)
    }

    /// The same for all the blocks of a group.
    pub fn proof(&mut self, group: IVec3) -> Proof {
        let overview = self.overview.unwrap_or_else(|| self.prove(None));
        self.overview = Some(overview);
        let known = overview.is_rock(group).map(|rock| u64::from(rock).wrapping_neg());
        let known = known.map(|rock| Proof { rock, air: !rock }).or(self.proofs[lane_of(group)]);
        let proof = known.unwrap_or_else(|| self.prove(Some(group)));
        *self.proofs[lane_of(group)].insert(proof)
    }

    /// `None` is the overview.
    fn prove(&mut self, group: Option<IVec3>) -> Proof {
        let (air, rock, lane) = kernel!(self.region.simd, simd => {
            let group = match group { Some(index) => self.region.group(index), None => self.region.overview() };
            let (bounds, limit) = (self.ground.at(&group), -PROOF_MARGIN - self.margin);
            (lanes_below(simd, &-bounds.low, limit), lanes_below(simd, &bounds.high, limit), group.lane)
        });
        let edits = self.edits.as_ref().map(|edits| edits.coverage(lane)).unwrap_or_default();
        if self.margin > 0.0 {
            return Proof { rock: rock & !edits.touched, air: air & !edits.touched };
        }
        Proof {
            air: air & !edits.some[1] | edits.all[0],
            rock: rock & !edits.some[0] | edits.all[1],
        }
    }

    #[inline(never)]
    pub fn fill(&mut self, points: &Points) -> Densities {
        kernel!(points.simd, simd => {
            let rounded = self.ground.at(points) * STEPS_PER_METRE + ROUNDER;
            let mut out = Densities { values: [0; 64], rock: 0 };
            for (half, values) in out.values.chunks_mut(32).enumerate() {
                let low: i32x16<_> = rounded.get(simd, 2 * half).bitcast();
                let steps = low.narrow(rounded.get(simd, 2 * half + 1).bitcast());
                out.rock |= steps.simd_lt(0).to_bitmask() << (32 * half);
                steps.store_slice(values);
            }
            if let Some(edits) = &self.edits {
                edits.apply(points, &mut out);
            }
            out
        })
    }
}
