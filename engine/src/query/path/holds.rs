//! Whether a path can still be followed.

use glam::{DVec3, IVec2, Vec3Swizzles};

use super::ends::nodes_within;
use super::line::below;
use super::map::Map;
use super::{Gait, Mover};
use crate::density::shape::subdivide;
use crate::lattice::error::InputError;
use crate::lattice::grid::check_position;
use crate::query::surface::{STEPS, Sliced, unpaused};
use crate::world::snapshot::Snapshot;

/// The most points, and the most metres between two of them.
const MAX_POINTS: f64 = (1 << 20) as f64;
const MAX_GAP: f64 = 16.0;

impl Snapshot {
    /// How many of a path's points, from its first, a mover can still follow: all of them if no edit has
    /// barred the way or taken the ground from it. It looks only at the path's own places.
    pub fn path_holds(&self, points: &[[f64; 3]], mover: &Mover) -> Result<usize, InputError> {
        InputError::check("the number of a path's points", points.len() as f64, 0.0, MAX_POINTS)?;
        let mut map = Map::new(self, mover.size(self)?);
        let mut last = points.first().copied().map_or(DVec3::ZERO, DVec3::from);
        for (index, &point) in points.iter().enumerate() {
            let point = check_position("a coordinate of a path", point)?;
            InputError::check(
                "the distance between two points of a path",
                last.distance(point),
                0.0,
                MAX_GAP,
            )?;
            let between = subdivide(&[map.to_place(last), map.to_place(point)], 1.0);
            let new = &between[usize::from(between.len() > 1)..];
            let holds = new.iter().all(|&place| unpaused(is_passable(&mut map, place)));
            map.check_around(point, MAX_GAP)?;
            if !holds {
                return Ok(index);
            }
            last = point;
            map.tidy();
        }
        Ok(points.len())
    }
}

/// Whether a node, or for a walker any stand, is as near to a place as one is to each point of a path.
fn is_passable(map: &mut Map, place: DVec3) -> Sliced<bool> {
    let corner = below(place);
    let columns = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|side| corner.xy() + side);
    let range = map.legs.range;
    for column in columns {
        let is_near = match map.size.gait {
            Gait::Walk => has_stand(map, column, place, range)?,
            _ => map.open_heights(column.extend(corner.z), 2)? != 0,
        };
        if is_near {
            return Ok(true);
        }
    }
    // A crawler's points are moved off the lattice until they touch the rock.
    Ok(map.size.gait == Gait::Crawl && !nodes_within(map, place, 2.0)?.is_empty())
}

/// A place on a drop is up to `range` steps above its stand. Any tile with ground that near may know that.
fn has_stand(map: &mut Map, column: IVec2, place: DVec3, range: i32) -> Sliced<bool> {
    let (voxels, reach) = (f64::from(range / STEPS + 1), f64::from(map.legs.stride - 1));
    let aside =
        [DVec3::ZERO, DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y].map(|side| side * reach);
    for near in [1.0, -voxels, voxels]
        .into_iter()
        .flat_map(|up| aside.map(|aside| place + aside + DVec3::Z * up))
    {
        let (stands, base) = map.stands(column, below(near))?;
        let height = ((place.z - f64::from(base)) * f64::from(STEPS)) as i32;
        if stands.iter().any(|stand| {
            (-STEPS..=range).contains(&(height - stand.rest)) && height <= stand.top + STEPS
        }) {
            return Ok(true);
        }
    }
    Ok(false)
}
