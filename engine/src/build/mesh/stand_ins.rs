//! Boxes that stand in for what players built, where that is too thin for a coarse tile's samples.
//!
//! Each is closed, lies inside its tile and shares no vertex with anything else, so seams never meet it.

use std::collections::{BTreeMap, BTreeSet};

use glam::{IVec3, Vec3};

use super::Vertex;
use super::paint::paint;
use super::vertex::EDGE_STEPS;
use crate::lattice::grid::{TILE_CELLS, TileCoord, VoxelBox, cell_corner};
use crate::world::edits::{BRICK_EDGE, Brick, Mask};
use crate::world::snapshot::Snapshot;

/// A box's triangles. The bits of a corner's number are its sides in X, Y and Z.
pub(super) const BOX_INDICES: [u32; 36] = [
    0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5,
    7, 4, 7, 6,
];
pub(super) const BOX_CORNERS: usize = 8;
/// A cell's fill is lost if its rock corners have less of the weight at the fill's centre. Beside a lost
/// one, it takes more to be sure that the samples show it.
const LOST_WEIGHT: f32 = 0.3;
const SURE_WEIGHT: f32 = 0.75;

/// The filled points of one cell, from the tile's first.
struct Fill {
    hull: VoxelBox,
    sum: IVec3,
    count: i32,
    rock: Option<u8>,
}

/// The corners of a tile's boxes. `is_rock` gives the sign of each of its samples.
pub(crate) fn stand_ins(
    snapshot: &Snapshot,
    tile: TileCoord,
    is_rock: impl Fn(IVec3) -> bool,
) -> Vec<Vertex> {
    let fills = fills_near_air(snapshot, tile, &is_rock);
    let shown_weight = |cell: &[i32; 3]| {
        let (fill, cell) = (&fills[cell], IVec3::from(*cell));
        let share = fill.sum.as_vec3() / (fill.count * tile.step()) as f32 - cell.as_vec3();
        let weight = |side: IVec3| (1.0 - side.as_vec3() - share).abs().element_product();
        let rock = || corners().enumerate().filter(|&(_, side)| is_rock(cell + side));
        let is_whole = are_joined(rock().map(|(corner, _)| 1 << corner).sum());
        if is_whole { rock().map(|(_, side)| weight(side)).sum() } else { 0.0 }
    };
    // The cells beside a lost one join it to the ground, and to what the samples do show.
    let mut open: Vec<_> =
        fills.keys().copied().filter(|cell| shown_weight(cell) < LOST_WEIGHT).collect();
    let mut needed = BTreeSet::from_iter(open.iter().copied());
    while let Some(cell) = open.pop() {
        for next in IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let next = (IVec3::from(cell) + next).to_array();
            if fills.contains_key(&next) && needed.insert(next) && shown_weight(&next) < SURE_WEIGHT
            {
                open.push(next);
            }
        }
    }
    let mut boxes: Vec<_> =
        needed.iter().map(|cell| (fills[cell].hull, fills[cell].rock)).collect();
    if boxes.is_empty() {
        return Vec::new();
    }
    (0..3).for_each(|axis| join_along(axis, &mut boxes));

    let step_size = snapshot.scale().tile_size(tile.level) / f64::from(TILE_CELLS * EDGE_STEPS);
    let points: Vec<_> = boxes
        .iter()
        .flat_map(|&(hull, _)| box_points(hull, tile.step(), step_size as f32))
        .collect();
    let mut vertices = Vertex::all(snapshot.simd, &points);
    paint(snapshot, tile, &mut vertices);
    for (index, vertex) in vertices.iter_mut().enumerate() {
        vertex.rock = boxes[index / BOX_CORNERS].1.unwrap_or(vertex.rock);
    }
    vertices
}

fn corners() -> impl Iterator<Item = IVec3> {
    (0..8).map(cell_corner)
}

/// Whether a cell's edges join the corners whose bits are set. The mesher may leave a hole between others.
fn are_joined(corners: u8) -> bool {
    let spread = |reached: u8, (mask, shift): (u8, u8)| {
        (reached | (reached & mask) << shift | reached >> shift & mask) & corners
    };
    let axes = [(0x55, 1), (0x33, 2), (0x0F, 4)].into_iter().cycle();
    axes.take(12).fold(corners & corners.wrapping_neg(), spread) == corners
}

/// By cell, for those with a corner in air.
fn fills_near_air(
    snapshot: &Snapshot,
    tile: TileCoord,
    is_rock: impl Fn(IVec3) -> bool,
) -> BTreeMap<[i32; 3], Fill> {
    let (origin, step, mut fills) = (tile.first_voxel(), tile.step(), BTreeMap::new());
    let voxels = VoxelBox::cube(origin, TILE_CELLS * step);
    for (first, filled) in snapshot.edits.filled_bricks(voxels) {
        let (local, part) = (first - origin, step.min(BRICK_EDGE));
        for cell in VoxelBox::cube(local, BRICK_EDGE).in_cubes_of(step).points() {
            if corners().all(|side| is_rock(cell + side)) {
                continue;
            }
            let min = (cell * step - local).max(IVec3::ZERO);
            for index in (filled & Mask::of_box(VoxelBox::cube(min, part))).indices() {
                let point = Brick::voxel(local, index);
                let fill = fills.entry(cell.to_array()).or_insert_with(|| Fill {
                    hull: VoxelBox::EMPTY,
                    sum: IVec3::ZERO,
                    count: 0,
                    rock: snapshot.filled_rock(origin + point),
                });
                fill.hull = fill.hull.union(VoxelBox::around(point, 0));
                (fill.sum, fill.count) = (fill.sum + point, fill.count + 1);
            }
        }
    }
    fills
}

/// Joins boxes of one rock type that continue each other.
fn join_along(axis: usize, boxes: &mut Vec<(VoxelBox, Option<u8>)>) {
    let section = |&(hull, rock): &(VoxelBox, Option<u8>)| {
        ([1, 2].map(|turn| (axis + turn) % 3).map(|other| (hull.min[other], hull.max[other])), rock)
    };
    boxes.sort_unstable_by_key(|own| (section(own), own.0.min[axis]));
    boxes.dedup_by(|next, last| {
        let continues = section(next) == section(last) && next.0.min[axis] == last.0.max[axis] + 1;
        last.0 = if continues { last.0.union(next.0) } else { last.0 };
        continues
    });
}

/// The positions and the normals of a box's corners, half a voxel out from its points or else at the
/// sides of their cells.
fn box_points(hull: VoxelBox, step: i32, step_size: f32) -> impl Iterator<Item = [Vec3; 2]> {
    let voxel = EDGE_STEPS / step;
    let side = |point: i32| point * voxel - if point % step == 0 { 0 } else { voxel / 2 };
    // One step more keeps its corners off those of its neighbours.
    let [min, max] = [hull.min.map(side) - 1, (hull.max + 1).map(side) + 1]
        .map(|steps| steps.clamp(IVec3::ONE, IVec3::splat(TILE_CELLS * EDGE_STEPS - 1)).as_vec3());
    // A thin wall is lit as its broad faces are.
    let normal = (max - min).min_element() / (max - min);
    corners()
        .map(IVec3::as_vec3)
        .map(move |side| [(min + (max - min) * side) * step_size, normal * (2.0 * side - 1.0)])
}
