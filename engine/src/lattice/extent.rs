//! Boxes in metres.

use glam::DVec3;

use super::grid::MAX_COORDINATE;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Extent {
    pub min: DVec3,
    pub max: DVec3,
}

impl Extent {
    pub fn around(center: DVec3, half: f64) -> Self {
        Self { min: center - half, max: center + half }
    }

    pub fn over(points: &[DVec3]) -> Self {
        let (min, max) = points
            .iter()
            .fold((DVec3::MAX, DVec3::MIN), |(min, max), &point| (min.min(point), max.max(point)));
        Self { min, max }
    }

    /// Cut to a box whose corners fit the lattice's whole numbers, and that holds every tile.
    pub fn within_world(self) -> Self {
        let most = DVec3::splat(2.0 * MAX_COORDINATE);
        Self { min: self.min.clamp(-most, most), max: self.max.clamp(-most, most) }
    }

    /// How far it reaches from the origin.
    pub fn radius(self) -> f64 {
        self.min.abs().max(self.max.abs()).length()
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    pub fn contains(self, point: DVec3) -> bool {
        self.overlaps(Self { min: point, max: point })
    }
}
