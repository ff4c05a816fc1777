//! Whole frames: how they scale with threads and with load, and whether they keep up with a runner.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use speleo::spec::Spec;
use speleo::{Brush, Budget, Config, Edit, Viewer, World};

/// Each figure is the best of this many, taken in turns with what it is compared with.
const ROUNDS: usize = 5;

/// Tells a child which comparison to time, and at what size.
const TRIAL: &str = "SPELEO_TRIAL";

type Trial = fn(usize) -> Duration;

const COMPARISONS: [(&str, [usize; 2], Trial); 4] = [
    ("a cold settle on 1 and 2 threads", [1, 2], cold_settle),
    ("1,000 and 10,000 edits", [1000, 10_000], edits),
    ("4 and 40 viewers", [4, 40], viewers),
    ("10 and 100 strata", [10, 100], strata),
];

fn main() {
    if let Ok(trial) = std::env::var(TRIAL) {
        let (index, size) = trial.split_once(' ').unwrap();
        let (_, _, time) = COMPARISONS[index.parse::<usize>().unwrap()];
        return print!("{}", time(size.parse().unwrap()).as_secs_f64());
    }
    (0..COMPARISONS.len()).for_each(compare);
    runner();
}

/// In one process, some trials would reuse the pages of those before, and others pay for new ones.
fn in_a_new_process(index: usize, size: usize) -> Duration {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.env(TRIAL, format!("{index} {size}")).stderr(Stdio::inherit()).output();
    Duration::from_secs_f64(String::from_utf8(output.unwrap().stdout).unwrap().parse().unwrap())
}

fn compare(index: usize) {
    let (what, sizes, _) = COMPARISONS[index];
    let rounds = (0..ROUNDS).map(|_| sizes.map(|size| in_a_new_process(index, size)));
    let [first, second] = rounds.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]).unwrap();
    let ratio = first.max(second).div_duration_f64(first.min(second));
    println!("{what}: {first:.2?} and {second:.2?}, {ratio:.2}x");
}

fn default_spec() -> Spec {
    speleo::load_world("default").unwrap()
}

fn start(spec: Spec, threads: usize) -> World {
    let mut config = Config::default();
    config.threads = threads;
    World::new(spec, config).unwrap()
}

fn settle(world: &mut World) -> Duration {
    let start = Instant::now();
    while !world.is_idle() {
        world.step(Budget::Lockstep).unwrap();
    }
    start.elapsed()
}

fn cold_settle(threads: usize) -> Duration {
    let mut world = start(default_spec(), threads);
    world.handle().set_viewer(1, Viewer::new([0.0, 0.0, -30.0])).unwrap();
    settle(&mut world)
}

/// Each is in fresh rock, so the store grows with every one.
fn edits(count: usize) -> Duration {
    let mut world = start(default_spec(), 1);
    for index in 0..count {
        let center = [(index % 100) as f64 * 4.0, (index / 100) as f64 * 4.0, -700.0];
        world.handle().edit(Edit::carve(Brush::Sphere { center, radius: 1.0 })).unwrap();
    }
    settle(&mut world)
}

/// Bodies that share no tile, each of which arrives and then walks 40 m.
fn viewers(count: usize) -> Duration {
    let (mut world, start) = (start(speleo::load_world("flat_plain").unwrap(), 1), Instant::now());
    for metres in 0..40 {
        for id in 0..count {
            let at = [f64::from(metres), 200.0 * (id + 1) as f64, -40.0];
            world.handle().set_viewer(id as u64, Viewer::collision(at, 12.0)).unwrap();
        }
        settle(&mut world);
    }
    start.elapsed()
}

/// The default strata over and over, and a body that visits each.
fn strata(count: usize) -> Duration {
    let (mut def, begin) = (default_spec().def().clone(), Instant::now());
    def.strata = def.strata.iter().cycle().take(count).cloned().collect();
    def.strata.iter_mut().zip(0..).for_each(|(stratum, slot)| stratum.name = format!("s{slot}"));
    let mut world = start(Spec::new(def).unwrap(), 1);
    let view = world.handle().view();
    for stratum in view.snapshot().plan().strata() {
        let at = [0.0, 0.0, stratum.top.midpoint(stratum.bottom)];
        world.handle().set_viewer(1, Viewer::collision(at, 24.0)).unwrap();
        settle(&mut world);
    }
    begin.elapsed()
}

/// A default viewer runs the whole main route at 8 m/s and 60 frames a second, from a settled spawn.
fn runner() {
    const METRES_A_FRAME: f64 = 8.0 / 60.0;
    for threads in [1, 2] {
        let mut world = start(default_spec(), threads);
        let (handle, route) = (world.handle(), world.handle().view().snapshot().route().points);
        handle.set_viewer(1, Viewer::new(route[0])).unwrap();
        settle(&mut world);
        let (mut frames, mut late, mut owed) = (0, 0, 0.0);
        for ends in route.windows(2) {
            let span = [0, 1, 2].map(|axis| ends[1][axis] - ends[0][axis]);
            let length = span.iter().map(|part| part * part).sum::<f64>().sqrt();
            while owed < length {
                let at = [0, 1, 2].map(|axis| ends[0][axis] + span[axis] * owed / length);
                handle.set_viewer(1, Viewer::new(at)).unwrap();
                world.step(Budget::Time(Duration::from_millis(2))).unwrap();
                let is_ready = handle.view().ready(at.map(|at| at - 8.0), at.map(|at| at + 8.0));
                (frames, late, owed) =
                    (frames + 1, late + u32::from(!is_ready.unwrap()), owed + METRES_A_FRAME);
            }
            owed -= length;
        }
        println!(
            "a runner on {threads} thread(s), 2 ms a frame: ground within 8 m late in {late} of {frames} frames"
        );
    }
}
