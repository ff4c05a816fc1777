//! Where an upright capsule is clear of the surface.
//!
//! Each vertex bars the places that are nearer than the radius to its tangent plane, as far around it as
//! its triangles reach. So a flat wall bars no more than it must, and a corner a little more.

use glam::{DVec3, IVec2, IVec3, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::surface::{Crossing, STEPS, Sliced, Surfaces};
use crate::lattice::grid::{Scale, VoxelBox};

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
        let mut columns = vec![Barred::new(); (size.x * size.y) as usize];
        let [lowest, highest] = [read.min.z, read.max.z + 1].map(|z| (z - places.min.z) * STEPS);
        surfaces.each_near(read, |crossing, first| {
            let steps = crossing.steps(first - places.min);
            if (lowest..highest).contains(&steps.z) {
                self.bar_around(steps, crossing.normal(), size.xy(), &mut columns);
            }
        });
        columns.iter_mut().filter(|barred| barred.len() > 1).for_each(join_overlaps);
        Ok(columns)
    }

    /// How far a ball is too near to a vertex, if it is. `offset` is from the vertex to its centre.
    #[inline]
    pub fn overlap(self, offset: DVec3, crossing: Crossing) -> Option<f64> {
        let depth = f64::from(self.radius - SKIN / 2.0) - offset.dot(crossing.normal().as_dvec3());
        (depth > 0.0 && offset.length_squared() < f64::from(self.reach * self.reach))
            .then_some(depth)
    }

    #[inline]
    fn bar_around(self, vertex: IVec3, normal: Vec3, size: IVec2, columns: &mut [Barred]) {
        const VOXEL: f32 = 1.0 / STEPS as f32;
        let reach = (self.reach * STEPS as f32) as i32;
        let min = ((vertex.xy() - reach + (STEPS - 1)) >> STEPS.ilog2()).max(IVec2::ZERO);
        let max = ((vertex.xy() + reach) >> STEPS.ilog2()).min(size - 1);
        // An upright wall bars all of a column's chord or none.
        let steepness = 1.0 / normal.z.abs().max(1e-6);
        for y in min.y..=max.y {
            let dy = (y * STEPS - vertex.y) as f32 * VOXEL;
            let (left, room) = (self.reach * self.reach - dy * dy, self.radius - normal.y * dy);
            for x in min.x..=max.x {
                let dx = (x * STEPS - vertex.x) as f32 * VOXEL;
                let (squared, plane) = (left - dx * dx, (room - normal.x * dx) * steepness);
                if squared <= 0.0 {
                    continue;
                }
                let half = squared.sqrt();
                if plane <= -half {
                    continue;
                }
                let (back, front) = (
                    (half * STEPS as f32) as i32,
                    (if plane < half { plane } else { half } * STEPS as f32) as i32,
                );
                let [under, over] = if normal.z < 0.0 { [front, back] } else { [back, front] };
                add(
                    &mut columns[(x + size.x * y) as usize],
                    [vertex.z - under - self.shaft, vertex.z + over],
                );
            }
        }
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
