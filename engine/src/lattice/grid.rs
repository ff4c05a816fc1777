//! The voxel lattice and the tiles laid over it.
//!
//! Inside the engine an `IVec3` is a lattice point and a `DVec3` is in world metres.

use std::fmt;

use glam::{DVec3, IVec3, Quat};

use crate::lattice::error::InputError;

/// Density is clamped to this many metres either side of zero, which gives shapes a finite reach.
pub(crate) const REACH: f32 = 4.0;

/// Density is rounded to this many steps a metre. Zero is air.
pub(crate) const STEPS_PER_METRE: f32 = 4096.0;

/// Cells along a tile's edge, at every level.
pub const TILE_CELLS: i32 = 32;

/// No coordinate may be further from zero, in metres.
pub const MAX_COORDINATE: f64 = 1e7;

/// The steps along a lattice point's six edges.
pub(crate) const NEIGHBORS: [IVec3; 6] =
    [IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y, IVec3::Z, IVec3::NEG_Z];

/// The longest tile edge in metres. It bounds the number of shapes that one job can meet.
const MAX_TILE_EDGE: f64 = 256.0;

/// Refuses a position that is not finite or is past [`MAX_COORDINATE`]. `what` names it.
pub fn check_position(what: &'static str, position: [f64; 3]) -> Result<DVec3, InputError> {
    for coordinate in position {
        InputError::check(what, coordinate, -MAX_COORDINATE, MAX_COORDINATE)?;
    }
    Ok(position.into())
}

/// Refuses a box with a corner that [`check_position`] refuses, or whose `max` is below its `min`.
pub fn check_box(min: [f64; 3], max: [f64; 3]) -> Result<(), InputError> {
    check_position("a coordinate of a box's lower corner", min)?;
    check_position("a coordinate of a box's upper corner", max)?;
    InputError::require(
        min[0] <= max[0],
        "a box's upper corner has a smaller X than its lower one",
    )?;
    InputError::require(
        min[1] <= max[1],
        "a box's upper corner has a smaller Y than its lower one",
    )?;
    InputError::require(min[2] <= max[2], "a box's upper corner has a smaller Z than its lower one")
}

/// Refuses a quaternion that is too short or too long to be scaled to unit length.
pub(crate) fn check_rotation(rotation: [f32; 4]) -> Result<(), InputError> {
    let length = Quat::from_array(rotation).as_dquat().length();
    InputError::check("the length of the rotation's quaternion", length, 1e-6, 1e6)
}

/// Converts between metres and one world's lattice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    voxel_size: f64,
}

impl Scale {
    pub(crate) fn new(voxel_size: f64) -> Self {
        Self { voxel_size }
    }

    /// Metres between lattice points.
    pub fn voxel_size(self) -> f64 {
        self.voxel_size
    }

    /// A tile's edge in metres.
    pub fn tile_size(self, level: u8) -> f64 {
        self.voxel_size * f64::from(TILE_CELLS << level)
    }

    /// The coarsest level of this world.
    pub fn top_level(self) -> u8 {
        (1..).take_while(|&level| self.tile_size(level) <= MAX_TILE_EDGE).last().unwrap_or(0)
    }

    /// A tile's lowest corner in world metres. Its mesh is relative to this.
    pub fn tile_origin(self, tile: TileCoord) -> [f64; 3] {
        self.metres(tile.first_voxel()).into()
    }

    /// The tiles of one level that overlap a box in metres. Touching its surface does not count,
    /// unless the box is flat.
    pub fn tiles_over(self, min: [f64; 3], max: [f64; 3], level: u8) -> TileBox {
        let size = self.tile_size(level);
        let min = (DVec3::from(min) / size).floor().as_ivec3();
        let max = ((DVec3::from(max) / size).ceil() - 1.0).as_ivec3().max(min);
        TileBox { level, min: min.into(), max: max.into() }
    }

    /// The edge of a tile's cells in metres.
    pub(crate) fn cell_size(self, level: u8) -> f64 {
        self.tile_size(level) / f64::from(TILE_CELLS)
    }

