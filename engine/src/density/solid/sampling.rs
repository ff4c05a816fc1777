//! Samples a mesh's distance on a grid. Inside is whatever cannot be reached from outside, so it does
//! not matter how faces are turned, or whether parts overlap.

use glam::{DVec3, IVec3};

use super::holes;
use super::packed::{CELLS, FAR, MAX_ORIGIN, MAX_POINTS, STEPS, Samples};
use super::triangle::{FINENESS, Triangle};
use crate::lattice::grid::VoxelBox;

/// The longest side of a mesh, in metres.
const SIZES: (f64, f64) = (0.01, 512.0);
/// A small mesh gets this many cells along its longest side, since it may be scaled up.
const MIN_CELLS: f64 = 64.0;
/// Cells between the mesh and the grid's first point. Flat faces then seldom lie on points.
const MARGIN: f64 = 2.37;
/// Distances are exact within this many cells of the surface, which is a cell's diagonal.
const BAND: f32 = 1.74;
/// The most distances that are worked out for one mesh.
const MAX_WORK: usize = 1 << 28;

/// A bit for each axis along which a triangle lies between a point and the next, and one for points
/// that can be reached from outside.
const OUTSIDE: u8 = 1 << 3;

struct Sampler {
    size: IVec3,
    /// In cells.
    squared_distances: Vec<f32>,
    marks: Vec<u8>,
    work: usize,
}

/// `triangles` and `voxel_size` are in metres. An error is worded to follow the mesh's name.
pub(crate) fn sample_mesh(triangles: &[[DVec3; 3]], voxel_size: f64) -> Result<Samples, String> {
    let (min, max) = checked_bounds(triangles.as_flattened())?;
    let size_for = |cell: f64| ((max - min) / cell + 2.0 * MARGIN).ceil() + 1.0;
    let mut cell =
        (voxel_size / 2.0).min((max - min).max_element() / MIN_CELLS).max(CELLS.0.into());
    while size_for(cell).element_product() > MAX_POINTS as f64 {
        cell *= 1.05;
    }
    let (size, origin, cell) =
        (size_for(cell).as_ivec3(), (min - MARGIN * cell).as_vec3(), cell as f32);

    let points = size.element_product() as usize;
    let mut sampler = Sampler {
        size,
        squared_distances: vec![f32::MAX; points],
        marks: vec![0; points],
        work: 0,
    };
    let fine = f64::from(FINENESS) / f64::from(cell);
    let snapped = |corner: DVec3| ((corner - origin.as_dvec3()) * fine + 0.5).as_ivec3();
    for corners in holes::closed(triangles.iter().map(|triangle| triangle.map(snapped))) {
        let ([a, b, c], band) = (corners, (BAND * FINENESS as f32) as i32);
        let (min, max) = (a.min(b).min(c) - band + (FINENESS - 1), a.max(b).max(c) + band);
        let near = VoxelBox {
            min: (min / FINENESS).max(IVec3::ZERO),
            max: (max / FINENESS).min(size - 1),
        };
        sampler.add(&Triangle::new(corners), near);
        if sampler.work > MAX_WORK {
            return Err("has too many large triangles that overlap; remove its hidden faces".into());
        }
    }
    sampler.flood();
    let values = sampler.values();
    if values.iter().all(|&value| value > -(STEPS as i8) / 4) {
        return Err(format!(
            "encloses nothing that is {:.3} m thick; give its sheets a thickness",
            cell / 2.0
        ));
    }
    Ok(Samples { size, origin, cell, values })
}

