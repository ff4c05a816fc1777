use glam::DVec3;
use speleo_engine::{InputError, SIGHT_DRIFT, check_position};

/// The most viewers in a world.
pub const MAX_VIEWERS: usize = 256;

const MAX_DETAIL_RADIUS: f64 = 128.0;
const MAX_DISTANCE: f64 = 2048.0;

/// A place around which meshes and props are kept. Distances are half-sizes of boxes, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Viewer {
    /// In world metres.
    pub at: [f64; 3],
    /// Level 0 reaches at least this far, and each further level twice as far as the one before.
    pub detail_radius: f64,
    /// Some level reaches at least this far along X and Y.
    pub distance: f64,
    /// Some level reaches at least this far along Z.
    pub vertical_distance: f64,
    /// Wants only level 0 within `detail_radius`, and no props.
    pub collision_only: bool,
    /// Wants only the meshes and props that an eye within 4 m of it may see, and all within 8 m. It is
    /// for cameras: a body that needs ground out of sight gets a `collision_only` viewer.
    pub sight: bool,
}

impl Viewer {
    /// A camera with the default distances: 24, 200 and 48 m.
    pub fn new(at: [f64; 3]) -> Self {
        Self {
            at,
            detail_radius: 24.0,
            distance: 200.0,
            vertical_distance: 48.0,
            collision_only: false,
            sight: false,
        }
    }

    /// A body that needs ground within `radius`, and nothing to look at.
    pub fn collision(at: [f64; 3], radius: f64) -> Self {
        Self { detail_radius: radius, collision_only: true, ..Self::new(at) }
    }

    /// The same camera with [`sight`](Self::sight).
    pub fn with_sight(self) -> Self {
        Self { sight: true, ..self }
    }

    pub(crate) fn uses_sight(&self) -> bool {
        self.sight && !self.collision_only
    }

    /// The metres along each axis within which it wants meshes.
    pub(crate) fn range(&self) -> DVec3 {
        let far = DVec3::new(self.distance, self.distance, self.vertical_distance);
        if self.collision_only { DVec3::ZERO } else { far }.max(DVec3::splat(self.detail_radius))
    }

    /// Whether it differs from how it was by more than a short step.
    pub(crate) fn has_jumped_from(&self, before: &Self) -> bool {
        DVec3::from(self.at).distance(before.at.into()) > SIGHT_DRIFT
            || Self { at: before.at, ..*self } != *before
    }

    pub(crate) fn check(&self) -> Result<(), InputError> {
        check_position("a coordinate of a viewer", self.at)?;
        InputError::check("`detail_radius`", self.detail_radius, 0.0, MAX_DETAIL_RADIUS)?;
        InputError::check("`distance`", self.distance, 0.0, MAX_DISTANCE)?;
        InputError::check("`vertical_distance`", self.vertical_distance, 0.0, MAX_DISTANCE)
    }
}
