//! The seconds for a ray and for a capsule's sweep, along the main route, and for a grid of samples.
//! `play.py` also builds this against the first release, and gives both one world file as `WORLD`.

use std::hint::black_box;
use std::time::Instant;

use speleo::{InputError, InstructionSet, Sample, Snapshot};

/// The voxels along a grid's edge.
const EDGE: u32 = 96;

#[allow(dead_code, reason = "only a release with no `grid` of its own calls it")]
trait GridBySamples {
    fn grid(&self, min: [f64; 3], _: [f64; 3], spacing: f64) -> Result<Vec<Sample>, InputError>;
}

impl GridBySamples for Snapshot {
    fn grid(&self, min: [f64; 3], _: [f64; 3], spacing: f64) -> Result<Vec<Sample>, InputError> {
        let along = |index: u32, axis: usize| f64::from(index / EDGE.pow(axis as u32) % EDGE);
        let point = |index| [0, 1, 2].map(|axis| min[axis] + spacing * along(index, axis));
        self.sample(&Vec::from_iter((0..EDGE.pow(3)).map(point)))
    }
}

fn main() {
    let name = std::env::var("WORLD").unwrap_or("default".to_owned());
    let world = Snapshot::new(speleo::load_world(name).unwrap(), InstructionSet::best());
    let route = world.route().points;
    let raised = |[x, y, z]: [f64; 3], up: f64| [x, y, z + up];
    let time = |cast: &dyn Fn(usize, [f64; 3])| {
        let trial = |_| {
            let start = Instant::now();
            route.iter().enumerate().for_each(|(index, &feet)| cast(index, feet));
            start.elapsed().as_secs_f64() / route.len() as f64
        };
        (0..3).map(trial).fold(f64::MAX, f64::min)
    };
    // Up to 30 m, in any direction.
    let ray = time(&|index, feet| {
        let (from, turn) = (raised(feet, 1.6), index as f64 * 2.4);
        let way = [turn.cos(), turn.sin(), (turn * 0.37).sin()];
        black_box(
            world.raycast(from, [0, 1, 2].map(|axis| from[axis] + 30.0 * way[axis])).unwrap(),
        );
    });
    // A step along the route, and down to the floor.
    let sweep = time(&|index, feet| {
        let next = raised(route[(index + 1).min(route.len() - 1)], -0.3);
        let motion = [0, 1, 2].map(|axis| next[axis] - feet[axis]);
        black_box(
            world.sweep_capsule([raised(feet, 0.5), raised(feet, 1.5)], 0.3, motion).unwrap(),
        );
    });
    let (min, start) = (route[0].map(|at| (at / 8.0).floor() * 8.0 - 8.0), Instant::now());
    black_box(world.grid(min, min.map(|at| at + 0.25 * f64::from(EDGE - 1)), 0.25).unwrap());
    let grid = start.elapsed().as_secs_f64();
    println!("{{\"ray\": {ray}, \"sweep\": {sweep}, \"grid\": {grid}}}");
}
