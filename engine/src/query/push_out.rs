//! The nearest place at which a capsule is clear of rock.

use ahash::AHashMap;
use glam::{DVec3, IVec2, IVec3};

use super::clearance::{Body, gaps};
use super::surface::{STEPS, Surfaces, unpaused};
use crate::lattice::error::InputError;
use crate::lattice::grid::{TILE_CELLS, VoxelBox, check_position};
use crate::world::snapshot::Snapshot;

/// In metres.
const MAX_WITHIN: f64 = 32.0;
/// It ends this many metres clear, so that a host's rounding leaves it so.
const CLEARANCE: f64 = 0.001;
/// The most sweeps with which a place on the lattice is brought nearer.
const MAX_SLIDES: usize = 6;

struct Capsule<'a> {
    snapshot: &'a Snapshot,
    radius: f64,
    /// From its centre to an end of its axis.
    half: f64,
}

impl Snapshot {
    /// The nearest centre within so many metres, up to 32, at which an upright capsule is clear of rock. Its
    /// radius is from 0.001 to 4 m, and its whole height from twice that to 16 m.
    pub fn push_out(
        &self,
        at: [f64; 3],
        radius: f64,
        height: f64,
        within: f64,
    ) -> Result<Option<[f64; 3]>, InputError> {
        let at = check_position("a coordinate of `at`", at)?;
        InputError::check("`radius`", radius, 0.001, 4.0)?;
        InputError::check("`height`", height, 2.0 * radius, 16.0)?;
        InputError::check("`within`", within, 0.0, MAX_WITHIN)?;
        let capsule = Capsule { snapshot: self, radius, half: height / 2.0 - radius };
        if capsule.sweep(at, DVec3::ZERO)?.is_none() {
            return Ok(Some(at.into()));
        }
        // A place on the lattice is up to two voxels further than the nearest.
        let (slack, mut surfaces) = (2.0 * self.scale().voxel_size(), Surfaces::new(self));
        let mut range = radius + slack;
        let start = loop {
            match capsule.nearest_in_columns(&mut surfaces, at, range.min(within + slack))? {
                None if range < within + slack => range *= 2.0,
                found => break found,
            }
        };
        let nearest = start.map(|start| capsule.slide(start, at)).transpose()?;
        self.check_around([at; 2], range + height)?;
        Ok(nearest.filter(|nearest| nearest.distance(at) <= within).map(Into::into))
    }
}

impl Capsule<'_> {
    /// How far it gets, and the normal there.
    fn sweep(&self, center: DVec3, motion: DVec3) -> Result<Option<(f64, DVec3)>, InputError> {
        let axis = [-self.half, self.half].map(|up| (center + DVec3::Z * up).into());
        let hit = self.snapshot.sweep_capsule(axis, self.radius, motion.into())?;
        Ok(hit.map(|hit| (hit.distance, hit.normal.into())))
    }

    /// The nearest clear centre on any of the lattice's columns, within `range` metres.
    fn nearest_in_columns(
        &self,
        surfaces: &mut Surfaces,
        at: DVec3,
        range: f64,
    ) -> Result<Option<DVec3>, InputError> {
        let (scale, lower) = (self.snapshot.scale(), at - DVec3::Z * self.half);
        let places = scale.enclose(lower - range, lower + range);
        let body = Body::new(self.radius, 2.0 * (self.half + self.radius), scale);
        let (columns, width) =
            (unpaused(body.columns(surfaces, places)), places.max.x - places.min.x + 1);
        let height =
            ((lower.z / scale.voxel_size() - f64::from(places.min.z)) * f64::from(STEPS)) as i32;
        let mut candidates = Vec::new();
        for (index, barred) in (0..).zip(&columns) {
            let first = places.min + IVec2::new(index % width, index / width).extend(0);
            for steps in gaps(barred).map(|[low, high]| height.clamp(low, high)) {
                let up = f64::from(steps) / f64::from(STEPS) * scale.voxel_size() + self.half;
                let center = scale.metres(first) + DVec3::Z * up;
                let point = first + IVec3::Z * (steps + STEPS / 2).div_euclid(STEPS);
                candidates.extend((center.distance(at) <= range).then_some((center, point)));
            }
        }
        let tiles = VoxelBox { min: places.min, max: places.max + 1 };
        unpaused(surfaces.gather(tiles));
        let signs: AHashMap<_, _> = tiles
            .in_cubes_of(TILE_CELLS)
            .points()
            .map(|index| (index, surfaces.rock_in(index)))
            .collect();
        candidates
            .retain(|&(_, point)| !signs[&(point >> TILE_CELLS.ilog2())](point & (TILE_CELLS - 1)));
        candidates.sort_by(|a, b| a.0.distance_squared(at).total_cmp(&b.0.distance_squared(at)));
        for (center, _) in candidates {
            if self.sweep(center, DVec3::ZERO)?.is_none() {
                return Ok(Some(center));
            }
        }
        Ok(None)
    }

    /// Moves a clear capsule toward a goal, along whatever it meets.
    fn slide(&self, mut center: DVec3, goal: DVec3) -> Result<DVec3, InputError> {
        let (mut motion, mut last_normal) = (goal - center, None);
        for _ in 0..MAX_SLIDES {
            let Some((distance, normal)) = self.sweep(center, motion)? else {
                return Ok(center + motion);
            };
            center += motion.normalize_or_zero() * (distance - CLEARANCE).max(0.0);
            let (wanted, crease) = (goal - center, last_normal.map(|last| normal.cross(last)));
            motion = match crease.filter(|crease| crease.length() > 0.1) {
                Some(crease) => wanted.project_onto(crease),
                None => wanted.reject_from_normalized(normal),
            };
            last_normal = Some(normal);
        }
        Ok(center)
    }
}
