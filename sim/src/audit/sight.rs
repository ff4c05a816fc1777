//! Holds what sight withholds against rays through the field.

use glam::DVec3;

use super::{Violation, require};
use crate::events::mix;
use crate::stream::lookouts;
use crate::{View, World};

/// For each viewer with sight.
const RAYS: u64 = 256;
/// In metres.
const EYE_RANGE: f64 = 4.0;

/// Fails if a ray from an eye ends in a tile that views count as withheld on a proof.
pub(super) fn check_rays(world: &World, view: &View, phase: usize) -> Result<(), Violation> {
    let (snapshot, scale) = (view.snapshot(), view.tile_scale());
    for (_, id, lookout) in lookouts(&world.stream).filter(|_| view.are_proofs_current) {
        let (at, range) = (DVec3::from(lookout.at), DVec3::from(lookout.range));
        for ray in 0..RAYS {
            let [aside, ahead] = [0, 1].map(|key| direction(mix(mix(phase as u64, ray), key)));
            let (eye, far) =
                (at + aside * EYE_RANGE * (ray % 3) as f64 / 2.0, ahead * range.length());
            let hit = snapshot.raycast(eye.into(), (eye + far).into()).ok().flatten();
            let is_covered = |point: [f64; 3]| (DVec3::from(point) - at).abs().cmplt(range).all();
            let Some(hit) = hit.filter(|hit| is_covered(hit.at)) else { continue };
            let levels =
                (0..=scale.top_level()).map(|level| scale.tiles_over(hit.at, hit.at, level));
            require!(
                !levels.flat_map(|tiles| tiles.tiles()).any(|tile| view.tiles.withholds(tile)),
                "viewer {id} can see {:?}, which is withheld",
                hit.at
            );
        }
    }
    Ok(())
}

fn direction(bits: u64) -> DVec3 {
    let part = |axis: u64| f64::from((mix(bits, axis) >> 32) as u32 as i32) + 0.5;
    DVec3::new(part(0), part(1), part(2)).normalize()
}
