//! Props, placed where columns meet the generated surface.
//!
//! Edits only take props away, so an id names the same prop for as long as the spec stays.

mod builder;
mod prop;

use glam::{DVec2, DVec3, IVec2};

use crate::edit::Footprint;
use crate::grid::VoxelBox;
use crate::plan::Plan;
use crate::spec::{Scatter, Tier};
pub use builder::CellBuilder;
pub use prop::{Prop, PropId};

/// The edge of a cell's square, in metres.
pub const CELL_EDGE: f64 = 8.0;

/// Names the props of one tier in one square of one stratum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellCoord {
    /// Its grid of columns.
    pub tier: Tier,
    /// Its stratum's slot.
    pub slot: usize,
    /// Counts squares of [`CELL_EDGE`] from the origin.
    pub square: [i32; 2],
}

impl CellCoord {
    /// The cells of a tier that may have a prop in a box in metres.
    pub fn over(
        plan: &Plan,
        tier: Tier,
        min: [f64; 3],
        max: [f64; 3],
    ) -> impl Iterator<Item = Self> {
        plan.strata().flat_map(move |stratum| {
            let entries = stratum.decorations().filter(|entry| entry.tier == tier);
            let shift = entries.map(|entry| entry.profile.greatest_shift()).reduce(f64::max);
            let shift = shift
                .filter(|shift| stratum.bottom - shift <= max[2] && stratum.top + shift >= min[2]);
            let squares = shift.map_or(VoxelBox::EMPTY, |shift| {
                let square = |at: DVec3| (at / CELL_EDGE).floor().as_ivec3().with_z(0);
                let spacing = plan.spec().def().scatter.spacing(tier);
                VoxelBox {
                    min: square(DVec3::from(min) - shift - spacing),
                    max: square(DVec3::from(max) + shift + 1.0),
                }
            });
            squares.points().map(move |square| Self {
                tier,
                slot: stratum.slot,
                square: [square.x, square.y],
            })
        })
    }

    /// Whether edits may have removed any of its props.
    pub fn is_touched(self, plan: &Plan, footprint: Footprint) -> bool {
        let (stratum, scale) = (plan.stratum(self.slot), plan.spec().scale());
        let min = IVec2::from(self.square).as_dvec2() * CELL_EDGE;
        // A column belongs to the square that holds the corner of its grid cell.
        let max = min + DVec2::splat(CELL_EDGE + plan.spec().def().scatter.spacing(self.tier));
        scale.enclose(min.extend(stratum.bottom), max.extend(stratum.top)).overlaps(footprint.0)
    }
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
