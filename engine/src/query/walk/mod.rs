//! The main route, and a walker that tests any route on the final field.

mod footing;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ahash::AHashSet;
use glam::{DVec3, IVec2};

use super::cursor::Cursor;
use crate::density::shape::subdivide;
use crate::lattice::error::InputError;
use crate::lattice::grid::{check_position, line_length};
use crate::world::snapshot::Snapshot;
use footing::{Footing, Spot};

/// The most metres between two points of a [`Route`].
const SPACING: f64 = 0.5;
/// The walker is sent to a point of its guide about this often, in metres.
const STAGE: f64 = 4.0;
/// It must come this near to each, and may stray this far from it on the way.
const ARRIVAL: f64 = 1.5;
const LEASH: f64 = 10.0;

/// The way from the spawn down through the strata.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// Foot positions on the generated floor, at most 0.5 m apart.
    pub points: Vec<[f64; 3]>,
    /// The slot in which it ends: at the last feature with `route`, or else in the spine room.
    pub last_slot: usize,
    /// False if it ends early, at a stratum that has no switchback.
    pub is_complete: bool,
    /// The metres of it on which the top of the walker's head is under water.
    pub submerged: f64,
}

/// What a walk found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// The walker arrived, by these standable spots.
    Connected(Vec<[f64; 3]>),
    /// There is no way on near the guide. This is as far as the walker got.
    Blocked([f64; 3]),
    /// The budget ran out here.
    Unknown([f64; 3]),
}

impl Snapshot {
    /// The main route. Edits do not move it; [`walk`](Self::walk) tells whether they block it.
    pub fn route(&self) -> Route {
        let generated = self.without_edits();
        let ((line, last_slot), mut cursor) = (self.plan.route_line(), Cursor::new(&generated));
        let mut feet = vec![DVec3::from(generated.spawn())];
        feet.extend(subdivide(&line, 0.8 * SPACING).into_iter().skip(1).map(|floor| {
            cursor.cast(floor + DVec3::Z * 0.6, floor - DVec3::Z).map_or(floor, |hit| hit.at.into())
        }));
        let feet = subdivide(&feet, 0.999 * SPACING);
        Route {
            submerged: self.submerged_length(&feet),
            points: feet.into_iter().map(Into::into).collect(),
            last_slot,
            is_complete: last_slot + 1 == self.plan.strata().len(),
        }
    }

    /// Each step is judged at its middle.
    fn submerged_length(&self, feet: &[DVec3]) -> f64 {
        let height = self.plan.spec().def().walker.height.metres();
        let is_submerged = |ends: &&[DVec3]| {
            let head = ends[0].z.midpoint(ends[1].z) + height;
            let stratum = self.plan.strata_between(head, head).last();
            stratum.and_then(|stratum| stratum.water_height()).is_some_and(|water| head < water)
                || (self
                    .plan
                    .lake_at(self.scale().nearest_voxel(ends[0].midpoint(ends[1]).with_z(head))))
                .is_some_and(|lake| head < lake.placement.origin.z)
        };
        let steps = feet.windows(2).filter(is_submerged);
        // An empty `sum` is minus zero.
        steps.fold(0.0, |length, ends| length + ends[0].distance(ends[1]))
    }

    /// Walks the world's `walker` over the edited field, voxel by voxel, from the first point of a
    /// guide to the last. The guide only says where to look: the walker keeps within 10 m of it.
    /// `budget` is the most spots to stand on.
    pub fn walk(&self, guide: &[[f64; 3]], mut budget: usize) -> Result<Verdict, InputError> {
        let guide = guide.iter().map(|&point| check_position("a coordinate of a guide", point));
        let guide = guide.collect::<Result<Vec<_>, _>>()?;
        let length = line_length(&guide);
        InputError::check("a guide's length", length, 0.0, crate::lattice::grid::MAX_COORDINATE)?;
        let Some((&start, &end)) = guide.first().zip(guide.last()) else {
            return Ok(Verdict::Connected(Vec::new()));
        };

        let mut footing = Footing::new(self);
        let Some(mut here) = footing.spot_near(start) else {
            self.check_around([start; 2], STAGE)?;
            return Ok(Verdict::Blocked(start.into()));
        };
        let (mut walked, mut last_goal) = (vec![here.position.into()], start);
        for goal in subdivide(&guide, STAGE / 4.0) {
            if goal.distance(last_goal) < STAGE && goal != end {
                continue;
            }
            last_goal = goal;
            let found = search(&mut footing, here, goal, &mut budget);
            self.check_around([here.position, goal], LEASH)?;
            match found {
                Ok(spots) => {
                    here = spots.last().copied().unwrap_or(here);
                    walked.extend(spots.iter().map(|spot| spot.position.to_array()));
                }
                Err(nearest) if budget == 0 => return Ok(Verdict::Unknown(nearest.into())),
                Err(nearest) => return Ok(Verdict::Blocked(nearest.into())),
            }
        }
        Ok(Verdict::Connected(walked))
    }
}

/// The spots that lead from `start` to near `goal`, or else the nearest that can be reached.
fn search(
    footing: &mut Footing<'_>,
    start: Spot,
    goal: DVec3,
    budget: &mut usize,
) -> Result<Vec<Spot>, DVec3> {
    let distance = |spot: &Spot| spot.position.distance(goal);
    // Each spot with the index of the one that led to it.
    let (mut spots, mut seen) = (vec![(start, 0)], AHashSet::from([start.voxel]));
    let (mut open, mut nearest) = (BinaryHeap::from([Reverse((0, 0))]), start);
    while let Some(Reverse((_, index))) = open.pop().filter(|_| *budget > 0) {
        *budget -= 1;
        let here = spots[index].0;
        if distance(&here) <= ARRIVAL {
            let trail = std::iter::successors(Some(index), |&at| Some(spots[at].1))
                .take_while(|&at| at > 0);
            return Ok(trail.map(|at| spots[at].0).collect::<Vec<_>>().into_iter().rev().collect());
        }
        nearest = if distance(&here) < distance(&nearest) { here } else { nearest };
        for way in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            if let Some(next) = footing
                .step(here, way)
                .filter(|next| distance(next) <= LEASH && seen.insert(next.voxel))
            {
                open.push(Reverse((distance(&next).to_bits(), spots.len())));
                spots.push((next, index));
            }
        }
    }
    Err(nearest.position)
}
