//! What edits cost in time and memory, as they pile up.

use std::collections::VecDeque;
use std::f64::consts::FRAC_PI_2;
use std::hint::black_box;
use std::time::{Duration, Instant};

use speleo::{
    Applied, Brush, Budget, Config, Edit, Handle, InstructionSet, MeshEvent, Stage, Ticket, Viewer,
    World,
};
use speleo_engine::{Editor, Ledger, Record, Seams, TileBuilder};
use speleo_formats::save::encode_state;

const MIB: f64 = (1 << 20) as f64;
const BUDGET: Budget = Budget::Time(Duration::from_millis(4));

fn main() {
    remesh_after_many_edits();
    dig_and_fill_one_place();
    late_join();
    edits_in_frames();
    sky_blasts();
    four_drills();
}

fn fresh() -> Ledger {
    Ledger::new(speleo::load_world("default").unwrap(), InstructionSet::best())
}

fn apply(editor: &mut Editor, edit: Edit) {
    editor.apply(&Record::Edit(edit)).unwrap();
}

/// A point near `center`, another for each `index`.
fn scattered(center: [f64; 3], spread: f64, index: u32) -> [f64; 3] {
    let turns = [0.819_172_513, 0.671_043_607, 0.549_700_478].map(|step| step * f64::from(index));
    [0, 1, 2].map(|axis| center[axis] + spread * (2.0 * turns[axis].fract() - 1.0))
}

/// The last edit is the first again, so that the two meshes are about as large.
fn remesh_after_many_edits() {
    let mut editor = Editor::new(fresh());
    let (spawn, scale) = (editor.ledger().snapshot().spawn(), editor.ledger().snapshot().scale());
    let tile = scale.tiles_over(spawn, spawn, 0).tiles().next().unwrap();
    let center = scale.tile_origin(tile).map(|corner| corner + 4.0);
    let hollow = Edit::carve(Brush::Sphere { center, radius: 3.0 });
    apply(&mut editor, hollow.clone());
    let one = editor.ledger().snapshot().clone();
    for index in 2..100_000 {
        let edit = if index % 2 == 0 { Edit::fill } else { Edit::carve };
        let center = scattered(center, 1.5, index);
        apply(&mut editor, edit(Brush::Sphere { center, radius: 0.5 }));
    }
    apply(&mut editor, hollow);

    let (mut builder, mut best) = (TileBuilder::default(), [Duration::MAX; 2]);
    for _ in 0..500 {
        for (snapshot, best) in [&one, editor.ledger().snapshot()].into_iter().zip(&mut best) {
            let start = Instant::now();
            black_box(builder.build(snapshot, tile, Seams::NONE));
            *best = start.elapsed().min(*best);
        }
    }
    let ratio = best[1].div_duration_f64(best[0]);
    println!("a tile after 1 edit: {:.0?}; after 100,000: {:.0?}, {ratio:.2}x", best[0], best[1]);
}

fn dig_and_fill_one_place() {
    let mut editor = Editor::new(fresh());
    let spawn = editor.ledger().snapshot().spawn();
    for index in 1..=10_000 {
        let edit = if index % 2 == 0 { Edit::fill } else { Edit::carve };
        apply(
            &mut editor,
            edit(Brush::Sphere { center: scattered(spawn, 1.0, index), radius: 2.0 }),
        );
        if [100, 1_000, 10_000].contains(&index) {
            let (memory, saved) =
                (editor.ledger().bytes(), encode_state(&editor.ledger().clone().into()).len());
            let [memory, saved] = [memory, saved].map(|bytes| bytes as f64 / MIB);
            println!("{index} digs and fills in one place: {memory:.2} MiB, {saved:.2} MiB saved");
        }
    }
}

/// The host has forgotten its first records, so the peer gets its whole state.
fn late_join() {
    let new = || World::new(speleo::load_world("default").unwrap(), Config::default()).unwrap();
    let (mut host, mut peer) = (new(), new());
    let spawn = host.handle().view().snapshot().spawn();
    for index in 0..4400 {
        let brush = Brush::Sphere { center: scattered(spawn, 12.0, index), radius: 1.2 };
        host.handle().edit(Edit::carve(brush)).unwrap();
    }
    while !host.is_idle() {
        host.step(Budget::Lockstep).unwrap();
    }
    let Applied::CatchUp { records, .. } =
        in_frames("the host's", &mut host, |handle| handle.request_records(0).unwrap())
    else {
        unreachable!("it is the answer to that request");
    };
    in_frames("the peer's", &mut peer, |handle| handle.apply(&records).unwrap());
    let [host, peer] = [host, peer].map(|world| world.handle().view());
    assert_eq!(host.snapshot().hash(), peer.snapshot().hash());
    let last = host.records(host.sequence() - 1).unwrap()[0].len();
    let state = records.iter().map(|record| record.len()).sum::<usize>() as f64 / MIB;
    println!("the state is {state:.1} MiB, and a sphere's record {last} bytes");
}

