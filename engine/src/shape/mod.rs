//! The solids that caves are made of, and how they unite.
//!
//! A shape's *depth* is positive inside it and about the distance to its surface, in metres. Its
//! one kernel gives both its values and, through its [`Slopes`], its bounds.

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

use crate::simd::{Block, Sheet, splat};
pub(crate) use lobe::Lobe;
pub(crate) use path::{Path, Section, subdivide};
pub(crate) use probe::{Balls, Probe};
pub(crate) use room::Room;
pub(crate) use set::{Blending, ShapeSet};
pub(crate) use tube::Tube;
pub(crate) use union::Union;
pub(crate) use walkway::Walkway;

/// 16 points in metres from a shape's anchor, and the roughness at each.
#[derive(Clone, Copy)]
struct Offsets<S: Simd> {
    x: Sheet<S>,
    y: Sheet<S>,
    z: Sheet<S>,
    wall: Sheet<S>,
    floor: Sheet<S>,
}

impl<S: Simd> Offsets<S> {
    /// `anchor` is in voxels, as the positions are.
    #[inline(always)]
    fn smooth(
        simd: S,
        [x, y, z]: &[Block; 3],
        sheet: usize,
        anchor: Vec3,
        voxel_size: f32,
    ) -> Self {
        Self {
            x: (x.get(simd, sheet) - anchor.x) * voxel_size,
            y: (y.get(simd, sheet) - anchor.y) * voxel_size,
            z: (z.get(simd, sheet) - anchor.z) * voxel_size,
            wall: splat(simd, 0.0),
            floor: splat(simd, 0.0),
        }
    }
}

/// The most that a shape's depth changes per metre.
#[derive(Clone, Copy, Debug)]
struct Slopes {
    /// At its walls, in any direction.
    wall: f32,
    /// At its floor, on the level. Upright, it is 1.
    floor: f32,
}

/// What a shape proves about its depth, roughness aside.
struct Extent {
    /// A box from the anchor, in metres, that holds all of the shape.
    min: DVec3,
    max: DVec3,
    /// Outside the box, the depth falls by at least 1 m in this many metres along each axis.
    spread: DVec3,
    slopes: Slopes,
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
            fn depths<S: Simd>(&self, simd: S, probe: &Probe, anchor: Vec3, voxel_size: f32) -> [Sheet<S>; 4] {
                let mut depths = [splat(simd, 0.0); 4];
                match self {
                    $(Self::$name(shape) => for sheet in 0..4 {
                        let at = Offsets::smooth(simd, &probe.position, sheet, anchor, voxel_size);
                        let (wall, floor) = (probe.wall.get(simd, sheet), probe.floor.get(simd, sheet));
                        depths[sheet] = shape.depth(Offsets { wall, floor, ..at });
                    },)*
                }
                depths
            }

            /// The least and the greatest depth in each ball. A depth never falls as roughness
            /// rises, so what a ball's size can change is added to that.
            #[inline(always)]
            fn bounds<S: Simd>(
                &self,
                simd: S,
                balls: &Balls,
                (anchor, voxel_size): (Vec3, f32),
                slopes: Slopes,
            ) -> [[Sheet<S>; 2]; 3] {
                let mut bounds = [[splat(simd, 0.0); 2]; 3];
                match self {
                    $(Self::$name(shape) => for sheet in 0..3 {
                        let at = Offsets::smooth(simd, &balls.centers, sheet, anchor, voxel_size);
                        let [least, most] = balls.roughened(simd, sheet, slopes, at);
                        bounds[sheet] = [shape.depth(least), shape.depth(most)];
                    },)*
                }
                bounds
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
