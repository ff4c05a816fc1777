//! The kinds of cave. To add one, write its file and give it a line in `archetypes!`.

mod hall;
mod network;

use std::sync::Arc;

use glam::DVec3;

pub use hall::Hall;
pub use network::Network;

use crate::dice::Dice;
use crate::field::{Patch, Region};
use crate::grid::Scale;
use crate::shape::Sectors;
use crate::spec::Faults;
use crate::spec::reflect::{Choice, Key, Node, Slot};

/// The place that a terrain fills. Heights are in world metres.
#[derive(Clone)]
pub(crate) struct Setting {
    pub dice: Dice,
    pub scale: Scale,
    pub top: f64,
    pub bottom: f64,
    pub seal: f64,
    pub sectors: Arc<Sectors>,
}

impl Setting {
    /// The top of the lower seal.
    pub fn floor(&self) -> f64 {
        self.bottom + self.seal
    }

    /// The underside of the upper seal.
    pub fn roof(&self) -> f64 {
        self.top - self.seal
    }

    /// The Z at a share of the whole height.
    pub fn level(&self, share: f64) -> f64 {
        self.bottom + (self.top - self.bottom) * share
    }
}

/// An archetype's keys.
trait Params {
    fn terrain(&self, setting: Setting) -> Box<dyn Terrain>;

    /// Reports keys that are each in range but do not go together in a stratum of this height.
    fn check(&self, height: f64, faults: &mut Faults);
}

/// An archetype in one slot.
pub(crate) trait Terrain: Send + Sync {
    /// Its density in a region. Values past ±[`REACH`](crate::field::REACH) need not be exact.
    fn patch(&self, region: &Region) -> Box<dyn Patch>;

    /// A point on a floor of its connected open space, as close to `near` as it has one.
    fn footing(&self, near: DVec3) -> DVec3;
}

macro_rules! archetypes {
    ($($(#[$doc:meta])* $variant:ident($params:ty) = $name:literal, $default:expr;)*) => {
        /// A kind of cave, with its `params`.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Archetype {
            $($(#[$doc])* $variant(Box<$params>),)*
        }

        impl Archetype {
            /// The names that a world file uses.
            pub const NAMES: &[&str] = &[$($name),*];

            /// The archetype of that name, with its default keys.
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant(Box::new($default))),)*
                    _ => None,
                }
            }

            /// Its name in a world file.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$variant(_) => $name,)* }
            }

            fn keys(&self) -> &dyn Params {
                match self { $(Self::$variant(params) => &**params,)* }
            }

            pub(crate) fn params(&mut self) -> Key<'_> {
                let value: &mut dyn Node = match self { $(Self::$variant(params) => &mut **params,)* };
                Key { name: "params", doc: "The archetype's own keys.", limits: None, value }
            }
        }
    };
}

archetypes! {
    /// Rooms joined by winding corridors.
    TunnelNetwork(Network) = "tunnel_network", Network::default();
    /// One wide hall between a rolling floor and a lumpy roof.
    FlatPlain(Hall) = "flat_plain", Hall::default();
}

impl Archetype {
    pub(crate) fn terrain(&self, setting: Setting) -> Box<dyn Terrain> {
        self.keys().terrain(setting)
    }

    pub(crate) fn check(&self, height: f64, faults: &mut Faults) {
        self.keys().check(height, faults);
    }
}

impl Default for Archetype {
    fn default() -> Self {
        Self::TunnelNetwork(Box::default())
    }
}

impl Node for Archetype {
    fn slot(&mut self) -> Slot<'_> {
        Slot::Choice(self)
    }
}

impl Choice for Archetype {
    fn names(&self) -> &'static [&'static str] {
        Self::NAMES
    }

    fn name(&self) -> &'static str {
        Archetype::name(self)
    }

    fn choose(&mut self, name: &str) {
        if let Some(chosen) = Self::named(name) {
            *self = chosen;
        }
    }
}
