//! The nearest point of the surface.

use glam::{DVec3, IVec3};

use super::cursor::Cursor;
use super::ray::Hit;
use super::surface::{Surfaces, unpaused};
use super::sweep::nearest_pair;
use crate::lattice::error::InputError;
use crate::lattice::grid::{TILE_CELLS, VoxelBox, check_position};
use crate::world::snapshot::Snapshot;

/// The furthest that [`Snapshot::closest`] and [`Snapshot::find`] look, in metres.
pub(super) const MAX_WITHIN: f64 = 64.0;
/// The square of the most voxels from a point of a triangle to its nearest vertex, and a little more.
const SPREAD_SQUARED: f64 = 1.0;

impl Snapshot {
    /// The nearest point of the level-0 triangles within so many metres, up to 64. The distance is
    /// negative from inside rock, and the normal points to the air.
    pub fn closest(&self, at: [f64; 3], within: f64) -> Result<Option<Hit>, InputError> {
        let at = check_position("a coordinate of `at`", at)?;
        InputError::check("`within`", within, 0.0, MAX_WITHIN)?;
        let (size, origin) = (self.scale().voxel_size(), self.scale().voxel_below(at));
        let (place, mut cursor) = (at / size - origin.as_dvec3(), Cursor::new(self));
        let mut nearest: Option<(f64, DVec3, DVec3)> = None;
        for cell in cells_near_nearest(self, origin, place, within / size) {
            for triangle in cursor.corners(cell).triangles() {
                let [a, b, c] = triangle.map(|corner| corner + (cell - origin).as_dvec3());
                let [_, point] = nearest_pair([place; 2], [a, b, c]);
                if nearest.is_none_or(|(least, ..)| point.distance(place) < least) {
                    nearest = Some((
                        point.distance(place),
                        point,
                        (b - a).cross(c - a).normalize_or(DVec3::Z),
                    ));
                }
            }
        }
        let hit =
            nearest.filter(|&(voxels, ..)| voxels * size <= within).map(|(voxels, point, face)| {
                // Within a voxel, the field and the triangles may disagree on the side.
                let is_inside = if voxels < 0.5 {
                    (place - point).dot(face) < 0.0
                } else {
                    cursor.density(at) < 0.0
                };
                let side = if is_inside { -1.0 } else { 1.0 };
                let normal = if voxels > 1e-6 { (place - point) * (side / voxels) } else { face };
                let at = (origin.as_dvec3() + point) * size;
                Hit {
                    at: at.into(),
                    normal: normal.into(),
                    distance: side * voxels * size,
                    material: cursor.material(at, true),
                }
            });
        self.check_around([at; 2], hit.as_ref().map_or(within, |hit| hit.distance.abs()))?;
        Ok(hit)
    }
}

/// The cells that may hold the nearest triangle within `range`. All are in voxels, `place` from `origin`.
fn cells_near_nearest(snapshot: &Snapshot, origin: IVec3, place: DVec3, range: f64) -> Vec<IVec3> {
    let (mut surfaces, mut near) = (Surfaces::new(snapshot), Vec::new());
    // The square of the distance within which a vertex of that triangle must be.
    let mut limit = range * range + SPREAD_SQUARED;
    for (distance, index) in cubes_by_distance(origin, place, TILE_CELLS, range + 2.0) {
        // An edge reaches a voxel past the tile that it starts in.
        if (distance - 1.0).max(0.0) * (distance - 1.0) > limit {
            break;
        }
        for &crossing in unpaused(surfaces.get(index)).crossings() {
            let vertex = crossing.place(index * TILE_CELLS - origin);
            let squared = vertex.distance_squared(place);
            if squared <= limit {
                limit = limit.min(squared + SPREAD_SQUARED);
                near.push((
                    squared,
                    origin + vertex.floor().as_ivec3(),
                    usize::from(crossing.axis),
                ));
            }
        }
        surfaces.tidy();
    }
    let around = |&(_, first, axis): &(f64, IVec3, usize)| {
        VoxelBox { min: first - 1 + IVec3::AXES[axis], max: first }.points()
    };
    let mut cells: Vec<_> = near.iter().filter(|near| near.0 <= limit).flat_map(around).collect();
    cells.sort_unstable_by_key(IVec3::to_array);
    cells.dedup();
    cells
}

/// The indices of the cubes, `edge` points wide, that have a lattice point within `range` of a place, nearest
/// first and each after its distance. All are in voxels, the place from `origin`.
pub(super) fn cubes_by_distance(
    origin: IVec3,
    place: DVec3,
    edge: i32,
    range: f64,
) -> Vec<(f64, IVec3)> {
    let distance = |index: IVec3| {
        let min = (index * edge - origin).as_dvec3();
        place.distance(place.clamp(min, min + f64::from(edge - 1)))
    };
    let cubes = VoxelBox::around(origin, range as i32 + 2).in_cubes_of(edge).points();
    let mut cubes: Vec<_> =
        cubes.map(|index| (distance(index), index)).filter(|cube| cube.0 <= range).collect();
    cubes.sort_by(|a, b| a.0.total_cmp(&b.0));
    cubes
}
