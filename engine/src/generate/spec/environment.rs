//! Water and atmosphere. They are data for the game; only beaches follow them into the field.

use crate::schema::reflect::table;
use crate::schema::{Length, m};

/// Linear red, green, blue and alpha.
pub type Color = [f64; 4];

table! {
    /// One still plane.
    pub struct Water {
        /// Left out, it is on in `underwater` and off elsewhere.
        enabled: Option<bool> = None;
        /// A share of the stratum's height; 0 is dry. Left out, it is 0.9 in `underwater`, 0.27 in
        /// `surface_world` and 0 elsewhere.
        level: Option<f64> = None, in 0..=1;
        /// Linear RGBA.
        color: Color = [0.02, 0.08, 0.12, 0.8], in 0..=100;
        /// What the game draws it with.
        material: Option<String> = None;
    }
}

/// Declares the keys twice: with values for a stratum, and optional for a biome.
macro_rules! atmosphere {
    ($($(#[doc = $doc:literal])+ $key:ident: $type:ty = $default:expr $(, in $min:literal..=$max:literal)? $(, since $since:literal)?;)*) => {
        table! {
            /// Fog and light.
            pub struct Atmosphere {
                $($(#[doc = $doc])+ $key: $type = $default $(, in $min..=$max)? $(, since $since)?;)*
                /// The name of a sheet near the top, such as cloud.
                ceiling_layer: Option<String> = None;
                /// The name of a sheet near the bottom.
                floor_layer: Option<String> = None;
            }
        }

        table! {
            /// The keys of a stratum's atmosphere that a biome replaces.
            pub struct AtmosphereChanges {
                $($(#[doc = $doc])+ $key: Option<$type> = None $(, in $min..=$max)? $(, since $since)?;)*
                /// The name of a sheet near the top, such as cloud.
                ceiling_layer: Option<String> = None;
                /// The name of a sheet near the bottom.
                floor_layer: Option<String> = None;
            }
        }

        impl Atmosphere {
            pub(crate) fn changed(&self, changes: &AtmosphereChanges) -> Self {
                Self {
                    $($key: changes.$key.unwrap_or(self.$key),)*
                    ceiling_layer: changes.ceiling_layer.clone().or_else(|| self.ceiling_layer.clone()),
                    floor_layer: changes.floor_layer.clone().or_else(|| self.floor_layer.clone()),
                }
            }
        }
    };
}

atmosphere! {
    /// The fog's tint, in linear RGBA.
    fog_color: Color = [0.05, 0.05, 0.1, 1.0], in 0..=100;
    /// Its thickness.
    fog_density: f64 = 0.3, in 0..=1;
    /// A hint to draw it as a volume.
    volumetric: bool = false;
    /// The base light's tint, in linear RGBA.
    ambient_color: Color = [0.1, 0.1, 0.15, 1.0], in 0..=100;
    /// Its strength.
    ambient_intensity: f64 = 0.5, in 0..=1000;
    /// The upper sheet's Z, from the stratum's top.
    ceiling_offset: Length = m(-2), in -4096..=4096;
    /// The lower sheet's Z, from the stratum's bottom.
    floor_offset: Length = m(2), in -4096..=4096;
}
