//! The nearest rock of one type.

use glam::IVec3;

use super::closest::{MAX_WITHIN, cubes_by_distance};
use super::cursor::Cursor;
use super::error::QueryError;
use crate::lattice::error::InputError;
use crate::lattice::grid::{TILE_CELLS, VoxelBox, check_position};
use crate::world::edits::{BRICK_EDGE, Brick};
use crate::world::field::Generated;
use crate::world::open::OpenBrick;
use crate::world::snapshot::Snapshot;

impl Snapshot {
    /// The nearest lattice point within so many metres, up to 64, that is rock of a type; or `at` itself, if
    /// that is.
    pub fn find(
        &self,
        at: [f64; 3],
        material: &str,
        within: f64,
    ) -> Result<Option<[f64; 3]>, QueryError> {
        let at = check_position("a coordinate of `at`", at)?;
        InputError::check("`within`", within, 0.0, MAX_WITHIN)?;
        let rock = self.rock_number(material).ok_or_else(|| QueryError::NoSuchRock {
            name: material.to_owned(),
            hint: self.rock_hint(material),
        })?;
        let mut cursor = Cursor::new(self);
        if cursor.density(at) < 0.0 && *cursor.material(at, true) == *material {
            self.check_around([at; 2], 0.0)?;
            return Ok(Some(at.into()));
        }
        let (size, origin) = (self.scale().voxel_size(), self.scale().voxel_below(at));
        let (place, mut field) = (at / size - origin.as_dvec3(), Generated::new(self));
        let (mut limit, mut nearest) = (within / size, None);
        for (distance, tile) in cubes_by_distance(origin, place, TILE_CELLS, limit) {
            if distance > limit {
                break;
            }
            let points = VoxelBox::cube(tile * TILE_CELLS, TILE_CELLS);
            for first in points.in_cubes_of(BRICK_EDGE).points().map(|index| index * BRICK_EDGE) {
                let min = (first - origin).as_dvec3();
                if place.distance(place.clamp(min, min + f64::from(BRICK_EDGE - 1))) > limit {
                    continue;
                }
                let own = OpenBrick::new(self, first, &mut field)
                    .rock_types(self)
                    .of_types(|own| own == rock);
                for point in own.indices().map(|index| Brick::voxel(first, index)) {
                    let distance = (point - origin).as_dvec3().distance(place);
                    if distance < limit || distance == limit && nearest.is_none() {
                        (limit, nearest) = (distance, Some(point));
                    }
                }
            }
        }
        self.check_around([at; 2], limit * size)?;
        Ok(nearest.map(|point: IVec3| self.scale().metres(point).into()))
    }
}
