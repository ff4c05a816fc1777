use std::f64::consts::PI;

use glam::DVec3;

use super::ChunkCoord;
use crate::error::InputError;
use crate::grid::{Scale, TILE_CELLS, VoxelBox, check_position};

/// The largest edit, in cubic metres.
const MAX_VOLUME: f64 = 50_000.0;
/// The smallest size of a brush, in metres.
const MIN_SIZE: f64 = 1e-6;
/// An edit also shapes the field this many voxels outside its brush, where normals read it.
const BAND: f64 = 3.0;

/// One change to the terrain.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edit {
    /// What it does.
    pub action: Action,
    /// Where.
    pub brush: Brush,
}

/// What an edit does inside its brush.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Makes air.
    Carve,
    /// Makes rock.
    Fill,
}

/// The shape of an edit, in world metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Brush {
    /// A ball.
    Sphere {
        /// Its middle.
        center: [f64; 3],
        /// Its radius.
        radius: f64,
    },
}

impl Edit {
    /// Turns the brush's inside to air.
    pub fn carve(brush: Brush) -> Self {
        Self { action: Action::Carve, brush }
    }

    /// Turns the brush's inside to rock.
    pub fn fill(brush: Brush) -> Self {
        Self { action: Action::Fill, brush }
    }

    /// Refuses a brush that is not finite, has no size, is too large or is out of bounds.
    pub fn check(&self) -> Result<(), InputError> {
        let Brush::Sphere { center, radius } = self.brush;
        check_position("a coordinate of the center", center)?;
        InputError::check("the radius", radius, MIN_SIZE, crate::MAX_COORDINATE)?;
        let volume = 4.0 / 3.0 * PI * radius * radius * radius;
        InputError::check("an edit's volume in cubic metres", volume, 0.0, MAX_VOLUME)
    }

    /// The chunks that an edit may change, in order. It must have passed its [check](Self::check).
    pub fn chunks(&self, scale: Scale) -> impl Iterator<Item = ChunkCoord> + use<> {
        self.brush.cubes(scale, TILE_CELLS, None).map(|index| ChunkCoord(index.into()))
    }
}

impl Brush {
    /// The distance to the surface, positive inside. `None` where the brush has no effect.
    pub(super) fn depth(&self, scale: Scale, point: DVec3) -> Option<f64> {
        Some(self.exact_depth(point)).filter(|&depth| depth > -BAND * scale.voxel_size())
    }

    fn exact_depth(&self, point: DVec3) -> f64 {
        let Self::Sphere { center, radius } = *self;
        radius - point.distance(center.into())
    }

    /// The indices of the lattice's cubes, `edge` points wide, that it may change.
    pub(super) fn cubes(
        self,
        scale: Scale,
        edge: i32,
        within: Option<VoxelBox>,
    ) -> impl Iterator<Item = glam::IVec3> + use<> {
        let Self::Sphere { center, radius } = self;
        let band = BAND * scale.voxel_size();
        let all =
            scale.enclose(DVec3::from(center) - radius - band, DVec3::from(center) + radius + band);
        let half = DVec3::splat(f64::from(edge - 1) * scale.voxel_size() / 2.0);
        let cubes = within.map_or(all, |within| all.intersection(within)).in_cubes_of(edge);
        cubes.points().filter(move |&cube| {
            self.exact_depth(scale.metres(cube * edge) + half) > -band - half.length()
        })
    }
}
