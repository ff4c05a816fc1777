//! Built space that wins over the terrain: beds of rock to stand on, then cuts of air above them.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::LANDING_RADIUS;
use crate::density::noise::{LumpCursor, Lumps};
use crate::density::shape::{Blending, Path, Room, Section, ShapeSet, Union};
use crate::density::{Domain, Region, Value};
use crate::generate::setting::Setting;
use crate::lattice::grid::REACH;
use crate::schema::{NoiseDef, noise};

/// How far the walls of rooms and passages recede, in metres.
pub(super) const RECESS: f32 = 0.7;
/// The rounding where a fixture meets the terrain, in metres.
const BLEND: f32 = 0.5;
/// The radius of a corridor from a landing to open space, in metres.
const ACCESS_RADIUS: f64 = 1.75;

#[derive(Clone, Debug)]
pub(super) struct Fixture {
    pub beds: ShapeSet,
    pub cuts: ShapeSet,
    texture: Lumps<2>,
}

impl Fixture {
    /// Walls recede by up to `recess` metres. They never advance, and floors stay flat.
    pub fn new(setting: &Setting, recess: f32) -> Self {
        Self::textured(setting, &noise(recess / 2.0, 2.5))
    }

    /// Its beds and cuts swell by up to twice the amplitude of `lumps`.
    pub fn textured(setting: &Setting, lumps: &NoiseDef) -> Self {
        let texture = Lumps::new(setting.dice.of("fixture"), setting.scale, lumps, 1.0);
        let blending = Blending::plain(2.0 * texture.amplitude(), REACH + BLEND + 0.1);
        let empty = ShapeSet::new(setting.scale, blending);
        Self { beds: empty.clone(), cuts: empty, texture }
    }

    /// A flat floor under a dome, which is 3 m high over at least 3.5 m.
    pub fn add_landing(&mut self, floor: DVec3, radius: f64) {
        let radius = radius.max(LANDING_RADIUS);
        let room = Room::new(DVec2::X, DVec3::Z * 1.1, DVec3::new(radius, radius, 1.6), 1.1);
        let bed =
            Room::new(DVec2::X, DVec3::ZERO, DVec3::new(radius + 0.5, radius + 0.5, 2.5), 0.0);
        self.cuts.add(floor, room);
        self.beds.add(floor, bed.mirrored());
    }

    pub fn add_path(&mut self, path: &Path) {
        path.add_to(&mut self.cuts, Section::ARCH);
        path.add_to(&mut self.beds, Section::BED);
    }

    /// A corridor from a landing to a footing, as near to its height as a gentle ramp gets.
    pub fn add_access(&mut self, landing: DVec3, footing: DVec3) {
        let most = 0.4 * landing.xy().distance(footing.xy());
        if most > 0.0 {
            let end = footing.with_z(footing.z.clamp(landing.z - most, landing.z + most));
            self.add_path(&Path::through([landing, end], ACCESS_RADIUS));
        }
    }

    /// `None` if it cannot change the region.
    pub fn patch(&self, region: &Region) -> Option<Box<FixturePatch>> {
        if !self.beds.may_change(region.voxels()) && !self.cuts.may_change(region.voxels()) {
            return None;
        }
        let (beds, cuts) = (Union::of(region, &self.beds), Union::of(region, &self.cuts));
        let is_near = !(beds.is_empty() && cuts.is_empty());
        is_near.then(|| {
            Box::new(FixturePatch {
                beds,
                cuts,
                texture: self.texture.cursor(),
                offset: self.texture.amplitude(),
            })
        })
    }
}

pub(super) struct FixturePatch {
    beds: Union,
    cuts: Union,
    texture: LumpCursor<2>,
    /// Keeps the texture from falling below zero.
    offset: f32,
}

impl FixturePatch {
    /// `terrain` and the result are within ±[`REACH`].
    #[inline(always)]
    pub fn build<D: Domain>(&mut self, at: &D, terrain: D::Value) -> D::Value {
        if !at.reaches(&self.beds) && !at.reaches(&self.cuts) {
            return terrain;
        }
        let probe = at.plain_probe(at.texture(&mut self.texture) + self.offset);
        let mut density = terrain;
        if at.reaches(&self.beds) {
            let beds = at.shapes_above(&mut self.beds, &probe, -density - BLEND);
            density = density.smooth_min(-beds, BLEND).clamp(-REACH, REACH);
        }
        if at.reaches(&self.cuts) {
            let cuts = at.shapes_above(&mut self.cuts, &probe, density - BLEND);
            density = density.smooth_max(cuts, BLEND).clamp(-REACH, REACH);
        }
        density
    }
}
