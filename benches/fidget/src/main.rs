//! Speleo's formulas beside fidget's JIT, on one thread: `cargo run --release`.
//!
//! Both find the blocks of 4³ samples that may hold the surface in the same tiles, by intervals on a
//! tile, on its 3³ groups and on their 3³ blocks, and then evaluate those. Speleo also evaluates the
//! blocks that normals read, and rounds and stores its samples. fidget is tried with its tape simplified
//! at each depth, and its best counts. Each tile counts at its fastest of several trials.

use std::hint::black_box;
use std::time::{Duration, Instant};

use fidget::context::Tree;
use fidget::eval::{Function, Tape};
use fidget::jit::{JitFunction, JitShape};
use fidget::shape::{ShapeBulkEval, ShapeTape, ShapeTracingEval};
use fidget::types::Interval;
use speleo::{InstructionSet, Snapshot, TileCoord};
use speleo_engine::TileBuilder;

const TRIALS: usize = 7;
const VOXEL: f32 = 0.25;
/// The stratum's height, in metres.
const HEIGHT: f64 = 64.0;

fn main() {
    for (name, (text, tree)) in [("crypt without noise", crypt()), ("96 rooms", rooms(96))] {
        let world = format!(
            "spine.radius = 0\n[[strata]]\nname = 'a'\narchetype = 'formula'\nheight = {HEIGHT}\n\
             transition = 'hard'\nparams.air = '''{text}'''"
        );
        let spec = speleo::parse_world(name, &world).unwrap();
        let tiles =
            spec.scale().tiles_over([0.0, 0.0, 8.0 - HEIGHT], [64.0, 64.0, 32.0 - HEIGHT], 0);
        let (tiles, shape): (Vec<_>, _) = (tiles.tiles().collect(), JitShape::from(tree));
        assert_same(&Snapshot::new(spec.clone(), InstructionSet::best()), &shape);

        for simd in InstructionSet::available().into_iter().filter(|set| set.name() != "baseline") {
            let mut builder = TileBuilder::default();
            let time = fastest(
                &tiles,
                || Snapshot::new(spec.clone(), simd),
                |snapshot, tile| {
                    if builder.classify(snapshot, tile) {
                        while !builder.density(tile) {}
                    }
                },
            );
            println!("{name}: Speleo on {simd}: {time:.1?} a tile");
        }
        for depth in 0..=2 {
            let mut peer = Peer { depth, ..Peer::default() };
            let time = fastest(
                &tiles,
                || Tapes::new(shape.clone(), &mut Vec::new()),
                |tapes, tile| {
                    let first = tile.index.map(|index| 32 * index - 1);
                    peer.cube(tapes, first, 36, 0);
                    peer.flush(tapes);
                },
            );
            println!("{name}: fidget, simplified {depth} deep: {time:.1?} a tile");
        }
    }
}

fn fastest<T>(
    tiles: &[TileCoord],
    fresh: impl Fn() -> T,
    mut work: impl FnMut(&mut T, TileCoord),
) -> Duration {
    let mut times = vec![Duration::MAX; tiles.len()];
    for _ in 0..TRIALS {
        let mut state = fresh();
        for (&tile, time) in tiles.iter().zip(&mut times) {
            let start = Instant::now();
            work(&mut state, tile);
            *time = start.elapsed().min(*time);
        }
    }
    times.iter().sum::<Duration>() / tiles.len() as u32
}

fn assert_same(snapshot: &Snapshot, shape: &JitShape) {
    let (tape, mut evaluator) = (shape.point_tape(Default::default()), JitShape::new_point_eval());
    for index in 0..2000 {
        let [x, y, z] =
            [index * 7 % 256, index * 13 % 251, 32 + index % 97].map(|at| at as f32 * VOXEL);
        let theirs = -evaluator.eval(&tape, x, y, z).unwrap().0.clamp(-4.0, 4.0);
        let ours =
            snapshot.sample(&[[x.into(), y.into(), f64::from(z) - HEIGHT]]).unwrap()[0].density;
        assert!((ours - f64::from(theirs)).abs() < 1e-3, "{ours} and {theirs} at {x} {y} {z}");
    }
}

fn crypt() -> (String, Tree) {
    let text = "smax(abs(z - 20) - 6, 2 - length(repeat(x + 9, 18), repeat(y + 9, 18)), 2)";
    let (x, y, z) = Tree::axes();
    let repeat = |at: Tree| (at + 18.0).modulo(18.0) - 9.0;
    let (hall, gaps): (Tree, Tree) =
        ((z - 20.0).abs() - 6.0, 2.0 - (repeat(x).square() + repeat(y).square()).sqrt());
    let overlap = (Tree::constant(2.0) - (hall.clone() - gaps.clone()).abs()).max(0.0);
    (text.to_owned(), hall.max(gaps) + overlap.square() * 0.125)
}

