//! Props: decorations and landmarks, placed where columns meet the generated surface.
//!
//! Edits only take props away, so an id names the same prop for as long as the spec stays.

mod builder;
mod companion;
mod feature;
mod landmark;
mod march;
mod prop;
mod site;

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use crate::generate::plan::{Plan, Stratum};
use crate::generate::spec::{Scatter, Tier};
use crate::lattice::grid::VoxelBox;
pub use builder::CellBuilder;
pub(crate) use feature::prop_of;

/// The edge of a square of decorations, in metres.
pub const CELL_EDGE: f64 = 8.0;
/// A landmark's view radius is this many of its squares.
const LANDMARK_SQUARES: f64 = 4.0;

/// A set of a stratum's props that has its own grid of squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Layer {
    /// The decorations of a tier.
    Decorations(Tier),
    /// The landmarks of one entry, by its place in the stratum's list; or [`Layer::FEATURES`].
    Landmarks(u8),
}

impl Layer {
    /// The props of a stratum's `features`, which count as landmarks.
    pub const FEATURES: Self = Self::Landmarks(u8::MAX);

    /// The layers in which a stratum has anything.
    #[doc(hidden)]
    pub fn all_in(stratum: Stratum<'_>) -> impl Iterator<Item = Self> {
        let tiers = [Tier::Near, Tier::Far].into_iter();
        let tiers =
            tiers.filter(move |&tier| stratum.decorations().any(|entry| entry.tier == tier));
        tiers
            .map(Self::Decorations)
            .chain((0..stratum.def.landmarks.len() as u8).map(Self::Landmarks))
            .chain(stratum.feature_props().map(|_| Self::FEATURES))
    }

    /// How far from a viewer its props are listed, in metres.
    #[doc(hidden)]
    pub fn radius(self, plan: &Plan, slot: usize) -> f64 {
        match self {
            Self::Decorations(tier) => plan.spec().def().scatter.radius(tier),
            Self::FEATURES => {
                plan.stratum(slot).feature_props().map_or(0.0, |props| props.view_radius)
            }
            Self::Landmarks(entry) => {
                plan.stratum(slot).def.landmarks[usize::from(entry)].view_radius.metres()
            }
        }
    }

    /// The edge of its squares, in metres.
    #[doc(hidden)]
    pub fn edge(self, plan: &Plan, slot: usize) -> f64 {
        match self {
            Self::Decorations(_) => CELL_EDGE,
            Self::Landmarks(_) => (self.radius(plan, slot) / LANDMARK_SQUARES).max(CELL_EDGE),
        }
    }

    /// No cell of it has more decorations.
    #[doc(hidden)]
    pub fn most_decorations(self, stratum: Stratum<'_>) -> usize {
        let entries = stratum.decorations().filter(|entry| self == Self::Decorations(entry.tier));
        let most = entries.map(|entry| {
            let companions = entry.companions.iter().map(|companion| {
                let own: u32 = companion.companions.iter().map(|own| own.count.max).sum();
                companion.count.max * (1 + own)
            });
            entry.max_per_tile as usize * (1 + companions.sum::<u32>() as usize)
        });
        most.sum::<usize>().min(builder::MAX_PROPS)
    }

    /// How far a prop can be from its square and its stratum along any axis, in metres.
    fn overhang(self, stratum: Stratum<'_>) -> f64 {
        1.0 + match self {
            Self::Decorations(tier) => {
                let entries = stratum.decorations().filter(|entry| entry.tier == tier);
                entries.map(companion::reach).fold(0.0, f64::max)
            }
            Self::FEATURES => stratum.feature_props().map_or(0.0, |props| props.overhang),
            Self::Landmarks(entry) => {
                stratum.def.landmarks[usize::from(entry)].profile.greatest_shift()
            }
        }
    }
}

/// Names the props of one layer in one square of one stratum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellCoord {
    /// Its grid.
    pub layer: Layer,
    /// Its stratum's slot.
    pub slot: usize,
    /// Counts the layer's squares from the origin.
    pub square: [i32; 2],
}

impl CellCoord {
    /// The cells that may have a prop in a box in metres.
    #[doc(hidden)]
    pub fn over(plan: &Plan, min: [f64; 3], max: [f64; 3]) -> impl Iterator<Item = Self> {
        let layers = plan
            .strata()
            .flat_map(|stratum| Layer::all_in(stratum).map(move |layer| (stratum, layer)));
        layers.flat_map(move |(stratum, layer)| {
            let (slot, overhang) = (stratum.slot, layer.overhang(stratum));
            let (min, max) = (DVec3::from(min) - overhang, DVec3::from(max) + overhang);
            let squares = squares_over(min.xy(), max.xy(), layer.edge(plan, slot));
            let is_near = stratum.bottom <= max.z && stratum.top >= min.z;
            squares.take_while(move |_| is_near).map(move |square| Self {
                layer,
                slot,
                square: square.into(),
            })
        })
    }

    /// A box in metres around its props and their ground. `None` if they are lights, which reach further.
    #[doc(hidden)]
    pub fn outer_bounds(self, plan: &Plan) -> Option<[[f64; 3]; 2]> {
        let (stratum, [min, max]) = (plan.stratum(self.slot), self.bounds(plan));
        let is_light = match self.layer {
            Layer::FEATURES | Layer::Decorations(_) => false,
            Layer::Landmarks(entry) => stratum.def.landmarks[usize::from(entry)].orb.is_some(),
        };
        let margin = self.layer.overhang(stratum);
        (!is_light).then(|| [min.map(|at| at - margin), max.map(|at| at + margin)])
    }

    /// Its lowest and highest corner, in metres.
    pub fn bounds(self, plan: &Plan) -> [[f64; 3]; 2] {
        let (stratum, edge) = (plan.stratum(self.slot), self.layer.edge(plan, self.slot));
        [(0, stratum.bottom), (1, stratum.top)]
            .map(|(side, z)| ((IVec2::from(self.square) + side).as_dvec2() * edge).extend(z).into())
    }
}

/// The squares of a grid that a rectangle in metres touches.
fn squares_over(min: DVec2, max: DVec2, edge: f64) -> impl Iterator<Item = IVec2> {
    let [min, max] = [min, max].map(|corner| (corner / edge).floor().as_ivec2().extend(0));
    VoxelBox { min, max }.points().map(|square| square.xy())
}

impl Scatter {
    /// How far from a viewer a tier's props are listed, in metres.
    pub fn radius(&self, tier: Tier) -> f64 {
        if tier == Tier::Near { self.near_radius } else { self.far_radius }.metres()
    }

    fn spacing(&self, tier: Tier) -> f64 {
        if tier == Tier::Near { self.near_spacing } else { self.far_spacing }.metres()
    }
}