    /// A voxel in steps of density.
    pub(crate) fn voxel_steps(self) -> i16 {
        (self.voxel_size * f64::from(STEPS_PER_METRE)).round() as i16
    }

    pub(crate) fn metres(self, voxel: IVec3) -> DVec3 {
        voxel.as_dvec3() * self.voxel_size
    }

    pub(crate) fn voxel_below(self, metres: DVec3) -> IVec3 {
        // Unlike `floor`, this is no call on a CPU that lacks SSE4.
        let voxels = metres / self.voxel_size;
        let truncated = voxels.as_ivec3();
        truncated.saturating_sub(truncated.as_dvec3().cmpgt(voxels).into())
    }

    /// Halfway between two, it is the higher.
    pub(crate) fn nearest_voxel(self, metres: DVec3) -> IVec3 {
        (metres / self.voxel_size + 0.5).floor().as_ivec3()
    }

    /// A box of lattice points that encloses one in metres.
    pub(crate) fn enclose(self, min: DVec3, max: DVec3) -> VoxelBox {
        VoxelBox { min: self.voxel_below(min), max: self.voxel_below(max) + 1 }
    }
}

/// Names a tile: 32³ cells of 2^`level` voxels each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileCoord {
    /// 0 is the finest.
    pub level: u8,
    /// Counts tiles of this level from the world's origin.
    pub index: [i32; 3],
}

impl TileCoord {
    /// The tile of the next level that holds this one.
    #[doc(hidden)]
    pub fn parent(self) -> Self {
        Self { level: self.level + 1, index: self.index.map(|index| index >> 1) }
    }

    /// The eight tiles of the level below that fill this one. At level 0, the tile itself.
    #[doc(hidden)]
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.to_box().at_level(self.level.saturating_sub(1)).tiles()
    }

    /// The tile of the same level that is `offset` tiles away.
    #[doc(hidden)]
    pub fn neighbor(self, offset: [i32; 3]) -> Self {
        Self { index: (IVec3::from(self.index) + IVec3::from(offset)).into(), ..self }
    }

    /// A box of this tile alone.
    #[doc(hidden)]
    pub fn to_box(self) -> TileBox {
        TileBox { level: self.level, min: self.index, max: self.index }
    }

    /// Voxels between this tile's samples.
    pub(crate) fn step(self) -> i32 {
        1 << self.level
    }

    pub(crate) fn first_voxel(self) -> IVec3 {
        IVec3::from(self.index) * (TILE_CELLS << self.level)
    }

    /// The lattice points in it and on its faces.
    pub(crate) fn corners(self) -> VoxelBox {
        VoxelBox { min: self.first_voxel(), max: self.first_voxel() + (TILE_CELLS << self.level) }
    }
}

impl fmt::Display for TileCoord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.index;
        write!(f, "tile {} {x} {y} {z}", self.level)
    }
}

/// A box of tiles of one level, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileBox {
    /// The tiles' level.
    pub level: u8,
    /// The lowest index on each axis.
    pub min: [i32; 3],
    /// The highest index on each axis.
    pub max: [i32; 3],
}

impl TileBox {
    /// The tiles of another level that overlap this box.
    #[inline]
    #[doc(hidden)]
    pub fn at_level(self, level: u8) -> Self {
        let (up, down) = (level.saturating_sub(self.level), self.level.saturating_sub(level));
        let min = self.min.map(|index| index >> up << down);
        let max = self.max.map(|index| (((index >> up) + 1) << down) - 1);
        Self { level, min, max }
    }

    /// This box with `tiles` more on every side.
    #[doc(hidden)]
    pub fn grown(self, tiles: i32) -> Self {
        Self { min: self.min.map(|i| i - tiles), max: self.max.map(|i| i + tiles), ..self }
    }

    /// The least box that holds this one and another of the same level.
    #[doc(hidden)]
    pub fn union(self, other: Self) -> Self {
        let min = IVec3::from(self.min).min(other.min.into()).into();
        Self { min, max: IVec3::from(self.max).max(other.max.into()).into(), ..self }
    }

