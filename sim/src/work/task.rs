//! One piece of work. It may span several jobs and frames, and it owns its output.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use speleo_engine::{
    CellBox, CellBuilder, CellCoord, Mesh, Prop, Seams, Snapshot, TileBuilder, TileCoord,
    VolumeFiller,
};
use speleo_jobs::Progress;

use crate::handle::lock;
use crate::records::{Batch, Clerk, Entries};
use crate::volume::Assembly;
use crate::{DensityCube, Stage, Subject};

/// Tile builders that no task is using. They are kept for their buffers.
pub(crate) type SpareBuilders = Mutex<Vec<Box<TileBuilder>>>;
/// A busy thread takes one as it gives one back, so few need to lie spare.
const MAX_SPARE: usize = 8;

pub(crate) enum Order {
    Records(Box<Batch>),
    Volume(CellBox),
    Cube(Box<Assembly>),
    Tile(TileCoord, Seams),
    Cell(CellCoord),
}

pub(crate) enum Output {
    Records(Box<Entries>),
    Volume(CellBox, Vec<u8>),
    Cube(DensityCube),
    Tile(Seams, Option<Arc<Mesh>>),
    Cell(Vec<Prop>),
}

#[derive(Default)]
enum State {
    #[default]
    New,
    Recording(Box<Clerk>),
    Filling(Box<VolumeFiller>),
    /// With the number of parts written.
    Assembling(DensityCube, usize),
    Classified(Box<TileBuilder>),
    Sampled(Box<TileBuilder>),
    Marching(Box<CellBuilder>),
    Done(Output),
}

/// A task plans in at most this many slices. Its other jobs do what is then still missing.
const MAX_PLANNING_SLICES: u32 = 1 << 17;

pub(crate) struct Task {
    pub order: Order,
    planning_slices: AtomicU32,
    /// Never contended: the graph orders a task's jobs, and barriers run between jobs.
    state: Mutex<State>,
}

impl Task {
    pub fn new(order: Order) -> Arc<Self> {
        Arc::new(Self { order, planning_slices: AtomicU32::new(0), state: Mutex::default() })
    }

    pub fn subject(&self) -> Option<Subject> {
        match self.order {
            Order::Records(_) | Order::Cube(_) => None,
            Order::Volume(cells) => Some(Subject::Volume(cells)),
            Order::Tile(tile, _) => Some(Subject::Tile(tile)),
            Order::Cell(cell) => Some(Subject::Cell(cell)),
        }
    }

