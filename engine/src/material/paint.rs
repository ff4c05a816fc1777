//! Gives a mesh's vertices their stratum, rock and biomes, and sorts its sky from its ground.

use glam::{IVec3, Vec3};

use crate::field::{Points, Surface};
use crate::grid::{TILE_CELLS, TileCoord, VoxelBox};
use crate::mesh::Vertex;
use crate::snapshot::Snapshot;

/// Moves the triangles of the sky to the end of `indices`, and returns where they start.
pub(crate) fn paint(
    snapshot: &Snapshot,
    tile: TileCoord,
    vertices: &mut [Vertex],
    indices: &mut Vec<u32>,
) -> usize {
    let (plan, scale) = (snapshot.plan(), snapshot.scale());
    let (first, per_metre) = (tile.first_voxel(), (1.0 / scale.voxel_size()) as f32);
    let voxel =
        |vertex: &Vertex| first + (Vec3::from(vertex.position) * per_metre + 0.5).as_ivec3();
    let ends = [first.z + TILE_CELLS * tile.step(), first.z].map(|z| plan.layer_at(z));

    let mut is_sky = Vec::new();
    let mut by_layer: Vec<(_, usize)> = Vec::new();
    let is_plain = |(slot, inside): (usize, bool)| !inside || plan.is_plain(slot);
    if ends[0] == ends[1] && is_plain(ends[0]) {
        let (rock, stratum) =
            (if ends[0].1 { plan.geology(ends[0].0).bedrock } else { 0 }, ends[0].0 as u8);
        vertices.iter_mut().for_each(|vertex| (vertex.rock, vertex.stratum) = (rock, stratum));
    } else if ends[0] == ends[1] {
        by_layer.extend((0..vertices.len()).map(|index| (ends[0], index)));
    } else {
        by_layer.extend(
            vertices
                .iter()
                .enumerate()
                .map(|(index, vertex)| (plan.layer_at(voxel(vertex).z), index)),
        );
        by_layer.sort_by_key(|&(layer, _)| layer);
    }

    for run in by_layer.chunk_by(|a, b| a.0 == b.0) {
        let (slot, inside) = run[0].0;
        run.iter().for_each(|&(_, index)| vertices[index].stratum = slot as u8);
        if !inside {
            continue;
        }
        let palettes: Vec<u8> =
            plan.setting(slot).biomes().map(|biome| biome.palette as u8).collect();
        let (mut biomes, mut roof) =
            (plan.biome_map(slot).map(|map| map.patch()), plan.terrain(slot).sky());
        for sheet in run.chunks(16) {
            let voxels: smallvec::SmallVec<[IVec3; 16]> =
                sheet.iter().map(|&(_, index)| voxel(&vertices[index])).collect();
            let (points, heights) = Points::scattered(scale, snapshot.simd, &voxels);
            let rocks = plan.geology(slot).rocks(&points, &heights);
            let mixes = biomes.as_mut().map(|biomes| biomes.mixes(&points));
            let sky = roof
                .as_mut()
                .map_or(0, |roof| lanes_on(&mut **roof, &points, &heights, tile.step()));
            for (lane, &(_, index)) in sheet.iter().enumerate() {
                let vertex = &mut vertices[index];
                vertex.rock = rocks[lane];
                if let Some(mix) = mixes.as_ref().map(|mixes| &mixes[lane]) {
                    (vertex.palette, vertex.neighbor_palette) =
                        (palettes[mix.owner], palettes[mix.neighbor.unwrap_or(mix.owner)]);
                    vertex.neighbor_weight = (mix.neighbor_weight() * 255.0 + 0.5) as u8;
                }
                if sky >> lane & 1 != 0 && vertex.normal[2] < 0 {
                    is_sky.resize(vertices.len(), false);
                    is_sky[index] = true;
                }
            }
        }
    }
    paint_fills(snapshot, tile, vertices);
    if is_sky.is_empty() {
        return indices.len();
    }
    let is_ground =
        |triangle: &[u32; 3]| triangle.iter().filter(|&&index| is_sky[index as usize]).count() < 2;
    let (ground, sky): (Vec<_>, Vec<_>) =
        indices.as_chunks().0.iter().copied().partition(is_ground);
    *indices = [ground.as_flattened(), sky.as_flattened()].concat();
    3 * ground.len()
}

/// A vertex on a fill takes the rock type of its edge's end in rock.
fn paint_fills(snapshot: &Snapshot, tile: TileCoord, vertices: &mut [Vertex]) {
    let (first, step) = (tile.first_voxel(), tile.step());
    if !snapshot.edits.has_materials(VoxelBox { min: first, max: first + TILE_CELLS * step }) {
        return;
    }
    let per_metre = (1.0 / (snapshot.scale().voxel_size() * f64::from(step))) as f32;
    for vertex in vertices {
        // Less than a vertex's margin from a corner, so that only its edge's own axis can go either way.
        let toward_rock =
            Vec3::from(vertex.normal.map(|part| if part > 0 { 0.002 } else { 0.998 }));
        let root = (Vec3::from(vertex.position) * per_metre + toward_rock).as_ivec3();
        vertex.rock = snapshot.filled_rock(first + root * step).unwrap_or(vertex.rock);
    }
}

/// A bit for each lane whose point is no more than about a cell under the roof.
fn lanes_on(roof: &mut dyn Surface, points: &Points, heights: &[i32; 16], step: i32) -> u32 {
    let size = points.scale.voxel_size();
    let above_datum = heights.map(|z| (f64::from(z + 2 * step) * size + 0.5 - roof.datum()) as f32);
    if above_datum.iter().all(|&height| height < roof.ranges()[0].0) {
        return 0;
    }
    let [roof, _] = roof.evaluate(points);
    (0..16).map(|lane| u32::from(above_datum[lane] >= roof[lane]) << lane).sum()
}