    /// The tiles that are in this box and in another of the same level, if any is.
    #[doc(hidden)]
    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let VoxelBox { min, max } = self.indices().intersection(other.indices());
        min.cmple(max).all().then(|| Self { min: min.into(), max: max.into(), ..self })
    }

    #[inline]
    fn indices(self) -> VoxelBox {
        VoxelBox { min: self.min.into(), max: self.max.into() }
    }

    /// Whether a tile of any level shares volume with this box.
    #[inline]
    #[doc(hidden)]
    pub fn overlaps(self, tile: TileCoord) -> bool {
        let level = self.level.max(tile.level);
        let (own_shift, tile_shift) = (level - self.level, level - tile.level);
        (0..3).all(|axis| {
            let range = self.min[axis] >> own_shift..=self.max[axis] >> own_shift;
            range.contains(&(tile.index[axis] >> tile_shift))
        })
    }

    /// The number of tiles, saturating.
    pub fn count(self) -> u64 {
        let edge = |axis: usize| u64::from(self.max[axis].abs_diff(self.min[axis])) + 1;
        edge(0).saturating_mul(edge(1)).saturating_mul(edge(2))
    }

    /// Every tile, in the order of [`TileCoord`].
    pub fn tiles(self) -> impl Iterator<Item = TileCoord> {
        self.indices()
            .points()
            .map(move |index| TileCoord { level: self.level, index: index.into() })
    }
}

/// A box of lattice points, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct VoxelBox {
    pub min: IVec3,
    pub max: IVec3,
}

impl VoxelBox {
    pub const EMPTY: Self = Self { min: IVec3::MAX, max: IVec3::MIN };

    pub fn around(center: IVec3, radius: i32) -> Self {
        Self { min: center - radius, max: center + radius }
    }

    /// The cube that starts at `min` and is `edge` points wide.
    #[inline]
    pub fn cube(min: IVec3, edge: i32) -> Self {
        Self { min, max: min + (edge - 1) }
    }

    /// This box with `points` more on every side.
    #[inline]
    pub fn grown(self, points: i32) -> Self {
        Self { min: self.min - points, max: self.max + points }
    }

    /// It takes no branch, since the answers follow no pattern.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        let apart = self.min.cmpgt(other.max) | other.min.cmpgt(self.max);
        !(apart.x | apart.y | apart.z)
    }

    pub fn contains(self, point: IVec3) -> bool {
        self.overlaps(Self::around(point, 0))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The indices of the cubes, `edge` points wide, that this box touches.
    pub fn in_cubes_of(self, edge: i32) -> Self {
        let edge = IVec3::splat(edge);
        Self { min: self.min.div_euclid(edge), max: self.max.div_euclid(edge) }
    }

    /// The points of the cubes, `edge` points wide, whose indices this box holds.
    #[inline]
    pub fn of_cubes(self, edge: i32) -> Self {
        Self { min: self.min * edge, max: (self.max + 1) * edge - 1 }
    }

    /// Every point, with Z varying fastest.
    pub fn points(self) -> impl Iterator<Item = IVec3> {
        let Self { min, max } = self;
        let mut next = min.cmple(max).all().then_some(min);
        std::iter::from_fn(move || {
            let point = next?;
            next = match point {
                IVec3 { x, y, z } if z < max.z => Some(IVec3::new(x, y, z + 1)),
                IVec3 { x, y, .. } if y < max.y => Some(IVec3::new(x, y + 1, min.z)),
                IVec3 { x, .. } => (x < max.x).then(|| IVec3::new(x + 1, min.y, min.z)),
            };
            Some(point)
        })
    }
}

/// From a cell's first point to one of its eight corners, X varying fastest.
#[inline]
pub(crate) fn cell_corner(index: i32) -> IVec3 {
    IVec3::new(index, index >> 1, index >> 2) & 1
}

/// The length of a line through some points.
pub(crate) fn line_length(points: &[DVec3]) -> f64 {
    points.windows(2).fold(0.0, |length, ends| length + ends[0].distance(ends[1]))
}
