//! Puts a prop on a site, and tells whether edits have removed it.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::site::Site;
use crate::density::formula::rotation_of;
use crate::generate::prop::{Prop, PropId};
use crate::generate::spec::{Orb, Profile};
use crate::lattice::dice::Dice;
use crate::lattice::grid::{Scale, TILE_CELLS, TileBox, TileCoord, VoxelBox};
use crate::world::edits::{Footprint, Sense};
use crate::world::snapshot::Snapshot;

impl Prop {
    /// Whether it has not been harvested, and no edit has ever removed its ground or buried it.
    #[doc(hidden)]
    pub fn stands_in(&self, snapshot: &Snapshot) -> bool {
        let [ground, air] = self.site;
        !snapshot.edits.has_covered(ground, Sense::Carve)
            && !snapshot.edits.has_covered(air, Sense::Fill)
            && !snapshot.harvested.contains(self.id)
    }

    /// Edits elsewhere cannot remove it.
    #[doc(hidden)]
    pub fn footprint(&self) -> Footprint {
        let [a, b] = self.site;
        Footprint(VoxelBox { min: a.min(b), max: a.max(b) })
    }

    /// It can be seen only if one of these tiles of level 0 can: that of its ground, or for a light,
    /// those that it shines on.
    #[doc(hidden)]
    pub fn tiles(&self, scale: Scale) -> TileBox {
        let Some(glow) = self.orb.as_ref().map(|orb| orb.falloff.metres()) else {
            let ground = self.site[0].min(self.site[1]) >> TILE_CELLS.ilog2();
            return TileCoord { level: 0, index: ground.into() }.to_box();
        };
        let [min, max] = [-glow, glow].map(|side| self.position.map(|at| at + side));
        scale.tiles_over(min, max, 0)
    }

    pub(super) fn into_landmark(self, orb: Option<Orb>) -> Self {
        Self { is_landmark: true, orb: orb.map(Arc::new), ..self }
    }

    pub(super) fn new(profile: &Profile, site: &Site, dice: Dice) -> Self {
        let degrees = [0, 1, 2].map(|axis| {
            let spread = profile.random_rotation[axis] * dice.of("turn").nth(axis).signed() / 2.0;
            profile.rotation[axis] + spread
        });
        let up = if profile.align { site.normal } else { DVec3::Z };
        let rotation = DQuat::from_rotation_arc(DVec3::Z, up) * rotation_of(degrees);
        let offset = DVec3::from(profile.offset.map(|length| length.metres()));
        Self {
            id: PropId(dice.of("id").bits()),
            kind: profile.asset.as_str().into(),
            position: (site.position + site.normal * profile.surface_offset.metres() + offset)
                .into(),
            rotation: rotation.normalize().as_quat().into(),
            scale: dice.of("scale").between(profile.scale.min, profile.scale.max) as f32,
            cull_distance: profile.cull_distance.metres() as f32,
            cast_shadow: profile.cast_shadow,
            is_landmark: false,
            orb: None,
            site: site.voxels,
        }
    }
}

impl Profile {
    /// How far a prop can be from its site along any axis, in metres.
    pub(super) fn greatest_shift(&self) -> f64 {
        let offset = self.offset.iter().map(|length| length.metres().abs()).fold(0.0, f64::max);
        offset + self.surface_offset.metres().abs()
    }
}