fn checked_bounds(corners: &[DVec3]) -> Result<(DVec3, DVec3), String> {
    if corners.is_empty() {
        return Err("has no triangles".into());
    }
    if !corners.iter().all(|corner| corner.is_finite()) {
        return Err("has a vertex that is not a finite number".into());
    }
    let ends = (DVec3::MAX, DVec3::MIN);
    let (min, max) = corners.iter().fold(ends, |(min, max), &at| (min.min(at), max.max(at)));
    let (width, furthest) = ((max - min).max_element(), min.abs().max(max.abs()).max_element());
    if !(SIZES.0..=SIZES.1).contains(&width) {
        return Err(format!(
            "is {width:.3} m across, and must be from {} to {}; if it is not in metres, set \
             `mesh_scale`, to 0.01 for centimetres",
            SIZES.0, SIZES.1
        ));
    }
    // A 32-bit origin must still tell the cells apart.
    let limit = (f64::from(MAX_ORIGIN) / 4.0).min(1000.0 * width);
    if furthest > limit {
        return Err(format!("lies {furthest:.0} m from its origin; move it to within {limit:.0}"));
    }
    Ok((min, max))
}

impl Sampler {
    fn strides(&self) -> [usize; 3] {
        [1, self.size.x as usize, (self.size.x * self.size.y) as usize]
    }

    /// Halves a large box, and drops the parts that are far from the triangle.
    fn add(&mut self, triangle: &Triangle, near @ VoxelBox { min, max }: VoxelBox) {
        const SMALL: i32 = 6;
        let span = max - min;
        let (middle, radius) = ((min + max).as_vec3() / 2.0, span.as_vec3().length() / 2.0 + BAND);
        if triangle.distance_squared(middle) > radius * radius {
            return;
        }
        if span.max_element() >= SMALL {
            let (axis, mut halves) = (span.max_position(), [near; 2]);
            halves[0].max[axis] = min[axis] + span[axis] / 2;
            halves[1].min[axis] = halves[0].max[axis] + 1;
            return halves.into_iter().for_each(|half| self.add(triangle, half));
        }
        self.work += (span + 1).element_product() as usize;
        for point in near.points() {
            let index = (point.x + self.size.x * (point.y + self.size.y * point.z)) as usize;
            let squared = triangle.distance_squared(point.as_vec3());
            self.squared_distances[index] = self.squared_distances[index].min(squared);
            if squared < 1.1 {
                for axis in 0..3 {
                    self.marks[index] |= u8::from(triangle.meets(point, axis)) << axis;
                }
            }
        }
    }

    /// The grid's sides are all outside, so a step that wraps from one to another does no harm.
    fn flood(&mut self) {
        let (strides, mut open) = (self.strides(), std::collections::VecDeque::from([0]));
        self.marks[0] |= OUTSIDE;
        while let Some(here) = open.pop_front() {
            for (axis, stride) in strides.into_iter().enumerate() {
                for next in [here + stride, usize::wrapping_sub(here, stride)] {
                    let is_new = self.marks.get(next).is_some_and(|marks| marks & OUTSIDE == 0);
                    if is_new && self.marks[here.min(next)] >> axis & 1 == 0 {
                        self.marks[next] |= OUTSIDE;
                        open.push_back(next);
                    }
                }
            }
        }
    }

    /// Only points of a cell with a change of side keep their distance, so buried faces leave no trace.
    fn values(&self) -> Vec<i8> {
        let is_outside =
            |index: usize| self.marks.get(index).is_none_or(|marks| marks & OUTSIDE != 0);
        let [x, y, z] = self.strides();
        let value = |(index, squared): (usize, &f32)| {
            let first = index.wrapping_sub(x + y + z);
            let mut around =
                (0..27).map(|at| first.wrapping_add(at % 3 * x + at / 3 % 3 * y + at / 9 * z));
            let is_beside = *squared < BAND * BAND
                && around.any(|other| is_outside(other) != is_outside(index));
            let steps = if is_beside {
                ((squared.sqrt() * f32::from(STEPS) + 0.5) as i8).max(1)
            } else {
                FAR
            };
            if is_outside(index) { steps } else { -steps }
        };
        self.squared_distances.iter().enumerate().map(value).collect()
    }
}
