//! The work of one tile: classify, density, mesh, seam and simplify.

use std::sync::{Arc, Mutex};

use speleo_engine::{
    BuiltTile, Damage, KeptSamples, OpenTile, Seams, Simplifier, Snapshot, TileBuilder, TileCoord,
    Tolerance,
};

use super::{Scratch, Slice, Task, Work};
use crate::handle::lock;
use crate::records::BatchWork;
use crate::{Stage, Subject};

pub(crate) struct TileWork {
    pub tile: TileCoord,
    pub seams: Seams,
    pub field: FieldSource,
    pub tolerance: Tolerance,
    /// A build of the same field with other seams. With it, only the seams are made.
    pub base: Option<Arc<BuiltTile>>,
    /// The finer tiles along its seams whose vertices it can read.
    pub finer: Vec<(TileCoord, FinerTile)>,
    /// Where its samples are kept between builds, while it is being dug.
    pub kept: Option<Arc<SampleSlot>>,
    /// Those of this build, on their way there.
    pub samples: Option<KeptSamples>,
    pub phase: Phase,
}

/// A tile's samples, and what was built from them. A build takes them out, and puts its own back. They
/// change no result.
pub(crate) type SampleSlot = Mutex<Option<(KeptSamples, Arc<BuiltTile>)>>;

pub(crate) enum FieldSource {
    Known(Snapshot),
    /// What a batch of records leaves. There is nothing to do unless that touches the tile, or the
    /// tile is outdated already.
    After {
        batch: Arc<Task<BatchWork>>,
        is_outdated: bool,
    },
}

pub(crate) enum FinerTile {
    Built(Arc<BuiltTile>),
    Building(Arc<Task<TileWork>>),
}

#[derive(Default)]
pub(crate) enum Phase {
    #[default]
    New,
    Classified(Box<TileBuilder>),
    Sampled(Box<TileBuilder>),
    Open(OpenTile),
    Seaming(Box<TileBuilder>, OpenTile),
    Plain(BuiltTile),
    Simplifying(Box<Simplifier>, BuiltTile),
}

impl FieldSource {
    fn snapshot(&self) -> &Snapshot {
        match self {
            Self::Known(snapshot) => snapshot,
            Self::After { batch, .. } => {
                batch.output().expect("the graph ran it first").log.snapshot()
            }
        }
    }

    fn leaves_alone(&self, tile: TileCoord) -> bool {
        let Self::After { batch, is_outdated } = self else { return false };
        batch.output().is_some_and(|applied| {
            applied.replaces_world || !is_outdated && applied.tiles.binary_search(&tile).is_err()
        })
    }
}

type TileSlice = Slice<Arc<BuiltTile>>;

impl Work for TileWork {
    type Output = Arc<BuiltTile>;

    fn stages(&self) -> &'static [Stage] {
        use Stage::{Classify, Density, Mesh, Seam, Simplify};
        let all: &[Stage] = match self.seams == Seams::NONE {
            true => &[Classify, Density, Mesh, Simplify],
            false => &[Classify, Density, Mesh, Seam, Simplify],
        };
        let left = match self.phase {
            Phase::New if self.field.leaves_alone(self.tile) => return &[],
            Phase::New if self.base.is_none() => all,
            Phase::Classified(_) => &all[1..],
            Phase::Sampled(_) => &all[2..],
            Phase::New | Phase::Open(_) | Phase::Seaming(..) => &[Seam, Simplify],
            Phase::Plain(_) | Phase::Simplifying(..) => &[Simplify],
        };
        if self.tolerance.is_zero() { &left[..left.len() - 1] } else { left }
    }

    fn prepare(&mut self) -> bool {
        let is_new = matches!(self.phase, Phase::New) && self.base.is_none();
        is_new && TileBuilder::prepare(self.field.snapshot(), self.tile)
    }

    fn check_read(&self) -> Result<(), Damage> {
        Subject::Tile(self.tile).check_read(self.field.snapshot())
    }

    fn advance(&mut self, scratch: &Scratch) -> TileSlice {
        let slice = self.advance_phase(scratch);
        if let (Slice::Finished(built), Some(slot)) = (&slice, &self.kept)
            && let Some(samples) = self.samples.take()
        {
            *lock(slot) = Some((samples, Arc::clone(built)));
        }
        slice
    }
}

impl TileWork {
    fn advance_phase(&mut self, scratch: &Scratch) -> TileSlice {
        match (std::mem::take(&mut self.phase), &self.base) {
            (Phase::New, Some(base)) => self.begin_seams(base.reopen(), scratch),
            (Phase::New, None) => self.classify(scratch),
            (Phase::Classified(mut builder), _) => match builder.density(self.tile) {
                true => self.go_on(Phase::Sampled(builder), Slice::StageDone),
                false => self.go_on(Phase::Classified(builder), Slice::More),
            },
            (Phase::Sampled(builder), _) => self.mesh(builder, scratch),
            (Phase::Open(open), _) => self.begin_seams(open, scratch),
            (Phase::Seaming(builder, open), _) => self.seam(builder, open, scratch),
            (Phase::Plain(built), _) => self.begin_simplifying(built, scratch),
            (Phase::Simplifying(simplifier, built), _) => self.simplify(simplifier, built, scratch),
        }
    }

