//! Times one terrain tile (density, then mesh) built from off-the-shelf crates, on one thread.
//!
//! It needs CMake, a C++17 compiler and libclang, so it stands outside the workspace. `speed.py` runs it.

use std::hint::black_box;
use std::time::Instant;

use fast_surface_nets::ndshape::ConstShape3u32;
use fast_surface_nets::{SurfaceNetsBuffer, surface_nets};
use fastnoise2::SafeNode;
use fastnoise2::generator::prelude::*;

/// Cells along a tile edge.
const CELLS: i32 = 32;
/// Samples along a tile edge.
const SIDE: usize = 34;
const SAMPLES: usize = SIDE * SIDE * SIDE;
/// Metres between samples.
const SPACING: f32 = 0.25;
const SEED: i32 = 1337;
const TILES: usize = 64;
const PASSES: usize = 9;

type TileShape = ConstShape3u32<{ SIDE as u32 }, { SIDE as u32 }, { SIDE as u32 }>;

struct Tile {
    coord: [i32; 3],
    samples: Vec<f32>,
}

/// The fixed recipe, in metres: a warped 4-octave shape plus unwarped 2-octave roughness.
fn cave() -> SafeNode {
    let shape = perlin()
        .fbm(0.5, 0.0, 4, 2.0)
        .domain_scale(1.0 / 24.0)
        .domain_warp_gradient(4.0, 1.0 / 24.0);
    let roughness = perlin().fbm(0.5, 0.0, 2, 2.0).domain_scale(1.0 / 2.0).seed_offset(100);
    (shape + roughness * 0.03).build().0
}

fn fill(noise: &SafeNode, coord: [i32; 3], out: &mut [f32]) {
    let [x, y, z] = coord.map(|c| c * CELLS - 1);
    let n = SIDE as i32;
    noise.gen_uniform_grid_3d(out, x, y, z, n, n, n, SPACING, SEED);
}

fn mesh_surface_nets(samples: &[f32], buffer: &mut SurfaceNetsBuffer) -> usize {
    surface_nets(samples, &TileShape {}, [0; 3], [SIDE as u32 - 1; 3], buffer);
    black_box(buffer).indices.len() / 3
}

/// The first `TILES` tiles of a fixed scan whose mesh is not empty.
fn surface_tiles(density: &SafeNode) -> Vec<Tile> {
    let mut buffer = SurfaceNetsBuffer::default();
    let tiles: Vec<Tile> = (0..512)
        .filter_map(|i| {
            let coord = [i % 8, i / 8 % 8, i / 64];
            let mut samples = vec![0.0; SAMPLES];
            fill(density, coord, &mut samples);
            (mesh_surface_nets(&samples, &mut buffer) > 0).then_some(Tile { coord, samples })
        })
        .take(TILES)
        .collect();
    assert_eq!(tiles.len(), TILES, "too few tiles contain a surface");
    tiles
}

/// Median over `PASSES` passes of the mean milliseconds `work` takes per tile.
fn median_ms(tiles: &[Tile], mut work: impl FnMut(&Tile)) -> f64 {
    let mut passes = [0.0; PASSES].map(|_| {
        let start = Instant::now();
        tiles.iter().for_each(&mut work);
        start.elapsed().as_secs_f64() * 1e3 / tiles.len() as f64
    });
    passes.sort_by(f64::total_cmp);
    passes[PASSES / 2]
}

fn main() {
    let density = cave();
    let tiles = surface_tiles(&density);
    let (mut scratch, mut buffer) = (vec![0.0; SAMPLES], SurfaceNetsBuffer::default());
    let density_ms = median_ms(&tiles, |tile| fill(&density, tile.coord, black_box(&mut scratch)));
    let mesh_ms = median_ms(&tiles, |tile| _ = mesh_surface_nets(&tile.samples, &mut buffer));
    let tile_ms = density_ms + mesh_ms;
    println!(r#"{{"density_ms":{density_ms:.4},"mesh_ms":{mesh_ms:.4},"tile_ms":{tile_ms:.4}}}"#);
}
