//! Bricks that are open for work: the density and the rock type at each of their points.

mod grid;

use std::sync::Arc;

use glam::IVec3;

use crate::lattice::simd::kernel;
use crate::world::edits::{BRICK_POINTS, BrickRocks, Mask, RockMasks};
use crate::world::field::Generated;
use crate::world::generated_bricks::GeneratedBrick;
use crate::world::snapshot::Snapshot;
pub(crate) use grid::BrickGrid;

#[derive(Clone)]
pub(crate) struct OpenBrick {
    pub generated: Arc<GeneratedBrick>,
    /// With the edits, and the points at which that is rock.
    pub densities: [i16; BRICK_POINTS],
    pub rock: Mask,
    pub rocks: BrickRocks,
}

impl Snapshot {
    /// The edited densities of the brick that starts at `first`. It is quick where edits have just been.
    #[inline(always)]
    pub(crate) fn brick_densities(
        &self,
        first: IVec3,
        field: &mut Generated,
    ) -> [i16; BRICK_POINTS] {
        let mut densities = self.generated_bricks.get(first, || field.brick(first)).densities;
        if let Some(brick) = self.edits.brick(first) {
            brick.clamp_all(&mut densities);
        }
        densities
    }
}

impl OpenBrick {
    /// The one that starts at `first`. `field` must be of the snapshot's plan.
    pub fn new(snapshot: &Snapshot, first: IVec3, field: &mut Generated) -> Arc<Self> {
        let generated = snapshot.generated_bricks.get(first, || field.brick(first));
        let (densities, rock) = (generated.densities, generated.rock);
        let mut shared =
            Arc::new(Self { generated, densities, rock, rocks: BrickRocks::default() });
        if let Some(brick) = snapshot.edits.brick(first) {
            let open = Arc::make_mut(&mut shared);
            open.rocks = brick.rocks().cloned().unwrap_or_default();
            kernel!(snapshot.simd, simd => {
                brick.clamp_all(&mut open.densities);
                open.rock = Mask::below_zero(simd, &open.densities);
            });
        }
        shared
    }

    /// Its points that are rock, by type.
    pub fn rock_types(&self, snapshot: &Snapshot) -> RockMasks {
        let (mut types, mut native) = (RockMasks::default(), self.rock);
        for (name, points) in &self.rocks.materials {
            if let Some(rock) = snapshot.rock_number(name) {
                types.add(rock, *points & native);
                native = native & !*points;
            }
        }
        if !native.is_empty() {
            for &(rock, points) in &self.generated.rock_types(&snapshot.plan, snapshot.simd).0 {
                types.add(rock, points & native);
            }
        }
        types
    }
}
