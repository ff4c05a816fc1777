//! Terrain ops, which shape rooms. To add one, write its file and give it a line in `ops!`.

use glam::{DVec2, DVec3};

use crate::density::shape::{Room, ShapeSet};
use crate::density::{Points, Texture};
use crate::lattice::dice::Dice;
use crate::lattice::grid::Scale;
use crate::lattice::simd::{Block, kernel};
use crate::schema::reflect::{Choice, Key, Node, Slot, Table, table};

/// A unitless amount of 1 moves a wall this many metres.
const UNIT: f64 = 0.25;

table! {
    /// A stratum's use of an op.
    pub struct OpEntry {
        /// Required. A name in the world's `ops`.
        op: String = String::new();
        /// Multiplies the op's first key; 0 turns it off.
        weight: f64 = 1.0, in 0..=3;
        /// The share of rooms that draw it. Each draws one entry at most.
        probability: f64 = 0.5, in 0..=1;
        /// Applies it in every room, outside that draw.
        everywhere: bool = false;
    }
}

/// What an op does. It has one of three effects: a texture, a reshaped room, or a feature at sites.
/// Bounds follow from the texture's range and from the shapes, so an op needs none of its own.
pub(crate) trait Kind {
    /// A displacement of walls toward the air.
    fn texture(&self, _weight: f64, _dice: Dice, _scale: Scale) -> Option<Box<dyn Texture>> {
        None
    }

    fn reshape(&self, _weight: f64, room: Room) -> Room {
        room
    }

    /// The chance of a feature at each site, and the most metres that one reaches outside a room.
    fn features(&self) -> (f64, f64) {
        (0.0, 0.0)
    }

    fn build(&self, _site: &Site, _air: &mut ShapeSet, _rock: &mut ShapeSet) {}
}

/// A place for a feature in a room.
pub(crate) struct Site {
    pub dice: Dice,
    pub room: Room,
    /// The middle of the room's floor.
    pub center: DVec3,
    /// From there to the site.
    pub offset: DVec2,
}

impl Site {
    fn floor(&self) -> DVec3 {
        self.center + self.offset.extend(0.0)
    }

    fn roof(&self) -> DVec3 {
        self.floor() + DVec3::Z * self.room.height_at(self.offset)
    }
}

/// A function whose values lie in a range, times `amplitude` metres. `None` if that is 0.
fn texture(
    amplitude: f64,
    range: (f32, f32),
    fill: impl FnMut(&Points) -> Block + Send + 'static,
) -> Option<Box<dyn Texture>> {
    struct Function<F>(f32, (f32, f32), F);

    impl<F: FnMut(&Points) -> Block + Send> Texture for Function<F> {
        fn range(&self) -> (f32, f32) {
            (self.1.0 * self.0, self.1.1 * self.0)
        }

        fn fill(&mut self, points: &Points) -> Block {
            kernel!(points.simd, _simd => self.2(points) * self.0)
        }
    }
    (amplitude > 0.0).then(|| Box::new(Function(amplitude as f32, range, fill)) as _)
}

macro_rules! ops {
    ($($module:ident::$variant:ident),* $(,)?) => {
        /// The keys of each kind of op.
        pub mod kinds {
            $(pub use super::$module::$variant;)*
        }

        /// A terrain op: its `kind`, and that kind's keys beside it.
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        pub enum Op {
            /// No `kind` was given, which is not valid.
            #[default]
            #[doc(hidden)]
            Missing,
            $(#[doc = concat!("`", stringify!($module), "`")] $variant(kinds::$variant),)*
        }

        impl Op {
            /// The kinds that a world file can name.
            pub const NAMES: &[&str] = &[$(stringify!($module)),*];

            /// Its kind's name in a world file.
            pub fn name(&self) -> &'static str {
                match self {
                    Self::Missing => "",
                    $(Self::$variant(_) => stringify!($module),)*
                }
            }

            pub(crate) fn kind(&self) -> &dyn Kind {
                match self {
                    Self::Missing => unreachable!("a valid op has a kind"),
                    $(Self::$variant(keys) => keys,)*
                }
            }
        }

        impl Choice for Op {
            fn names(&self) -> &'static [&'static str] {
                Self::NAMES
            }

            fn name(&self) -> &'static str {
                Op::name(self)
            }

            fn choose(&mut self, name: &str) {
                match name {
                    $(stringify!($module) => *self = Self::$variant(Default::default()),)*
                    _ => {}
                }
            }
        }

        impl Table for Op {
            fn visit(&mut self, visitor: &mut dyn FnMut(Key<'_>)) {
                let doc = "Required. What the op does.";
                visitor(Key::new("kind", doc, &mut KindOf(self)));
                match self {
                    Self::Missing => {}
                    $(Self::$variant(keys) => keys.visit(visitor),)*
                }
            }

            fn doc(&self) -> &'static str {
                match self {
                    Self::Missing => "A terrain op.",
                    $(Self::$variant(keys) => keys.doc(),)*
                }
            }
        }
    };
}

mod arch;
mod chimney;
mod cliff;
mod column;
mod dome;
mod layer_lines;
mod overhang;
mod pinch;
mod pit;
mod ribbing;
mod scallop;
mod terrace;

ops! {
    terrace::Terrace,
    layer_lines::LayerLines,
    ribbing::Ribbing,
    cliff::Cliff,
    scallop::Scallop,
    overhang::Overhang,
    arch::Arch,
    column::Column,
    pit::Pit,
    chimney::Chimney,
    dome::Dome,
    pinch::Pinch,
}

impl Node for Op {
    fn slot(&mut self) -> Slot<'_> {
        Slot::Table(self)
    }
}

/// An op seen as its `kind` key.
struct KindOf<'a>(&'a mut Op);

impl Node for KindOf<'_> {
    fn slot(&mut self) -> Slot<'_> {
        Slot::Choice(self.0)
    }
}
