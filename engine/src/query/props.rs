//! The props in a box, whether or not a viewer is near.

use crate::build::deco::{CellBuilder, CellCoord};
use crate::generate::prop::Prop;
use crate::lattice::error::InputError;
use crate::lattice::grid::check_box;
use crate::world::snapshot::Snapshot;

/// The most cells that a box may touch.
const MAX_CELLS: usize = 1 << 14;
/// The most props that it may hold.
const MAX_PROPS: f64 = 1e6;

impl Snapshot {
    /// The props whose positions are in a box in metres, by id. Edits and harvests count.
    pub fn props(&self, min: [f64; 3], max: [f64; 3]) -> Result<Vec<Prop>, InputError> {
        check_box(min, max)?;
        let cells: Vec<_> = CellCoord::over(&self.plan, min, max).take(MAX_CELLS + 1).collect();
        InputError::check(
            "the number of cells of props that the box touches",
            cells.len() as f64,
            0.0,
            MAX_CELLS as f64,
        )?;
        let mut props = Vec::new();
        for cell in cells {
            let grown = CellBuilder::new(self, cell).finish().into_iter();
            for prop in grown.filter(|prop| prop.is_within(min, max)) {
                let stands = prop.stands_in(self);
                self.check_stored(prop.footprint())?;
                props.extend(stands.then_some(prop));
            }
            InputError::check(
                "the number of props in the box",
                props.len() as f64,
                0.0,
                MAX_PROPS,
            )?;
        }
        props.sort_by_key(|prop| prop.id);
        Ok(props)
    }
}
