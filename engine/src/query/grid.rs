//! The field at the points of a regular grid.

use glam::{DVec3, IVec3};
use smallvec::SmallVec;

use super::cursor::Cursor;
use crate::density::{REGION_EDGE, Region};
use crate::lattice::error::InputError;
use crate::lattice::grid::{MAX_COORDINATE, STEPS_PER_METRE, VoxelBox, check_box};
use crate::world::field::Field;
use crate::world::snapshot::Snapshot;

/// The most points in a grid.
pub const MAX_GRID_POINTS: usize = 1 << 24;
/// A grid is read in cubes of about this many voxels, since neighbours share work.
const CUBE_EDGE: i32 = 4 * REGION_EDGE;

/// What [`Snapshot::sample`] gives at each point of a grid. X varies fastest, and then Y.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Grid {
    /// The points along each axis.
    pub size: [usize; 3],
    /// In metres, and negative in rock.
    pub density: Vec<f64>,
    /// Rock types, by their places in [`Plan::rocks`](crate::Plan::rocks).
    pub rock: Vec<u8>,
}

impl Snapshot {
    /// The field at `min` and at each `spacing` metres from there, up to and including `max`. It is quickest
    /// if those are the lattice's own points.
    pub fn grid(&self, min: [f64; 3], max: [f64; 3], spacing: f64) -> Result<Grid, InputError> {
        /// Keeps a last point that rounding puts just past `max`.
        const ROUNDING: f64 = 1e-9;
        check_box(min, max)?;
        InputError::check("`spacing`", spacing, 0.001, MAX_COORDINATE)?;
        let (min, voxel) = (DVec3::from(min), self.scale().voxel_size());
        let size = ((DVec3::from(max) - min) / spacing + ROUNDING).floor() + 1.0;
        InputError::check(
            "the number of a grid's points",
            size.element_product(),
            0.0,
            MAX_GRID_POINTS as f64,
        )?;
        let count = size.element_product() as usize;
        let mut grid = Grid {
            size: size.to_array().map(|edge| edge as usize),
            density: vec![0.0; count],
            rock: vec![0; count],
        };

        let points = VoxelBox { min: IVec3::ZERO, max: size.as_ivec3() - 1 };
        let first = self.scale().voxel_below(min);
        // With any other voxel size, `sample` may land a rounding error off the lattice.
        let is_exact = (1.0 / voxel).fract() == 0.0 && ((1.0 / voxel) as u32).is_power_of_two();
        let is_on_lattice = is_exact && spacing == voxel && self.scale().metres(first) == min;
        let edge = ((f64::from(CUBE_EDGE) * voxel / spacing) as i32).max(1);
        let mut cursor = Cursor::new(self);
        for cube in points.in_cubes_of(edge).points() {
            let part = VoxelBox::cube(cube * edge, edge).intersection(points);
            if is_on_lattice {
                self.read_lattice(&mut grid, part, first);
            } else {
                grid.interpolate(&mut cursor, part, min, spacing);
            }
        }
        self.check_around([min.into(), max], 0.0).map(|()| grid)
    }

    /// `first` is the lattice point of the grid's first.
    fn read_lattice(&self, grid: &mut Grid, part: VoxelBox, first: IVec3) {
        let (origin, blocks) = (first + part.min, (part.max - part.min) / 4 + 1);
        let region = Region::sampled(self.scale(), self.simd, origin, blocks, 1);
        let (mut field, has_fills) =
            (Field::new(self, region), self.edits.has_materials(region.voxels()));
        let voxels = region.voxels();
        let [top, bottom] = [voxels.max.z, voxels.min.z].map(|z| self.plan.layer_at(z).0);
        let maps: Vec<_> = (top..=bottom).map(|slot| self.plan.rock_map(slot, voxels)).collect();
        for block in (VoxelBox { min: IVec3::ZERO, max: blocks - 1 }).points() {
            // The proof narrows down the shapes that the block's values read.
            field.is_rock(block);
            let points = region.block_points(block, 1);
            let (values, corner) = (field.fill(&points).values, part.min + 4 * block);
            let used = (part.max - corner + 1).min(IVec3::splat(4));
            for z in 0..used.z {
                let rocks = match self.plan.layer_at(points.z[z as usize]) {
                    (slot, true) => maps[slot - top].rocks(&points, &[points.z[z as usize]; 16]),
                    (_, false) => [0; 16],
                };
                for y in 0..used.y {
                    let (start, lane) = (grid.index(corner + IVec3::new(0, y, z)), 4 * y as usize);
                    let own = start..start + used.x as usize;
                    for (density, &steps) in
                        grid.density[own.clone()].iter_mut().zip(&values[16 * z as usize + lane..])
                    {
                        *density = f64::from(steps) / f64::from(STEPS_PER_METRE);
                    }
                    grid.rock[own]
                        .iter_mut()
                        .zip(&rocks[lane..])
                        .for_each(|(rock, own)| *rock = *own);
                }
            }
        }
        for point in part.points().take_while(|_| has_fills) {
            let index = grid.index(point);
            grid.rock[index] = self.filled_rock(first + point).unwrap_or(grid.rock[index]);
        }
    }
}

impl Grid {
    fn index(&self, point: IVec3) -> usize {
        point.x as usize + self.size[0] * (point.y as usize + self.size[1] * point.z as usize)
    }

    fn interpolate(&mut self, cursor: &mut Cursor, part: VoxelBox, min: DVec3, spacing: f64) {
        let (snapshot, at) = (cursor.snapshot, |point: IVec3| min + point.as_dvec3() * spacing);
        let has_fills =
            snapshot.edits.has_materials(snapshot.scale().enclose(at(part.min), at(part.max)));
        let mut points = part.points();
        loop {
            let sheet: SmallVec<[IVec3; 16]> = points.by_ref().take(16).collect();
            let voxels: SmallVec<[IVec3; 16]> =
                sheet.iter().map(|&point| snapshot.scale().nearest_voxel(at(point))).collect();
            if sheet.is_empty() {
                return;
            }
            for (point, native) in sheet.into_iter().zip(snapshot.native_rocks(&voxels)) {
                let (index, density) = (self.index(point), cursor.density(at(point)));
                let filled = has_fills.then(|| cursor.filled_rock(at(point), density < 0.0));
                (self.density[index], self.rock[index]) =
                    (density, filled.flatten().unwrap_or(native));
            }
        }
    }
}
