//! Reads the field a cell at a time, keeping the work that the next cell may share.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use glam::{DVec3, IVec3};

use crate::build::mesh::{cell_triangles, crossing_share};
use crate::density::memo::Memo;
use crate::density::{
    GROUP_EDGE, GROUP_LANES, LaneSet, REGION_EDGE, Region, lane_in_group, lane_of,
};
use crate::lattice::grid::{NEIGHBORS, STEPS_PER_METRE, VoxelBox, cell_corner};
use crate::world::field::Field;
use crate::world::snapshot::Snapshot;

/// A block of 4³ points holds all the corners of this many cells along each axis.
pub(super) const BLOCK_CELLS: i32 = 3;

pub(super) const CUBE_CELLS: i32 = BLOCK_CELLS * REGION_EDGE;
/// A cube counts as this many bytes: its field, and more blocks' values than
/// most come to have.
const LIKELY_BYTES: usize = 48 << 10;

pub(super) struct Cursor<'a> {
    pub snapshot: &'a Snapshot,
    /// The last cube that was read, after its first cell.
    cube: Option<(IVec3, Arc<Cube>)>,
}

/// By their first points, and the hash of the edits in them.
type Cubes = Memo<(IVec3, u64), Cube, 6>;

/// What has been worked out so far of 9³ blocks.
struct Cube {
    /// Preparing it costs more than all that most queries then read.
    field: Mutex<Field>,
    /// For each group of blocks: those that are proved to be air, and the values of each.
    open: [OnceLock<LaneSet>; GROUP_LANES],
    values: [OnceLock<Box<GroupValues>>; GROUP_LANES],
}

type GroupValues = [OnceLock<Box<[i16; 64]>>; GROUP_LANES];

/// The density at a cell's corners in metres, X varying fastest.
pub(super) struct Corners([f64; 8]);

impl<'a> Cursor<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, cube: None }
    }

    pub fn density(&mut self, point: DVec3) -> f64 {
        let place = point / self.snapshot.scale().voxel_size();
        self.corners(place.floor().as_ivec3()).at(place - place.floor())
    }

    /// The rock type at a point.
    pub fn material(&mut self, point: DVec3, is_rock: bool) -> Arc<str> {
        let (snapshot, filled) = (self.snapshot, self.filled_rock(point, is_rock));
        let native = || snapshot.native_rocks(&[snapshot.scale().nearest_voxel(point)])[0];
        Arc::clone(snapshot.rock_name(filled.unwrap_or_else(native)))
    }

    /// The type that a fill gave a point. In or on rock, it goes by the nearest corner that is rock.
    pub fn filled_rock(&mut self, point: DVec3, is_rock: bool) -> Option<u8> {
        let (snapshot, place) = (self.snapshot, point / self.snapshot.scale().voxel_size());
        if snapshot.edits.is_empty() {
            return None;
        }
        let cell = place.floor().as_ivec3();
        let corners = (0..8).map(|index| cell + cell_corner(index));
        let rock =
            corners.zip(self.corners(cell).0).filter(|&(_, density)| is_rock && density < 0.0);
        let distance = |voxel: &IVec3| voxel.as_dvec3().distance_squared(place).to_bits();
        let nearest = snapshot.scale().nearest_voxel(point);
        let root = rock.map(|(corner, _)| corner).min_by_key(distance).or_else(|| {
            // A surface that passes through lattice points may have all its rock in the cell behind.
            let beside = NEIGHBORS.into_iter().filter(|_| is_rock).map(|step| nearest + step);
            beside.filter(|&voxel| self.corners(voxel).0[0] < 0.0).min_by_key(distance)
        });
        snapshot.filled_rock(root.unwrap_or(nearest))
    }

    /// Whether a cell is proved to be all air.
    #[inline]
    pub fn is_open(&mut self, cell: IVec3) -> bool {
        let block = self.enter(cell) / BLOCK_CELLS;
        let (_, cube) = self.cube.as_ref().expect("it has entered one");
        let prove = || cube.field().proof(block / GROUP_EDGE).air;
        let open = cube.open[lane_in_group(block / GROUP_EDGE)].get_or_init(prove);
        open >> lane_in_group(block % GROUP_EDGE) & 1 != 0
    }

    pub fn corners(&mut self, cell: IVec3) -> Corners {
        let local = self.enter(cell);
        let (block, (_, cube)) =
            (local / BLOCK_CELLS, self.cube.as_ref().expect("it has entered one"));
        let group = cube.values[lane_in_group(block / GROUP_EDGE)].get_or_init(Box::default);
        let values = group[lane_in_group(block % GROUP_EDGE)]
            .get_or_init(|| cube.field().block_values(block).into());
        let lane = lane_of(local % BLOCK_CELLS);
        Corners(
            [0, 1, 4, 5, 16, 17, 20, 21]
                .map(|corner| f64::from(values[lane + corner]) / f64::from(STEPS_PER_METRE)),
        )
    }

    /// Returns the cell's place in its cube.
    #[inline]
    fn enter(&mut self, cell: IVec3) -> IVec3 {
        let local = self.cube.as_ref().map(|(first, _)| cell - *first);
        local
            .filter(|local| local.min_element() >= 0 && local.max_element() < CUBE_CELLS)
            .unwrap_or_else(|| self.enter_next(cell))
    }

    #[inline(never)]
    fn enter_next(&mut self, cell: IVec3) -> IVec3 {
        let local = cell.rem_euclid(IVec3::splat(CUBE_CELLS));
        let voxels = VoxelBox { min: cell - local, max: cell - local + CUBE_CELLS };
        let key = (voxels.min, self.snapshot.edits.hash_in(voxels));
        let cube = self
            .snapshot
            .cache::<Cubes>()
            .get(key, |_| (Cube::new(self.snapshot, voxels.min), LIKELY_BYTES));
        self.cube = Some((voxels.min, cube));
        local
    }
}

