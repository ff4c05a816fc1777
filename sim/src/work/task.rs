//! One piece of work. It may span several jobs and frames, and it owns its output.

use std::sync::{Arc, Mutex};

use speleo_engine::spec::Spec;
use speleo_engine::{
    CellBuilder, CellCoord, ChunkCoord, ChunkEditor, ChunkUpdate, Edit, Mesh, Plan, Prop, Seams,
    Snapshot, TileBuilder, TileCoord,
};
use speleo_jobs::Progress;

use crate::handle::lock;
use crate::{Stage, Subject};

/// Tile builders that no task is using. They are kept for their buffers.
pub(crate) type SpareBuilders = Mutex<Vec<TileBuilder>>;

/// Cubic metres by the number of their rock type.
pub(crate) type Volumes = std::collections::BTreeMap<u8, f64>;

pub(crate) enum Order {
    Plan(Spec),
    /// Each edit comes with its place in its batch.
    Chunk(ChunkCoord, Vec<(usize, Edit)>),
    Tile(TileCoord, Seams),
    Cell(CellCoord),
}

pub(crate) enum Output {
    Plan(Arc<Plan>),
    /// The cubic metres that each edit changed, by its place in its batch.
    Chunk(Option<ChunkUpdate>, Vec<(usize, Volumes)>),
    Tile(Seams, Option<Arc<Mesh>>),
    Cell(Vec<Prop>),
}

#[derive(Default)]
enum State {
    #[default]
    New,
    Editing(Box<ChunkEditor>, Vec<(usize, Volumes)>),
    Classified(Box<TileBuilder>),
    Sampled(Box<TileBuilder>),
    Marching(Box<CellBuilder>),
    Done(Output),
}

pub(crate) struct Task {
    pub order: Order,
    /// Never contended: the graph orders a task's jobs, and barriers run between jobs.
    state: Mutex<State>,
}

impl Task {
    pub fn new(order: Order) -> Arc<Self> {
        Arc::new(Self { order, state: Mutex::default() })
    }

    pub fn subject(&self) -> Option<Subject> {
        match self.order {
            Order::Plan(_) => None,
            Order::Chunk(chunk, _) => Some(Subject::Chunk(chunk)),
            Order::Tile(tile, _) => Some(Subject::Tile(tile)),
            Order::Cell(cell) => Some(Subject::Cell(cell)),
        }
    }

    /// The jobs that it still needs, in order.
    pub fn stages(&self) -> &'static [Stage] {
        match (&self.order, &*lock(&self.state)) {
            (_, State::Done(_)) => &[],
            (Order::Plan(_), _) => &[Stage::Plan],
            (Order::Chunk(..), _) => &[Stage::Edit],
            (Order::Cell(_), _) => &[Stage::Deco],
            (Order::Tile(..), State::Sampled(_)) => &[Stage::Mesh],
            (Order::Tile(..), State::Classified(_)) => &[Stage::Density, Stage::Mesh],
            (Order::Tile(..), _) => &[Stage::Classify, Stage::Density, Stage::Mesh],
        }
    }

    pub fn is_done(&self) -> bool {
        self.stages().is_empty()
    }

    /// The triangles of a finished tile.
    pub fn triangles(&self) -> Option<usize> {
        let State::Done(Output::Tile(_, mesh)) = &*lock(&self.state) else { return None };
        Some(mesh.as_ref().map_or(0, |mesh| mesh.triangle_count()))
    }

    /// Starts it afresh, and returns its output if it had finished.
    pub fn take(&self) -> Option<Output> {
        let State::Done(output) = std::mem::take(&mut *lock(&self.state)) else { return None };
        Some(output)
    }

    /// Runs one slice of the next job. If that panics, the task is as new.
    pub fn advance(&self, snapshot: &Snapshot, spare: &SpareBuilders) -> Progress {
        let mut state = lock(&self.state);
        let (next, progress) = match (&self.order, std::mem::take(&mut *state)) {
            (_, done @ State::Done(_)) => (done, Progress::Skipped),
            (Order::Plan(spec), _) => done(Output::Plan(Arc::new(Plan::new(spec.clone())))),
            (Order::Chunk(_, edits), State::Editing(editor, volumes)) => {
                edit(editor, edits, volumes)
            }
            (Order::Chunk(chunk, edits), _) => {
                edit(ChunkEditor::new(snapshot, *chunk).into(), edits, Vec::new())
            }
            (Order::Cell(_), State::Marching(builder)) => march(builder),
            (Order::Cell(cell), _) => march(CellBuilder::new(snapshot, *cell).into()),
            (&Order::Tile(tile, seams), state) => build(snapshot, spare, tile, seams, state),
        };
        *state = next;
        progress
    }
}

fn done(output: Output) -> (State, Progress) {
    (State::Done(output), Progress::Done)
}

fn edit(
    mut editor: Box<ChunkEditor>,
    edits: &[(usize, Edit)],
    mut volumes: Vec<(usize, Volumes)>,
) -> (State, Progress) {
    let (place, next) = &edits[volumes.len()];
    volumes.push((*place, editor.apply(next)));
    if volumes.len() < edits.len() {
        return (State::Editing(editor, volumes), Progress::More);
    }
    done(Output::Chunk(editor.finish(), volumes))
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
            return match builder.density() {
                true => (State::Sampled(builder), Progress::Done),
                false => (State::Classified(builder), Progress::More),
            };
        }
        _ => {
            let reused = lock(spare).pop();
            let mut builder = Box::new(reused.unwrap_or_default());
            if builder.classify(snapshot, tile, seams) {
                return (State::Classified(builder), Progress::Done);
            }
            builder
        }
    };
    let mesh = builder.mesh().map(Arc::new);
    lock(spare).push(*builder);
    done(Output::Tile(seams, mesh))
}
