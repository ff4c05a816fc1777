//! Reads the field a cell at a time, keeping the work that the next cell may share.

use std::sync::Arc;

use glam::{DVec3, IVec3};

use crate::density::{Densities, REGION_EDGE, Region, lane_of};
use crate::lattice::grid::STEPS_PER_METRE;
use crate::world::field::Field;
use crate::world::snapshot::Snapshot;

/// A block of 4³ points holds all the corners of this many cells along each axis.
pub(super) const BLOCK_CELLS: i32 = 3;

pub(crate) struct Cursor<'a> {
    pub snapshot: &'a Snapshot,
    field: Option<Field>,
    /// The last block that was evaluated, by its first voxel.
    block: Option<(IVec3, Densities)>,
}

/// The density at a cell's corners in metres, X varying fastest.
pub(crate) struct Corners([f64; 8]);

impl<'a> Cursor<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, field: None, block: None }
    }

    pub fn density(&mut self, point: DVec3) -> f64 {
        let place = point / self.snapshot.scale().voxel_size();
        self.corners(place.floor().as_ivec3()).at(place - place.floor())
    }

    /// The rock type at a point. In or on rock, a fill's type goes by the nearest corner that is rock.
    pub fn material(&mut self, point: DVec3, is_rock: bool) -> Arc<str> {
        let (snapshot, place) = (self.snapshot, point / self.snapshot.scale().voxel_size());
        let (cell, nearest) = (place.floor().as_ivec3(), snapshot.scale().nearest_voxel(point));
        let filled = (!snapshot.edits.is_empty()).then(|| {
            let corners =
                (0..8).map(|index| cell + (IVec3::new(index, index >> 1, index >> 2) & 1));
            let rock =
                corners.zip(self.corners(cell).0).filter(|&(_, density)| is_rock && density < 0.0);
            let root =
                rock.min_by_key(|(corner, _)| corner.as_dvec3().distance_squared(place).to_bits());
            snapshot.filled_rock(root.map_or(nearest, |(corner, _)| corner))
        });
        let rock = filled.flatten().unwrap_or_else(|| snapshot.native_rocks(&[nearest])[0]);
        Arc::clone(&snapshot.plan.rocks()[usize::from(rock)])
    }

    /// Whether a cell is proved to be all air.
    pub fn is_open(&mut self, cell: IVec3) -> bool {
        let (field, block) = self.locate(cell);
        field.is_rock(block) == Some(false)
    }

    pub fn corners(&mut self, cell: IVec3) -> Corners {
        let local = cell.rem_euclid(IVec3::splat(BLOCK_CELLS));
        let densities = match self.block {
            Some((first, densities)) if first == cell - local => densities,
            _ => {
                let (field, block) = self.locate(cell);
                field.fill(&field.region.block_points(block, 1))
            }
        };
        self.block = Some((cell - local, densities));
        Corners([0, 1, 4, 5, 16, 17, 20, 21].map(|corner| {
            f64::from(densities.values[lane_of(local) + corner]) / f64::from(STEPS_PER_METRE)
        }))
    }

    fn locate(&mut self, cell: IVec3) -> (&mut Field, IVec3) {
        let local = cell.rem_euclid(IVec3::splat(BLOCK_CELLS * REGION_EDGE));
        self.field.take_if(|field| field.region.origin != cell - local);
        let field = self.field.get_or_insert_with(|| {
            let (origin, blocks) = (cell - local, IVec3::splat(REGION_EDGE));
            let region = Region::dense(
                self.snapshot.scale(),
                self.snapshot.simd,
                origin,
                blocks,
                BLOCK_CELLS,
            );
            Field::new(self.snapshot, Region { stride: 1, ..region })
        });
        (field, local / BLOCK_CELLS)
    }
}

impl Corners {
    /// Interpolates at a place from 0 to 1 on each axis.
    pub fn at(&self, place: DVec3) -> f64 {
        let mix = |a: f64, b: f64, share: f64| a * (1.0 - share) + b * share;
        let row = |first: usize| mix(self.0[first], self.0[first + 1], place.x);
        mix(mix(row(0), row(2), place.y), mix(row(4), row(6), place.y), place.z)
    }

    pub fn gradient(&self, place: DVec3) -> DVec3 {
        DVec3::from(DVec3::AXES.map(|axis| self.at(place + axis) - self.at(place)))
    }

    /// A bit for each corner that is rock.
    pub fn pattern(&self) -> usize {
        (0..8).map(|corner| usize::from(self.0[corner] < 0.0) << corner).sum()
    }

    pub fn has_rock(&self) -> bool {
        self.0.iter().any(|&density| density < 0.0)
    }
}
