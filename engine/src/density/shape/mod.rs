//! The solids that caves are made of, and how they unite.
//!
//! A shape's *depth* is positive inside it and about the distance to its surface, in metres. Its
//! one kernel gives both its values and, through its [`Slopes`], its bounds.

mod boxes;
mod lists;
mod lobe;

mod path;
mod probe;
mod ramp;
mod room;
mod set;
mod tube;
mod union;
mod walkway;

use fearless_simd::Simd;
use glam::{DVec3, Vec3};

use crate::lattice::simd::Stack;
pub(crate) use lobe::Lobe;
pub(crate) use path::{Path, Section, subdivide};
pub(crate) use probe::{Balls, Probe};
pub(crate) use room::Room;
pub(crate) use set::{Blending, ShapeSet};
pub(crate) use tube::Tube;
pub(crate) use union::Union;
pub(crate) use walkway::Walkway;

/// Points in voxels from a shape's anchor, and the roughness at each in metres.
#[derive(Clone, Copy)]
struct Offsets<S: Simd, const N: usize> {
    x: Stack<S, N>,
    y: Stack<S, N>,
    z: Stack<S, N>,
    wall: Stack<S, N>,
    floor: Stack<S, N>,
    /// A shape folds this into its own factors, which spares the lanes a multiplication.
    voxel_size: f32,
}

/// Where a shape is: its anchor in voxels from a region's origin, and the size of those.
type Frame = (Vec3, f32);

impl<S: Simd, const N: usize> Offsets<S, N> {
    /// Of some positions, with no roughness.
    #[inline(always)]
    fn smooth(simd: S, [x, y, z]: [Stack<S, N>; 3], (anchor, voxel_size): Frame) -> Self {
        let (x, y, z) = (x - anchor.x, y - anchor.y, z - anchor.z);
        Self { x, y, z, wall: Stack::splat(simd, 0.0), floor: Stack::splat(simd, 0.0), voxel_size }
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
struct Hull {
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
            /// Raises `depths` to its own wherever those are greater.
            #[inline(always)]
            fn deepen<S: Simd, const UPRIGHT: bool>(&self, simd: S, probe: &Probe, frame: Frame, depths: &mut Stack<S, 4>) {
                match self {
                    $(Self::$name(shape) => if Stack::<S, 4>::FITS {
                        *depths = depths.max(shape.depth(probe.offsets::<S, 4, UPRIGHT>(simd, 0, frame)));
                    } else {
                        for (sheet, depth) in depths.0.iter_mut().enumerate() {
                            let at = probe.offsets::<S, 1, UPRIGHT>(simd, sheet, frame);
                            [*depth] = Stack([*depth]).max(shape.depth(at)).0;
                        }
                    },)*
                }
            }

            /// The least and the greatest depth in each ball. A depth never falls as roughness
            /// rises, so what a ball's size can change is added to that.
            #[inline(always)]
            fn bounds<S: Simd>(&self, simd: S, balls: &Balls, frame: Frame, slopes: Slopes) -> [Stack<S, 2>; 2] {
                let [mut low, mut high] = [Stack::splat(simd, 0.0); 2];
                match self {
                    $(Self::$name(shape) => if Stack::<S, 2>::FITS {
                        let [least, most] = balls.offsets(simd, 0, frame, slopes);
                        (low, high) = (shape.depth(least), shape.depth(most));
                    } else {
                        for sheet in 0..2 {
                            let [least, most] = balls.offsets(simd, sheet, frame, slopes);
                            ([low.0[sheet]], [high.0[sheet]]) = (shape.depth(least).0, shape.depth(most).0);
                        }
                    },)*
                }
                [low, high]
            }

            fn hull(&self) -> Hull {
                match self {
                    $(Self::$name(shape) => shape.hull(),)*
                }
            }
        }
    };
}
shapes!(lobe::Lobe, ramp::Ramp, room::Room, tube::Tube);