    fn classify(&mut self, scratch: &Scratch) -> TileSlice {
        let (mut builder, snapshot) = (scratch.take_builder(), self.field.snapshot());
        let may_cross = match self.kept.as_ref().and_then(|slot| lock(slot).take()) {
            Some((samples, built)) => {
                let may_cross = builder.renew(snapshot, self.tile, samples);
                if builder.is_unchanged() {
                    self.keep_samples(&mut builder);
                    scratch.give_back(builder);
                    return Slice::Finished(built);
                }
                may_cross
            }
            None => builder.classify(snapshot, self.tile),
        };
        if !may_cross {
            return self.mesh(builder, scratch);
        }
        self.go_on(Phase::Classified(builder), Slice::StageDone)
    }

    /// From the field alone.
    pub fn new(tile: TileCoord, seams: Seams, field: FieldSource, tolerance: Tolerance) -> Self {
        let (base, finer, kept, samples, phase) = Default::default();
        Self { tile, seams, field, tolerance, base, finer, kept, samples, phase }
    }

    fn go_on(&mut self, phase: Phase, slice: TileSlice) -> TileSlice {
        self.phase = phase;
        slice
    }

    fn mesh(&mut self, mut builder: Box<TileBuilder>, scratch: &Scratch) -> TileSlice {
        if self.seams == Seams::NONE {
            let built = builder.mesh(self.field.snapshot(), self.tile);
            self.keep_samples(&mut builder);
            return self.end_meshing(built, builder, scratch);
        }
        // The seams may wait for other tiles, so the builder is not held for them.
        let open = builder.open(self.field.snapshot(), self.tile);
        self.keep_samples(&mut builder);
        scratch.give_back(builder);
        self.go_on(Phase::Open(open), Slice::StageDone)
    }

    fn keep_samples(&mut self, builder: &mut TileBuilder) {
        if self.kept.is_some() {
            self.samples = builder.keep_samples(self.field.snapshot(), self.tile);
        }
    }

    fn begin_seams(&mut self, open: OpenTile, scratch: &Scratch) -> TileSlice {
        let mut builder = scratch.take_builder();
        builder.begin_seams(&open, self.seams);
        self.seam(builder, open, scratch)
    }

    fn seam(
        &mut self,
        mut builder: Box<TileBuilder>,
        open: OpenTile,
        scratch: &Scratch,
    ) -> TileSlice {
        let finer = |wanted| match &self.finer.iter().find(|(tile, _)| *tile == wanted)?.1 {
            FinerTile::Built(built) => Some(Arc::clone(built)),
            FinerTile::Building(task) => task.output().cloned(),
        };
        if !builder.sample_seams(self.field.snapshot(), self.tile, finer) {
            return self.go_on(Phase::Seaming(builder, open), Slice::More);
        }
        let built = builder.close(self.field.snapshot(), open);
        self.end_meshing(built, builder, scratch)
    }

    fn end_meshing(
        &mut self,
        built: BuiltTile,
        builder: Box<TileBuilder>,
        scratch: &Scratch,
    ) -> TileSlice {
        scratch.give_back(builder);
        if self.tolerance.is_zero() || built.plain_mesh().is_none() {
            return finish(built);
        }
        self.go_on(Phase::Plain(built), Slice::StageDone)
    }

    fn begin_simplifying(&mut self, built: BuiltTile, scratch: &Scratch) -> TileSlice {
        let Some(plain) = built.plain_mesh().cloned() else { return finish(built) };
        let mut simplifier = scratch.take_simplifier();
        simplifier.begin(self.field.snapshot(), plain, self.seams, self.tolerance);
        self.go_on(Phase::Simplifying(simplifier, built), Slice::More)
    }

    fn simplify(
        &mut self,
        mut simplifier: Box<Simplifier>,
        built: BuiltTile,
        scratch: &Scratch,
    ) -> TileSlice {
        let Some(mesh) = simplifier.advance() else {
            return self.go_on(Phase::Simplifying(simplifier, built), Slice::More);
        };
        scratch.give_back_simplifier(simplifier);
        finish(built.simplified(mesh, self.field.snapshot().scale()))
    }
}

fn finish(built: BuiltTile) -> TileSlice {
    // Barriers compare hashes, and should not have to find them.
    built.mesh().map(|mesh| mesh.hash());
    Slice::Finished(Arc::new(built))
}
