//! The seconds for a ray and for a capsule's sweep, along the main route. `play.py` also builds this
//! against the first release.

use std::hint::black_box;
use std::time::Instant;

use speleo::{InstructionSet, Snapshot};

fn main() {
    let world = Snapshot::new(speleo::load_world("default").unwrap(), InstructionSet::best());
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
    println!("{{\"ray\": {ray}, \"sweep\": {sweep}}}");
}
