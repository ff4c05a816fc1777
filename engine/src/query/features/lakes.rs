//! The surfaces of the lakes that `flood` features make.

use glam::{DVec2, DVec3, IVec2, Vec3Swizzles};

use crate::generate::plan::{Instance, Role};
use crate::generate::spec::FeatureDef;
use crate::lattice::error::InputError;
use crate::lattice::extent::Extent;
use crate::lattice::grid::check_box;
use crate::world::snapshot::Snapshot;

/// The widest box in which lakes are listed, in metres.
pub const MAX_LAKE_SEARCH: f64 = 2048.0;
/// A lake's outline follows squares of two voxels, or so many along its longer side.
const MAX_SQUARES: f64 = 512.0;

/// The surface of one copy of a `flood` feature.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lake<'a> {
    /// Its keys, such as `material` and `color`.
    pub def: &'a FeatureDef,
    /// Its stratum's slot.
    pub slot: usize,
    /// The Z of its surface, in metres.
    pub height: f64,
    /// The least and the greatest X and Y of rectangles that cover it, in rows from the least Y. They
    /// reach a little into the rock around it.
    pub rectangles: Vec<[[f64; 2]; 2]>,
}

impl Snapshot {
    /// The parts of lakes' surfaces that are in a box in metres, at most [`MAX_LAKE_SEARCH`] wide.
    pub fn lakes(&self, min: [f64; 3], max: [f64; 3]) -> Result<Vec<Lake<'_>>, InputError> {
        check_box(min, max)?;
        let area = Extent { min: min.into(), max: max.into() };
        let width = (area.max - area.min).xy().max_element();
        InputError::check("the width of a search for lakes", width, 0.0, MAX_LAKE_SEARCH)?;
        let copies = self.plan.instances(Role::Lake, area).into_iter();
        let lakes = copies.filter(|copy| (min[2]..=max[2]).contains(&copy.placement.origin.z)).map(
            |copy| Lake {
                def: copy.def(&self.plan),
                slot: copy.slot,
                height: copy.placement.origin.z,
                rectangles: self.outline(&copy, area),
            },
        );
        Ok(lakes.filter(|lake| !lake.rectangles.is_empty()).collect())
    }

    fn outline(&self, lake: &Instance, area: Extent) -> Vec<[[f64; 2]; 2]> {
        let (min, max) = (lake.bounds.min.max(area.min).xy(), lake.bounds.max.min(area.max).xy());
        let edge = (2.0 * self.scale().voxel_size()).max((max - min).max_element() / MAX_SQUARES);
        let corner = |square: IVec2| (min + square.as_dvec2() * edge).min(max);
        let middle = |x: i32, y: i32| {
            let place: DVec2 = corner(IVec2::new(x, y)) + edge / 2.0;
            self.scale().nearest_voxel(DVec3::from((place, lake.placement.origin.z)))
        };
        let (size, mut rectangles) = (((max - min) / edge).ceil().as_ivec2(), Vec::new());
        for y in 0..size.y {
            let row: Vec<_> = (0..size.x).map(|x| middle(x, y)).collect();
            let (distances, mut x) = (lake.distances(&self.plan, &row), 0);
            for run in distances.chunk_by(|a, b| (*a < edge) == (*b < edge)) {
                let ends = [IVec2::new(x, y), IVec2::new(x + run.len() as i32, y + 1)];
                rectangles.extend((run[0] < edge).then(|| ends.map(|end| corner(end).into())));
                x = ends[1].x;
            }
        }
        rectangles
    }
}
