//! What zones cost a world that streams on one thread, with no sink and with the flight recorder.
//!
//! Zones cannot be compiled out, since the scheduler learns from their times. So their cost is
//! bounded from above: all of a frame's time that is in no zone, and one reading of the clock in each.

use std::hint::black_box;
use std::time::{Duration, Instant};

use speleo::{Budget, Config, Viewer, World};

const ROUNDS: usize = 9;

/// The zones of a world that settles, and the share of its time that was not their own work.
fn overhead(mut config: Config, clock: Duration) -> (u32, f64) {
    config.threads = 1;
    let mut world = World::new(speleo::load_world("default").unwrap(), config).unwrap();
    let handle = world.handle();
    handle.set_viewer(1, Viewer::new(handle.view().snapshot().spawn())).unwrap();
    let (mut zones, mut whole, mut inside) = (0, Duration::ZERO, Duration::ZERO);
    while !world.is_idle() {
        let start = Instant::now();
        world.step(Budget::Time(Duration::from_millis(4))).unwrap();
        whole += start.elapsed();
        inside += world.report().zones.iter().map(|zone| zone.duration).sum();
        zones += world.report().zones.len() as u32;
    }
    (zones, (whole - inside + clock * zones).div_duration_f64(whole))
}

fn main() {
    let start = Instant::now();
    let clock = (0..100_000).fold(start, |_, _| black_box(Instant::now())) - start;
    let (off, mut recorded) = (Config::default(), Config::default());
    recorded.recorded_frames = 600;
    for (name, config) in [("sinks off", off), ("flight recorder", recorded)] {
        let mut rounds = [(); ROUNDS].map(|()| overhead(config.clone(), clock / 100_000));
        rounds.sort_by(|a, b| a.1.total_cmp(&b.1));
        let ([least, median, most], zones) =
            ([0, ROUNDS / 2, ROUNDS - 1].map(|at| 100.0 * rounds[at].1), rounds[0].0);
        println!(
            "{name:16} at most {median:.2}% of frame time ({least:.2} to {most:.2}), in {zones} zones"
        );
    }
}
