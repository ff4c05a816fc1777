//! Where rock is too hard for a carve.

use glam::IVec3;

use crate::lattice::grid::VoxelBox;
use crate::world::edits::{BRICK_EDGE, BRICK_POINTS, Brick, BrickContent};
use crate::world::snapshot::Snapshot;

/// A brick with one more point on each side.
const PADDED: i32 = BRICK_EDGE + 2;

/// For each rock type's number, whether it resists.
pub(super) struct Hardness(Vec<bool>);

impl Hardness {
    /// `None` if nothing resists.
    pub fn against(snapshot: &Snapshot, power: f64) -> Option<Self> {
        let defs = &snapshot.plan.spec().def().rocks;
        let resists = |name: &str| defs.get(name).cloned().unwrap_or_default().hardness > power;
        let all: Vec<bool> = snapshot.plan.rocks().iter().map(|name| resists(name)).collect();
        all.contains(&true).then_some(Self(all))
    }

    /// The highest density that the carve may give each point of a brick. It is negative in hard
    /// rock, and runs through zero smoothly so that a vein is not left as a stair of voxels.
    pub fn caps(
        &self,
        snapshot: &Snapshot,
        first: IVec3,
        content: &BrickContent,
        voxel_steps: i32,
    ) -> [i16; BRICK_POINTS] {
        let around: Vec<IVec3> =
            VoxelBox { min: first - 1, max: first + BRICK_EDGE }.points().collect();
        let rocks = around.chunks(16).flat_map(|voxels| snapshot.native_rocks(voxels));
        let hard: Vec<i32> = rocks.map(|rock| self.0[usize::from(rock)].into()).collect();
        let strides = IVec3::new(PADDED * PADDED, PADDED, 1);
        let blurred = strides.to_array().into_iter().fold(hard.clone(), |sums, stride| {
            let stride = stride as usize;
            (0..sums.len() - 2 * stride)
                .map(|at| sums[at] + sums[at + stride] + sums[at + 2 * stride])
                .collect()
        });
        std::array::from_fn(|index| {
            let corner = Brick::voxel(IVec3::ZERO, index);
            let filled = content.material(index).and_then(|name| snapshot.rock_number(name));
            let neighbors = filled.map_or(blurred[corner.dot(strides) as usize], |rock| {
                27 * i32::from(self.0[usize::from(rock)])
            });
            let distance = ((27 - 2 * neighbors) * voxel_steps / 18) as i16;
            match neighbors {
                0 => i16::MAX,
                27 => i16::MIN,
                _ if hard[(corner + 1).dot(strides) as usize] == 1 => distance.min(-1),
                _ => distance.max(0),
            }
        })
    }
}
