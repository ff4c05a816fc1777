use std::fmt;
use std::sync::Arc;

use glam::{DQuat, DVec3, EulerRot, IVec3};

use super::site::Site;
use crate::dice::Dice;
use crate::edit::{Action, Footprint};
use crate::grid::VoxelBox;
use crate::snapshot::Snapshot;
use crate::spec::{Orb, Profile};

/// Names a prop. It displays as 16 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PropId(pub u64);

impl fmt::Display for PropId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// An asset for the host to place.
#[derive(Clone, Debug, PartialEq)]
pub struct Prop {
    /// The same for every viewer, level and run of one spec.
    pub id: PropId,
    /// The profile's `asset`.
    pub kind: Arc<str>,
    /// In world metres.
    pub position: [f64; 3],
    /// A unit quaternion, X, Y, Z and W. The asset's up is Z.
    pub rotation: [f32; 4],
    /// A uniform scale.
    pub scale: f32,
    /// A hint to stop drawing it this many metres away; 0 for never.
    pub cull_distance: f32,
    /// A hint to give it a shadow.
    pub cast_shadow: bool,
    /// Whether it is a landmark rather than a decoration.
    pub is_landmark: bool,
    /// The light of a landmark that has one.
    pub orb: Option<Arc<Orb>>,
    /// The lattice points on either side of its surface: in rock, and in air.
    site: [IVec3; 2],
}

impl Prop {
    /// A hash of all that the host sees of it.
    pub fn hash(&self) -> u64 {
        let floats =
            self.rotation.into_iter().chain([self.scale, self.cull_distance]).map(f64::from);
        let light = self.orb.iter().flat_map(|orb| {
            let lengths =
                [orb.radius, orb.falloff, orb.shadow_distance].map(|length| length.metres());
            orb.color.into_iter().chain([orb.intensity]).chain(lengths)
        });
        let words = self.position.into_iter().chain(floats).chain(light).map(f64::to_bits);
        words
            .fold(Dice::new(self.id.0).of(&self.kind).with(self.cast_shadow.into()), Dice::with)
            .bits()
    }

    /// Whether its position is in a box in metres, the box's surface included.
    pub fn is_within(&self, min: [f64; 3], max: [f64; 3]) -> bool {
        (0..3).all(|axis| (min[axis]..=max[axis]).contains(&self.position[axis]))
    }

    /// Whether it has not been harvested, and no edit has ever removed its ground or buried it.
    #[doc(hidden)]
    pub fn stands_in(&self, snapshot: &Snapshot) -> bool {
        let [ground, air] = self.site;
        !snapshot.edits.has_covered(ground, Action::Carve)
            && !snapshot.edits.has_covered(air, Action::Fill)
            && !snapshot.harvested.contains(self.id)
    }

    /// Edits elsewhere cannot remove it.
    #[doc(hidden)]
    pub fn footprint(&self) -> Footprint {
        let [a, b] = self.site;
        Footprint(VoxelBox { min: a.min(b), max: a.max(b) })
    }

    pub(super) fn into_landmark(self, orb: Option<Orb>) -> Self {
        Self { is_landmark: true, orb: orb.map(Arc::new), ..self }
    }

    pub(super) fn new(profile: &Profile, site: &Site, dice: Dice) -> Self {
        let [x, y, z] = [0, 1, 2].map(|axis| {
            let spread = profile.random_rotation[axis] * dice.of("turn").nth(axis).signed() / 2.0;
            (profile.rotation[axis] + spread).to_radians()
        });
        let up = if profile.align { site.normal } else { DVec3::Z };
        let rotation =
            DQuat::from_rotation_arc(DVec3::Z, up) * DQuat::from_euler(EulerRot::ZYX, z, y, x);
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
