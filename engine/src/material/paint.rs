//! Gives a mesh's vertices their stratum, rock and biomes, and sorts its sky from its ground.

use glam::{IVec3, Vec3};

use super::{BiomePatch, Geology};
use crate::field::{Points, ROUNDER, Surface};
use crate::grid::{TILE_CELLS, TileCoord, VoxelBox};
use crate::mesh::Vertex;
use crate::simd::kernel;
use crate::snapshot::Snapshot;
use crate::tile::bits;

/// What one stratum gives its vertices.
struct Painter<'a> {
    geology: &'a Geology,
    /// For each biome. With only one, there is no map to ask.
    palettes: Vec<u8>,
    biomes: Option<BiomePatch>,
    roof: Option<Box<dyn Surface>>,
}

/// Moves the triangles of the sky to the end of `indices`, and returns where they start.
pub(crate) fn paint(
    snapshot: &Snapshot,
    tile: TileCoord,
    vertices: &mut [Vertex],
    indices: &mut [u32],
) -> usize {
    let (plan, scale, first) = (snapshot.plan(), snapshot.scale(), tile.first_voxel());
    let ends = [first.z + TILE_CELLS * tile.step(), first.z].map(|z| plan.layer_at(z));
    let per_metre = (1.0 / scale.voxel_size()) as f32;
    let nearest = move |vertex: &Vertex, axis: usize| {
        first[axis]
            + (vertex.position[axis] * per_metre + ROUNDER)
                .to_bits()
                .wrapping_sub(ROUNDER.to_bits()) as i32
    };
    // For each sheet of vertices, a bit for each lane.
    let mut sky = vec![0u16; vertices.len().div_ceil(16)];
    for slot in ends[0].0..=ends[1].0 {
        let ([lowest, highest], inside) = plan.heights_of(slot);
        let mut painter = Painter::new(snapshot, slot);
        let mut points = Points::single(scale, first);
        points.simd = snapshot.simd;
        kernel!(snapshot.simd, _simd => for (sheet, sky) in vertices.chunks_mut(16).zip(&mut sky) {
            let (mut heights, mut own, mut lanes) = ([0; 16], 0u16, 0u16);
            for (lane, height) in heights.iter_mut().enumerate() {
                let vertex = &sheet[lane.min(sheet.len() - 1)];
                (points.x[lane], points.y[lane], *height) = (nearest(vertex, 0), nearest(vertex, 1), nearest(vertex, 2));
            }
            for (lane, z) in heights.iter().enumerate() {
                own |= u16::from((lowest..=highest).contains(z)) << lane;
                lanes |= u16::from((inside[0]..=inside[1]).contains(z)) << lane;
            }
            let live = u16::MAX >> (16 - sheet.len());
            for lane in bits((own & live).into()) {
                sheet[lane as usize].stratum = slot as u8;
            }
            if own & lanes & live != 0 {
                *sky |= painter.paint(sheet, own & lanes & live, &points, &heights, tile.step());
            }
        });
    }
    paint_fills(snapshot, tile, vertices);
    if sky.iter().all(|&lanes| lanes == 0) { indices.len() } else { sort_sky(indices, &sky) }
}

impl<'a> Painter<'a> {
    fn new(snapshot: &'a Snapshot, slot: usize) -> Self {
        let plan = snapshot.plan();
        let palettes: Vec<u8> =
            plan.setting(slot).biomes().map(|biome| biome.palette as u8).collect();
        let biomes = plan.biome_map(slot).filter(|_| palettes.len() > 1).map(|map| map.patch());
        Self { geology: plan.geology(slot), palettes, biomes, roof: plan.terrain(slot).sky() }
    }

    /// Paints some lanes of a sheet, and returns those of them that are sky.
    #[inline(always)]
    fn paint(
        &mut self,
        sheet: &mut [Vertex],
        lanes: u16,
        points: &Points,
        heights: &[i32; 16],
        step: i32,
    ) -> u16 {
        let (rocks, palette) =
            (self.geology.rocks(points, heights), self.palettes.first().copied().unwrap_or(0));
        for lane in bits(lanes.into()).map(|lane| lane as usize) {
            let vertex = &mut sheet[lane];
            (vertex.rock, vertex.palette, vertex.neighbor_palette) =
                (rocks[lane], palette, palette);
        }
        if let Some(biomes) = &mut self.biomes {
            let mixes = biomes.mixes(points);
            for lane in bits(lanes.into()).map(|lane| lane as usize) {
                let vertex = &mut sheet[lane];
                vertex.palette = self.palettes[mixes.owners[lane] as usize];
                vertex.neighbor_palette = self.palettes[mixes.neighbors[lane] as usize];
                vertex.neighbor_weight =
                    (mixes.neighbor_weights[lane] * 255.0 + ROUNDER).to_bits() as u8;
            }
        }
        let Some(roof) = &mut self.roof else { return 0 };
        let facing_down =
            sheet.iter().rev().fold(0, |down, vertex| down << 1 | u16::from(vertex.normal[2] < 0));
        if lanes & facing_down == 0 {
            0
        } else {
            lanes & facing_down & lanes_on(&mut **roof, points, heights, step)
        }
    }
}

/// A triangle is sky if two of its vertices are. Each kind keeps its order.
fn sort_sky(indices: &mut [u32], sky: &[u16]) -> usize {
    let (triangles, mut ground) = (indices.as_chunks_mut::<3>().0, 0);
    let mut moved = Vec::with_capacity(triangles.len());
    for at in 0..triangles.len() {
        let corners =
            triangles[at].iter().map(|&index| sky[index as usize / 16] >> (index % 16) & 1);
        if corners.sum::<u16>() < 2 {
            triangles[ground] = triangles[at];
            ground += 1;
        } else {
            moved.push(triangles[at]);
        }
    }
    triangles[ground..].copy_from_slice(&moved);
    3 * ground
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
        let root: IVec3 = (Vec3::from(vertex.position) * per_metre + toward_rock).as_ivec3();
        vertex.rock = snapshot.filled_rock(first + root * step).unwrap_or(vertex.rock);
    }
}

/// A bit for each lane whose point is no more than about a cell under the roof.
#[inline(always)]
fn lanes_on(roof: &mut dyn Surface, points: &Points, heights: &[i32; 16], step: i32) -> u16 {
    let (size, datum, (lowest, highest)) =
        (points.scale.voxel_size(), roof.datum(), roof.ranges()[0]);
    let mut above_datum = [0.0; 16];
    for lane in 0..16 {
        above_datum[lane] = (f64::from(heights[lane] + 2 * step) * size + 0.5 - datum) as f32;
    }
    let at_least = |roof: [f32; 16]| {
        (0..16).map(|lane| u16::from(above_datum[lane] >= roof[lane]) << lane).sum()
    };
    match (at_least([lowest; 16]), at_least([highest; 16])) {
        (most, least) if most == least => most,
        _ => at_least(roof.evaluate(points)[0]),
    }
}
