//! Where sight is worked out from, and how far and how finely.

use glam::DVec3;

use crate::lattice::grid::Scale;

/// An eye is at most this many metres from its viewer.
const EYE_RANGE: f64 = 4.0;
/// A sight holds while its viewer stays within this many metres of where it was.
pub const SIGHT_DRIFT: f64 = 2.0;
pub(super) const EYE_RADIUS: f64 = EYE_RANGE + SIGHT_DRIFT;
/// No line through an eye, with slopes of at most 1, has a greater offset.
pub(super) const MAX_OFFSET: f64 = EYE_RADIUS * std::f64::consts::SQRT_2;
/// Each level of blocks serves for up to this many of its tiles from the viewer. With more, a slab would be
/// too wide at the finest voxels.
const TILES_PER_LEVEL: f64 = 4.5;
/// A beam ends in the middle of a block, which is this many cells from its faces.
const HALF_BLOCK: f64 = 2.0;

/// A viewer, as sight needs to know it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lookout {
    /// In world metres.
    pub at: [f64; 3],
    /// It has meshes at least this many metres away along each axis, and no more than `slack` further
    /// but for the tiles that reach over that.
    pub range: [f64; 3],
    /// In metres.
    pub slack: f64,
    /// Level 0 reaches at least this many metres, and each further level twice as far.
    pub detail_radius: f64,
    /// How far simplifying may move a mesh, in its own cells.
    pub stray: f64,
}

impl Lookout {
    /// The level of the blocks at a depth in metres.
    pub(super) fn level_at(&self, depth: f64, scale: Scale) -> u8 {
        let serves = |&level: &u8| {
            let fine_meshes = self.reach_of(level + self.coarser_meshes(), scale);
            depth < (TILES_PER_LEVEL * scale.tile_size(level)).min(fine_meshes - 2.0 * EYE_RADIUS)
        };
        (0..).find(serves).expect("levels double")
    }

    /// How far a mesh may stray into a solid block, in blocks.
    pub(super) fn margin(&self) -> f64 {
        self.stray * f64::from(1 << self.coarser_meshes()) / (2.0 * HALF_BLOCK)
    }

    /// The box in which it has meshes wherever it drifts. Only rock in there can hide anything, since a
    /// line that leaves the meshes can come back behind their surface.
    pub(super) fn covered(&self) -> [DVec3; 2] {
        self.around(DVec3::from(self.range) - SIGHT_DRIFT)
    }

    /// A box around all the meshes that it may have.
    pub(super) fn extent(&self, scale: Scale) -> [DVec3; 2] {
        let range = DVec3::from(self.range) + self.slack + SIGHT_DRIFT;
        let is_enough = |&level: &u8| self.reach_of(level, scale) >= range.max_element();
        let coarsest = (0..scale.top_level()).find(is_enough).unwrap_or(scale.top_level());
        self.around(range + scale.tile_size(coarsest))
    }

    fn around(&self, half: DVec3) -> [DVec3; 2] {
        [DVec3::from(self.at) - half, DVec3::from(self.at) + half]
    }

    /// By how many levels the meshes may be coarser than the blocks that stand for them.
    fn coarser_meshes(&self) -> u8 {
        u8::from(2.0 * self.stray < HALF_BLOCK)
    }

    /// The metres within which its meshes are of a level or finer. Since neighbours differ by one level
    /// at most, that is never less than two tiles of each finer level.
    fn reach_of(&self, level: u8, scale: Scale) -> f64 {
        let balanced = 2.0 * (scale.tile_size(level) - scale.tile_size(0));
        balanced.max(self.detail_radius * f64::from(1 << level))
    }
}
