//! What a brush does to the densities and the rock types of one brick.

use fearless_simd::i16x32;
use fearless_simd::prelude::*;
use glam::IVec3;

use super::hardness::{Caps, Hardness};
use super::workspace::{Notes, Workspace};
use super::{Edit, STRENGTH_STEPS};
use crate::lattice::simd::kernel;
use crate::world::brush::BAND;
use crate::world::edits::{Brick, Mask, RUN, RockMasks, Sense};
use crate::world::open::OpenBrick;
use crate::world::snapshot::Snapshot;

pub(super) struct Stroke {
    pub sense: Sense,
    /// In [`STRENGTH_STEPS`].
    strength: i32,
    pub hardness: Option<Hardness>,
    /// The number of a fill's rock type.
    material: Option<u8>,
    /// A voxel, in steps of density.
    pub voxel: i16,
}

impl Stroke {
    /// The edit must be [rounded](Edit::rounded).
    pub fn new(snapshot: &Snapshot, edit: &Edit, sense: Sense) -> Self {
        Self {
            sense,
            strength: (edit.strength * f64::from(STRENGTH_STEPS)) as i32,
            hardness: Hardness::against(snapshot, edit).filter(|_| sense == Sense::Carve),
            material: edit.material.as_deref().and_then(|name| snapshot.rock_number(name)),
            voxel: snapshot.scale().voxel_steps(),
        }
    }

    pub fn apply(&self, snapshot: &Snapshot, work: &mut Workspace, first: IVec3) {
        let caps = self.hardness.as_ref().and_then(|_| {
            let depths = &work.notes.get(first)?.held;
            let reached = Mask::from_fn(|index| depths[index] > self.depth_at(BAND));
            Hardness::caps(work, first, reached, self.voxel)
        });
        let (before, after, notes) = work.brick_mut(first);
        kernel!(snapshot.simd, simd => {
            self.find_held(simd, before, caps.as_ref(), notes);
            notes.apply(simd, self.sense, after);
        });
        let flipped = before.rock ^ after.rock;
        notes.covered = notes.covered & !notes.unfinished | flipped;
        caps.iter().for_each(|caps| caps.keep_borders(&mut after.rocks));
        self.set_types(snapshot, after, first, flipped);
    }

    /// Brings one more point to a mirrored density.
    pub fn raise(&self, snapshot: &Snapshot, work: &mut Workspace, voxel: IVec3, density: i16) {
        let ((_, after, notes), index) = (work.brick_mut(voxel), Brick::index(voxel));
        notes.held[index] = density;
        let (density, mut flipped) = (self.sense.mirrored(density), Mask::EMPTY);
        after.densities[index] = density;
        notes.changed.set(index, true);
        if after.rock.get(index) != (density < 0) {
            after.rock.set(index, density < 0);
            flipped.set(index, true);
            self.set_types(snapshot, after, Brick::first(voxel), flipped);
        }
    }

    /// The rock type that a fill lays at each point of a brick.
    pub fn laid_types(&self, snapshot: &Snapshot, first: IVec3) -> RockMasks {
        let mut types = RockMasks::default();
        for layer in 0..8 {
            let own = || match snapshot.plan.layer_at(first.z + layer as i32) {
                (slot, true) => snapshot.plan.geology(slot).bedrock,
                (_, false) => 0,
            };
            let points = Mask(std::array::from_fn(|z| if z == layer { u64::MAX } else { 0 }));
            types.add(self.material.unwrap_or_else(own), points);
        }
        types
    }

    /// Turns the depths in `notes` into the densities that the points are held at.
    #[inline(always)]
    fn find_held<S: Simd>(
        &self,
        simd: S,
        before: &OpenBrick,
        caps: Option<&Caps>,
        notes: &mut Notes,
    ) {
        let out_of_reach = i16x32::splat(simd, i16::MIN);
        for (run, values) in notes.held.chunks_exact_mut(RUN).enumerate() {
            let points = RUN * run..RUN * (run + 1);
            let (depth, old) = (
                i16x32::from_slice(simd, values),
                i16x32::from_slice(simd, &before.densities[points.clone()])
                    ^ self.sense.mirrored(0),
            );
            let goal = depth.simd_gt(self.depth_at(BAND)).select(depth, out_of_reach);
            let mut held = goal;
            if let Some(caps) = caps {
                held = held.min(i16x32::from_slice(simd, &caps.all[points]));
            }
            if self.strength < STRENGTH_STEPS as i32 {
                held = self.partway(old, old.max(held)).min(held);
            }
            held.store_slice(values);
            notes.unfinished.add_run(run, held.simd_lt(goal));
            notes.covered.add_run(run, held.simd_ge(0));
            notes.sides.add_run(run, [old, depth, held], self.voxel);
        }
    }

    /// [`share_of`](super::workspace::share_of) the way up. It passes `to` only if that is `from`.
    #[inline(always)]
    fn partway<S: Simd>(&self, from: i16x32<S>, to: i16x32<S>) -> i16x32<S> {
        let ((from_low, from_high), (to_low, to_high)) = (from.widen(), to.widen());
        let (half, shift) = (STRENGTH_STEPS as i32 / 2, STRENGTH_STEPS.ilog2());
        let low = from_low + (((to_low - from_low) * self.strength + half) >> shift).max(1);
        low.narrow(from_high + (((to_high - from_high) * self.strength + half) >> shift).max(1))
    }

    /// Only points that change sides change type, so none bleeds into the rock that was there.
    fn set_types(&self, snapshot: &Snapshot, brick: &mut OpenBrick, first: IVec3, flipped: Mask) {
        let rocks = &mut brick.rocks;
        match self.sense {
            _ if flipped.is_empty() => {}
            Sense::Carve => rocks.set_material(flipped, None),
            Sense::Fill => {
                for (rock, points) in self.laid_types(snapshot, first).0 {
                    rocks.set_material(flipped & points, Some(snapshot.rock_name(rock)));
                }
            }
        }
    }

    /// The depth at so many voxels outside the brush.
    fn depth_at(&self, voxels: f64) -> i16 {
        -(voxels as i16) * self.voxel
    }
}
