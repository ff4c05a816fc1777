//! A placed asset, as the host gets it.

use std::fmt;
use std::sync::Arc;

use glam::IVec3;

use crate::generate::spec::Orb;
use crate::lattice::dice::Dice;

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
    pub(crate) site: [IVec3; 2],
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
}
