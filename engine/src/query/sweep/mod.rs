//! Moves a capsule against the level-0 triangles, which it makes as it goes.

mod contact;

use glam::{DVec3, IVec3};

use super::cursor::{BLOCK_CELLS, CUBE_CELLS, Cursor};
use super::ray::Hit;
use crate::lattice::error::InputError;
use crate::lattice::grid::{VoxelBox, check_position};
use crate::world::snapshot::Snapshot;
pub(super) use contact::nearest_pair;
use contact::{Contact, first_contact, nearest_on_segment};

/// The limits of a sweep, in metres.
const RADII: (f64, f64) = (0.001, 4.0);
const MAX_AXIS: f64 = 16.0;
const MAX_MOTION: f64 = 1000.0;
/// A long sweep is searched in legs of this many metres, so that it can stop at the first hit.
const LEG: f64 = 2.0;

impl Snapshot {
    /// Where a capsule first touches the level-0 surface as it moves by `motion`, loaded or not.
    ///
    /// The capsule is all points within `radius` of the segment `axis`; equal ends make a sphere.
    /// The hit's `distance` is how far it can move, `at` is on the rock, and `normal` points from
    /// there to the axis. One that starts more than 0.1 mm into rock hits at distance 0, even with
    /// no motion. One that only touches can slide along or move away.
    ///
    /// The radius is from 0.001 to 4 m, the axis at most 16 m, and the motion at most 1,000 m.
    pub fn sweep_capsule(
        &self,
        axis: [[f64; 3]; 2],
        radius: f64,
        motion: [f64; 3],
    ) -> Result<Option<Hit>, InputError> {
        let from = check_position("a coordinate of a capsule", axis[0])?;
        let to = check_position("a coordinate of a capsule", axis[1])?;
        let motion = DVec3::from(motion);
        InputError::check("a capsule's radius", radius, RADII.0, RADII.1)?;
        InputError::check("the length of a capsule's axis", from.distance(to), 0.0, MAX_AXIS)?;
        InputError::check("a sweep's length", motion.length(), 0.0, MAX_MOTION)?;

        let mut cursor = Cursor::new(self);
        let (heading, length) = (motion.normalize_or_zero(), motion.length());
        // Wholly in rock, it would meet no triangle.
        if let Some(hit) = cursor.cast(from, to) {
            self.check_around([from, to], 0.0)?;
            return Ok(Some(Hit { distance: 0.0, ..hit }));
        }
        let origin = (from / self.scale().voxel_size()).floor().as_ivec3();
        let axis = [from, to].map(|end| end - self.scale().metres(origin));
        let mut sweep = Sweep { cursor, origin, axis, radius, heading, length, first: None };
        let mut searched = 0.0;
        loop {
            let leg = LEG.min(length - searched);
            sweep.search(searched + leg / 2.0, leg / 2.0);
            searched += LEG;
            if searched > sweep.reach() {
                break;
            }
        }
        let travel = heading * sweep.first.map_or(length, |contact| contact.travel);
        self.check_along([from, from + travel], radius + from.distance(to))?;
        Ok(sweep.first.map(|Contact { travel, at, normal, .. }| {
            let at = self.scale().metres(origin) + at;
            let material = sweep.cursor.material(at, true);
            Hit { at: at.into(), normal: normal.into(), distance: travel, material }
        }))
    }
}

/// Its points are in metres from the voxel `origin`, so they are as exact far out as near.
struct Sweep<'a> {
    cursor: Cursor<'a>,
    origin: IVec3,
    axis: [DVec3; 2],
    radius: f64,
    heading: DVec3,
    length: f64,
    first: Option<Contact>,
}

impl Sweep<'_> {
    fn reach(&self) -> f64 {
        self.first.map_or(self.length, |contact| contact.travel)
    }

    /// Tries every cell that the capsule can touch within `margin` of having moved by `travel`.
    fn search(&mut self, travel: f64, margin: f64) {
        let (size, origin) = (self.cursor.snapshot.scale().voxel_size(), self.origin);
        let axis = self.axis.map(|end| (end + self.heading * travel) / size);
        let (radius, slide) = (self.radius / size, (self.heading * margin / size).abs());
        let cell_at = |place: DVec3| origin + place.floor().as_ivec3();
        let cells = VoxelBox {
            min: cell_at(axis[0].min(axis[1]) - slide - radius),
            max: cell_at(axis[0].max(axis[1]) + slide + radius),
        };
        let is_near = |cube: IVec3, edge: i32| {
            let middle = (cube * edge - origin).as_dvec3() + f64::from(edge) / 2.0;
            let reach = radius + margin / size + 0.87 * f64::from(edge);
            nearest_on_segment(axis, middle).distance(middle) <= reach
        };
        let within = |cube: IVec3, edge: i32| VoxelBox::cube(cube * edge, edge).intersection(cells);
        // The cursor keeps only its last cube at hand, so each is finished before the next.
        for cube in cells.in_cubes_of(CUBE_CELLS).points() {
            for block in within(cube, CUBE_CELLS).in_cubes_of(BLOCK_CELLS).points() {
                if is_near(block, BLOCK_CELLS) && !self.cursor.is_open(block * BLOCK_CELLS) {
                    let near = within(block, BLOCK_CELLS).points().filter(|&cell| is_near(cell, 1));
                    near.for_each(|cell| self.try_cell(cell, size));
                }
            }
        }
    }

    fn try_cell(&mut self, cell: IVec3, size: f64) {
        let (corners, offset) = (self.cursor.corners(cell), (cell - self.origin).as_dvec3());
        for triangle in corners.triangles().map(|ends| ends.map(|end| (offset + end) * size)) {
            let path = (self.heading, self.reach());
            let contacts = self.first.into_iter();
            let contacts = contacts.chain(first_contact((self.axis, self.radius), path, triangle));
            self.first =
                contacts.min_by(|a, b| a.travel.total_cmp(&b.travel).then(a.gap.total_cmp(&b.gap)));
        }
    }
}
