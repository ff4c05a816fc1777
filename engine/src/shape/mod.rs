//! The solids that caves are made of, and how they unite.
//!
//! A shape's *depth* is positive inside it and about the distance to its surface, in metres. Its
//! one kernel gives both its values and, through its slope limit, its bounds.

mod path;
mod probe;
mod ramp;
mod room;
mod sectors;
mod set;
mod tube;
mod union;

use fearless_simd::prelude::*;
use glam::DVec3;

use crate::simd::Sheet;
pub(crate) use path::{Path, Section};
pub(crate) use probe::{Balls, Probe};
pub(crate) use room::Room;
pub(crate) use sectors::Sectors;
pub(crate) use set::{Blending, ShapeSet};
pub(crate) use tube::Tube;
pub(crate) use union::Union;

/// 16 points in metres from a shape's anchor, and the roughness at each.
struct Offsets<S: Simd> {
    x: Sheet<S>,
    y: Sheet<S>,
    z: Sheet<S>,
    wall: Sheet<S>,
    floor: Sheet<S>,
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
            fn depth<S: Simd>(&self, at: Offsets<S>) -> Sheet<S> {
                match self {
                    $(Self::$name(shape) => shape.depth(at),)*
                }
            }

            fn extent(&self) -> Extent {
                match self {
                    $(Self::$name(shape) => shape.extent(),)*
                }
            }
        }
    };
}
shapes!(ramp::Ramp, room::Room, tube::Tube);
