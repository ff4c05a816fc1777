//! Whether a walker or a flier can go straight from one place to another, off the lattice.
//!
//! It can where all the nodes around each point of the line are there, since their clearance covers what
//! lies between them.

use glam::{DVec2, DVec3, IVec2, IVec3, Vec3Swizzles};

use super::legs::{Stand, Stride};
use super::map::Map;
use crate::query::surface::{STEPS, Sliced};

/// The most voxels between two points that are tested.
const SPACING: f64 = 0.7;

/// The capsule at rest between columns.
pub(super) struct Footing {
    /// Its place's Z, in voxels.
    pub height: f64,
    /// The nearest column, and its stand with heights from the Z `base`.
    column: IVec2,
    stand: Stand,
    base: i32,
}

impl Map {
    /// Adds the places after `from`, up to `to`. Returns false, having added some, if the way is barred.
    pub(super) fn fly_straight(
        &mut self,
        from: DVec3,
        to: DVec3,
        places: &mut Vec<DVec3>,
    ) -> Sliced<bool> {
        let count = (from.distance(to) / SPACING).ceil() as u32;
        for index in 1..=count {
            if !self.can_hover(from.lerp(to, f64::from(index) / f64::from(count)))? {
                return Ok(false);
            }
        }
        places.push(to);
        Ok(true)
    }

    pub(super) fn can_hover(&mut self, place: DVec3) -> Sliced<bool> {
        let (lowest, count) = (below(place).z, 1 + i32::from(place.z != f64::from(below(place).z)));
        for (column, _) in columns_around(place.xy()) {
            if self.open_heights(column.extend(lowest), count)? != (1 << count) - 1 {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The same over the ground. `from` must be over a foothold.
    pub(super) fn walk_straight(
        &mut self,
        from: DVec3,
        to: DVec3,
        places: &mut Vec<DVec3>,
    ) -> Sliced<bool> {
        let (legs, count) = (self.legs, (from.xy().distance(to.xy()) / SPACING).ceil() as u32);
        let Some(mut last) = self.footing(from)?.filter(Footing::is_foothold) else {
            return Ok(false);
        };
        // Heights count from the first stand's base.
        let (base, mut stride) = (last.base, Stride::new(last.stand.ground.unwrap_or(0)));
        for index in 1..=count {
            let at = from.xy().lerp(to.xy(), f64::from(index) / f64::from(count));
            let Some(next) = self.footing(at.extend(last.height))? else { return Ok(false) };
            let (stand, voxels) =
                (next.stand_from(base), (next.column - last.column).as_vec2().length());
            stride = match stand.ground {
                _ if voxels == 0.0 => stride,
                Some(ground) if stride.end(ground, voxels, &legs).forth => Stride::new(ground),
                None if stride.length + voxels < legs.stride as f32 => {
                    stride.over(stand, voxels, &legs)
                }
                _ => return Ok(false),
            };
            places.push(at.extend(next.height));
            last = next;
        }
        Ok(last.is_foothold() && (last.height - to.z).abs() < 0.5)
    }

    /// Near the Z of a place, if the columns around it have stands that are about level with each other.
    pub(super) fn footing(&mut self, place: DVec3) -> Sliced<Option<Footing>> {
        /// The most steps between the stands around one place. Past that it is on the brink of a drop.
        const MAX_TILT: i32 = 3 * STEPS;
        let near = below(place.with_z(place.z + 1.0));
        let mut nearest: Option<(f64, IVec2, Stand, i32)> = None;
        let (mut sum, mut span, mut top) = (0.0, [i32::MAX, i32::MIN], i32::MAX);
        for (column, weight) in columns_around(place.xy()) {
            let (stands, base) = self.stands(column, near)?;
            let height = ((place.z - f64::from(base)) * f64::from(STEPS)) as i32;
            let stand = stands
                .iter()
                .filter(|stand| stand.top >= height)
                .min_by_key(|stand| (stand.rest - height).abs());
            let Some(&stand) = stand.filter(|stand| (stand.rest - height).abs() <= MAX_TILT) else {
                return Ok(None);
            };
            (sum, top) = (sum + weight * f64::from(stand.rest), top.min(stand.top));
            span = [span[0].min(stand.rest), span[1].max(stand.rest)];
            if nearest.is_none_or(|(most, ..)| weight > most) {
                nearest = Some((weight, column, stand, base));
            }
        }
        Ok(nearest.filter(|_| span[1] <= top && span[1] - span[0] <= MAX_TILT).map(
            |(_, column, stand, base)| Footing {
                height: f64::from(base) + sum / f64::from(STEPS),
                column,
                stand,
                base,
            },
        ))
    }
}

impl Footing {
    pub fn is_foothold(&self) -> bool {
        self.stand.ground.is_some()
    }

    /// With its heights from another Z.
    fn stand_from(&self, base: i32) -> Stand {
        let (Stand { rest, top, ground }, shift) = (self.stand, (self.base - base) * STEPS);
        Stand { rest: rest + shift, top: top + shift, ground: ground.map(|ground| ground + shift) }
    }
}

/// The lattice point at or under a place on each axis.
#[inline]
pub(super) fn below(place: DVec3) -> IVec3 {
    let truncated = place.as_ivec3();
    truncated - IVec3::from(truncated.as_dvec3().cmpgt(place))
}

/// One, two or four, each with its weight.
#[inline]
fn columns_around(at: DVec2) -> impl Iterator<Item = (IVec2, f64)> {
    let first = below(at.extend(0.0)).xy();
    let share = at - first.as_dvec2();
    let corners = [(0, 1.0 - share.y), (1, share.y)].into_iter().flat_map(move |(y, weight)| {
        [(0, 1.0 - share.x), (1, share.x)].map(|(x, own)| (first + IVec2::new(x, y), own * weight))
    });
    corners.filter(|&(_, weight)| weight > 1e-9)
}
