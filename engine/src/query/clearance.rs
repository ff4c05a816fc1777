//! Where an upright capsule is clear of the surface.
//!
//! Each vertex bars the places that are nearer than the radius to its tangent plane, as far around it as
//! its triangles reach. So a flat wall bars no more than it must, and a corner a little more.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, mask32x4};
use glam::{DVec3, IVec2, IVec3, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::surface::{Crossing, STEPS, Sliced, Surfaces};
use crate::lattice::grid::{Scale, VoxelBox};
use crate::lattice::simd::{InstructionSet, ROUNDER, bits, kernel};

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
        kernel!(InstructionSet::baseline(), simd => for &(steps, crossing) in &vertices {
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

    #[inline(always)]
    fn bar_around<S: Simd>(self, simd: S, vertex: IVec3, normal: Vec3, columns: &mut Columns) {
        const VOXEL: f32 = 1.0 / STEPS as f32;
        let lanes = f32x4::from_slice(simd, &[0.0, 1.0, 2.0, 3.0]);
        let reach = (self.reach * STEPS as f32) as i32;
        let min = ((vertex.xy() - reach + (STEPS - 1)) >> STEPS.ilog2()).max(IVec2::ZERO);
        let max = ((vertex.xy() + reach) >> STEPS.ilog2()).min(columns.size - 1);
        // An upright wall bars all of a column's chord or none.
        let steepness = 1.0 / normal.z.abs().max(1e-6);
        let (bottom, top) = ((vertex.z - self.shaft) as f32, vertex.z as f32);
        for x in (min.x..max.x + 1).step_by(4) {
            let dx = lanes + (x * STEPS - vertex.x) as f32 * VOXEL;
            let (left, room) = (self.reach * self.reach - dx * dx, self.radius - normal.x * dx);
            let is_inside = lanes.simd_le((max.x - x) as f32);
            for y in min.y..max.y + 1 {
                let dy = (y * STEPS - vertex.y) as f32 * VOXEL;
                let (squared, plane) = (left - dy * dy, (room - normal.y * dy) * steepness);
                let half = squared.max(0.0).sqrt();
                let is_barred = is_inside & squared.simd_gt(0.0) & plane.simd_gt(-half);
                // Whole steps add up exactly, so every tile finds the same heights.
                let back = half * STEPS as f32 + ROUNDER - ROUNDER;
                let front = plane.min(half) * STEPS as f32 + ROUNDER - ROUNDER;
                let [under, over] = if normal.z < 0.0 { [front, back] } else { [back, front] };
                columns.bar(IVec2::new(x, y), is_barred, [bottom - under, top + over]);
            }
        }
    }
}

/// What is barred so far in each column, X fastest.
struct Columns {
    size: IVec2,
    /// The lows and the highs of each one's latest range, which most vertices only widen.
    latest: [Vec<f32>; 2],
    earlier: Vec<Barred>,
}

impl Columns {
    fn new(size: IVec2) -> Self {
        let count = size.element_product() as usize;
        let latest = [f32::MAX, f32::MIN].map(|end| vec![end; count + 3]);
        Self { size, latest, earlier: vec![Barred::new(); count] }
    }

    /// Adds a range to those that are chosen of four columns in a row.
    #[inline(always)]
    fn bar<S: Simd>(&mut self, first: IVec2, chosen: mask32x4<S>, [low, high]: [f32x4<S>; 2]) {
        let (first, [lows, highs]) = ((first.x + self.size.x * first.y) as usize, &mut self.latest);
        let (lows, highs) = (&mut lows[first..first + 4], &mut highs[first..first + 4]);
        let known = [f32x4::from_slice(low.simd, lows), f32x4::from_slice(low.simd, highs)];
        let is_apart = chosen & (low.simd_gt(known[1]) | high.simd_lt(known[0]));
        for lane in bits((is_apart & known[0].simd_le(known[1])).to_bitmask()) {
            let lane = lane as usize;
            add(&mut self.earlier[first + lane], [lows[lane] as i32, highs[lane] as i32]);
        }
        let widened = [known[0].min(low), known[1].max(high)];
        is_apart.select(low, chosen.select(widened[0], known[0])).store_slice(lows);
        is_apart.select(high, chosen.select(widened[1], known[1])).store_slice(highs);
    }

    fn finish(mut self) -> Vec<Barred> {
        let latest = self.latest[0].iter().zip(&self.latest[1]);
        for (barred, (&low, &high)) in self.earlier.iter_mut().zip(latest) {
            if low <= high {
                add(barred, [low as i32, high as i32]);
            }
            if barred.len() > 1 {
                join_overlaps(barred);
            }
        }
        self.earlier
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
