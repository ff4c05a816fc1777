//! A network's density.

use super::ops::Textures;
use super::worms::WormPatch;
use crate::density::noise::RoughnessCursor;
use crate::density::shape::Union;
use crate::density::{BendCursor, Density, Domain, Value};
use crate::generate::terrain::Overlay;
use crate::lattice::grid::REACH;

/// The rounding where a feature meets its room, in metres.
pub(super) const FEATURE_BLEND: f32 = 1.0;
/// The rounding where a bed meets the floor beside it, in metres.
const BED_BLEND: f32 = 0.4;
/// Features and walkways have this share of the walls' roughness, so that thin ones stay whole.
pub(super) const CALM: f32 = 0.5;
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
    pub overlay: Option<Overlay>,
}

impl Density for NetworkPatch {
    #[inline(always)]
    fn at<D: Domain>(&mut self, at: &D) -> D::Value {
        let (has_air, has_beds, has_cores) =
            (at.reaches(&self.air), at.reaches(&self.beds), at.reaches(&self.cores));
        let has_worms = self.worms.as_ref().is_some_and(|worms| worms.reaches(at));
        if !(has_air || has_beds || has_cores) {
            let solid = D::Value::constant(-REACH);
            let caves = match self.worms.as_mut().filter(|_| has_worms) {
                Some(worms) => worms.carve(at, solid, at.texture(&mut self.roughness)),
                None => solid,
            };
            return self.overlaid(at, caves);
        }

        let (rough, mut probe) = (at.texture(&mut self.roughness), self.bend.probe(at));
        let wall = self.textures.add(at, &probe, rough);
        at.roughen(&mut probe, wall, rough * self.floor_share);
        let mut caves = at.shapes(&mut self.air, &probe);
        let has_features = at.reaches(&self.features);
        if has_features || has_beds || has_cores {
            at.roughen(&mut probe, rough * CALM, D::Value::constant(0.0));
        }
        if has_features {
            caves = caves.smooth_min(
                -at.shapes_above(&mut self.features, &probe, -caves - FEATURE_BLEND),
                FEATURE_BLEND,
            );
        }
        if let Some(worms) = self.worms.as_mut().filter(|_| has_worms) {
            caves = worms.carve(at, caves, rough);
        }
        caves = self.overlaid(at, caves);
        if has_beds {
            let beds = at.shapes_above(&mut self.beds, &probe, unsteepened(-caves - BED_BLEND));
            caves = caves.smooth_min(-steepened(beds), BED_BLEND);
        }
        if has_cores {
            caves.max(steepened(at.shapes_above(&mut self.cores, &probe, unsteepened(caves))))
        } else {
            caves
        }
    }
}

impl NetworkPatch {
    #[inline(always)]
    fn overlaid<D: Domain>(&mut self, at: &D, caves: D::Value) -> D::Value {
        let caves = caves.clamp(-REACH, REACH);
        match &mut self.overlay {
            Some(overlay) => overlay.apply(at, caves),
            None => caves,
        }
    }
}

/// A walkway's depth: true near its surface, and past the clamp at the edge of its reach.
#[inline(always)]
fn steepened<V: Value>(depth: V) -> V {
    depth.rising(|depth| if depth < -0.5 { 8.0 * depth + 3.5 } else { depth })
}

/// Its inverse.
#[inline(always)]
fn unsteepened<V: Value>(depth: V) -> V {
    depth.rising(|depth| if depth < -0.5 { (depth - 3.5) / 8.0 } else { depth })
}
