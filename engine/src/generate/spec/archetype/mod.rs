//! The kinds of cave, and the keys of each.

mod formula;
mod hall;
mod islands;
mod landscape;
mod maze;
mod network;
mod shafts;

pub use formula::FormulaCave;
pub use hall::Hall;
pub use islands::Islands;
pub use landscape::Landscape;
pub use maze::Maze;
pub use network::Network;
pub(crate) use network::{LINK_CELLS, MAX_CELLS};
pub use shafts::Shafts;

use crate::schema::Faults;
use crate::schema::reflect::{Choice, Key, Node, Slot};

/// An archetype's keys.
trait Params {
    /// Reports keys that are each in range but do not go together in a stratum of this height.
    fn check(&self, height: f64, faults: &mut Faults);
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
                Key::new("params", "The archetype's own keys.", value)
            }
        }
    };
}

archetypes! {
    /// Rooms joined by winding corridors.
    TunnelNetwork(Network) = "tunnel_network", Network::default();
    /// A tunnel network that is flooded by default.
    Underwater(Network) = "underwater", Network::default();
    /// One wide hall between a rolling floor and a lumpy roof.
    FlatPlain(Hall) = "flat_plain", Hall::default();
    /// The same hall under a forest of hanging spikes.
    CrystalChamber(Hall) = "crystal_chamber", Hall::with_spikes();
    /// Corridors along the edges of a lattice.
    Maze(Maze) = "maze", Maze::default();
    /// Hills, ranges and lakes beneath a high rock sky.
    SurfaceWorld(Landscape) = "surface_world", Landscape::default();
    /// Wells with ledges, joined by level connectors.
    VerticalShafts(Shafts) = "vertical_shafts", Shafts::default();
    /// A void with land hanging in it.
    FloatingIslands(Islands) = "floating_islands", Islands::default();
    /// Whatever a formula says.
    Formula(FormulaCave) = "formula", FormulaCave::default();
}

impl Archetype {
    pub(crate) fn has_rooms(&self) -> bool {
        matches!(self, Self::TunnelNetwork(_) | Self::Underwater(_))
    }

    /// Whether it is mostly rock.
    pub(crate) fn is_tunnelled(&self) -> bool {
        self.has_rooms() || matches!(self, Self::Maze(_) | Self::VerticalShafts(_))
    }

    /// `water.enabled` and `water.level`, where a stratum leaves them out.
    pub(crate) fn default_water(&self) -> (bool, f64) {
        match self {
            Self::Underwater(_) => (true, 0.9),
            Self::SurfaceWorld(_) => (false, 0.27),
            _ => (false, 0.0),
        }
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
