//! The generated field in the bricks that edits have lately worked on.

use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::IVec3;

use crate::density::Points;
use crate::density::memo::Memo;
use crate::generate::plan::{Plan, RockMap};
use crate::lattice::grid::VoxelBox;
use crate::lattice::simd::{InstructionSet, kernel};
use crate::world::edits::{BRICK_EDGE, BRICK_POINTS, Mask, RockMasks};

/// By their first points. The snapshots of one plan share it. Its 3 MiB hold what some 70 held drills
/// work on.
#[derive(Default)]
pub(crate) struct GeneratedBricks(Memo<IVec3, GeneratedBrick, 3>);

impl fmt::Debug for GeneratedBricks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GeneratedBricks").finish_non_exhaustive()
    }
}

pub(crate) struct GeneratedBrick {
    first: IVec3,
    pub densities: [i16; BRICK_POINTS],
    pub rock: Mask,
    rock_types: OnceLock<RockMasks>,
}

impl GeneratedBricks {
    pub fn get(
        &self,
        first: IVec3,
        mut evaluate: impl FnMut() -> [i16; BRICK_POINTS],
    ) -> Arc<GeneratedBrick> {
        self.0.get(first, |first| {
            let densities = evaluate();
            let rock = Mask::from_fn(|index| densities[index] < 0);
            (GeneratedBrick { first, densities, rock, rock_types: OnceLock::new() }, 0)
        })
    }
}

impl GeneratedBrick {
    /// Of all its points, air too.
    pub fn rock_types(&self, plan: &Plan, simd: InstructionSet) -> &RockMasks {
        self.rock_types.get_or_init(|| self.find_rock_types(plan, simd))
    }

    fn find_rock_types(&self, plan: &Plan, simd: InstructionSet) -> RockMasks {
        let mut rocks = [0; BRICK_POINTS];
        let mut points = Points { simd, ..Points::single(plan.spec().scale(), self.first) };
        points.x = std::array::from_fn(|lane| self.first.x + lane as i32 % 8);
        let voxels = VoxelBox::cube(self.first, BRICK_EDGE);
        let mut known: Option<(usize, RockMap<'_>)> = None;
        for (z, layer) in (self.first.z..).zip(rocks.as_chunks_mut::<64>().0) {
            let (slot, true) = plan.layer_at(z) else { continue };
            let (_, map) = match &mut known {
                Some(known) if known.0 == slot => known,
                stale => stale.insert((slot, plan.rock_map(slot, voxels))),
            };
            if let Some(rock) = map.only_rock() {
                layer.fill(rock);
                continue;
            }
            let sheets = (self.first.y..).step_by(2).zip(layer.as_chunks_mut::<16>().0);
            for (y, sheet) in sheets {
                points.y = std::array::from_fn(|lane| y + lane as i32 / 8);
                *sheet = map.rocks(&points, &[z; 16]);
            }
        }
        let (mut types, mut rest) = (RockMasks::default(), Mask::FULL);
        kernel!(simd, _simd => while let Some(index) = rest.indices().next() {
            let points = Mask::from_fn(#[inline(always)] |other| rocks[other] == rocks[index]);
            types.add(rocks[index], points);
            rest = rest & !points;
        });
        types
    }
}
