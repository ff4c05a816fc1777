//! Times Speleo's simplifier beside meshoptimizer, on one thread and at the same measured error.
//!
//! It needs a C++ compiler, so it stands outside the workspace. From the project's root:
//!
//! ```sh
//! cargo run --release --manifest-path benches/simplify/Cargo.toml --target-dir target [SEED [X]]
//! ```

mod distance;

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;

use cpu_time::ThreadTime;
use glam::Vec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};
use speleo::{Budget, Config, Mesh, Snapshot, TILE_CELLS, Vertex, Viewer, World};
use speleo_engine::{Seams, Simplifier, TileBuilder, Tolerance};

use distance::{REACH, Triangle, distances};

/// It takes one in so many of the tiles that a default viewer holds in each stratum.
const STRIDE: usize = 16;
/// Each tile's time is the least of so many turns, which the contenders take in turn.
const TURNS: usize = 5;
/// Steps of the search for what meshoptimizer must be asked for.
const BISECTIONS: usize = 7;

struct Tile {
    plain: Arc<Mesh>,
    /// In metres.
    cell: f32,
}

struct Quality {
    triangles: usize,
    /// In cells, by the worse of the two directions.
    p99: f32,
    max: f32,
}

impl Tile {
    fn triangles(&self, vertices: &[Vertex], indices: &[u32]) -> Vec<Triangle> {
        let position = |index: u32| Vec3::from(vertices[index as usize].position) / self.cell;
        indices.as_chunks::<3>().0.iter().map(|corners| corners.map(position)).collect()
    }

    /// Its border is locked, or it would not meet the next tile. `error` is in cells.
    fn by_meshoptimizer(&self, error: f32) -> Vec<u32> {
        let bytes = bytemuck::cast_slice(self.plain.vertices());
        let vertices =
            VertexDataAdapter::new(bytes, size_of::<Vertex>(), 0).expect("whole vertices");
        let options = SimplifyOptions::LockBorder | SimplifyOptions::ErrorAbsolute;
        meshopt::simplify(self.plain.indices(), &vertices, 0, error * self.cell, options, None)
    }
}

/// Without seams, which only a world knows.
fn tiles(snapshot: &Snapshot) -> Result<Vec<Tile>, Box<dyn Error>> {
    let mut world = World::new(snapshot.plan().spec().clone(), Config::default())?;
    let (mut builder, mut tiles) = (TileBuilder::default(), Vec::new());
    for stratum in snapshot.plan().strata() {
        world
            .handle()
            .set_viewer(1, Viewer::new([0.0, 0.0, stratum.top.midpoint(stratum.bottom)]))?;
        world.handle().drop_hysteresis()?;
        while !world.is_idle() {
            world.step(Budget::Lockstep)?;
        }
        for tile in world.meshes().iter().step_by(STRIDE).map(|mesh| mesh.tile()) {
            let cell = (snapshot.scale().tile_size(tile.level) / f64::from(TILE_CELLS)) as f32;
            let plain = builder.build(snapshot, tile, Seams::NONE);
            tiles.extend(plain.map(|plain| Tile { plain: Arc::new(plain), cell }));
        }
    }
    Ok(tiles)
}

fn quality(tiles: &[Tile], mut simplify: impl FnMut(&Tile) -> Vec<Triangle>) -> Quality {
    let (mut both_ways, mut triangles) = ([Vec::new(), Vec::new()], 0);
    for tile in tiles {
        let (plain, lean) =
            (tile.triangles(tile.plain.vertices(), tile.plain.indices()), simplify(tile));
        both_ways[0].extend(distances(&plain, &lean));
        both_ways[1].extend(distances(&lean, &plain));
        triangles += lean.len();
    }
    let mut percentile = |percent: usize| {
        let of = |all: &mut Vec<f32>| {
            let rank = (all.len() - 1) * percent / 100;
            *all.select_nth_unstable_by(rank, f32::total_cmp).1
        };
        both_ways.iter_mut().map(of).fold(0.0, f32::max)
    };
    Quality { triangles, p99: percentile(99), max: percentile(100) }
}

fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = ThreadTime::now();
    black_box(work());
    start.elapsed().as_secs_f64() * 1e3
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let seed = args.next().map_or(Ok(1), |text| text.parse())?;
    let cells: f64 = args.next().map_or(Ok(0.2), |text| text.parse())?;
    let snapshot =
        Snapshot::new(speleo::load_world("default")?.with_seed(seed), Default::default());
    let (tiles, tolerance) = (tiles(&snapshot)?, Tolerance::new(cells)?);
    let mut simplifier = Simplifier::default();
    let mut by_speleo = |tile: &Tile| {
        simplifier.begin(&snapshot, Arc::clone(&tile.plain), Seams::NONE, tolerance);
        std::iter::repeat_with(|| simplifier.advance()).flatten().next().expect("it ends")
    };

    let ours = quality(&tiles, |tile| {
        let mesh = by_speleo(tile);
        tile.triangles(mesh.vertices(), mesh.indices())
    });
    let theirs_at = |error: f32| {
        quality(&tiles, |tile| tile.triangles(tile.plain.vertices(), &tile.by_meshoptimizer(error)))
    };
    // The search ends on the side that favours meshoptimizer.
    let (mut low, mut asked) = (0.0, 2.0 * cells as f32);
    for _ in 0..BISECTIONS {
        let middle = asked.midpoint(low);
        *if theirs_at(middle).p99 < ours.p99 { &mut low } else { &mut asked } = middle;
    }
    let theirs = theirs_at(asked);

    let (mut builder, mut times) = (TileBuilder::default(), vec![[f64::MAX; 3]; tiles.len()]);
    for _ in 0..TURNS {
        for (tile, least) in tiles.iter().zip(&mut times) {
            let turn = [
                milliseconds(|| by_speleo(tile)),
                milliseconds(|| tile.by_meshoptimizer(asked)),
                milliseconds(|| builder.build(&snapshot, tile.plain.tile(), Seams::NONE)),
            ];
            *least = [0, 1, 2].map(|at| least[at].min(turn[at]));
        }
    }
    let [our_ms, their_ms, build_ms] =
        [0, 1, 2].map(|at| times.iter().map(|least| least[at]).sum::<f64>() / tiles.len() as f64);

    let plain: usize = tiles.iter().map(|tile| tile.plain.triangle_count()).sum();
    println!("{} tiles, {plain} triangles, {build_ms:.3} ms to build one", tiles.len());
    println!("               asked  ms a tile   kept    p99    max (up to {REACH} cell)");
    for (name, asked, ms, Quality { triangles, p99, max }) in
        [("Speleo", cells as f32, our_ms, &ours), ("meshoptimizer", asked, their_ms, &theirs)]
    {
        let kept = 100.0 * *triangles as f64 / plain as f64;
        println!("{name:14}{asked:6.3}{ms:11.3}{kept:6.1}%{p99:7.3}{max:7.2}");
    }
    let share = ours.triangles as f64 / theirs.triangles as f64;
    println!("{:.2} times as fast, with {share:.2} times the triangles", their_ms / our_ms);
    Ok(())
}