/// Runs a frame every 4 ms until a command ends.
fn in_frames(whose: &str, world: &mut World, command: impl FnOnce(Handle) -> Ticket) -> Applied {
    let start = Instant::now();
    command(world.handle());
    let (call, mut longest) = (start.elapsed(), Duration::ZERO);
    loop {
        let outcome = world.step(BUDGET).unwrap().outcomes.first().cloned();
        longest = longest.max(world.report().duration);
        if let Some(outcome) = outcome {
            println!(
                "a late join after 4,400 edits: {whose} call takes {call:.1?}, its longest frame \
                 {longest:.1?}, and all of it {:.0?}",
                start.elapsed()
            );
            return outcome.result.unwrap();
        }
        std::thread::sleep(Duration::from_millis(4));
    }
}

fn edits_in_frames() {
    let mut world = World::new(speleo::load_world("default").unwrap(), Config::default()).unwrap();
    let route = world.handle().view().snapshot().route().points;
    let mut shown_after = [0; 5];
    for &center in route.iter().step_by(16).take(100) {
        world.handle().set_viewer(1, Viewer::new(center)).unwrap();
        while !world
            .handle()
            .view()
            .ready(center.map(|at| at - 4.0), center.map(|at| at + 4.0))
            .unwrap()
        {
            world.step(BUDGET).unwrap();
        }
        let (frames, _) = show(&mut world, Brush::Sphere { center, radius: 2.0 });
        shown_after[frames.min(4)] += 1;
    }
    println!(
        "100 digs of 2 m while streaming, shown after 1, 2, 3 or more frames: {:?}",
        &shown_after[1..]
    );
    let center = route[1600.min(route.len() - 1)];
    let (frames, longest) = show(&mut world, Brush::Sphere { center, radius: 22.8 });
    println!(
        "a dig of 49,600 m³: shown after {frames} frames; the longest, and barrier: {longest:.1?}"
    );
}

/// The frames until a carve shows, and the longest of them and of their barriers.
fn show(world: &mut World, brush: Brush) -> (usize, [Duration; 2]) {
    let (ticket, mut is_published) = (world.handle().edit(Edit::carve(brush)).unwrap(), false);
    let mut longest = [Duration::ZERO; 2];
    for frames in 1.. {
        let events = world.step(BUDGET).unwrap();
        let has_meshes = events.meshes.iter().any(|event| !matches!(event, MeshEvent::Add(_)));
        is_published |= events.outcomes.iter().any(|outcome| outcome.ticket == ticket);
        let report = world.report();
        longest = [longest[0].max(report.duration), longest[1].max(report.time_in(Stage::Barrier))];
        if is_published && has_meshes && world.is_current() {
            return (frames, longest);
        }
    }
    unreachable!("the range has no end")
}

fn sky_blasts() {
    let mut editor = Editor::new(fresh());
    for index in 0..10 {
        let center = [100.0 * f64::from(index), 0.0, 200.0];
        apply(&mut editor, Edit::carve(Brush::Sphere { center, radius: 20.0 }));
    }
    println!("ten carves of radius 20 m: {:.1} MiB", editor.ledger().bytes() as f64 / MIB);
}

/// On one thread, with as much time in a frame as ten tiles took to stream.
fn four_drills() {
    const FRAMES: u32 = 3600;
    let mut config = Config::default();
    config.threads = 1;
    let mut world = World::new(speleo::load_world("default").unwrap(), config).unwrap();
    let (handle, start, mut tiles) = (world.handle(), Instant::now(), 0);
    let [x, y, z] = handle.view().snapshot().route().points[0];
    handle.set_viewer(1, Viewer::new([x, y, z])).unwrap();
    while !world.is_idle() {
        tiles += world.step(Budget::Lockstep).unwrap().meshes.len() as u32;
    }
    let budget = start.elapsed() * 10 / tiles;

    // The brushes of the frames that the host's meshes do not show yet, oldest first.
    let (mut waiting, mut behind) = (VecDeque::new(), Vec::new());
    for frame in 0..FRAMES {
        let (depth, turn) = (5.0 + f64::from(frame % 600) / 60.0, f64::from(frame / 600) / 4.0);
        for quarter in 0..4 {
            let (dy, dx) = (turn + f64::from(quarter) * FRAC_PI_2).sin_cos();
            let center = [x + dx * depth, y + dy * depth, z - 0.3 * depth];
            let brush = Brush::Sphere { center, radius: 1.2 };
            handle.edit(Edit::carve(brush).with_strength(0.3)).unwrap();
        }
        waiting.push_back(4 * u64::from(frame + 1));
        world.step(Budget::Time(budget)).unwrap();
        waiting.retain(|&sequence| sequence > world.shown_sequence());
        behind.push(waiting.len());
    }
    behind.sort_unstable();
    let [median, p99, most] =
        [50, 99, 100].map(|percent| behind[(behind.len() - 1) * percent / 100]);
    println!(
        "four drills for {FRAMES} frames of {budget:.1?}: the meshes are {median} frames behind, \
         {p99} at p99 and {most} at most"
    );
}
