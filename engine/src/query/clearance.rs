//! Where an upright capsule is clear of the surface.
//!
//! Each vertex bars the places that are nearer than the radius to its tangent plane, as far around it as
//! its triangles reach. So a flat wall bars no more than it must, and a corner a little more.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16, mask32x16};
use glam::{DVec3, IVec2, IVec3, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::surface::{Crossing, STEPS, Sliced, Surfaces};
use crate::lattice::grid::{Scale, VoxelBox};
use crate::lattice::simd::{ROUNDER, bits, kernel};

/// Added to a radius, in voxels, since triangles and normals are not quite the tangent planes.
const SKIN: f32 = 0.08;
/// The squares of how far a triangle reaches from its nearest vertex, and a diagonal move from its nearer
/// end, in voxels.
const SPREAD_SQUARED: f32 = 2.0 / 3.0 + 3.0 / 4.0;

/// A capsule in voxels. Its place is the centre of its lower end.
#[derive(Clone, Copy)]
pub(super) struct Body {
    /// With the skin.
    pub radius: f32,
    /// A vertex that is further from its axis bars nothing.
    pub reach: f32,
    /// The length of its axis, in [`STEPS`].
    pub shaft: i32,
}

/// The heights at which one column is barred, in [`STEPS`] and in order. Each pair is open at its ends.
pub(super) type Barred = SmallVec<[[i32; 2]; 3]>;

impl Body {
    /// From metres.
    pub fn new(radius: f64, height: f64, scale: Scale) -> Self {
        let shaft = (height - 2.0 * radius).max(0.0) / scale.voxel_size() * f64::from(STEPS);
        let radius = (radius / scale.voxel_size()) as f32;
        Self { radius, reach: 0.0, shaft: shaft.ceil() as i32 }.grown(SKIN)
    }

    /// With so many voxels more radius.
    pub fn grown(self, voxels: f32) -> Self {
        let radius = self.radius + voxels;
        Self { radius, reach: (radius * radius + SPREAD_SQUARED).sqrt(), ..self }
    }

    /// The first points of the edges whose vertices can bar a place in a box.
    pub fn reads(self, places: VoxelBox) -> VoxelBox {
        let (reach, shaft) = (self.reach as i32 + 1, self.shaft / STEPS + 1);
        VoxelBox { min: places.min - reach, max: places.max + reach + IVec3::Z * shaft }
    }

    /// What is barred in each column of a box, X fastest. Heights count from its lowest point, and are
    /// right up to its highest.
    pub fn columns(self, surfaces: &mut Surfaces, places: VoxelBox) -> Sliced<Vec<Barred>> {
        let read = self.reads(places);
        surfaces.gather(read)?;
        let size = places.max - places.min + 1;
        let mut columns = Columns::new(size.xy());
        let [lowest, highest] = [read.min.z, read.max.z + 1].map(|z| (z - places.min.z) * STEPS);
        let mut vertices = Vec::new();
        surfaces.each_near(read, |crossing, first| {
            let steps = crossing.steps(first - places.min);
            vertices.extend((lowest..highest).contains(&steps.z).then_some((steps, crossing)));
        });
        kernel!(surfaces.snapshot.simd, simd => for &(steps, crossing) in &vertices {
            self.bar_around(simd, steps, crossing.normal(), &mut columns);
        });
        Ok(columns.finish())
    }

    /// How far a ball is too near to a vertex, if it is. `offset` is from the vertex to its centre.
    #[inline]
    pub fn overlap(self, offset: DVec3, crossing: Crossing) -> Option<f64> {
        let depth = f64::from(self.radius - SKIN / 2.0) - offset.dot(crossing.normal().as_dvec3());
        (depth > 0.0 && offset.length_squared() < f64::from(self.reach * self.reach))
            .then_some(depth)
    }

    /// It takes the columns around the vertex in squares of four by four, which is all of them for most
    /// bodies.
    #[inline(always)]
    fn bar_around<S: Simd>(self, simd: S, vertex: IVec3, normal: Vec3, columns: &mut Columns) {
        const VOXEL: f32 = 1.0 / STEPS as f32;
        let along = f32x16::from_slice(simd, [[0.0, 1.0, 2.0, 3.0]; 4].as_flattened());
        let across =
            f32x16::from_slice(simd, [[0.0; 4], [1.0; 4], [2.0; 4], [3.0; 4]].as_flattened());
        let reach = (self.reach * STEPS as f32) as i32;
        let min = ((vertex.xy() - reach + (STEPS - 1)) >> STEPS.ilog2()).max(IVec2::ZERO);
        let max = ((vertex.xy() + reach) >> STEPS.ilog2()).min(columns.size - 1);
        // An upright wall bars all of a column's chord or none.
        let steepness = 1.0 / normal.z.abs().max(1e-6);
        let (bottom, top) = ((vertex.z - self.shaft) as f32, vertex.z as f32);
        let mut first = min;
        while first.y <= max.y && first.x <= max.x {
            let offset = (first * STEPS - vertex.xy()).as_vec2() * VOXEL;
            let (dx, dy) = (along + offset.x, across + offset.y);
            let squared = self.reach * self.reach - dx * dx - dy * dy;
            let plane = (self.radius - normal.x * dx - normal.y * dy) * steepness;
            let half = squared.max(0.0).sqrt();
            let is_barred = squared.simd_gt(0.0) & plane.simd_gt(-half);
            // Whole steps add up exactly, so every tile finds the same heights.
            let back = half * STEPS as f32 + ROUNDER - ROUNDER;
            let front = plane.min(half) * STEPS as f32 + ROUNDER - ROUNDER;
            let [under, over] = if normal.z < 0.0 { [front, back] } else { [back, front] };
            columns.bar(first, is_barred, [bottom - under, top + over]);
            first = if first.x + 4 <= max.x {
                first + IVec2::new(4, 0)
            } else {
                IVec2::new(min.x, first.y + 4)
            };
        }
    }
}

/// What is barred so far in each column, X fastest. The lists have three spare columns and rows, so that
/// any square fits.
struct Columns {
    size: IVec2,
    /// The lows and the highs of each one's latest range, which most vertices only widen.
    latest: [Vec<f32>; 2],
    /// The ranges that those replaced, each after its column's place in them.
    earlier: Vec<(usize, [i32; 2])>,
}

impl Columns {
    fn new(size: IVec2) -> Self {
        let count = (size + 3).element_product() as usize;
        Self { size, latest: [f32::MAX, f32::MIN].map(|end| vec![end; count]), earlier: Vec::new() }
    }

    /// Adds a range to those that are chosen of a square of columns.
    #[inline(always)]
    fn bar<S: Simd>(&mut self, first: IVec2, chosen: mask32x16<S>, [low, high]: [f32x16<S>; 2]) {
        let (width, [lows, highs]) = (self.size.x as usize + 3, &mut self.latest);
        let first = first.x as usize + width * first.y as usize;
        let square = first..first + 3 * width + 4;
        let (lows, highs) = (&mut lows[square.clone()], &mut highs[square]);
        let known = [load_square(low.simd, lows, width), load_square(low.simd, highs, width)];
        let is_apart = chosen & (low.simd_gt(known[1]) | high.simd_lt(known[0]));
        for lane in bits((is_apart & known[0].simd_le(known[1])).to_bitmask()) {
            let at = lane as usize % 4 + width * (lane as usize / 4);
            self.earlier.push((first + at, [lows[at] as i32, highs[at] as i32]));
        }
        let widened = [known[0].min(low), known[1].max(high)];
        store_square(is_apart.select(low, chosen.select(widened[0], known[0])), lows, width);
        store_square(is_apart.select(high, chosen.select(widened[1], known[1])), highs, width);
    }

    fn finish(self) -> Vec<Barred> {
        let ([size_x, size_y], [lows, highs]) =
            (self.size.to_array().map(|n| n as usize), self.latest);
        let mut all = Vec::with_capacity(size_x * size_y);
        for y in 0..size_y {
            all.extend((0..size_x).map(|x| x + (size_x + 3) * y).map(|at| {
                let range = [lows[at] as i32, highs[at] as i32];
                Barred::from_buf_and_len([range; 3], usize::from(range[0] <= range[1]))
            }));
        }
        for (at, range) in self.earlier {
            let (x, y) = (at % (size_x + 3), at / (size_x + 3));
            if x < size_x && y < size_y {
                add(&mut all[x + size_x * y], range);
            }
        }
        all.iter_mut().filter(|barred| barred.len() > 1).for_each(join_overlaps);
        all
    }
}

#[inline(always)]
fn load_square<S: Simd>(simd: S, values: &[f32], width: usize) -> f32x16<S> {
    let mut rows = [f32x4::splat(simd, 0.0); 4];
    for (row, lanes) in rows.iter_mut().enumerate() {
        *lanes = f32x4::from_slice(simd, &values[row * width..][..4]);
    }
    let [a, b, c, d] = rows;
    a.combine(b).combine(c.combine(d))
}

#[inline(always)]
fn store_square<S: Simd>(square: f32x16<S>, values: &mut [f32], width: usize) {
    let (upper, lower) = square.split();
    let ((a, b), (c, d)) = (upper.split(), lower.split());
    for (row, lanes) in [a, b, c, d].into_iter().enumerate() {
        lanes.store_slice(&mut values[row * width..][..4]);
    }
}

#[inline]
fn add(barred: &mut Barred, [low, high]: [i32; 2]) {
    match barred.iter_mut().rfind(|known| low <= known[1] && known[0] <= high) {
        Some(known) => *known = [known[0].min(low), known[1].max(high)],
        None => barred.push([low, high]),
    }
}

fn join_overlaps(barred: &mut Barred) {
    barred.sort_unstable();
    barred.dedup_by(|next, last| {
        let overlaps = next[0] <= last[1];
        last[1] = if overlaps { last[1].max(next[1]) } else { last[1] };
        overlaps
    });
}

/// The heights between those that are barred, lowest first. Some of them are in rock.
pub(super) fn gaps(barred: &Barred) -> impl Iterator<Item = [i32; 2]> {
    /// Further than any height.
    const FAR: i32 = i32::MAX / 2;
    let bottoms = std::iter::once(-FAR).chain(barred.iter().map(|barred| barred[1]));
    bottoms.zip(barred.iter().map(|barred| barred[0]).chain([FAR])).map(|(low, high)| [low, high])
}
