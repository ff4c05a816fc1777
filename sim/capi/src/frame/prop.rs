use sim::Prop;

use crate::values::{SpeleoString, SpeleoVec3, color};

/// The light of a landmark.
#[repr(C)]
#[derive(Default)]
pub struct SpeleoOrb {
    pub color: [f32; 4],
    pub intensity: f32,
    /// The emitter's size, in metres.
    pub radius: f32,
    /// It is dark beyond this many metres.
    pub falloff: f32,
    /// Shadow rays stop at this many metres.
    pub shadow_distance: f32,
}

/// An asset for you to place. It lives as long as the events or the list that it came in.
#[repr(C)]
pub struct SpeleoProp {
    /// The same for every viewer, level and run of one spec.
    pub id: u64,
    /// The world file's `asset`.
    pub kind: SpeleoString,
    /// In world metres.
    pub position: SpeleoVec3,
    /// A unit quaternion. The asset's up is Z.
    pub rotation: [f32; 4],
    /// A uniform scale.
    pub scale: f32,
    /// A hint to stop drawing it this many metres away; 0 for never.
    pub cull_distance: f32,
    /// All zero without `has_orb`.
    pub orb: SpeleoOrb,
    pub has_orb: bool,
    /// A hint to give it a shadow.
    pub cast_shadow: bool,
    /// Whether it is a landmark rather than a decoration.
    pub is_landmark: bool,
    pub reserved: [u8; 21],
}

impl SpeleoProp {
    pub(crate) fn new(prop: &Prop) -> Self {
        let orb = prop.orb.as_ref().map(|orb| SpeleoOrb {
            color: color(orb.color),
            intensity: orb.intensity as f32,
            radius: orb.radius.metres() as f32,
            falloff: orb.falloff.metres() as f32,
            shadow_distance: orb.shadow_distance.metres() as f32,
        });
        Self {
            id: prop.id.0,
            kind: SpeleoString::of(&prop.kind),
            position: prop.position.into(),
            rotation: prop.rotation,
            scale: prop.scale,
            cull_distance: prop.cull_distance,
            has_orb: orb.is_some(),
            orb: orb.unwrap_or_default(),
            cast_shadow: prop.cast_shadow,
            is_landmark: prop.is_landmark,
            reserved: [0; 21],
        }
    }
}