    /// The jobs that it still needs, in order.
    pub fn stages(&self) -> &'static [Stage] {
        match (&self.order, &*lock(&self.state)) {
            (_, State::Done(_)) => &[],
            (Order::Records(_), _) => &[Stage::Edit],
            (Order::Volume(_) | Order::Cube(_), _) => &[Stage::Volume],
            (Order::Cell(_), _) => &[Stage::Deco],
            (Order::Tile(..), State::Sampled(_)) => &[Stage::Mesh],
            (Order::Tile(..), State::Classified(_)) => &[Stage::Density, Stage::Mesh],
            (Order::Tile(..), _) => &[Stage::Classify, Stage::Density, Stage::Mesh],
        }
    }

    pub fn is_done(&self) -> bool {
        self.stages().is_empty()
    }

    /// Looks at its output, if it has finished.
    pub fn inspect<T>(&self, look: impl FnOnce(&Output) -> T) -> Option<T> {
        let State::Done(output) = &*lock(&self.state) else { return None };
        Some(look(output))
    }

    /// The triangles of a finished tile.
    pub fn triangles(&self) -> Option<usize> {
        self.inspect(|output| match output {
            Output::Tile(_, mesh) => Some(mesh.as_ref().map_or(0, |mesh| mesh.triangle_count())),
            _ => None,
        })?
    }

    /// Starts it afresh, and returns its output if it had finished.
    pub fn take(&self) -> Option<Output> {
        let State::Done(output) = std::mem::take(&mut *lock(&self.state)) else { return None };
        Some(output)
    }

    /// Runs one slice of the next job. If that panics, the task is as new.
    pub fn advance(&self, snapshot: &Snapshot, spare: &SpareBuilders) -> Progress {
        let mut state = lock(&self.state);
        if self.plan(snapshot, &mut state) {
            return Progress::More;
        }
        let (next, progress) = match (&self.order, std::mem::take(&mut *state)) {
            (_, done @ State::Done(_)) => (done, Progress::Skipped),
            (Order::Records(batch), State::Recording(clerk)) => record(clerk, batch),
            (Order::Records(batch), _) => record(Clerk::new(batch).into(), batch),
            (&Order::Volume(cells), State::Filling(filler)) => fill(filler, cells),
            (&Order::Volume(cells), _) => fill(VolumeFiller::new(snapshot, cells).into(), cells),
            (Order::Cube(assembly), State::Assembling(cube, written)) => {
                assemble(assembly, cube, written)
            }
            (Order::Cube(assembly), _) => assemble(assembly, assembly.empty.clone(), 0),
            (Order::Cell(_), State::Marching(builder)) => march(builder),
            (Order::Cell(cell), _) => {
                let mut builder = Box::new(CellBuilder::new(snapshot, *cell));
                if builder.prepare() {
                    (State::Marching(builder), Progress::More)
                } else {
                    march(builder)
                }
            }
            (&Order::Tile(tile, seams), state) => build(snapshot, spare, tile, seams, state),
        };
        *state = next;
        progress
    }

    /// Works out a piece of the plan that its next slice needs. Returns false if none was missing.
    fn plan(&self, snapshot: &Snapshot, state: &mut State) -> bool {
        let has_planned = self.planning_slices.load(Ordering::Relaxed) < MAX_PLANNING_SLICES
            && match (&self.order, state) {
                (&Order::Tile(tile, _), State::New) => TileBuilder::prepare(snapshot, tile),
                (&Order::Volume(cells), State::New) => VolumeFiller::prepare(snapshot, cells),
                (_, State::Marching(builder)) => builder.prepare(),
                (_, State::Recording(clerk)) => clerk.prepare(),
                _ => false,
            };
        self.planning_slices.fetch_add(has_planned.into(), Ordering::Relaxed);
        has_planned
    }
}

fn done(output: Output) -> (State, Progress) {
    (State::Done(output), Progress::Done)
}

fn record(mut clerk: Box<Clerk>, batch: &Batch) -> (State, Progress) {
    if clerk.advance(batch) {
        done(Output::Records(clerk.finish(batch).into()))
    } else {
        (State::Recording(clerk), Progress::More)
    }
}

fn fill(mut filler: Box<VolumeFiller>, cells: CellBox) -> (State, Progress) {
    if filler.advance() {
        done(Output::Volume(cells, filler.finish()))
    } else {
        (State::Filling(filler), Progress::More)
    }
}

fn assemble(assembly: &Assembly, mut cube: DensityCube, mut written: usize) -> (State, Progress) {
    if assembly.advance(&mut cube, &mut written) {
        done(Output::Cube(cube))
    } else {
        (State::Assembling(cube, written), Progress::More)
    }
}

fn march(mut builder: Box<CellBuilder>) -> (State, Progress) {
    if builder.advance() {
        done(Output::Cell(builder.finish()))
    } else {
        (State::Marching(builder), Progress::More)
    }
}

fn build(
    snapshot: &Snapshot,
    spare: &SpareBuilders,
    tile: TileCoord,
    seams: Seams,
    state: State,
) -> (State, Progress) {
    let mut builder = match state {
        State::Sampled(builder) => builder,
        State::Classified(mut builder) => {
            return match builder.density(tile) {
                true => (State::Sampled(builder), Progress::Done),
                false => (State::Classified(builder), Progress::More),
            };
        }
        _ => {
            let reused = lock(spare).pop();
            let mut builder = reused.unwrap_or_default();
            if builder.classify(snapshot, tile) || seams != Seams::NONE {
                return (State::Classified(builder), Progress::Done);
            }
            builder
        }
    };
    let built = if seams == Seams::NONE {
        builder.mesh(snapshot, tile)
    } else {
        let open = builder.open(snapshot, tile);
        builder.begin_seams(seams);
        while !builder.sample_seams(snapshot, tile, |_| None) {}
        builder.close(snapshot, open)
    };
    let mesh = built.mesh().cloned();
    // Barriers compare hashes, and should not have to find them.
    mesh.iter().for_each(|mesh| _ = mesh.hash());
    let mut spare = lock(spare);
    if spare.len() < MAX_SPARE {
        spare.push(builder);
    }
    done(Output::Tile(seams, mesh))
}
