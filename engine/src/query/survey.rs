//! How much of each rock type a box holds.

use glam::{DVec3, IVec3};

use crate::lattice::error::InputError;
use crate::lattice::grid::{VoxelBox, check_box};
use crate::world::amounts::{Amounts, Cells, FULL_CELL, Volumes, volumes};
use crate::world::edits::{BRICK_EDGE, Mask};
use crate::world::field::Generated;
use crate::world::open::{BrickGrid, OpenBrick};
use crate::world::snapshot::Snapshot;

/// The most cells of the lattice that a survey's box may touch, counted in whole cubes of 8³. It is a
/// cube of about 160 m at the default voxel size.
pub const MAX_SURVEY_CELLS: u64 = 1 << 28;
/// The bricks along the edge of what is open at once.
const PART_EDGE: i32 = 8;

/// What a box holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Survey {
    /// Its rock.
    pub volume: Volumes,
    /// The rest of it, in cubic metres.
    pub air: f64,
}

/// Cells of which the box holds the same share.
struct Slab {
    cells: VoxelBox,
    share: f64,
    amounts: Amounts,
}

impl Snapshot {
    /// The rock in a box, by type. An edit within the box changes that by just what it reports.
    ///
    /// A cell of the lattice that the box cuts counts in proportion.
    pub fn survey(&self, min: [f64; 3], max: [f64; 3]) -> Result<Survey, InputError> {
        check_box(min, max)?;
        let size = self.scale().voxel_size();
        let (low, high) = (DVec3::from(min) / size, DVec3::from(max) / size);
        let cells = VoxelBox { min: low.floor().as_ivec3(), max: high.ceil().as_ivec3() - 1 };
        let bricks = cells.in_cubes_of(BRICK_EDGE);
        let touched =
            ((bricks.max - bricks.min + 1).as_dvec3() * f64::from(BRICK_EDGE)).element_product();
        InputError::check(
            "the number of cells in a survey's box",
            touched,
            0.0,
            MAX_SURVEY_CELLS as f64,
        )?;

        let (mut slabs, mut field) = (self.slabs(low, high), Generated::new(self));
        let parts = if slabs.is_empty() { VoxelBox::EMPTY } else { bricks.in_cubes_of(PART_EDGE) };
        for part in parts.points() {
            let all = VoxelBox::cube(part * PART_EDGE, PART_EDGE);
            self.survey_part(all.intersection(bricks), &mut slabs, &mut field);
        }
        let amounts = (0..self.plan.rocks().len())
            .map(|rock| slabs.iter().map(|slab| slab.share * slab.amounts.0[rock] as f64).sum());
        let air = slabs.iter().map(|slab| {
            let cells = (slab.cells.max - slab.cells.min + 1).as_i64vec3().element_product();
            let rock: i64 = slab.amounts.0.iter().sum();
            slab.share * (cells * i64::from(FULL_CELL) - rock) as f64 / f64::from(FULL_CELL)
        });
        let air = air.fold(0.0, |sum, cells| sum + cells) * size * size * size;
        self.check_around([min, max], 0.0)?;
        Ok(Survey { volume: volumes(&self.plan, amounts), air })
    }

    /// The corners are in voxels. There are at most 27.
    fn slabs(&self, low: DVec3, high: DVec3) -> Vec<Slab> {
        let [along_x, along_y, along_z] = [0, 1, 2].map(|axis| runs(low[axis], high[axis]));
        let mut slabs = Vec::new();
        for x in &along_x {
            for y in &along_y {
                slabs.extend(along_z.iter().map(|z| Slab {
                    cells: VoxelBox {
                        min: IVec3::new(x.first, y.first, z.first),
                        max: IVec3::new(x.last, y.last, z.last),
                    },
                    share: x.share * y.share * z.share,
                    amounts: Amounts::none(&self.plan),
                }));
            }
        }
        slabs
    }

    fn survey_part(&self, bricks: VoxelBox, slabs: &mut [Slab], field: &mut Generated) {
        let with_corners = VoxelBox { max: bricks.max + 1, ..bricks };
        let mut grid = BrickGrid::new(with_corners);
        for first in with_corners.points().map(|brick| brick * BRICK_EDGE) {
            grid.insert(first, OpenBrick::new(self, first, field));
        }
        for first in bricks.points().map(|brick| brick * BRICK_EDGE) {
            let own = VoxelBox::cube(first, BRICK_EDGE);
            let mut cells = Cells::new(self, &grid, first);
            cells.find_types(Mask::FULL);
            for slab in slabs.iter_mut().filter(|slab| slab.cells.overlaps(own)) {
                let VoxelBox { min, max } = slab.cells.intersection(own);
                let inside = Mask::of_box(VoxelBox { min: min - first, max: max - first });
                cells.add_to(&mut slab.amounts, inside, 1);
            }
        }
    }
}

/// Cells along an axis, of each of which a span holds the same share.
struct Run {
    first: i32,
    last: i32,
    share: f64,
}

/// The span is in voxels.
fn runs(low: f64, high: f64) -> Vec<Run> {
    let first_whole = low.ceil().min(high);
    let stops = [low, first_whole, high.floor().max(first_whole), high];
    let spans = stops.windows(2).filter(|span| span[0] < span[1]);
    let run = |span: &[f64]| Run {
        first: span[0].floor() as i32,
        last: span[1].ceil() as i32 - 1,
        share: (span[1] - span[0]).min(1.0),
    };
    spans.map(run).collect()
}
