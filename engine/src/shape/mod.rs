//! The solids that caves are made of, and how they unite.
//!
//! A shape's *depth* is positive inside it and about the distance to its surface, in metres. Its
//! one kernel gives both its values and, through its slope limit, its bounds.

mod lobe;
mod path;
mod probe;
mod ramp;
mod room;
mod set;
mod tube;
mod union;
mod walkway;

use fearless_simd::prelude::*;
use glam::{DVec3, Vec3};

use crate::simd::{Sheet, splat};
pub(crate) use lobe::Lobe;
pub(crate) use path::{Path, Section, subdivide};
pub(crate) use probe::{Balls, Probe};
pub(crate) use room::Room;
pub(crate) use set::{Blending, ShapeSet};
pub(crate) use tube::Tube;
pub(crate) use union::Union;
pub(crate) use walkway::Walkway;

/// 16 points in metres from a shape's anchor, and the roughness at each.
struct Offsets<S: Simd> {
    x: Sheet<S>,
    y: Sheet<S>,
    z: Sheet<S>,
    wall: Sheet<S>,
    floor: Sheet<S>,
}

impl<S: Simd> Offsets<S> {
    /// `anchor` is in voxels, as the probe is.
    #[inline(always)]
    fn new(simd: S, probe: &Probe, sheet: usize, anchor: Vec3, voxel_size: f32) -> Self {
        let [x, y, z] = &probe.position;
        Self {
            x: (x.get(simd, sheet) - anchor.x) * voxel_size,
            y: (y.get(simd, sheet) - anchor.y) * voxel_size,
            z: (z.get(simd, sheet) - anchor.z) * voxel_size,
            wall: probe.wall.get(simd, sheet),
            floor: probe.floor.get(simd, sheet),
        }
    }
}

/// What a shape proves about its depth, roughness aside.
struct Extent {
    /// A box from the anchor, in metres, that holds all of the shape.
    min: DVec3,
    max: DVec3,
    /// Outside the box, the depth falls by at least 1 m in this many metres along each axis.
    spread: DVec3,
    /// The depth changes by at most this much per metre.
    slope: f64,
}

macro_rules! shapes {
    ($($module:ident::$name:ident),*) => {
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Shape {
            $($name($module::$name),)*
        }

        $(impl From<$module::$name> for Shape {
            fn from(shape: $module::$name) -> Self {
                Self::$name(shape)
            }
        })*

        impl Shape {
            #[inline(always)]
            fn depths<S: Simd, const SHEETS: usize>(
                &self,
                simd: S,
                probe: &Probe,
                anchor: Vec3,
                voxel_size: f32,
            ) -> [Sheet<S>; SHEETS] {
                let mut depths = [splat(simd, 0.0); SHEETS];
                match self {
                    $(Self::$name(shape) => for sheet in 0..SHEETS {
                        depths[sheet] = shape.depth(Offsets::new(simd, probe, sheet, anchor, voxel_size));
                    },)*
                }
                depths
            }

            fn extent(&self) -> Extent {
                match self {
                    $(Self::$name(shape) => shape.extent(),)*
                }
            }
        }
    };
}
shapes!(lobe::Lobe, ramp::Ramp, room::Room, tube::Tube);
