//! Gives a mesh's vertices their stratum, rock and biomes, and sorts its sky from its ground.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::{IVec3, Vec3};

use super::Vertex;
use crate::density::{Points, Surface};
use crate::generate::material::BiomePatch;
use crate::generate::plan::RockMap;
use crate::lattice::grid::{TILE_CELLS, TileCoord};
use crate::lattice::simd::{ROUNDER, bits, kernel};
use crate::world::snapshot::Snapshot;

/// What one stratum gives its vertices.
struct Painter<'a> {
    slot: u8,
    rocks: RockMap<'a>,
    /// For each biome. With only one, there is no map to ask.
    palettes: Vec<u8>,
    biomes: Option<BiomePatch>,
    roof: Option<Box<dyn Surface>>,
}

/// As generated. Returns a bit for each vertex that is sky, 16 to a word, or no words if none is.
pub(super) fn paint(snapshot: &Snapshot, tile: TileCoord, vertices: &mut [Vertex]) -> Vec<u16> {
    let (plan, scale, first) = (snapshot.plan(), snapshot.scale(), tile.first_voxel());
    let ends = [first.z + TILE_CELLS * tile.step(), first.z].map(|z| plan.layer_at(z));
    let per_metre = (1.0 / scale.voxel_size()) as f32;
    // For each sheet of vertices, a bit for each lane.
    let mut sky = vec![0u16; vertices.len().div_ceil(16)];
    for slot in ends[0].0..=ends[1].0 {
        let ([lowest, highest], inside) = plan.heights_of(slot);
        let mut painter = Painter::new(snapshot, slot, tile);
        let mut points = Points::single(scale, first);
        points.simd = snapshot.simd;
        let is_whole = ends == [(slot, true); 2];
        if let Some(rock) = painter.plain_rock().filter(|_| is_whole) {
            let coat = painter.coat();
            vertices.iter_mut().for_each(|vertex| coat(vertex, rock));
            break;
        }
        kernel!(snapshot.simd, simd => for (sheet, sky) in vertices.chunks_mut(16).zip(&mut sky) {
            let voxels = match <&[Vertex; 16]>::try_from(&*sheet) {
                Ok(whole) => nearest_voxels(whole, first, per_metre),
                Err(_) => {
                    let padded = std::array::from_fn(|lane| *sheet.get(lane).unwrap_or(&sheet[0]));
                    nearest_voxels(&padded, first, per_metre)
                }
            };
            (points.x, points.y) = (voxels[0], voxels[1]);
            let (z, live) = (i32x16::load_array(simd, voxels[2]), u16::MAX >> (16 - sheet.len()));
            let own = (z.simd_ge(lowest) & z.simd_le(highest)).to_bitmask() as u16 & live;
            let lanes = (z.simd_ge(inside[0]) & z.simd_le(inside[1])).to_bitmask() as u16 & own;
            each_lane(sheet, own & !lanes, |_, vertex| vertex.stratum = slot as u8);
            if lanes != 0 {
                *sky |= painter.paint(sheet, lanes, &points, &voxels[2], tile.step());
            }
        });
    }
    if sky.iter().all(|&lanes| lanes == 0) { Vec::new() } else { sky }
}

/// Their coordinates along each axis. `first` is their tile's.
#[inline(always)]
fn nearest_voxels(vertices: &[Vertex; 16], first: IVec3, per_metre: f32) -> [[i32; 16]; 3] {
    /// Less than a vertex's step, in voxels. It sends one that is halfway upward, as queries go.
    const TIE_BREAK: f32 = 1.0 / 512.0;
    let mut voxels = [[0; 16]; 3];
    for (axis, voxels) in voxels.iter_mut().enumerate() {
        for (voxel, vertex) in voxels.iter_mut().zip(vertices) {
            let nearest = (vertex.position[axis] * per_metre + TIE_BREAK + ROUNDER).to_bits()
                - ROUNDER.to_bits();
            *voxel = first[axis] + nearest as i32;
        }
    }
    voxels
}

impl<'a> Painter<'a> {
    fn new(snapshot: &'a Snapshot, slot: usize, tile: TileCoord) -> Self {
        let plan = snapshot.plan();
        let palettes: Vec<u8> =
            plan.setting(slot).biomes().map(|biome| biome.palette as u8).collect();
        let biomes = plan.biome_map(slot).filter(|_| palettes.len() > 1).map(|map| map.patch());
        Self {
            slot: slot as u8,
            rocks: plan.rock_map(slot, tile.corners()),
            palettes,
            biomes,
            roof: plan.terrain(slot).sky(),
        }
    }

    /// The rock type of all of its vertices, if they all get the same of everything.
    fn plain_rock(&self) -> Option<u8> {
        self.rocks.only_rock().filter(|_| self.biomes.is_none() && self.roof.is_none())
    }

    /// What gives a vertex a rock type, and all else that it has without a map of biomes.
    #[inline(always)]
    fn coat(&self) -> impl Fn(&mut Vertex, u8) + use<> {
        let (slot, palette) = (self.slot, self.palettes.first().copied().unwrap_or(0));
        move |vertex, rock| {
            (vertex.rock, vertex.stratum, vertex.palette, vertex.neighbor_palette) =
                (rock, slot, palette, palette);
        }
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
        let rocks = self.rocks.rocks(points, heights);
        let coat = self.coat();
        each_lane(sheet, lanes, |lane, vertex| coat(vertex, rocks[lane]));
        if let Some(biomes) = &mut self.biomes {
            let mixes = biomes.mixes(points);
            each_lane(sheet, lanes, |lane, vertex| {
                vertex.palette = self.palettes[mixes.owners[lane] as usize];
                vertex.neighbor_palette = self.palettes[mixes.neighbors[lane] as usize];
                vertex.neighbor_weight =
                    (mixes.neighbor_weights[lane] * 255.0 + ROUNDER).to_bits() as u8;
            });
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

#[inline(always)]
fn each_lane(sheet: &mut [Vertex], lanes: u16, mut visit: impl FnMut(usize, &mut Vertex)) {
    match <&mut [Vertex; 16]>::try_from(&mut *sheet) {
        Ok(whole) if lanes == u16::MAX => (0..16).for_each(|lane| visit(lane, &mut whole[lane])),
        _ => bits(lanes.into()).for_each(|lane| visit(lane as usize, &mut sheet[lane as usize])),
    }
}

/// Moves the triangles of the sky to the end, and returns where they start. A triangle is sky if two
/// of its vertices are. Each kind keeps its order.
pub(super) fn sort_sky(indices: &mut [u32], sky: &[u16]) -> usize {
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

/// A vertex on a fill takes the rock type of its edge's end in rock. Edges are so many voxels long.
pub(super) fn paint_fills(
    snapshot: &Snapshot,
    tile: TileCoord,
    edge: i32,
    vertices: &mut [Vertex],
) {
    let first = tile.first_voxel();
    if !snapshot.edits.has_materials(tile.corners()) {
        return;
    }
    let per_metre = (1.0 / (snapshot.scale().voxel_size() * f64::from(edge))) as f32;
    for vertex in vertices {
        // Less than a vertex's margin from a corner, so that only its edge's own axis can go either way.
        let toward_rock =
            Vec3::from(vertex.normal.map(|part| if part > 0 { 0.002 } else { 0.998 }));
        let root: IVec3 = (Vec3::from(vertex.position) * per_metre + toward_rock).as_ivec3();
        vertex.rock = snapshot.filled_rock(first + root * edge).unwrap_or(vertex.rock);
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