/// Balls and boxes, spread evenly.
fn rooms(count: u32) -> (String, Tree) {
    let (x, y, z) = Tree::axes();
    let room = |index: u32| {
        let unit = |ratio: f64| (f64::from(index) * ratio + 0.5).fract();
        let [a, b, c] =
            [64.0 * unit(0.819_172_5), 64.0 * unit(0.671_043_6), 12.0 + 16.0 * unit(0.549_700_5)];
        let (place, offsets) =
            (format!("x - {a}, y - {b}, z - {c}"), [x.clone() - a, y.clone() - b, z.clone() - c]);
        let length = |[x, y, z]: [Tree; 3]| (x.square() + y.square() + z.square()).sqrt();
        if index.is_multiple_of(2) {
            return (format!("sphere({place}, 4)"), length(offsets) - 4.0);
        }
        let [x, y, z] = [0, 1, 2].map(|axis| offsets[axis].abs() - [5.0, 3.0, 2.0][axis]);
        let inside = x.max(y.clone()).max(z.clone()).min(0.0);
        (format!("box({place}, 5, 3, 2)"), length([x, y, z].map(|side| side.max(0.0))) + inside)
    };
    let (texts, trees): (Vec<_>, Vec<_>) = (0..count).map(room).unzip();
    (format!("min({})", texts.join(", ")), trees.into_iter().reduce(|a, b| a.min(b)).unwrap())
}

type IntervalEval = <JitFunction as Function>::IntervalEval;
type SliceEval = <JitFunction as Function>::FloatSliceEval;
type IntervalTape = <IntervalEval as fidget::eval::TracingEvaluator>::Tape;
type SliceTape = <SliceEval as fidget::eval::BulkEvaluator>::Tape;
type Pages = <IntervalTape as Tape>::Storage;

/// A shape and its machine code.
struct Tapes {
    shape: JitShape,
    interval: ShapeTape<IntervalTape>,
    slice: ShapeTape<SliceTape>,
}

impl Tapes {
    fn new(shape: JitShape, pages: &mut Vec<Pages>) -> Self {
        let interval = shape.interval_tape(pages.pop().unwrap_or_default());
        Self { interval, slice: shape.float_slice_tape(pages.pop().unwrap_or_default()), shape }
    }
}

#[derive(Default)]
struct Peer {
    /// It simplifies for a tile if this is 1, and for each group too if it is 2.
    depth: u32,
    intervals: ShapeTracingEval<IntervalEval>,
    slices: ShapeBulkEval<SliceEval>,
    /// The samples that wait to be evaluated together.
    points: [Vec<f32>; 3],
    /// Memory to use again.
    pages: Vec<Pages>,
    shapes: Vec<<JitFunction as Function>::Storage>,
    workspace: <JitFunction as Function>::Workspace,
}

impl Peer {
    fn cube(&mut self, tapes: &Tapes, first: [i32; 3], edge: i32, depth: u32) {
        let origin = [0.0, 0.0, HEIGHT as f32];
        let metres = |axis: usize, step: i32| origin[axis] + (first[axis] + step) as f32 * VOXEL;
        let [x, y, z] =
            [0, 1, 2].map(|axis| Interval::new(metres(axis, 0), metres(axis, edge - 1)));
        let (bounds, trace) = self.intervals.eval(&tapes.interval, x, y, z).unwrap();
        if bounds.lower() > 0.0 || bounds.upper() < 0.0 {
            return;
        }
        if edge == 4 {
            for (axis, points) in self.points.iter_mut().enumerate() {
                points.extend((0..64).map(|lane| metres(axis, lane >> (2 * axis) & 3)));
            }
            return;
        }
        let simpler = trace.filter(|_| depth < self.depth).map(|trace| {
            let storage = self.shapes.pop().unwrap_or_default();
            Tapes::new(
                tapes.shape.simplify(trace, storage, &mut self.workspace).unwrap(),
                &mut self.pages,
            )
        });
        if simpler.is_some() {
            self.flush(tapes);
        }
        for part in 0..27 {
            let steps = [part % 3, part / 3 % 3, part / 9];
            let first = [0, 1, 2].map(|axis| first[axis] + steps[axis] * edge / 3);
            self.cube(simpler.as_ref().unwrap_or(tapes), first, edge / 3, depth + 1);
        }
        if let Some(simpler) = simpler {
            self.flush(&simpler);
            self.pages.extend(
                [simpler.interval.recycle(), simpler.slice.recycle()].into_iter().flatten(),
            );
            self.shapes.extend(simpler.shape.recycle());
        }
    }

    fn flush(&mut self, tapes: &Tapes) {
        let [x, y, z] = &self.points;
        if !x.is_empty() {
            black_box(self.slices.eval(&tapes.slice, x, y, z).unwrap());
        }
        self.points.iter_mut().for_each(Vec::clear);
    }
}
