//! Each stage alone, on the surface tiles around the spawn of the `tunnel_network` preset.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use criterion::Criterion;
use speleo::spec::Tier;
use speleo::{
    Budget, CellCoord, Config, InstructionSet, Layer, Plan, Snapshot, TileCoord, Viewer, World,
};
use speleo_engine::{CellBuilder, Seams, TileBuilder};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let spec = speleo::load_world("tunnel_network").unwrap();
    let snapshot = Snapshot::new(spec.clone(), InstructionSet::best());
    let spawn = snapshot.spawn();

    for level in [0, 2] {
        let around = snapshot.scale().tiles_over(spawn, spawn, level).grown(3).tiles();
        let has_surface = |&tile: &TileCoord| {
            TileBuilder::default().build(&snapshot, tile, Seams::NONE).is_some()
        };
        let tiles: Vec<_> = around.filter(has_surface).collect();
        for (stage, name) in ["classify", "density", "mesh"].into_iter().enumerate() {
            criterion.bench_function(&format!("{name} level {level}"), |bencher| {
                let (mut builder, mut tiles) = (TileBuilder::default(), tiles.iter().cycle());
                bencher.iter_custom(|count| {
                    tiles
                        .by_ref()
                        .take(count as usize)
                        .map(|&tile| time_stages(&mut builder, &snapshot, tile)[stage])
                        .sum()
                });
            });
        }
    }

    let corners = [-16.0, 16.0].map(|side| spawn.map(|at| at + side));
    let cells: Vec<_> = CellCoord::over(snapshot.plan(), corners[0], corners[1])
        .filter(|cell| cell.layer == Layer::Decorations(Tier::Near))
        .collect();
    let mut cells = cells.iter().cycle();
    criterion.bench_function("deco", |bencher| {
        bencher.iter(|| CellBuilder::new(&snapshot, *cells.next().unwrap()).finish())
    });

    let default = speleo::load_world("default").unwrap();
    criterion.bench_function("plan ten strata", |bencher| {
        bencher.iter(|| Arc::new(Plan::new(default.clone())).passages().count())
    });

    let mut world = World::new(spec, Config::default()).unwrap();
    world.handle().set_viewer(1, Viewer::new(spawn)).unwrap();
    while !world.is_idle() {
        world.step(Budget::Lockstep).unwrap();
    }
    criterion.bench_function("idle frame", |bencher| {
        bencher.iter(|| world.step(Budget::Lockstep).is_ok())
    });
}

fn time_stages(builder: &mut TileBuilder, snapshot: &Snapshot, tile: TileCoord) -> [Duration; 3] {
    let start = Instant::now();
    builder.classify(snapshot, tile);
    let classified = Instant::now();
    while !builder.density(tile) {}
    let sampled = Instant::now();
    black_box(builder.mesh(snapshot, tile));
    [classified - start, sampled - classified, sampled.elapsed()]
}
