//! Finds the first rock along a line, exactly, cell by cell.

use std::sync::Arc;

use glam::{DVec3, IVec3};

use super::cursor::{Corners, Cursor};
use crate::lattice::error::InputError;
use crate::lattice::grid::check_position;
use crate::world::snapshot::Snapshot;

/// The longest ray, in metres.
pub const MAX_RAY_LENGTH: f64 = 20_000.0;

/// Where a ray or a capsule meets rock.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// In world metres.
    pub at: [f64; 3],
    /// A unit vector toward the air.
    pub normal: [f64; 3],
    /// How far the ray or the capsule went, in metres.
    pub distance: f64,
    /// The rock type.
    pub material: Arc<str>,
}

impl Snapshot {
    /// The first point from `from` to `to` where the field falls below zero.
    ///
    /// A ray that starts in rock hits at distance 0, even if it has no length. Deep in rock, the
    /// normal points back along the ray, or up if there is no ray.
    pub fn raycast(&self, from: [f64; 3], to: [f64; 3]) -> Result<Option<Hit>, InputError> {
        let from = check_position("a coordinate of `from`", from)?;
        let to = check_position("a coordinate of `to`", to)?;
        InputError::check("a ray's length", from.distance(to), 0.0, MAX_RAY_LENGTH)?;
        let hit = Cursor::new(self).cast(from, to);
        self.check_along([from, hit.as_ref().map_or(to, |hit| hit.at.into())], 0.0)?;
        Ok(hit)
    }
}

impl Cursor<'_> {
    pub(super) fn cast(&mut self, from: DVec3, to: DVec3) -> Option<Hit> {
        let size = self.snapshot.scale().voxel_size();
        let (start, span) = (from / size, (to - from) / size);
        let mut cell = start.floor().as_ivec3();
        // Times run from 0 at `from` to 1 at `to`.
        let mut entry = 0.0;
        loop {
            let local = start - cell.as_dvec3();
            let wall = DVec3::select(span.cmpgt(DVec3::ZERO), DVec3::ONE, DVec3::ZERO);
            let exits =
                DVec3::select(span.cmpeq(DVec3::ZERO), DVec3::INFINITY, (wall - local) / span);
            let exit = exits.min_element().clamp(entry, 1.0);
            if !self.is_open(cell) {
                let corners = self.corners(cell);
                let place = |time: f64| (local + span * time).clamp(DVec3::ZERO, DVec3::ONE);
                if let Some(share) = first_rock(&corners, place(entry), place(exit)) {
                    let time = entry + (exit - entry) * share;
                    let (at, back) = (from + (to - from) * time, (-span).normalize_or(DVec3::Z));
                    let gradient = corners.gradient(place(time));
                    let normal = if gradient.length() > 1e-9 { gradient.normalize() } else { back };
                    let (distance, material) = (from.distance(to) * time, self.material(at, true));
                    return Some(Hit { at: at.into(), normal: normal.into(), distance, material });
                }
            }
            if exit >= 1.0 {
                return None;
            }
            let axis = exits.min_position();
            cell += IVec3::AXES[axis] * span[axis].signum() as i32;
            entry = exit;
        }
    }
}

/// The share of the way through a cell at which the density first falls below zero.
fn first_rock(corners: &Corners, entry: DVec3, exit: DVec3) -> Option<f64> {
    if !corners.has_rock() {
        return None;
    }
    let density = |share: f64| corners.at(entry + (exit - entry) * share);
    // Along a line the density is a cubic, so it is monotonic between its turning points.
    let [f0, f1, f2, f3] = [0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0].map(density);
    let a = 13.5 * (f3 - 3.0 * f2 + 3.0 * f1 - f0);
    let b = 9.0 * (2.0 * f0 - 5.0 * f1 + 4.0 * f2 - f3);
    let c = f3 - 4.5 * f2 + 9.0 * f1 - 5.5 * f0;
    let q = -0.5 * (b + (b * b - 4.0 * a * c).sqrt().copysign(b));
    let inside = |share: f64| if (0.0..1.0).contains(&share) { share } else { 1.0 };
    let (first, second) = (inside(q / a), inside(c / q));

    let stops = [0.0, first.min(second), first.max(second), 1.0];
    let found = stops.iter().position(|&share| density(share) < 0.0)?;
    let (mut air, mut rock) = (stops[found.saturating_sub(1)], stops[found]);
    for _ in 0..32 {
        let middle = (air + rock) / 2.0;
        *if density(middle) < 0.0 { &mut rock } else { &mut air } = middle;
    }
    Some(air)
}
