//! What formulas, features and meshes cost on one thread.
//!
//! Each tile counts at its fastest of several trials, so other work on the machine hardly shows.

use std::f64::consts::TAU;
use std::hint::black_box;
use std::time::{Duration, Instant};

use speleo::spec::{Length, ShapeDef, Spec};
use speleo::{Brush, Edit, InstructionSet, Snapshot, Stamp};
use speleo_engine::{Editor, Ledger, Record, Seams, TileBuilder};

const TRIALS: usize = 9;

fn main() {
    let [plain, crypt] = ["flat_plain", "formula"].map(|name| speleo::load_world(name).unwrap());
    for level in [0, 2] {
        let [plain, crypt] = per_surface_tile([&plain, &crypt], level);
        let ratio = crypt / plain;
        println!(
            "level {level}: flat_plain {plain:.3}, crypt {crypt:.3} ms a surface tile: {ratio:.2}×"
        );
    }
    let [none, many] = per_surface_tile([&plain, &with_far_features(1000)], 0);
    println!(
        "no features {none:.4}, 1,000 far ones {many:.4} ms a surface tile: {:.3}×",
        many / none
    );
    mesh(&plain);
}

/// Milliseconds for all the tiles of a slab of the top stratum, over the number that have a surface.
fn per_surface_tile(specs: [&Spec; 2], level: u8) -> [f64; 2] {
    let (mut fastest, mut surfaces) = ([Vec::new(), Vec::new()], [0; 2]);
    let mut builder = TileBuilder::default();
    for (index, spec) in (0..TRIALS).flat_map(|_| specs.into_iter().enumerate()) {
        let snapshot = Snapshot::new(spec.clone(), InstructionSet::best());
        let (bottom, width) =
            (snapshot.plan().stratum(0).bottom, 12.0 * snapshot.scale().tile_size(level));
        // The top 8 m have the world's flat lid, which is no part of either cave.
        let tiles = snapshot.scale().tiles_over(
            [64.0, 64.0, bottom],
            [64.0 + width, 64.0 + width, -8.0],
            level,
        );
        fastest[index].resize(tiles.count() as usize, Duration::MAX);
        surfaces[index] = 0;
        for (tile, fastest) in tiles.tiles().zip(&mut fastest[index]) {
            let start = Instant::now();
            surfaces[index] +=
                u32::from(black_box(builder.build(&snapshot, tile, Seams::NONE)).is_some());
            *fastest = start.elapsed().min(*fastest);
        }
    }
    [0, 1].map(|index| {
        (fastest[index].iter().sum::<Duration>() / surfaces[index]).as_secs_f64() * 1e3
    })
}

fn with_far_features(count: usize) -> Spec {
    let features = (0..count).map(|index| {
        let (x, y) = (-20 - 12 * (index % 32) as i32, 12 * (index / 32));
        let action = ["'carve'", "'fill'\nrock = 'ironstone'"][index % 2];
        format!("[[strata.features]]\nshape = 'ball'\nat = [{x}, {y}, 10]\naction = {action}\n")
    });
    let text = speleo_formats::preset_text("flat_plain").unwrap().to_owned()
        + &features.collect::<String>();
    speleo::parse_world("far", &(text + "[shapes]\nball.formula = 'sphere(x, y, z, 3)'")).unwrap()
}

/// A knobbly ring of 100,000 triangles, at the size of a statue and at that of a hall.
fn mesh(world: &Spec) {
    const AROUND: [u32; 2] = [400, 125];
    for size in [1.0, 8.0] {
        let point = |along: u32, about: u32| {
            let [u, v] = [(along, AROUND[0]), (about, AROUND[1])]
                .map(|(at, all)| TAU * f64::from(at % all) / f64::from(all));
            let tube = 1.0 + 0.2 * (7.0 * u).sin() * (5.0 * v).cos();
            let ring = 2.0 + tube * v.cos();
            [ring * u.cos(), ring * u.sin(), 2.0 * tube * v.sin()].map(|at| at * size)
        };
        let quads = (0..AROUND[0]).flat_map(|u| (0..AROUND[1]).map(move |v| (u, v)));
        let halves = |(u, v)| {
            let (near, far) = (point(u, v), point(u + 1, v + 1));
            [[near, point(u + 1, v), far], [near, far, point(u, v + 1)]]
        };
        let triangles: Vec<_> = quads.flat_map(halves).collect();
        let load = |_| {
            let (start, mut def) = (Instant::now(), world.def().clone());
            let shape = ShapeDef::from_triangles(&triangles, Length::from_metres(0.25)).unwrap();
            let bytes = shape.samples.as_ref().map_or(0, String::len);
            def.shapes.insert("ring".into(), shape);
            let spec = Spec::new(def).unwrap();
            (start.elapsed(), bytes >> 10, spec)
        };
        let (time, kib, spec) = (0..TRIALS).map(load).min_by_key(|trial| trial.0).unwrap();
        println!(
            "100,000 triangles, {:.0} m across: sampled in {time:.0?}, to {kib} KiB of text",
            6.4 * size
        );
        dig(&spec, size);
    }
}

/// The ring into the hall's floor, beside the box around it and a box of its own volume.
fn dig(spec: &Spec, size: f64) {
    let at = [100.0, 100.0, -30.0];
    let fastest = |brush: Brush| {
        let trial = |_| {
            let mut editor = Editor::new(Ledger::new(spec.clone(), InstructionSet::best()));
            editor.ledger().snapshot().sample(&[at]).unwrap();
            let start = Instant::now();
            black_box(editor.apply(&Record::Edit(Edit::carve(brush))).unwrap());
            start.elapsed()
        };
        (0..TRIALS).map(trial).min().unwrap()
    };
    // A box of the large ring's size would pass the limit of one edit.
    let scale = size.min(3.0) / size;
    let stamp = fastest(Brush::Stamp(Stamp { scale, ..Stamp::new(spec, "ring", at).unwrap() }));
    let [around, equal] = [[3.2, 3.2, 2.4], [2.35, 2.35, 1.8]]
        .map(|half| fastest(Brush::upright_box(at, half.map(|half| half * size * scale))));
    println!(
        "  dug in {stamp:.2?}; the box around it in {around:.2?}, and one of its volume in {equal:.2?}"
    );
}