impl Cube {
    fn new(snapshot: &Snapshot, first: IVec3) -> Self {
        let blocks = IVec3::splat(REGION_EDGE);
        let region = Region::dense(snapshot.scale(), snapshot.simd, first, blocks, BLOCK_CELLS);
        let (open, values) = Default::default();
        Self { field: Field::new(snapshot, Region { stride: 1, ..region }).into(), open, values }
    }

    fn field(&self) -> MutexGuard<'_, Field> {
        self.field.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Corners {
    /// Interpolates at a place from 0 to 1 on each axis.
    pub fn at(&self, place: DVec3) -> f64 {
        let mix = |a: f64, b: f64, share: f64| a * (1.0 - share) + b * share;
        let row = |first: usize| mix(self.0[first], self.0[first + 1], place.x);
        mix(mix(row(0), row(2), place.y), mix(row(4), row(6), place.y), place.z)
    }

    pub fn gradient(&self, place: DVec3) -> DVec3 {
        DVec3::from(DVec3::AXES.map(|axis| self.at(place + axis) - self.at(place)))
    }

    /// Its triangles at level 0, from its first corner and in voxels.
    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        let density = |corner: IVec3| self.0[corner.dot(IVec3::new(1, 2, 4)) as usize] as f32;
        let mut vertices = cell_triangles(self.pattern()).map(move |(corner, axis)| {
            let share = crossing_share(density(corner), density(corner + IVec3::AXES[axis]));
            corner.as_dvec3() + DVec3::AXES[axis] * f64::from(share)
        });
        std::iter::from_fn(move || Some([vertices.next()?, vertices.next()?, vertices.next()?]))
    }

    /// A bit for each corner that is rock.
    fn pattern(&self) -> usize {
        (0..8).map(|corner| usize::from(self.0[corner] < 0.0) << corner).sum()
    }

    pub fn has_rock(&self) -> bool {
        self.0.iter().any(|&density| density < 0.0)
    }
}
