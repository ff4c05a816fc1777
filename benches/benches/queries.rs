//! What paths and the other queries cost on one thread, by the best of a few trials. `benches/recast/run`
//! runs it with Recast beside it.

use std::hint::black_box;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use speleo::{
    Budget, Config, Facing, InstructionSet, Mesh, Mover, PathQuery, Snapshot, SpotQuery, Viewer,
    World,
};
use speleo_engine::{Seams, TileBuilder};

const TRIALS: usize = 3;
/// The main route's points that make up about 100 m.
const STRETCH: usize = 260;

fn main() {
    let route = fresh().route().points;
    long_paths(&route);
    swarm(&route);
    grid(route[0]);
    courses(route[0]);
}

/// With nothing planned or cached.
fn fresh() -> Snapshot {
    Snapshot::new(speleo::load_world("default").unwrap(), InstructionSet::best())
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    black_box(work());
    start.elapsed()
}

fn best(mut trial: impl FnMut() -> Duration) -> Duration {
    (0..TRIALS).map(|_| trial()).min().unwrap()
}

fn cold_settle(at: [f64; 3]) -> Duration {
    let mut config = Config::default();
    config.threads = 1;
    let mut world = World::new(speleo::load_world("default").unwrap(), config).unwrap();
    world.handle().set_viewer(1, Viewer::new(at)).unwrap();
    timed(|| {
        while !world.is_idle() {
            world.step(Budget::Lockstep).unwrap();
        }
    })
}

/// Ten stretches, from the top of the route to its bottom.
fn long_paths(route: &[[f64; 3]]) {
    let mut sums = [Duration::ZERO; 4];
    for first in (0..10).map(|index| index * (route.len() - STRETCH) / 10) {
        let (from, to, warmed) = (route[first], route[first + STRETCH], fresh());
        let search = |world: &Snapshot| timed(|| world.path(from, to, Mover::walker()).unwrap());
        let path = warmed.path(from, to, Mover::walker()).unwrap();
        let times = [
            best(|| cold_settle(from)),
            best(|| search(&fresh())),
            best(|| search(&warmed)),
            best(|| timed(|| warmed.path_holds(&path.points, &Mover::walker()))),
        ];
        println!("{:?} in {:3.0} m at Z {:4.0}: {times:.2?}", path.reach, path.length, from[2]);
        sums = [0, 1, 2, 3].map(|column| sums[column] + times[column]);
    }
    let [settle, cold, warm, holds] = sums.map(|sum| sum / 10);
    let [cold_share, warm_share] = [cold, warm].map(|time| settle.div_duration_f64(time));
    println!(
        "a walker's path: cold {cold:.1?}, 1/{cold_share:.1} of a cold settle; warm {warm:.2?}, 1/{warm_share:.0}; \
         asking whether it holds {holds:.0?}"
    );
}

fn swarm(route: &[[f64; 3]]) {
    let (mover, players) =
        (Mover::crawler(0.3), Vec::from_iter((0..4).map(|index| route[40 * index])));
    let [min, max] = [[-45.0, -45.0, -16.0], [45.0, 45.0, 16.0]]
        .map(|side| [0, 1, 2].map(|axis| route[0][axis] + side[axis]));
    let spots =
        fresh().spots(&SpotQuery::new(min, max, 200, Facing::Floor).for_mover(mover)).unwrap();
    let all =
        PathQuery::swarm(spots.iter().map(|spot| spot.at).collect(), players, mover).within(64.0);
    let warmed = fresh();
    let times = |query: &PathQuery| {
        warmed.paths(query.clone()).unwrap();
        [None, Some(&warmed)].map(|world| {
            best(|| {
                let world = world.cloned().unwrap_or_else(fresh);
                timed(|| world.paths(query.clone()).unwrap())
            })
        })
    };
    let alone =
        |&from: &[f64; 3]| times(&PathQuery::swarm(vec![from], all.to.clone(), mover).within(64.0));
    let singles: Vec<_> = all.from.iter().step_by(20).map(alone).collect();
    for (column, (name, together)) in ["cold", "warm"].into_iter().zip(times(&all)).enumerate() {
        let one =
            singles.iter().map(|times| times[column]).sum::<Duration>() / singles.len() as u32;
        println!(
            "200 crawlers to 4 players, {name}: {together:.1?}, {:.1} times one's {one:.2?}",
            together.div_duration_f64(one)
        );
    }
}

