//! A network's density.

use super::ops::Textures;
use super::worms::WormPatch;
use crate::field::{Density, Domain, Gate, REACH, Texture, Value};
use crate::noise::{BendCursor, RoughnessCursor};
use crate::plan::Overlay;
use crate::shape::Union;

/// The rounding where a feature meets its room, in metres.
pub(super) const FEATURE_BLEND: f32 = 1.0;
/// Features and walkways have this share of the walls' roughness, so that thin ones stay whole.
pub(super) const CALM: f32 = 0.4;
/// Walkways change nothing further than this from them, in metres.
pub(super) const WALKWAY_REACH: f32 = 1.0;

pub(super) struct NetworkPatch {
    pub air: Union,
    /// The rock that ops put in rooms.
    pub features: Union,
    /// The rock under tree links, and the air over it.
    pub beds: Union,
    pub cores: Union,
    pub textures: Textures,
    pub bend: BendCursor,
    pub roughness: RoughnessCursor,
    /// The share of the walls' roughness that floors have.
    pub floor_share: f32,
    pub worms: Option<WormPatch>,
    /// Closed where there can only be worms.
    pub near_air: Gate,
    pub overlay: Option<Overlay>,
}

impl Density for NetworkPatch {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        let has_walkway = at.reaches(&self.beds) || at.reaches(&self.cores);
        let has_air = at.reaches(&self.air);
        let has_worms = self.worms.as_ref().is_some_and(|worms| has_air || !worms.fades());
        let (mut caves, mut probe) = (D::Value::constant(-REACH), None);
        if has_air || has_worms || has_walkway {
            let rough = at.texture(&mut self.roughness);
            if has_walkway || has_air && at.is_open(&self.near_air) {
                let probe = probe.insert(self.bend.probe(at));
                caves = self.rooms_and_corridors(at, probe, rough);
            }
            if let Some(worms) = self.worms.as_mut().filter(|_| has_worms) {
                if probe.is_some() {
                    at.close_below_zero(
                        &mut self.near_air,
                        worms.need_for(caves, self.roughness.range().1),
                    );
                }
                caves = worms.carve(at, caves, rough);
            }
        }
        caves = caves.clamp(-REACH, REACH);
        if let Some(overlay) = &mut self.overlay {
            caves = overlay.apply(at, caves);
        }
        if let Some(probe) = probe.as_ref().filter(|_| has_walkway) {
            // True near the surface, and past the clamp at the edge of its reach.
            let steepened =
                |depth: D::Value| depth.rising(|depth| depth + (depth + 0.5).min(0.0) * 7.0);
            caves = caves
                .min(-steepened(at.shapes(&mut self.beds, probe)))
                .max(steepened(at.shapes(&mut self.cores, probe)));
        }
        caves
    }
}

impl NetworkPatch {
    /// Leaves the probe with the roughness of walkways.
    #[inline(always)]
    fn rooms_and_corridors<D: Domain>(
        &mut self,
        at: &D,
        probe: &mut D::Probe,
        rough: D::Value,
    ) -> D::Value {
        let wall = self.textures.add(at, probe, rough);
        at.roughen(probe, wall, rough * self.floor_share);
        let air = at.shapes(&mut self.air, probe);
        at.roughen(probe, rough * CALM, D::Value::constant(0.0));
        if at.reaches(&self.features) {
            air.smooth_min(-at.shapes(&mut self.features, probe), FEATURE_BLEND)
        } else {
            air
        }
    }
}