fn grid(center: [f64; 3]) {
    let (world, mut builder) = (fresh(), TileBuilder::default());
    let min = center.map(|at| (at / 8.0).floor() * 8.0 - 8.0);
    let max = min.map(|at| at + 23.75);
    let whole = best(|| timed(|| world.grid(min, max, 0.25).unwrap()));
    let mut tiles = |evaluate: &mut dyn FnMut(&mut TileBuilder, _)| {
        best(|| {
            timed(|| {
                world
                    .scale()
                    .tiles_over(min, max, 0)
                    .tiles()
                    .for_each(|tile| evaluate(&mut builder, tile))
            })
        })
    };
    let meshed = tiles(&mut |builder, tile| {
        builder.classify(&world, tile);
        while !builder.density(tile) {}
    });
    let all = tiles(&mut |_, tile| _ = black_box(world.lattice(tile)));
    println!(
        "a grid of 96³ voxels: {whole:.1?}; its tiles' density: all {all:.1?}, near the surface {meshed:.1?}"
    );
}

/// A walker's data for the surface tiles around a place. Recast is given their meshes, and Speleo nothing.
fn courses(center: [f64; 3]) {
    let (world, mut builder) = (fresh(), TileBuilder::default());
    let tiles = world.scale().tiles_over(center, center, 0).grown(4);
    let mesh_of = |tile| builder.build(&world, tile, Seams::NONE);
    let meshes: Vec<_> = tiles.grown(1).tiles().filter_map(mesh_of).collect();
    let own: Vec<_> = meshes.iter().filter(|mesh| tiles.overlaps(mesh.tile())).collect();
    let input: Vec<_> = own.iter().flat_map(|mesh| recast_input(mesh, &meshes)).collect();
    let count = own.len() as u32;
    let prepare = |world: &Snapshot, radius| {
        let mut walker = Mover::walker();
        walker.radius = Some(radius);
        timed(|| world.prepare_courses(tiles, &walker).unwrap()) / count
    };
    let [first, second] = [0, 1].map(|size| {
        best(|| {
            let world = fresh();
            [prepare(&world, 0.34), prepare(&world, 0.35)][size]
        })
    });
    println!("a walker's data for a surface tile: {first:.0?}, and {second:.0?} for a second size");

    let Some(program) = std::env::var_os("RECAST") else { return };
    let recast = best(|| {
        let mut command = Command::new(&program);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(&input).unwrap();
        let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        let (seconds, polygons) = output.trim().split_once(' ').unwrap();
        assert!(polygons.parse::<u32>().unwrap() > count);
        Duration::from_secs_f64(seconds.parse().unwrap()) / count
    });
    let [first, second] = [first, second].map(|time| recast.div_duration_f64(time));
    println!("Recast takes {recast:.0?}: {first:.1} and {second:.1} times as long");
}

/// The triangles in a mesh's tile, its border of 1 m and the headroom over it, as `recast.cpp` reads them.
fn recast_input(own: &Mesh, all: &[Mesh]) -> Vec<u8> {
    let mut triangles = Vec::new();
    for mesh in all.iter().filter(|mesh| own.tile().to_box().grown(1).overlaps(mesh.tile())) {
        let corner = |index: u32| {
            let position = mesh.vertices()[index as usize].position;
            [1, 2, 0].map(|axis| position[axis] + (mesh.origin()[axis] - own.origin()[axis]) as f32)
        };
        let is_near = |&[x, up, z]: &[f32; 3]| {
            (0.0..9.75).contains(&up) && [x, z].iter().all(|at| (-1.0..9.0).contains(at))
        };
        let corners = mesh.indices().as_chunks::<3>().0.iter().map(|indices| indices.map(corner));
        triangles.extend(corners.filter(|corners| corners.iter().any(is_near)));
    }
    let floats = triangles.as_flattened().as_flattened().iter().flat_map(|at| at.to_ne_bytes());
    (triangles.len() as u32).to_ne_bytes().into_iter().chain(floats).collect()
}
